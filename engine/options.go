package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
)

// InputOptions returns the options with which to build Inputs for this engine.
// They also say which costly facts to gather.
func (e *Engine) InputOptions() inputs.Options {
	options, own := config.Of(e).InputOptions(), e.ruleOptions()
	options.Groups = sortedSet(options.Groups, own.Groups)
	options.People = sortedSet(options.People, own.People)
	options.Reads = sortedSet(options.Reads, own.Reads)
	return options
}

func sortedSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// costlyFacts are the paths of the Input that are gathered only for a rule that reads them.
var costlyFacts = []string{"pr.behind_by", "pr.updated_at", "checks.workflow_path", "events", "files.owners", "files.owner_logins"}

// findRuleOptions works out what the repository's own rules need, from their text and the settings.
func (e *Engine) findRuleOptions(settings ast.Value) (options inputs.Options) {
	if len(e.bundle.Policies) == 0 {
		return options
	}
	texts, keys := map[string]bool{}, map[string]bool{}
	note := func(term *ast.Term) bool {
		switch value := term.Value.(type) {
		case ast.String:
			texts[string(value)] = true
		case ast.Object:
			for _, key := range value.Keys() {
				keys[strings.Trim(key.String(), `"`)] = true
			}
		}
		return false
	}
	for _, file := range e.bundle.Policies {
		for _, rule := range e.compiler.Modules[file.Name].Rules {
			ast.WalkTerms(rule, note)
		}
	}
	if custom, err := settings.Find(ast.Ref{ast.StringTerm("custom")}); err == nil {
		ast.WalkTerms(custom, note)
	}

	for _, path := range costlyFacts {
		// Reads is also true of a rule that only passes input.pr to a function, and
		// a snapshot that lacks the fact must not be held for that.
		if texts[path[strings.LastIndex(path, ".")+1:]] && e.Reads(path) {
			options.Reads = append(options.Reads, path)
		}
	}
	if keys["reviewers"] || keys["assignees"] {
		options.Reads = append(options.Reads, "events")
	}
	if e.Reads("other_comments") || texts["body"] && (e.Reads("reviews.body") || e.Reads("review_history.body")) {
		for _, text := range slices.Sorted(maps.Keys(texts)) {
			options.People = append(options.People, strings.TrimPrefix(text, "@"))
		}
	}
	options.Groups = e.namedGroups(settings)
	return options
}
