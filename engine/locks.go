package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// lock is what the setting locked of one settings file comes to. A rule and the
// settings that it reads lock each other, since loosening either loosens both.
// Each value says which entry is the cause.
type lock struct {
	engine *Engine
	// base are the settings up to that file, and above the names of the policies that come after it.
	base  *config.Settings
	above map[string]bool

	// beneath are the built-in and the shared rules, by id.
	beneath map[string]dependencies

	settings, rules map[string]string
	// named are those of settings that an entry names itself.
	named map[string]string
	// allows is set if no further rule may allow a pull request.
	allows string
}

// checkLocks refuses a source that loosens what one of its settings files locks.
// It returns, by rule, the finding keys that the decision is to refuse.
func (e *Engine) checkLocks(files []File) (forbidden map[string]map[string]string, err error) {
	forbidden = map[string]map[string]string{}
	for i := range files {
		base, err := loadSettings(files[:i+1])
		if err != nil {
			return nil, err
		}
		entries := base.LocksOf(files[i].Name)
		if len(entries) == 0 {
			continue
		}
		l := &lock{engine: e, base: base, above: policiesAbove(files, i, e.bundle.Policies), settings: map[string]string{}, rules: map[string]string{}, named: map[string]string{}}
		if err := l.resolve(entries); err != nil {
			return nil, err
		}
		if err := cmp.Or(l.checkSettings(), l.checkModes(), l.checkHelpers(), l.checkOwnRules()); err != nil {
			return nil, err
		}
		l.addForbiddenKeys(forbidden)
	}
	return forbidden, nil
}

// policiesAbove returns the names of the policies that the lock of files[index] binds.
func policiesAbove(files []File, index int, policies []File) map[string]bool {
	above := map[string]bool{}
	if index == len(files)-1 && files[index].origin() == "" {
		return above // a repository does not bind itself
	}
	for _, policy := range policies {
		above[policy.Name] = policy.origin() == "" || !hasOrigin(files[:index+1], policy.origin())
	}
	return above
}

// resolve fills in the lock from the entries of locked.
func (l *lock) resolve(entries []string) error {
	paths, beneath := l.base.Lockable(), map[string]dependencies{}
	for id := range l.engine.rules {
		d := l.engine.dependenciesOf(id)
		if id != brokenPolicy && slices.ContainsFunc(d.definitions, l.isSharedPartOf(id)) {
			beneath[id] = d
		}
	}
	l.beneath = beneath
	ids := slices.Sorted(maps.Keys(beneath))
	for i, entry := range entries {
		cause := fmt.Sprintf("%s locks %s", l.base.LockPlace(i), entry)
		path := strings.TrimSuffix(entry, ".*")
		isSetting := slices.Contains(paths, path) || config.Within(path, "custom")
		if isSetting {
			l.lockSetting(path, cause)
			l.named[path] = cmp.Or(l.named[path], cause)
		}
		isRule := false
		for _, id := range ids {
			isRule = isRule || namesRule(entry, id)
			if namesRule(entry, id) || isSetting && l.enforces(id, beneath[id], path) {
				l.lockRule(id, beneath[id], cause)
			}
			if isSetting && isBuiltin(id) && l.has(id, EffectAllow) && readsPath(beneath[id].settings, path) {
				l.allows = cmp.Or(l.allows, cause)
			}
		}
		if !isSetting && !isRule {
			hint := "`regate rules` lists the rules"
			if near := text.Closest(entry, slices.Concat(paths, ids)); near != "" {
				hint = fmt.Sprintf("did you mean %q?", near)
			}
			return fmt.Errorf("%s: locked names %q, which is no setting and no rule that can be locked; %s", l.base.LockPlace(i), entry, hint)
		}
	}
	for _, id := range ids {
		if l.allows != "" && l.has(id, EffectAllow) {
			l.lockSettingsOf(beneath[id], l.allows)
		}
	}
	return nil
}

// isSharedPartOf tells a shared rule that a repository has added to from a rule of its own.
func (l *lock) isSharedPartOf(id string) func(*ast.Rule) bool {
	return func(definition *ast.Rule) bool {
		other, _ := ruleID(definition.Module)
		return other == id && !l.above[definition.Location.File]
	}
}

