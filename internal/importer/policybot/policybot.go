// Package policybot translates the policy file of Palantir's policy-bot, as its
// version 1.41 reads it under the default server options.
//
// Each approval rule becomes a helper package with a result: approved, pending or
// skipped. The rule imported.approval combines them as the policy's tree does.
package policybot

import (
	"cmp"
	_ "embed" // for the helpers
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/text"
)

//go:embed facts.rego
var facts string

// Paths are where a repository keeps the file.
var Paths = []string{".policy.yml", ".github/policy.yml"}

// Recognises reports whether a file is policy-bot's.
func Recognises(root *document.Node) bool {
	return root.Has("policy") || root.Has("approval_rules") || root.Has("remote")
}

// Remote returns the file that this one only points to. The repository is empty if there is none.
func Remote(root *document.Node) (at *document.Node, repository, path, ref string) {
	at = root.Get("remote")
	if !at.IsSet() {
		return nil, "", "", ""
	}
	return at, at.Text(), cmp.Or(root.Get("path").Text(), Paths[0]), root.Get("ref").Text()
}

type translator struct {
	*draft.Draft
	// defaults are the options under approval_defaults.
	defaults *document.Node
	// unknownDefaults stands for the keys there that the importer does not know.
	unknownDefaults draft.Condition
	sources         map[string]*document.Node
	rules           map[string]branch
}

// branch is a node of the approval tree: a rule, an "and" or an "or".
type branch struct {
	// result is the Rego for its result, and approved the condition under which that is approved.
	result   string
	approved draft.Condition
}

// Translate returns the draft for a file. A mistake in the file is left in root.Err.
func Translate(root *document.Node) *draft.Draft {
	t := &translator{Draft: draft.New(facts), sources: map[string]*document.Node{}, rules: map[string]branch{}}
	t.Stricter = draft.BuiltIn
	t.Set("merge.auto", "off", "policy-bot never merged. With approved, regate merges all that the policy allows.")

	t.defaults = root.Get("approval_defaults").Get("options")
	t.readOptions(nil)
	t.unknownDefaults = t.UnknownKeys(root.Get("approval_defaults"))
	for _, rule := range root.Get("approval_rules").Items() {
		name := rule.Need("name").Text()
		if earlier := t.sources[name]; earlier != nil {
			earlier.Skip()
			t.Note(earlier, name, "a later rule has the same name and replaced it, so it is not written")
		}
		t.sources[name] = rule
	}
	policy := root.Get("policy")
	t.approval(cmp.Or(policy, root), policy.Get("approval"))
	t.disapproval(policy.Get("disapproval"))
	for name, rule := range t.sources {
		if _, used := t.rules[name]; !used {
			rule.Skip()
			t.Note(rule, name, "policy.approval does not use this rule, so it is not written")
		}
	}
	// policy-bot refuses a file with an unknown key, and so approves nothing.
	if unknown := t.UnknownKeys(root); !unknown.Always() {
		p := t.Rule("Unknown policy keys", "Holds until these keys are translated.", "")
		p.When(`hold contains "part of the policy was not translated"`, unknown.UntranslatedAsTrue())
	}
	t.ForbidWaivers("policy-bot")
	t.LeaveUnread(root)
	return t.Draft
}

func (t *translator) approval(policy, tree *document.Node) {
	p := t.Rule("Approval", "Allows what the approval rules approve, and holds everything else.", "")
	if len(tree.Items()) == 0 {
		t.Warn(policy, "policy.approval", "it names no rule, so policy-bot approved every pull request, and so does this")
		p.Write(`allow contains "the policy asks for no approval"`)
		p.Test(draft.All(), draft.Test{Name: "allows", Expr: "count(" + p.Name + ".allow) == 1"})
		return
	}
	root := t.combine("and", tree)
	p.Remedy, p.Pending = "Get the approvals, or meet the conditions, that the message names.", true
	p.Write("result := " + root.result)
	p.Write(`allow contains sprintf("approved under %s", [lib.list(result.rules)]) if result.status == "approved"`)
	p.Write(`hold contains {"message": need, "reviewers": sort(object.get(result, "reviewers", []))} if {
		result.status == "pending"
		some need in result.needs
	}`)
	p.Write(`hold contains {
		"message": "no approval rule applies to this pull request",
		"remedy": "Add an approval rule that covers such a change.",
		"pending": false,
	} if {
		result.status == "skipped"
	}`)

	allowed, held := "count("+p.Name+".allow) == 1", "count("+p.Name+".hold) > 0"
	p.Test(draft.All(), draft.Test{Name: "holds a pull request that nobody has looked at", Expr: held})
	if root.approved.IsTranslated() {
		p.Test(root.approved, draft.Test{Name: "allows what is approved", Expr: allowed})
	}
}

func (t *translator) combine(operator string, list *document.Node) branch {
	var results []string
	var conditions []draft.Condition
	for _, item := range list.Items() {
		b := t.branch(item)
		results, conditions = append(results, b.result), append(conditions, b.approved)
	}
	switch {
	case len(results) == 0:
		list.Fail("%s needs a list of rules", operator)
		return branch{}
	case len(results) == 1:
		return branch{results[0], conditions[0]}
	case operator == "or":
		return branch{draft.Enclose("facts.any_of([", results, "])"), draft.Any(conditions...)}
	}
	return branch{draft.Enclose("facts.all_of([", results, "])"), draft.All(conditions...)}
}

func (t *translator) branch(item *document.Node) branch {
	if item.IsMap() {
		entries := item.Entries()
		if len(entries) != 1 || entries[0].Key != "and" && entries[0].Key != "or" {
			item.Fail("write a rule's name here, or one key: and, or or. Quote a name that has a colon")
			return branch{}
		}
		return t.combine(entries[0].Key, entries[0])
	}
	name := item.Text()
	if t.sources[name] == nil {
		hint := "add it to approval_rules"
		if near := text.Closest(name, slices.Sorted(maps.Keys(t.sources))); near != "" {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		item.Fail("there is no rule %q; %s", name, hint)
		return branch{}
	}
	if _, done := t.rules[name]; !done {
		t.rules[name] = t.rule(t.sources[name])
	}
	return t.rules[name]
}

// joinOr returns names as words, such as "a, b or c".
func joinOr(names []string) string {
	if len(names) < 2 {
		return cmp.Or(strings.Join(names, ""), "nobody")
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
