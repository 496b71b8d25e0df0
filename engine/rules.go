package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/text"
)

// Rule describes a rule. Title, Description and Remedy come from its METADATA.
type Rule struct {
	// ID is GROUP.NAME.
	ID          string   `json:"id"`
	Effects     []Effect `json:"effects"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Remedy      string   `json:"remedy"`
	// Mode is enforce, or else warn or off, as the settings say.
	Mode string `json:"mode"`
	// File and Line are where its package is declared.
	File string `json:"file"`
	Line int    `json:"line"`

	pending, quiet bool // the defaults of its findings
}

// Rules lists the rules by id, those that are turned off too.
func (e *Engine) Rules() []Rule {
	var rules []Rule
	for _, id := range slices.Sorted(maps.Keys(e.rules)) {
		rule := e.rules[id]
		rule.Mode, _ = modeOf(config.Of(e), id)
		rules = append(rules, rule)
	}
	return rules
}

// ownEffects returns the compiled definitions of effects in the repository's policies.
func (e *Engine) ownEffects() (definitions []*ast.Rule) {
	for _, file := range e.bundle.Policies {
		for _, rule := range e.compiler.Modules[file.Name].Rules {
			if slices.Contains(effects, ruleName(rule)) {
				definitions = append(definitions, rule)
			}
		}
	}
	return definitions
}

// modeOf returns a rule's mode, and the path of the entry that sets it, if one does.
func modeOf(settings *config.Settings, id string) (mode, path string) {
	names := func(pattern string) bool { return namesRule(pattern, id) }
	if i := slices.IndexFunc(settings.Rules.Disable, names); i >= 0 {
		return "off", fmt.Sprintf("rules.disable[%d]", i)
	}
	if i := slices.IndexFunc(settings.Rules.Warn, names); i >= 0 {
		return "warn", fmt.Sprintf("rules.warn[%d]", i)
	}
	return "enforce", ""
}

// unknownNeverWaived warns of the globs in waivers.never that match no rule. That
// is no error, because a shared list may name rules that only some repositories have.
func (e *Engine) unknownNeverWaived() (warnings []string) {
	settings, ids := config.Of(e), slices.Collect(maps.Keys(e.rules))
	for i, glob := range config.Strings(settings.Waivers.Never) {
		if !slices.ContainsFunc(ids, func(id string) bool { return text.MatchName(glob, id) }) {
			warnings = append(warnings, fmt.Sprintf("%s: waivers.never names %q, which matches no rule; `regate rules` lists them",
				settings.Place(fmt.Sprintf("waivers.never[%d]", i)), glob))
		}
	}
	return warnings
}

const brokenPolicy = "pr.broken_policy"

func namesRule(pattern, id string) bool {
	group, _, _ := strings.Cut(id, ".")
	return id != brokenPolicy && (pattern == id || pattern == group+".*")
}

// checkRuleIDs refuses a misspelt id, which would leave a rule as it was.
func (e *Engine) checkRuleIDs(settings *config.Settings) error {
	ids := slices.Sorted(maps.Keys(e.rules))
	for _, list := range []struct {
		key      string
		patterns []string
	}{{"rules.disable", settings.Rules.Disable}, {"rules.warn", settings.Rules.Warn}} {
		for i, pattern := range list.patterns {
			if slices.ContainsFunc(ids, func(id string) bool { return namesRule(pattern, id) }) {
				continue
			}
			problem := "which is no rule; `regate rules` lists them"
			if pattern == brokenPolicy {
				problem = "which is always enforced; remove it"
			} else if near := text.Closest(pattern, ids); near != "" {
				problem = fmt.Sprintf("which is no rule; did you mean %q?", near)
			}
			return fmt.Errorf("%s: %s names %q, %s", settings.Place(fmt.Sprintf("%s[%d]", list.key, i)), list.key, pattern, problem)
		}
	}
	return nil
}

func findRules(modules moduleSet) map[string]Rule {
	rules := map[string]Rule{}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		module := modules[name]
		id, ok := ruleID(module)
		if !ok {
			continue
		}
		rule, known := rules[id]
		if !known {
			rule = Rule{ID: id, Mode: "enforce", File: name, Line: module.Package.Location.Row}
		}
		for _, definition := range module.Rules {
			if effect := ruleName(definition); slices.Contains(effects, effect) && !slices.Contains(rule.Effects, Effect(effect)) {
				rule.Effects = append(rule.Effects, Effect(effect))
			}
		}
		// The package's METADATA comes first.
		for _, note := range module.Annotations {
			if describesRule(note) {
				rule.describe(note)
			}
		}
		rules[id] = rule
	}
	return rules
}

func (r *Rule) describe(note *ast.Annotations) {
	remedy, _ := note.Custom["remedy"].(string)
	r.Title = cmp.Or(r.Title, note.Title)
	r.Description = cmp.Or(r.Description, text.Line(note.Description))
	r.Remedy = cmp.Or(r.Remedy, text.Line(remedy))
	r.pending = r.pending || note.Custom["pending"] == true
	r.quiet = r.quiet || note.Custom["quiet"] == true
}
