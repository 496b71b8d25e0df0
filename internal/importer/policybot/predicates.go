package policybot

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// predicates returns the condition that every predicate under a key is true.
func (t *translator) predicates(p *draft.Package, node *document.Node) draft.Condition {
	var all []draft.Condition
	for _, key := range node.Entries() {
		if key.IsSet() {
			all = append(all, t.predicate(p, key))
		} else {
			t.Warn(key, key.Key, "it has no value, so policy-bot ignored it, and so does this")
		}
	}
	return draft.All(all...)
}

func (t *translator) predicate(p *draft.Package, key *document.Node) draft.Condition {
	switch key.Key {
	case "changed_files", "no_changed_files":
		return draft.Is(key.Key == "changed_files", changedFiles(key))
	case "only_changed_files":
		return t.onlyChangedFiles(key)
	case "file_added", "file_not_added":
		return draft.Is(key.Key == "file_added", filesWithStatus(key, "added", "added"))
	case "file_deleted", "file_not_deleted":
		return draft.Is(key.Key == "file_deleted", filesWithStatus(key, "deleted", "removed"))
	case "modified_lines":
		return modifiedLines(key)
	case "has_author_in":
		who := readActors(key)
		return draft.Condition{Expr: t.includes(p, "listed_author", who, "input.pr.author"), Subject: "the author", Claim: "be among " + who.words(), Arrange: who.arrangeAuthor}
	case "has_contributor_in":
		return t.someContributor(p, readActors(key))
	case "only_has_contributors_in":
		t.Warn(key, key.Key, "a commit whose address belongs to no account passes, and anyone can claim an address; ask for signatures too")
		return t.onlyContributors(p, readActors(key))
	case "author_is_only_contributor":
		return draft.Is(key.Bool(), authorIsOnlyContributor)
	case "has_valid_signatures":
		return draft.Is(key.Bool(), signatures("facts.all_signed", "be signed", nil))
	case "has_valid_signatures_by":
		return t.signedBy(p, readActors(key))
	case "has_valid_signatures_by_keys":
		ids := key.Get("key_ids").Texts()
		return signatures("facts.all_signed_with("+draft.Set(ids)+")", "be signed with "+joinOr(ids), func(e *draft.Example) {
			e.Update("commits", draft.Object{"key_id": append(ids, "")[0]})
		})
	case "targets_branch":
		return draft.Matches("the base branch", "input.pr.base_ref", "pr.base_ref", pattern(key.Need("pattern")))
	case "from_branch":
		return draft.Matches("the head branch", "facts.head", "pr.head_ref", pattern(key.Need("pattern")))
	case "title":
		return t.matchesOrNot(key, "the title", "pr.title")
	case "repository":
		return t.matchesOrNot(key, "the repository", "repository")
	case "has_labels":
		return hasLabels(key.Texts())
	case "has_successful_status":
		return endedIn("status", key.Texts(), nil)
	case "has_status":
		return endedIn("status", key.Get("statuses").Texts(), key.Get("conclusions").Texts())
	case "has_workflow_result":
		return endedIn("workflow", key.Get("workflows").Texts(), key.Get("conclusions").Texts())
	}
	if strings.HasPrefix(key.Key, "custom_property_") {
		return t.Untranslated(key, key.Key, "regate does not read a repository's custom properties")
	}
	return t.Untranslated(key, key.Key, "the importer does not know this predicate")
}

// pattern returns a valid regular expression.
func pattern(node *document.Node) string {
	if _, err := regexp.Compile(node.Text()); err != nil {
		node.Fail("%v", err)
		return ""
	}
	return node.Text()
}

func patterns(node *document.Node) (all []string) {
	for _, item := range node.Items() {
		all = append(all, pattern(item))
	}
	return all
}

func (t *translator) someContributor(p *draft.Package, who actors) draft.Condition {
	listed := t.includes(p, "listed_contributor", who, "login")
	name := p.Define("has_listed_contributor", func(name string) string { return draft.Definition(name, "some login in facts.contributors", listed) })
	return draft.Condition{Expr: name, Subject: "a contributor", Claim: "be among " + who.words(), Arrange: func(e *draft.Example, want bool) {
		login, permission := "", "none"
		if want {
			login, permission = who.person(e, "committer", 0)
		}
		e.Update("commits", draft.Object{"author": login, "author_permission": permission})
	}}
}

