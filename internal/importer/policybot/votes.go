package policybot

import (
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// methods are the ways to approve, to disapprove, or to revoke a disapproval.
type methods struct {
	// state is that of the reviews that count.
	state                                         string
	review                                        bool
	comments                                      []string
	commentPatterns, reviewPatterns, bodyPatterns []string
}

// withKeysOf returns the methods with the keys that a node sets.
func (m methods) withKeysOf(node *document.Node) methods {
	if key := node.Get("github_review"); key.IsSet() {
		m.review = key.Bool()
	}
	if key := node.Get("comments"); key.IsSet() {
		m.comments = key.Texts()
	}
	if key := node.Get("comment_patterns"); key.IsSet() {
		m.commentPatterns = patterns(key)
	}
	if key := node.Get("github_review_comment_patterns"); key.IsSet() {
		m.reviewPatterns = patterns(key)
	}
	if key := node.Get("body_patterns"); key.IsSet() {
		m.bodyPatterns = patterns(key)
	}
	return m
}

var (
	defaultApprove    = methods{state: "approved", review: true, comments: []string{":+1:", "👍"}}
	defaultDisapprove = methods{state: "changes_requested", review: true, comments: []string{":-1:", "👎"}}
)

// votes returns the Rego for the set of reviews and comments that use the methods.
func (m methods) votes(p *draft.Package, name string) string {
	var sets []string
	if len(m.reviewPatterns) > 0 {
		sets = append(sets, fmt.Sprintf("facts.reviews_matching(%q, %s)", m.state, draft.Patterns(m.reviewPatterns)))
	} else if m.review {
		sets = append(sets, fmt.Sprintf("facts.reviews(%q)", m.state))
	}
	comments := "facts.comments"
	if m.state == defaultDisapprove.state {
		comments = "facts.objections"
	}
	if len(m.comments) > 0 {
		sets = append(sets, comments+"_with("+draft.Array(m.comments)+")")
	}
	if len(m.commentPatterns) > 0 {
		sets = append(sets, comments+"_matching("+draft.Patterns(m.commentPatterns)+")")
	}
	if len(m.bodyPatterns) > 0 {
		sets = append(sets, "facts.description_matching("+draft.Patterns(m.bodyPatterns)+")")
	}
	switch len(sets) {
	case 0:
		return "set()"
	case 1:
		return sets[0]
	}
	union := strings.Join(sets, " | ")
	if len(union) > 100 || strings.Contains(union, "\n") {
		union = draft.Enclose("union({", sets, "})")
	}
	return p.Define(name, func(name string) string { return name + " := " + union })
}

// addVote adds someone's vote to a test's pull request.
func (m methods) addVote(e *draft.Example, login, permission, at string) {
	vote := draft.Object{"author": login, "body": "", "edited": false}
	if permission != "none" {
		vote["permission"] = permission
	}
	if bodies := e.Samples(m.reviewPatterns...); m.review || len(bodies) > 0 {
		vote["state"], vote["submitted_at"], vote["sha"] = m.state, at, "head"
		if len(bodies) > 0 {
			vote["body"] = bodies[0]
		}
		e.Add("review_history", vote)
	} else if bodies := append(e.Samples(m.commentPatterns...), m.comments...); len(bodies) > 0 {
		vote["body"], vote["created_at"], vote["review_state"], vote["posted_by"] = bodies[0], at, "", login
		e.Add("comments", vote)
	} else if bodies := e.Samples(m.bodyPatterns...); len(bodies) > 0 {
		e.Set("pr.body", bodies[0])
	}
}

func withdrawVotes(e *draft.Example) {
	e.Set("review_history", []any{})
	e.Set("comments", []any{})
	e.Set("pr.body", "")
}

func (t *translator) disapproval(node *document.Node) {
	if !node.IsSet() {
		return
	}
	ways, who := node.Get("options").Get("methods"), readActors(node.Get("requires"))
	// Unlike a rule's methods, these replace the defaults whole.
	disapprove, revoke := defaultDisapprove, defaultApprove
	if key := ways.Get("disapprove"); key.IsSet() {
		disapprove = methods{state: disapprove.state}.withKeysOf(key)
	}
	if key := ways.Get("revoke"); key.IsSet() {
		revoke = methods{state: revoke.state}.withKeysOf(key)
	}
	if who.empty() && len(node.Get("if").Entries()) == 0 {
		t.Note(node, "disapproval", "it names nobody and no condition, so it never applied and is not written")
		return
	}
	p := t.Rule("Disapproval", "Holds a pull request that is disapproved, whatever the approval rules say.", "")
	held, free := "count("+p.Name+".hold) > 0", "count("+p.Name+".hold) == 0"
	for _, key := range node.Get("if").Entries() {
		if !key.IsSet() {
			continue
		}
		c := t.predicate(p, key)
		if key.Key == "has_labels" && c.Always() {
			t.Warn(key, key.Key, "an empty list of labels disapproves every pull request")
		}
		p.When("hold contains "+draft.Quote("the policy does not permit "+c.Words()), c.UntranslatedAsTrue())
		if c.IsTranslated() {
			p.Test(c, draft.Test{Name: "holds for " + key.Key, Expr: held},
				draft.Test{Name: "passes without " + key.Key, Expr: free, Change: func(e *draft.Example) { c.Apply(e, false) }})
		}
	}
	if who.empty() {
		return
	}
	t.Warn(node, "disapproval", "anyone who may disapprove can also revoke anyone else's disapproval, the author included")
	p.Remedy = "Have someone who may disapprove revoke it, or change what is disapproved."
	revocations := p.Define("revoked_at", func(name string) string {
		return draft.Definition(name+" contains vote.at", "some vote in "+revoke.votes(p, "revocations"), t.includes(p, "may_disapprove", who, "vote.author"))
	})
	p.Write(draft.Definition(`hold contains sprintf("%s disapproves", [vote.author])`,
		"some vote in "+disapprove.votes(p, "objections"),
		t.includes(p, "may_disapprove", who, "vote.author"),
		"every at in "+revocations+" {\nat < vote.at\n}"))
	vote := func(m methods, at string) func(*draft.Example) {
		return func(e *draft.Example) {
			login, permission := who.person(e, "reviewer", 0)
			m.addVote(e, login, permission, at)
		}
	}
	p.Test(draft.Condition{Arrange: func(e *draft.Example, _ bool) { vote(disapprove, draft.AfterPush)(e) }},
		draft.Test{Name: "a disapproval holds", Expr: held},
		draft.Test{Name: "an earlier approval does not revoke it", Expr: held, Change: vote(revoke, draft.BeforePush)},
		draft.Test{Name: "a later approval revokes it", Expr: free, Change: vote(revoke, draft.Now)})
}
