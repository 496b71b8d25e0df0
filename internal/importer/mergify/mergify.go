// Package mergify translates Mergify's configuration, in today's spelling and
// the retired ones.
//
// Each pull request rule, merge protection and priority rule becomes one rule of
// the group imported. A queue rule becomes a helper package that those use.
package mergify

import (
	"cmp"
	_ "embed" // for the helpers
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

//go:embed facts.rego
var facts string

// Paths are where a repository keeps the file.
var Paths = []string{".mergify.yml", ".mergify/config.yml", ".github/mergify.yml", ".mergify.yaml", ".mergify/config.yaml", ".github/mergify.yaml"}

// ownerPlaceholder stands for a team's organisation when that is not known. No
// account can have this name, so regate holds every pull request until it is replaced.
const ownerPlaceholder = "YOUR_ORG"

var ruleSections = []string{"pull_request_rules", "merge_protections", "queue_rules", "priority_rules"}

// Recognises reports whether a file is Mergify's.
func Recognises(root *document.Node) bool {
	// regate's own settings have extends too, as OWNER/REPO@REF.
	return HasRules(root) || root.Has("merge_queue") || root.Has("merge_protections_settings") || root.Has("commands_restrictions") ||
		root.Has("extends") && !strings.Contains(root.Get("extends").Text(), "@")
}

// HasRules reports whether a file has rules of its own.
func HasRules(root *document.Node) bool { return slices.ContainsFunc(ruleSections, root.Has) }

type translator struct {
	*draft.Draft
	// roots are the file, and then the one that it extends.
	roots []*document.Node
	owner string

	queues             []*queue
	rules              []*rule
	usedDefaults       map[string]bool
	dismissesApprovals bool
	// queued is set once the settings turn the queue on. directMerges are the actions that merged without one.
	queued       bool
	directMerges []*document.Node
	// testedLabels match the labels that some condition asks about.
	testedLabels []func(string) bool
	commitText   *[2]string
}

// Translate returns the draft for a file and the one that it extends, which is nil
// if there is none or it could not be read. owner is the repository's, if that is
// known. A mistake in a file is left in its root's Err.
func Translate(root, extended *document.Node, owner string) *draft.Draft {
	t := &translator{Draft: draft.New(facts), roots: []*document.Node{root}, owner: owner, usedDefaults: map[string]bool{}}
	if extended != nil {
		t.roots = append(t.roots, extended)
	}
	t.Stricter = append([]draft.Stricter{
		{Rule: "reviews.required", Holds: "what no imported rule merges or approves, until approved", Setting: "reviews.required"},
	}, draft.BuiltIn...)
	if last := t.roots[len(t.roots)-1].Get("extends"); last.IsSet() {
		t.missingBase(last)
	}

	sources := t.section("pull_request_rules")
	t.dismissesApprovals = slices.ContainsFunc(sources, func(node *document.Node) bool {
		action := node.Get("actions").Get("dismiss_reviews")
		return action != nil && isOn(t.actionOptions(action).get("approved"))
	})
	for _, node := range t.section("queue_rules") {
		t.readQueue(node)
	}
	for _, node := range sources {
		t.readRule(node)
	}
	t.readQueueEntries()
	for _, node := range t.section("merge_protections") {
		t.protection(node)
	}
	for _, node := range t.section("priority_rules") {
		t.priorityRule(node)
	}
	for _, r := range t.rules {
		t.writeActions(r)
	}
	t.writeMerges()
	t.ForbidWaivers("Mergify")
	if t.queued {
		for _, action := range t.directMerges {
			t.Note(action, action.Key, "Mergify merged this at once, but with queue.enabled all of regate's merges go through the queue; give the allow a priority to put it first")
		}
	}
	for _, root := range t.roots {
		t.readOtherKeys(root)
	}
	return t.Draft
}

// missingBase holds everything, since the file that was not read may have protections.
func (t *translator) missingBase(extends *document.Node) {
	t.Leave(extends, "extends: "+extends.Text(), "the Mergify file of that repository was not read",
		"Import again with GITHUB_TOKEN set and --repo, or copy its rules into this file. Until then imported.extends holds every pull request.")
	p := t.Rule("Extends", "The Mergify file extended another, whose rules are missing here. Delete this rule once they are imported.", "")
	p.Write("hold contains " + draft.Quote("the Mergify rules of "+extends.Text()+" have not been imported"))
	p.Test(draft.All(), draft.Test{Name: "holds", Expr: "count(" + p.Name + ".hold) == 1"})
}

// section returns a list of rules. The file's own replace those of the same name that it extends.
func (t *translator) section(key string) (nodes []*document.Node) {
	for _, root := range slices.Backward(t.roots) {
		own := root.Get(key).Items()
		nodes = slices.DeleteFunc(nodes, func(inherited *document.Node) bool {
			replaced := slices.ContainsFunc(own, func(node *document.Node) bool { return node.Get("name").Text() == inherited.Get("name").Text() })
			if replaced {
				inherited.Skip()
			}
			return replaced
		})
		nodes = append(nodes, own...)
	}
	return slices.DeleteFunc(nodes, func(node *document.Node) bool {
		if off := node.Get("disabled"); !off.IsMap() && !off.Bool() {
			return false
		}
		node.Skip()
		t.Note(node, nameOf(node), "it is disabled, so it is not written")
		return true
	})
}

// nameOf returns a rule's name, which is never empty.
func nameOf(rule *document.Node) string {
	return cmp.Or(strings.TrimSpace(rule.Get("name").Text()), fmt.Sprint("rule on line ", rule.Line))
}

// team returns @team or @org/team as org/team.
func (t *translator) team(at *document.Node, name string) string {
	name = strings.TrimPrefix(name, "@")
	if strings.Contains(name, "/") {
		return name
	}
	if t.owner == "" {
		t.Note(at, "@"+name, "the team's organisation is not known, and is written as "+ownerPlaceholder)
		t.Step("Replace " + ownerPlaceholder + " in the rules and tests with your organisation, or import again with --repo OWNER/REPO.")
	}
	return cmp.Or(t.owner, ownerPlaceholder) + "/" + name
}

// readOtherKeys accounts for the keys that are not rules.
func (t *translator) readOtherKeys(root *document.Node) {
	root.Get("shared").Skip() // it only holds anchors
	root.Get("extends")
	for _, action := range root.Get("defaults").Get("actions").Entries() {
		if !t.usedDefaults[action.Key] {
			action.Skip()
			t.Note(action, "defaults for "+action.Key, "no rule has this action")
		}
	}
	if len(t.queues) == 0 {
		for _, key := range root.Get("defaults").Get("queue_rule").Unread() {
			t.Leave(key, key.Key, "there are no queue_rules for this default to apply to", "Add a queue rule named default, and import again.")
		}
	}
	t.noteEach(options{root}, "regate takes no @mergifyio commands", "commands_restrictions")
	t.noteEach(options{root.Get("merge_queue")}, "regate's queue tests one batch at a time, and reports in its own status and comment",
		"max_parallel_checks", "mode", "reset_on_external_merge", "skip_intermediate_results", "status_comments", "queue_controls_comment", "queued_label", "dequeued_label")
	t.noteEach(options{root.Get("merge_protections_settings")}, "regate reports in its own status and comment", "reporting_method", "post_comment")
	for _, key := range []string{"partition_rules", "scopes"} {
		if node := root.Get(key); node != nil {
			t.Leave(node, key, "regate has one queue for each base branch", "Nothing is merged untested. Raise queue.batch_size if the queue is slow.")
		}
	}
	t.LeaveUnread(root)
}