func (t *translator) onlyContributors(p *draft.Package, who actors) draft.Condition {
	listed := t.includes(p, "listed_contributor", who, "login")
	name := p.Define("only_listed_contributors", func(name string) string {
		return draft.Definition(name, "every login in facts.contributors {\n"+listed+"\n}")
	})
	return draft.Condition{Expr: name, Subject: "every contributor", Claim: "be among " + who.words(), Arrange: func(e *draft.Example, want bool) {
		if want {
			who.arrangeAuthor(e, true)
		} else {
			e.Update("commits", draft.Object{"author": "stranger"})
		}
	}}
}

var authorIsOnlyContributor = draft.Condition{
	Expr: "facts.author_is_only_contributor", Subject: "the author", Claim: "be the only contributor",
	Arrange: func(e *draft.Example, want bool) {
		login := "stranger"
		if want {
			login = e.Text("pr.author")
		}
		e.Update("commits", draft.Object{"author": login, "committer": login})
	},
}

// signatures returns a condition on every commit's signature. sign completes that of a test's commit.
func signatures(expr, claim string, sign func(*draft.Example)) draft.Condition {
	return draft.Condition{Expr: expr, Subject: "every commit", Claim: claim, Arrange: func(e *draft.Example, want bool) {
		if !want {
			e.Update("commits", draft.Object{"signed": false, "signer": "", "key_id": ""})
			return
		}
		e.Update("commits", draft.Object{"signed": true})
		if sign != nil {
			sign(e)
		}
	}}
}

func (t *translator) signedBy(p *draft.Package, who actors) draft.Condition {
	listed := t.includes(p, "listed_signer", who, "commit.signer")
	name := p.Define("only_listed_signers", func(name string) string {
		return draft.Definition(name, "every commit in input.commits {\ncommit.signed\n"+listed+"\n}")
	})
	return signatures(name, "be signed by "+who.words(), func(e *draft.Example) {
		login, permission := who.person(e, "signer", 0)
		e.Update("commits", draft.Object{"signer": login})
		if permission != "none" {
			e.Update("commits", draft.Object{"committer": login, "committer_permission": permission})
		}
	})
}

// matchesOrNot is true if any of matches matches, or if none of not_matches does.
func (t *translator) matchesOrNot(key *document.Node, subject, field string) draft.Condition {
	anyOf := func(list []string) draft.Condition {
		var each []draft.Condition
		for _, one := range list {
			each = append(each, draft.Matches(subject, "input."+field, field, one))
		}
		if len(list) == 1 {
			return each[0]
		}
		return draft.Any(each...).As(fmt.Sprintf("facts.matches(%s, input.%s)", draft.Patterns(list), field), subject, "match "+joinOr(list))
	}
	var alternatives []draft.Condition
	if list := patterns(key.Get("matches")); len(list) > 0 {
		alternatives = append(alternatives, anyOf(list))
	}
	if list := patterns(key.Get("not_matches")); len(list) > 0 {
		alternatives = append(alternatives, draft.Not(anyOf(list)))
	}
	if len(alternatives) == 2 {
		t.Warn(key, key.Key, "either of matches and not_matches is enough; it does not need both")
	}
	return draft.Any(alternatives...)
}

func hasLabels(labels []string) draft.Condition {
	var all []draft.Condition
	for _, label := range labels {
		all = append(all, draft.Condition{
			Expr: "lib.has_label(" + draft.Quote(label) + ")", Subject: "the label " + label, Claim: "be set",
			Arrange: func(e *draft.Example, want bool) {
				e.Remove("pr.labels", func(other any) bool { return other == label })
				if want {
					e.Add("pr.labels", label)
				}
			},
		})
	}
	return draft.All(all...)
}

// endedIn is true if each status, or each workflow, ended in one of the conclusions.
func endedIn(kind string, names, conclusions []string) draft.Condition {
	if len(conclusions) == 0 {
		conclusions = []string{"success"}
	}
	var all []draft.Condition
	for _, name := range names {
		check, key := draft.Object{"kind": "status", "state": "success", "conclusion": conclusions[0]}, "name"
		if kind == "workflow" {
			check["kind"], key = "workflow_run", "workflow_path"
		}
		check[key] = name
		all = append(all, draft.Condition{
			Expr:    fmt.Sprintf("facts.%s_in(%s, %s)", kind, draft.Quote(name), draft.Set(conclusions)),
			Subject: "the " + kind + " " + name, Claim: "end in " + joinOr(conclusions),
			Arrange: func(e *draft.Example, want bool) {
				e.Remove("checks", func(other any) bool { return other.(draft.Object)[key] == name })
				if want {
					e.Add("checks", check)
				}
			},
		})
	}
	return draft.All(all...)
}
