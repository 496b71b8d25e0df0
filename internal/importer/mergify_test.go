package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMergifysConditions(t *testing.T) {
	pr := func(field, value string) string { return fmt.Sprintf(`{"pr": {%q: %s}}`, field, value) }
	title := func(s string) string { return pr("title", fmt.Sprintf("%q", s)) }
	files := func(a, b string) string {
		return fmt.Sprintf(`{"files": [{"path": %q, "status": "added"}, {"path": %q, "status": "removed"}]}`, a, b)
	}
	check := func(app, state string) string {
		return fmt.Sprintf(`{"kind": "check_run", "name": "ci", "app": %q, "state": %q}`, app, state)
	}
	checks := func(all ...string) string { return `{"checks": [` + strings.Join(all, ",") + `]}` }
	review := func(login, permission string) string {
		return fmt.Sprintf(`{"members": {"acme/leads": ["lead"]}, "reviews": [{"author": %q, "permission": %q, "state": "approved", "current": false}]}`, login, permission)
	}
	update := func(a, b string) string {
		return fmt.Sprintf(`{"pr": {"author": "dependabot[bot]"}, "updates": [{"type": %q}, {"type": %q}]}`, a, b)
	}
	file := "pull_request_rules:\n"
	var all []expectation
	for i, c := range []struct{ condition, yes, no string }{
		{`label!=frozen`, pr("labels", `["a"]`), pr("labels", `["a", "frozen"]`)},
		{`¬label: 'a b'`, "{}", pr("labels", `["a b"]`)},
		{`assignee`, pr("assignees", `["a"]`), "{}"},
		{`+assignees=a`, pr("assignees", `["a"]`), "{}"},
		{`title~='a'`, title("'a'"), title("a")},
		{`-milestone`, "{}", pr("milestone", `"1"`)},
		{`-files~=^(?!docs/)`, files("docs/a", "docs/b"), files("docs/a", "b")},
		{`files~=^src/(?!gen/)(?!old/).*\.go$`, files("src/a.go", "b"), files("src/gen/a.go", "src/old/a.go")},
		{`files~=(?<!\.md)$`, files("a.md", "b"), files("a.md", "b.md")},
		{`files*=**/*.py`, files("a.py", "b"), files("a.pyc", "b")},
		{`removed-files=b`, files("a", "b"), files("b", "a")},
		{`title~=(?i)^((?!wip).)*$`, title("fix"), title("a WIP")},
		{`title~=from (\d+\.\d+)\.\d+ to \1\.`, title("from 1.2.3 to 1.2.4"), title("from 1.2.3 to 1.3.2")},
		{`body~=ready`, pr("body", `"ready"`), pr("body", `"<!--\nready -->"`)},
		{`status-success=ci`, checks(check("a", "success")), checks(check("a", "success"), check("b", "failure"))},
		{`check-success=@a/ci`, checks(check("a", "success")), checks(check("b", "success"))},
		{`check-success-or-neutral=ci`, checks(check("a", "neutral")), checks(check("a", "skipped"))},
		{`#approved-reviews-by≥1`, review("a", "write"), review("a", "read")},
		{`approved-reviews-by=@leads`, review("lead", "write"), review("a", "write")},
		{`review-requested!=@leads`, pr("requested_reviewers", `["acme/other"]`), pr("requested_reviewers", `["a"]`)},
		{`dependabot-update-type!=version-update:semver-major`, update("minor", "patch"), pr("author", `"dependabot[bot]"`)},
		{`#commits-behind=0`, "{}", pr("behind_by", "1")},
		{`-conflict`, "{}", pr("mergeability", `"unknown"`)},
		{`created-at<1 day 02:00 ago`, pr("created_at", `"2026-01-06T09:00:00Z"`), pr("created_at", `"2026-01-06T11:00:00Z"`)},
		{`current-datetime>=2026-01-07T13:00[Europe/Paris]`, "{}", `{"now": "2026-01-07T11:59:00Z"}`},
		{`schedule=Fri-Mon 9:00-17:00[Asia/Tokyo]`, `{"now": "2026-01-10T00:30:00Z"}`, `{"now": "2026-01-10T09:30:00Z"}`},
		{`dependabot-update-type=version-update:semver-patch`, update("patch", "patch"), update("patch", "unknown")},
	} {
		file += fmt.Sprintf("  - {name: case %d, conditions: [%q], actions: {merge: {}}}\n", i, c.condition)
		all = append(all, expectation{fmt.Sprintf("imported.case_%d.allow[_].auto", i), c.yes}, expectation{fmt.Sprintf("count(imported.case_%d.allow) == 0", i), c.no})
	}
	r := imported(t, file)
	expect(t, r, all...)
	if len(r.Left) > 0 {
		t.Errorf("left: %v", r.Left)
	}
}

