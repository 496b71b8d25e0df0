package policybot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// options are a rule's, with the defaults filled in.
type options struct {
	allowAuthor, allowContributors, ignoreEdited, ignoreUpdateMerges bool
	ignoreCommitsBy                                                  actors
	methods                                                          methods
	// invalidateOnPush and requestReview are nil unless they are on.
	invalidateOnPush, requestReview *document.Node
	requestMode                     string
}

func (t *translator) readOptions(node *document.Node) options {
	get := func(key string) *document.Node {
		if own := node.Get(key); own.IsSet() {
			return own
		}
		return t.defaults.Get(key)
	}
	contributor := get("allow_contributor").Bool()
	o := options{
		allowAuthor:        get("allow_author").Bool() || contributor,
		allowContributors:  get("allow_non_author_contributor").Bool() || contributor,
		ignoreEdited:       get("ignore_edited_comments").Bool(),
		ignoreUpdateMerges: get("ignore_update_merges").Bool(),
		ignoreCommitsBy:    readActors(get("ignore_commits_by")),
		methods:            defaultApprove.withKeysOf(t.defaults.Get("methods")).withKeysOf(node.Get("methods")),
	}
	if key := get("invalidate_on_push"); key.Bool() {
		o.invalidateOnPush = key
	}
	request := get("request_review")
	request.Get("count").Int() // the note on random-users covers it
	o.requestMode = cmp.Or(request.Get("mode").Text(), "random-users")
	if request.Get("enabled").Bool() {
		o.requestReview = request
	}
	return o
}

// rule writes one of approval_rules as a helper package.
func (t *translator) rule(node *document.Node) branch {
	name, requires := node.Get("name").Text(), node.Get("requires")
	p := t.Helper("approval_rules", name, node.Get("description").Text())
	applies, conditions := t.predicates(p, node.Get("if")), t.predicates(p, requires.Get("conditions"))
	o, who, count := t.readOptions(node.Get("options")), readActors(requires), requires.Get("count").Int()

	// Pending is the safe result wherever a rule stands in the tree, since skipped would drop out of an and.
	if unknown := draft.All(t.UnknownKeys(node), t.unknownDefaults); !unknown.Always() {
		applies = draft.Any(applies, unknown)
	}
	required := conditions
	if !applies.IsTranslated() {
		required = draft.All(conditions, applies.Untranslated())
	}

	result := fmt.Sprintf("facts.result(%s, missing)", draft.Quote(name))
	if count <= 0 && required.Always() {
		result = fmt.Sprintf("facts.result(%s, set())", draft.Quote(name))
	}
	if reviewers := t.reviewers(o, who); len(reviewers) > 0 && count > 0 {
		result = draft.Enclose("facts.requesting(", []string{draft.Array(reviewers), result}, ")")
	}
	if !applies.Always() {
		p.Write(`default result := {"status": "skipped"}`)
	}
	p.When("result := "+result, applies.UntranslatedAsTrue())
	for _, part := range required.Parts() {
		p.When("missing contains "+draft.Quote(part.Words()), p.Unless(part))
	}
	approvals := draft.All()
	if count > 0 {
		approvals = t.approvals(p, o, who, count)
	}
	t.warnOfLoopholes(node, o, who, count, applies.Always() && conditions.Always())

	approved := draft.All(applies, required, approvals)
	status := func(word string) string { return fmt.Sprintf("%s.result.status == %q", p.Name, word) }
	if !approved.IsTranslated() {
		p.Test(approved, draft.Test{Name: "pending until it is translated", Expr: status("pending")})
		return branch{p.Name + ".result", approved}
	}
	p.Test(approved, slices.Concat(
		[]draft.Test{{Name: "approved", Expr: status("approved")}},
		draft.WithoutEach(applies, "applies only for", status("skipped")),
		draft.WithoutEach(draft.All(required, approvals), "needs", status("pending")),
		o.tests(count, status("pending")),
	)...)
	return branch{p.Name + ".result", approved}
}

