package mergify

import (
	"cmp"

	"github.com/regate-dev/regate/internal/importer/draft"
)

// boolean returns a condition that a test makes true or false by setting one field.
func boolean(expr, negated, claim, field string, yes, no any) draft.Condition {
	return draft.Condition{Expr: expr, Negated: negated, Subject: "it", Claim: claim, Arrange: func(e *draft.Example, want bool) {
		if want {
			e.Set(field, yes)
		} else {
			e.Set(field, no)
		}
	}}
}

var booleans = map[string]draft.Condition{
	"draft":     boolean("input.pr.draft", "", "be a draft", "pr.draft", true, false),
	"locked":    boolean("input.pr.locked", "", "be locked", "pr.locked", true, false),
	"from-fork": boolean("input.pr.fork", "", "come from a fork", "pr.fork", true, false),
	"merged":    boolean(`input.pr.state == "merged"`, `input.pr.state == "open"`, "be merged", "pr.state", "merged", "open"),
	"closed":    boolean(`input.pr.state != "open"`, `input.pr.state == "open"`, "be closed", "pr.state", "closed", "open"),
	// Until GitHub has worked it out, neither this nor its opposite is true.
	"conflict": boolean(`input.pr.mergeability == "conflicting"`, `input.pr.mergeability == "mergeable"`, "have a conflict", "pr.mergeability", "conflicting", "mergeable"),
	"linear-history": {
		Expr: "count(facts.merge_commits) == 0", Negated: "count(facts.merge_commits) > 0", Subject: "the history", Claim: "be linear",
		Arrange: func(e *draft.Example, want bool) { e.Update("commits", draft.Object{"merge": !want}) },
	},
	"commits[*].commit_verification_verified": {
		Expr: `true in facts.of_commits("signed")`, Subject: "a commit", Claim: "be signed",
		Arrange: func(e *draft.Example, want bool) { e.Update("commits", draft.Object{"signed": want}) },
	},
	"mergify-configuration-changed": {
		Expr: `lib.touches(["/.github/regate.yml", "/.github/regate"])`, Subject: "the policy", Claim: "change",
		Arrange: func(e *draft.Example, want bool) {
			lists["files"].arrange(e, want, func(path string) bool { return path == ".github/regate.yml" }, ".github/regate.yml")
		},
	},
}

// numbers are the attributes that regate has only as a number.
var numbers = map[string]struct{ subject, term, field string }{
	"number":         {"its number", "input.pr.number", "pr.number"},
	"commits-behind": {"the commits behind the base", "input.pr.behind_by", "pr.behind_by"},
	"added-lines":    {"the added lines", "input.pr.additions", "pr.additions"},
	"deleted-lines":  {"the deleted lines", "input.pr.deletions", "pr.deletions"},
	"modified-lines": {"the changed lines", "input.pr.additions + input.pr.deletions", "pr.additions"},
}

// textField is an attribute that is one text: a field of the Input, or a helper made from one.
type textField struct{ subject, field, helper string }

var texts = map[string]textField{
	"author":                            {subject: "the author", field: "pr.author"},
	"base":                              {subject: "the base", field: "pr.base_ref"},
	"head":                              {subject: "the head", field: "pr.head_ref"},
	"title":                             {subject: "the title", field: "pr.title"},
	"body":                              {subject: "the description", field: "pr.body", helper: "facts.body"},
	"body-raw":                          {subject: "the description", field: "pr.body"},
	"milestone":                         {subject: "the milestone", field: "pr.milestone"},
	"repository-name":                   {subject: "the repository", field: "repository", helper: "facts.repository_name"},
	"repository-full-name":              {subject: "the repository", field: "repository"},
	"head-repo-full-name":               {subject: "the head's repository", field: "pr.head_repository"},
	"branch-protection-review-decision": {subject: "the review decision", field: "pr.review_decision"},
}

func (f textField) term() string { return cmp.Or(f.helper, "input."+f.field) }

func (f textField) equals(value string) draft.Condition {
	if f.helper == "" {
		return draft.Equals(f.subject, f.field, value)
	}
	stored := value
	if f.field == "repository" {
		stored = "acme/" + value
	}
	return draft.Equals(f.subject, f.field, stored).As(f.helper+" == "+draft.Quote(value), f.subject, "be "+cmp.Or(value, "empty"))
}
