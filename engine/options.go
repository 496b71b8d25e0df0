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
	options.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(options.Groups, own.Groups))))
	options.People, options.Reads = slices.Clone(own.People), slices.Clone(own.Reads)
	return options
}

// optionalFacts are the paths of the Input that a snapshot needs only for a rule that reads them.
var optionalFacts = []string{"pr.behind_by", "pr.updated_at", "checks.workflow_path", "commits.co_authors", "files.owners", "files.owner_logins"}

// findRuleOptions works out what the repository's own rules need, from their text and the settings.
func (e *Engine) findRuleOptions() (options inputs.Options) {
	if len(e.bundle.Policies) == 0 {
		return options
	}
	texts := map[string]bool{}
	note := func(term *ast.Term) bool {
		if text, ok := term.Value.(ast.String); ok {
			texts[string(text)] = true
		}
		return false
	}
	for _, file := range e.bundle.Policies {
		for _, rule := range e.compiler.Modules[file.Name].Rules {
			ast.WalkTerms(rule, note)
		}
	}
	if custom, err := e.settings.Find(ast.Ref{ast.StringTerm("custom")}); err == nil {
		ast.WalkTerms(custom, note)
	}

	for _, path := range optionalFacts {
		// Reads is also true of a rule that only passes input.pr to a function, and
		// a snapshot that lacks the fact must not be held for that.
		if texts[path[strings.LastIndex(path, ".")+1:]] && e.Reads(path) {
			options.Reads = append(options.Reads, path)
		}
	}
	if e.Reads("other_comments") || texts["body"] && (e.Reads("reviews.body") || e.Reads("review_history.body")) {
		for _, text := range slices.Sorted(maps.Keys(texts)) {
			options.People = append(options.People, strings.TrimPrefix(text, "@"))
		}
	}
	options.Groups = e.namedGroups()
	return options
}