// approvals writes who has approved, and returns the condition that they are enough.
func (t *translator) approvals(p *draft.Package, o options, who actors, count int) draft.Condition {
	needed := fmt.Sprintf("%d approvals", count)
	if count == 1 {
		needed = "1 approval"
	}
	message := draft.Quote(draft.EscapeFormat(needed+" from "+who.words()) + " (it has %d)")
	p.Write(draft.Definition(fmt.Sprintf("missing contains sprintf(%s, [count(approvers)])", message), fmt.Sprint("count(approvers) < ", count)))

	votes := o.methods.votes(p, "votes")
	body := []string{"some vote in " + votes}
	if o.ignoreEdited {
		body = []string{"some vote in facts.latest(" + votes + ")", "not vote.edited"}
	}
	body = append(body, t.includes(p, "may_approve", who, "vote.author"))
	if !o.allowAuthor {
		body = append(body, "vote.author != input.pr.author")
	}
	if !o.allowContributors {
		body = append(body, "not vote.author in facts.other_contributors("+t.commits(p, o)+")")
	}
	if o.invalidateOnPush != nil {
		if commits := t.commits(p, o); commits == "input.commits" {
			body = append(body, "vote.at > input.pr.pushed_at")
		} else {
			body = append(body, "facts.saw(vote, "+commits+")")
			if len(o.methods.comments)+len(o.methods.commentPatterns) > 0 {
				t.Note(o.invalidateOnPush, "invalidate_on_push", "an approving review outlasts an ignored commit, but an approving comment may not")
			}
		}
	}
	p.Write(draft.Definition("approvers contains vote.author", body...))

	return draft.Condition{Expr: p.Name + ".approvers", Subject: needed, Claim: "be given", Arrange: func(e *draft.Example, want bool) {
		const most = 20 // a test with more is of no use
		given := min(count, most)
		if !want {
			withdrawVotes(e)
			given--
		}
		for n := range given {
			login, permission := who.person(e, "reviewer", n)
			o.methods.addVote(e, login, permission, draft.AfterPush)
		}
	}}
}

// commits returns the Rego for the commits that the options do not ignore.
func (t *translator) commits(p *draft.Package, o options) string {
	body := []string{"some commit in input.commits"}
	if o.ignoreUpdateMerges {
		body = append(body, "not commit.update_branch")
	}
	if !o.ignoreCommitsBy.empty() {
		listed := t.includes(p, "ignored_person", o.ignoreCommitsBy, "login")
		body = append(body, "not "+p.Define("ignored", func(name string) string {
			return draft.Definition(name+"(commit)", "people := facts.people(commit)", "people != set()", "every login in people {\n"+listed+"\n}")
		})+"(commit)")
	}
	if len(body) == 1 {
		return "input.commits"
	}
	return p.Define("counted_commits", func(name string) string { return draft.Definition(name+" contains commit", body...) })
}

// tests shows that the options void an approval.
func (o options) tests(count int, pending string) (tests []draft.Test) {
	if count <= 0 {
		return nil
	}
	if !o.allowContributors {
		tests = append(tests, draft.Test{Name: "a contributor cannot approve", Expr: pending, Change: func(e *draft.Example) {
			for _, vote := range slices.Concat(e.List("review_history"), e.List("comments")) {
				e.Update("commits", draft.Object{"author": vote.(draft.Object)["author"]})
			}
		}})
	}
	if o.invalidateOnPush != nil {
		tests = append(tests, draft.Test{Name: "a push ends the approvals", Expr: pending, Change: func(e *draft.Example) {
			e.Set("pr.pushed_at", draft.Now)
			e.Update("commits", draft.Object{"sha": "newer"})
		}})
	}
	return tests
}

// reviewers returns whom a pending rule requests.
func (t *translator) reviewers(o options, who actors) []string {
	if o.requestReview == nil {
		return nil
	}
	names := slices.Concat(who.users, who.teams)
	if o.requestMode == "teams" {
		names = who.teams
	}
	unlisted := len(who.permissions) > 0 || len(who.organizations) > 0 && o.requestMode != "teams"
	switch {
	case unlisted && len(names) == 0:
		t.Leave(o.requestReview, "request_review", "regate cannot list an organisation's members, or who has a permission", "Name a team in the rule, or in CODEOWNERS.")
	case unlisted:
		t.Note(o.requestReview, "request_review", "regate requests only "+strings.Join(names, ", ")+", and nobody for their organisation or permission")
	case o.requestMode == "random-users":
		t.Note(o.requestReview, "request_review", "regate requests all of the users and teams, and picks nobody at random; a team's review assignment on GitHub can")
	case o.requestMode == "all-users" && len(who.teams) > 0:
		t.Note(o.requestReview, "request_review", "regate requests a team, and not each of its members")
	}
	return names
}

func (t *translator) warnOfLoopholes(node *document.Node, o options, who actors, count int, unconditional bool) {
	name := node.Get("name").Text()
	switch {
	case count <= 0 && !who.empty():
		t.Warn(node, name, "it names approvers but no count above 0, so it approves without them")
	case count <= 0 && unconditional:
		t.Warn(node, name, "it has no count and no condition, so it approves every pull request")
	case count > 0 && who.empty():
		t.Warn(node, name, "it has a count but names nobody, so it can never be approved")
	}
	if count > 0 && len(o.methods.comments) > 0 {
		word := o.methods.comments[len(o.methods.comments)-1]
		t.Warn(node, name, fmt.Sprintf("any comment with %s in it approves, even \"no %s yet\"; take out facts.comments_with to stop that", word, word))
	}
	if count > 0 && o.allowAuthor {
		t.Warn(node, name, "the author can approve their own pull request; allow_contributor permits that too")
	}
}