func TestMergifysSample(t *testing.T) {
	r := imported(t, sample(t, "mergify.yml"))
	green := `"checks": [{"kind": "status", "name": "test", "state": "success"}]`
	bump := `"pr": {"author": "dependabot[bot]", "title": "Bump a from 1.0 to 1.1"}`
	expect(t, r,
		expectation{`imported.queue_what_is_approved.allow[_].method == "squash"`, `{"files": [{"path": "docs/a"}], ` + green + `}`},
		expectation{`count(imported.queue_what_is_approved.allow) == 0`, `{"files": [{"path": "docs/a"}]}`},
		expectation{`imported.merge_small_bumps.allow[_].method == "merge"`, `{` + bump + `, ` + green + `}`},
		// The first rule's method wins.
		expectation{`count(imported.merge_small_bumps.allow) == 0`, `{"files": [{"path": "docs/a"}], ` + bump + `, ` + green + `}`},
		expectation{`imported.ask_to_resolve_a_conflict.warn[_].comment == "contributor, this has a conflict with main."`, `{"pr": {"mergeability": "conflicting"}}`},
		expectation{`imported.billing_is_reviewed.hold == {"Billing is reviewed: it needs the approvers to include one of acme/payments"}`, `{"files": [{"path": "billing/a/b"}]}`},
		expectation{`imported.hotfixes_first.warn[_].priority == 1000`, `{"pr": {"labels": ["hotfix"]}}`},
		expectation{`count(imported.safeguards.hold) == 1`, `{"pr": {"labels": ["automerge"]}}`})
	for _, line := range []string{`commit_title: "{title} (#{number})"`, "delete_branch: true", "enabled: true", "batch_size: 4", "disable: [deps.safe]"} {
		if !strings.Contains(r.files[0].Text, line) {
			t.Errorf("the settings lack %s", line)
		}
	}
	if len(r.Left) != 1 || r.Left[0].What != "backport in Backport" || r.Left[0].Instead == "" {
		t.Errorf("left: %v", r.Left)
	}
}

func TestMergifyIsNeverLooser(t *testing.T) {
	r := imported(t, `extends: shared
pull_request_rules:
  - {name: negated, conditions: [-queue-position=1, label!=risky], actions: {merge: {}}}
  - {name: nested, conditions: [{not: {or: [draft, sender=a]}}], actions: {merge: {}}}
  - {name: option, conditions: [], actions: {merge: {only_on_fridays: true}}}
  - {name: ahead, conditions: ["-head~=fix/(?!a)"], actions: {merge: {}}}
  - {name: closes, conditions: [sender=a], actions: {close: {}}}
  - {name: marks, conditions: [sender=b], actions: {label: {add: [risky]}}}
  - {name: dismisses, conditions: [], actions: {dismiss_reviews: {}}}
  - {name: approved, conditions: ["#approved-reviews-by>0"], actions: {merge: {}}}
merge_protections:
  - {name: scope, if: [-sender=c], success_conditions: [label=ok]}
  - {name: success, if: [], success_conditions: [-sender=d]}
surprise: 1
`)
	review := `{"reviews": [{"author": "a", "permission": "write", "state": "approved", "current": %t}]}`
	expect(t, r,
		expectation{`count([1 | imported[_].allow[_]]) == 0`, "{}"},
		expectation{`count(imported.closes.close) == 0`, "{}"},
		expectation{`{name | imported[name].hold[_]} == {"extends", "closes", "marks", "scope", "success"}`, "{}"},
		expectation{`count(imported.approved.allow) == 0`, fmt.Sprintf(review, false)},
		expectation{`count(imported.approved.allow) == 1`, fmt.Sprintf(review, true)})
	if got, want := lines(r.Left), []int{1, 3, 4, 5, 6, 7, 8, 12, 13, 14}; !slices.Equal(got, want) {
		t.Errorf("left are the lines %v, want %v", got, want)
	}
}

func TestAPullRequestGoesToTheFirstQueueThatAcceptsIt(t *testing.T) {
	expect(t, imported(t, `
queue_rules:
  - {name: urgent, queue_conditions: [label=urgent], merge_conditions: [label=tested]}
  - {name: default}
  - {name: manual, queue_conditions: [base=main]}
pull_request_rules: [{name: enqueue, conditions: [-draft], actions: {queue: }}]`),
		expectation{"count(imported.enqueue.allow) == 1", "{}"},
		expectation{"count(imported.enqueue.allow) == 0", `{"pr": {"labels": ["urgent"]}}`},
		expectation{"count(imported.enqueue.allow) == 1", `{"pr": {"labels": ["urgent", "tested"]}}`},
		expectation{"count(imported.queue_on_request.allow) == 0", "{}"},
		expectation{`imported.queue_on_request.allow == {{"message": "Queue on request"}}`, `{"pr": {"labels": ["automerge"]}}`})
}
