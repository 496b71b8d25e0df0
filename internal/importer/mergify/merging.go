package mergify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// route is one way for a rule to have a pull request merged.
type route struct {
	// written is what it needs beside the rule's conditions, and expanded the same without the queues' helpers.
	written, expanded draft.Condition
	// elsewhere says that no earlier queue accepts the pull request.
	elsewhere     draft.Condition
	queue, method string
	priority      int
	// byLabel is set if a person's label automerge is to merge it.
	byLabel bool
}

// method returns the merge method among some options, or "" if there is none.
func (t *translator) method(o options, keys ...string) string {
	var nodes []*document.Node
	for _, key := range keys {
		nodes = append(nodes, o.get(key))
	}
	switch node := document.First(nodes...); node.Text() {
	case "fast-forward":
		t.Note(node, "fast-forward", "GitHub's merge cannot fast-forward; regate rebases, which keeps the history linear but makes new commits")
		return "rebase"
	case "", "merge", "squash", "rebase":
		return node.Text()
	default:
		t.Leave(node, node.Key+": "+node.Text(), "this is no merge method", "Set merge.method to merge, squash or rebase.")
		return ""
	}
}

// mergeOptions reads what the actions merge and queue and a queue rule have in common.
func (t *translator) mergeOptions(o options) {
	t.commitMessage(o)
	t.noteEach(o, "regate acts as the owner of its token", "merge_bot_account", "update_bot_account", "draft_bot_account")
	t.noteEach(o, "regate tests on a branch of its own, and does not rewrite the pull request's", "update_method", "strict_method", "autosquash", "allow_inplace_checks")
	t.noteEach(o, "regate does not fall back to another method", "rebase_fallback")
	t.noteEach(o, "regate always waits for the branch rules on GitHub", "require_branch_protection", "branch_protection_injection_mode")
	t.noteEach(o, "pr.protected_paths holds a change to regate's own files until it is approved", "allow_merging_configuration_change")
}

func (t *translator) merge(r *rule, o options) {
	t.mergeOptions(o)
	if strict := o.get("strict"); strings.HasPrefix(strict.Text(), "smart") || strict.Bool() {
		t.useQueue()
		t.Note(strict, "strict", "regate's merge queue tests the pull request on top of the base, and does not update its branch")
	} else {
		t.directMerges = append(t.directMerges, o[0])
	}
	way := direct
	way.method, way.priority = t.method(o, "method"), priority(o.get("priority"))
	way.written = t.unknownOptions(o)
	way.expanded = way.written
	r.routes = append(r.routes, way)
}

// writeMerges writes the allows that merge, and the settings that keep regate from merging anything else.
func (t *translator) writeMerges() {
	var merging []*rule
	methods := map[string]bool{}
	for _, r := range t.rules {
		for i := range r.routes {
			r.routes[i].method = cmp.Or(r.routes[i].method, "merge")
			methods[r.routes[i].method] = true
		}
		if len(r.routes) > 0 {
			merging = append(merging, r)
		}
	}
	if len(merging) == 0 {
		t.Set("merge.auto", "off", "Mergify merged nothing by itself.")
		return
	}
	t.Set("merge.method", merging[0].routes[0].method, "The repository must allow it. Where Mergify's file names none, it is merge.")
	t.Set("rules.disable", []string{"deps.safe"}, "deps.safe would merge minor and patch updates that no imported rule merges.")
	for i, r := range merging {
		for _, way := range r.routes {
			t.writeRoute(r, way, merging[:i], len(methods) > 1)
		}
	}
	t.writeSafeguards(merging)
}

func (t *translator) writeRoute(r *rule, way route, earlier []*rule, withMethod bool) {
	message := r.name
	if len(r.routes) > 1 && way.queue != "" {
		message += ", through the queue " + way.queue
	}
	keys := []string{`"message": ` + draft.Quote(message)}
	if !way.byLabel {
		keys = append(keys, `"auto": true`)
	}
	if withMethod {
		keys = append(keys, `"method": `+draft.Quote(way.method))
	}
	if way.priority != 0 {
		keys = append(keys, fmt.Sprint(`"priority": `, way.priority))
	}
	conditions := []draft.Condition{r.applies, way.written}
	// Findings that disagree on the method would hold, so the first rule wins.
	for _, other := range earlier {
		if slices.ContainsFunc(other.routes, func(theirs route) bool { return theirs.method != way.method }) {
			conditions = append(conditions, draft.Condition{Expr: "count(" + other.p.Name + ".allow) == 0"})
		}
	}
	r.p.When("allow contains "+draft.Enclose("{", keys, "}"), conditions...)

	all, allows := draft.All(r.when, way.expanded), "count("+r.p.Name+".allow)"
	if !all.IsTranslated() {
		r.p.Test(all, draft.Test{Name: "does not allow until it is translated", Expr: allows + " == 0"})
		return
	}
	if all.Always() && r.node != nil {
		t.Warn(r.node, r.name, "it has no condition, so it merges every pull request that the branch rules let through")
	}
	tests := []draft.Test{{Name: "merges", Expr: allows + " == 1"}}
	r.p.Test(draft.All(way.elsewhere, all), append(tests, draft.WithoutEach(all, "needs", allows+" == 0")...)...)
}

// writeSafeguards holds what Mergify would not have merged, whatever its rules said.
func (t *translator) writeSafeguards(merging []*rule) {
	p := t.Rule("Safeguards", "regate merges an approved pull request that has the label automerge, and knows no Depends-On or Merge-After. This keeps it to what Mergify merged.", "")
	body := []string{`lib.has_label("automerge")`}
	for _, r := range merging {
		body = append(body, "count("+r.p.Name+".allow) == 0")
	}
	p.Write(draft.Definition(`hold contains {
		"message": "it has the label automerge, but no imported rule merges it",
		"remedy": "Meet the conditions of such a rule, or remove the label and merge by hand.",
		"pending": true,
	}`, body...))
	p.Write(draft.Definition(`hold contains {
		"message": "its description has a line Depends-On or Merge-After",
		"remedy": "Remove the line when the wait is over.",
	}`, "regex.match(`(?im)^ *(Depends-On|Merge-After):`, facts.body)"))

	noRule := draft.All()
	for _, r := range merging {
		noRule = draft.All(noRule, draft.Not(draft.All(r.when, r.routes[0].expanded)))
	}
	holds := "count(" + p.Name + ".hold)"
	p.Test(noRule, draft.Test{Name: "a plain pull request passes", Expr: holds + " == 0"},
		draft.Test{Name: "depends on holds", Expr: holds + " == 1", Change: func(e *draft.Example) { e.Set("pr.body", "Depends-On: #6") }},
		draft.Test{Name: "the label automerge alone holds", Expr: holds + " == 1", Change: func(e *draft.Example) { e.Add("pr.labels", "automerge") }})
}