// enforces reports whether a setting would come to nothing without the rule.
func (l *lock) enforces(id string, d dependencies, path string) bool {
	if !l.has(id, EffectHold) && !l.has(id, EffectClose) {
		return false
	}
	group, _, _ := strings.Cut(id, ".")
	related := config.Within(path, group) || config.Within(path, "custom")
	// reviews.required reads merge.approve only to release itself.
	own := subset.Without(d.ownSettings, func(read string) bool { return read == "merge.approve" })
	return readsPath(own, path) || related && readsPath(d.settings, path)
}

func readsPath(reads []string, path string) bool {
	return slices.ContainsFunc(reads, func(read string) bool { return overlap(read, path) })
}

func isBuiltin(id string) bool {
	group, _, _ := strings.Cut(id, ".")
	return slices.Contains(builtinGroups, group)
}

func (l *lock) has(id string, effect Effect) bool {
	return slices.Contains(l.engine.rules[id].Effects, effect)
}

func (l *lock) lockRule(id string, d dependencies, cause string) {
	l.rules[id] = cmp.Or(l.rules[id], cause)
	l.lockSettingsOf(d, cause)
	l.lockSetting("waivers", cause)
	if d.onAllows {
		l.allows = cmp.Or(l.allows, cause)
	}
}

func (l *lock) lockSettingsOf(d dependencies, cause string) {
	for _, path := range slices.Concat(d.settings, d.inputSettings) {
		l.lockSetting(path, cause)
	}
}

func (l *lock) lockSetting(path, cause string) {
	l.settings[path] = cmp.Or(l.settings[path], cause)
}

// causeFor returns why a setting is locked, or "" if it is not.
// An entry that names it goes before one that only depends on it.
func (l *lock) causeFor(path string) string {
	if cause := narrowestCause(l.named, path); cause != "" {
		return cause
	}
	if cause := narrowestCause(l.settings, path); cause != "" {
		return cause + ", which depends on it"
	}
	return ""
}

func narrowestCause(causes map[string]string, path string) string {
	for _, locked := range slices.Backward(slices.Sorted(maps.Keys(causes))) {
		if overlap(path, locked) {
			return causes[locked]
		}
	}
	return ""
}

func (l *lock) checkSettings() error {
	for _, change := range config.Of(l.engine).LoosenedFrom(l.base) {
		if cause := l.causeFor(change.Path); cause != "" {
			return fmt.Errorf("%s: %s is locked at %s; %s (%s)", change.Place, text.Line(change.Path), text.Shorten(change.Locked, 200), change.Advice, cause)
		}
	}
	return nil
}

// checkModes refuses to turn a locked rule down, or an allow back on.
func (l *lock) checkModes() error {
	settings, modes := config.Of(l.engine), []string{"off", "warn", "enforce"}
	for _, id := range slices.Sorted(maps.Keys(l.engine.rules)) {
		before, basePath := modeOf(l.base, id)
		after, path := modeOf(settings, id)
		if cause := l.rules[id]; cause != "" && slices.Index(modes, after) < slices.Index(modes, before) {
			return fmt.Errorf("%s: the rule %s is locked; remove it from rules.disable and rules.warn (%s)", settings.Place(path), id, cause)
		}
		if l.allows != "" && l.has(id, EffectAllow) && after == "enforce" && before != after {
			list, _, _ := strings.Cut(basePath, "[")
			return fmt.Errorf("%s: this list replaces the shared one, and turns %s back on; add it to %s (%s)", settings.Place(list), id, list, l.allows)
		}
	}
	return nil
}

// checkHelpers refuses a definition that would become part of a locked rule.
func (l *lock) checkHelpers() error {
	for _, id := range slices.Sorted(maps.Keys(l.beneath)) {
		cause := l.rules[id]
		if cause == "" && l.has(id, EffectAllow) {
			cause = l.allows
		}
		if cause == "" {
			continue
		}
		for _, definition := range l.beneath[id].definitions {
			if l.above[definition.Location.File] {
				return errorAt(definition.Location, "%s would change the shared rule %s; move it to a package of your own (%s)", ruleName(definition), id, cause)
			}
		}
	}
	return nil
}
