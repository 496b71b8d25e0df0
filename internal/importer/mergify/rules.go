package mergify

import (
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// rule is one of pull_request_rules, or a way into a queue that is no action.
type rule struct {
	node *document.Node
	name string
	p    *draft.Package
	when draft.Condition
	// applies is when as the Rego has it: one name if several findings share it.
	applies draft.Condition

	routes []route
	// approves is set by a review that approves.
	approves bool
	// holds and closes are the messages of such findings, and actionKeys the keys of its warning, such as labels.
	holds      []hold
	closes     string
	actionKeys []string
	// labels are those that it sets or removes.
	labels []string
	// restricts is set if it closes, holds or dismisses.
	restricts bool
}

// hold is a finding that lasts until a condition is met, or if that asks nothing, while its rule applies.
type hold struct {
	message string
	until   draft.Condition
	// everywhere is set if it does not depend on its rule's conditions.
	everywhere bool
}

func (t *translator) readRule(node *document.Node) {
	r := &rule{node: node, name: nameOf(node)}
	description, actions := node.Get("description").Text(), node.Get("actions").Entries()
	// These actions can stop a merge, so a rule that has them must not match less often, unless it merges or closes.
	mayNarrow := r.merges() || node.Get("actions").Has("close") || !slices.ContainsFunc([]string{"post_check", "review", "dismiss_reviews", "label"}, node.Get("actions").Has)
	leftBefore := len(t.Left)
	r.when = t.conditions(node.Get("conditions"), mayNarrow)
	if !node.Get("conditions").IsSet() {
		r.when = t.Untranslated(&document.Node{File: node.File, Line: node.Line}, "the conditions of "+r.name, "there are none; Mergify wants conditions: [] for a rule that always matches")
	}
	conditionsLeft := slices.Clone(t.Left[leftBefore:])

	onlyEnded := r.when.Implies(booleans["merged"].Expr, booleans["closed"].Expr)
	for _, action := range actions {
		t.action(r, action, onlyEnded)
	}
	if len(r.routes)+len(r.holds)+len(r.actionKeys) == 0 && r.closes == "" && !r.approves {
		// No Rego is written, so there is no facts.untranslated to replace.
		t.Left = slices.DeleteFunc(t.Left, func(left draft.Remark) bool { return slices.Contains(conditionsLeft, left) })
		if len(actions) == 0 {
			t.Note(node, r.name, "it has no action, so it is not written")
		}
		return
	}
	if r.closes != "" && len(r.actionKeys) > 0 {
		t.Note(node, r.name, "when regate closes a pull request it gives the reason, and may leave out the rule's other actions")
	}
	if words := r.when.Contradiction(); words != "" {
		t.Note(node, r.name, "it never matches, as in Mergify, since it needs "+words+"; if either was meant, join them with or")
	}
	r.when = draft.All(r.when, t.UnknownKeys(node))
	r.p = t.Rule(r.name, description, actions[0].Key)
	t.rules = append(t.rules, r)
}

// writeActions writes all of a rule's findings but those that merge.
func (t *translator) writeActions(r *rule) {
	p, count := r.p, func(effect string) string { return fmt.Sprintf("count(%s.%s)", r.p.Name, effect) }
	r.applies = r.when
	findings := len(r.routes) + len(r.holds)
	for _, has := range []bool{len(r.actionKeys) > 0, r.closes != "", r.approves && len(r.routes) == 0} {
		if has {
			findings++
		}
	}
	if findings > 1 && len(r.when.Parts()) > 1 {
		r.applies = r.when.As(p.Named("matches", r.when), "", "")
	}
	// One finding's tests are enough to show that each condition matters.
	thorough := len(r.routes) == 0
	finding := func(effect, element, verb string) {
		p.When(effect+" contains "+element, r.applies)
		if r.when.IsTranslated() {
			tests := []draft.Test{{Name: verb, Expr: count(effect) + " == 1"}}
			if thorough {
				tests = append(tests, draft.WithoutEach(r.when, "needs", count(effect)+" == 0")...)
			}
			p.Test(r.when, tests...)
		} else if thorough {
			p.Test(r.when, draft.Test{Name: "does nothing until it is translated", Expr: count(effect) + " == 0"})
		}
		thorough = false
	}
	if r.approves && len(r.routes) == 0 {
		finding("allow", draft.Quote(r.name), "allows")
	}
	if r.closes != "" {
		finding("close", r.closes, "closes")
	}
	if len(r.actionKeys) > 0 {
		// A quiet finding starts no comment, but regate eval lists it, where the bare name would read as a complaint.
		message := draft.Quote(r.name + " (an action, not an objection)")
		finding("warn", draft.Enclose("{", append([]string{`"message": ` + message, `"quiet": true`}, r.actionKeys...), "}"), "acts")
	}
	for _, h := range r.holds {
		t.writeHold(p, h, r.when)
	}
	// A label that other rules test may be what keeps a pull request from merging.
	guards := slices.ContainsFunc(r.labels, func(label string) bool {
		return slices.ContainsFunc(t.testedLabels, func(tested func(string) bool) bool { return tested(label) })
	})
	if !r.when.IsTranslated() && len(r.holds) == 0 && len(r.routes) == 0 && (r.restricts || guards) {
		t.writeHold(p, hold{message: r.name + ": it needs " + r.when.Untranslated().Words(), until: draft.All()}, r.when)
	}
}

// writeHold writes one finding for each condition that is not met, so that it can say which.
func (t *translator) writeHold(p *draft.Package, h hold, when draft.Condition) {
	held, free := "count("+p.Name+".hold) > 0", "count("+p.Name+".hold) == 0"
	if h.everywhere {
		when = draft.All()
	}
	applies := when.UntranslatedAsTrue()
	if h.until.Always() {
		p.When("hold contains "+draft.Quote(h.message), applies)
		p.Test(when, append([]draft.Test{{Name: "holds", Expr: held}}, draft.WithoutEach(when, "holds only for", free)...)...)
		return
	}
	if len(h.until.Parts()) > 1 && len(applies.Parts()) > 1 {
		applies = applies.As(p.Named("in_scope", applies), "", "")
	}
	for _, part := range h.until.Parts() {
		p.When("hold contains "+draft.Quote(h.message+": it needs "+part.Words()), applies, p.Unless(part))
	}
	met := draft.All(when, h.until)
	if !h.until.IsTranslated() {
		p.Test(met, draft.Test{Name: "holds until it is translated", Expr: held})
		return
	}
	tests := append([]draft.Test{{Name: "passes", Expr: free}}, draft.WithoutEach(h.until, "needs", held)...)
	for _, test := range draft.WithoutEach(when, "applies only for", free) {
		outOfScope := test.Change
		test.Change = func(e *draft.Example) {
			h.until.Apply(e, false)
			outOfScope(e)
		}
		tests = append(tests, test)
	}
	p.Test(met, tests...)
}

func (t *translator) protection(node *document.Node) {
	name, description := nameOf(node), node.Get("description").Text()
	when, until := t.conditions(node.Get("if"), false), t.conditions(node.Get("success_conditions"), true)
	if until = draft.All(until, t.UnknownKeys(node)); until.Always() {
		t.Warn(node, name, "it has no success_conditions, so it protects nothing and is not written")
		return
	}
	p := t.Rule(name, description, "protection")
	p.Pending = until.Mentions("checks") || until.Mentions("approvers")
	t.writeHold(p, hold{message: name, until: until}, when)
}

func (t *translator) priorityRule(node *document.Node) {
	r := &rule{node: node, name: nameOf(node), when: t.conditions(node.Get("conditions"), true)}
	r.actionKeys = []string{fmt.Sprint(`"priority": `, priority(node.Get("priority")))}
	t.noteEach(options{node}, "regate never interrupts a batch that is being tested", "allow_checks_interruption")
	r.p = t.Rule(r.name, node.Get("description").Text(), "priority")
	t.rules = append(t.rules, r)
}

// priority returns Mergify's priority less its default, since regate's default is 0.
func priority(node *document.Node) int {
	const medium = 2000
	switch node.Text() {
	case "low":
		return -1000
	case "medium", "":
		return 0
	case "high":
		return 1000
	}
	return node.Int() - medium
}
