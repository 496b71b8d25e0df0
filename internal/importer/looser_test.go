package importer

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/importer/draft"
)

func TestAGlobMatchesWhatItDid(t *testing.T) {
	for _, c := range []struct{ glob, yes, no string }{
		{"{src/**,lib/**}", "src/a/b.go", "srcs/a"},
		{"{src/**,lib/**}", "lib/a/b.go", "a/lib/b"},
		{"src/{*.md,**/*.go}", "src/a/b/c.go", "src/a/b.md"},
		{"src/**", "src/a\nb", "a/src/b"},
		{"**/key", "a\nb/c/key", "monkey"},
		{"a**/b", "ax/b", "ab"},
		{"src/**.go", "src/a.go", "src/a/b.go"},
	} {
		if re := regexp.MustCompile(draft.GlobPattern(c.glob, true)); !re.MatchString(c.yes) || re.MatchString(c.no) {
			t.Errorf("%s became %s, which must match %q and not %q", c.glob, re, c.yes, c.no)
		}
	}
}

func TestImportedRulesCannotBeWaived(t *testing.T) {
	for _, file := range []string{"policy: {}", "merge_protections: [{name: labelled, success_conditions: [label=a]}]"} {
		if settings := imported(t, file).files[0].Text; !strings.Contains(settings, `never: ["imported.*"]`) {
			t.Errorf("the settings are:\n%s", settings)
		}
	}
}

func TestAMisplacedKeyAtTheTopOfAPolicyHolds(t *testing.T) {
	expect(t, imported(t, "policy:\napproval: [a]\napproval_rules: [{name: a, requires: {count: 1, users: [ann]}}]"),
		expectation{"count(imported.unknown_policy_keys.hold) == 1", "{}"})
}

func TestADisapprovalOutlastsAnEditBySomeoneElse(t *testing.T) {
	expect(t, imported(t, `{policy: {approval: [vote], disapproval: {requires: {users: [ann]}}}, approval_rules: [{name: vote, requires: {count: 1, users: [ann]}}]}`),
		expectation{`imported.disapproval.hold == {"ann disapproves"}`,
			`{"comments": [{"author": "bob", "posted_by": "ann", "body": "👎 👍", "review_state": "", "edited": true, "created_at": "2026-01-07T11:00:00Z"}]}`})
}

func TestMergifyDoesNotMergeOrCloseMore(t *testing.T) {
	r := imported(t, `
defaults: {queue_rule: {merge_conditions: [label=tested], batch_size: 3}}
pull_request_rules:
  - {name: scope, conditions: ["-dependabot-dependency-type~=:production$"], actions: {merge: {}}}
  - {name: indirect, conditions: [dependabot-dependency-type=indirect], actions: {merge: {}}}
  - {name: majors, conditions: ["dependabot-update-type=version-update:semver-major"], actions: {close: {}, label: {add: [a]}}}
  - {name: template, conditions: ["assignee!={{author}}"], actions: {merge: {}}}
  - {name: planned, conditions: ["milestone~=^(?!backlog).+"], actions: {merge: {}}}
  - {name: one line, conditions: ["body~=^((?!wip).)*$"], actions: {merge: {}}}
  - {name: any line, conditions: ["-body~=(?m)^(?!ok)"], actions: {merge: {}}}
  - {name: queued, conditions: [], actions: {queue: {}}}
  - {name: checked, conditions: [label=a], actions: {post_check: {success_conditions: null}}}
`)
	update := func(kind, scope string) string {
		return `{"pr": {"author": "dependabot[bot]"}, "updates": [{"type": "` + kind + `", "scope": "` + scope + `"}]}`
	}
	expect(t, r,
		expectation{"count(imported.scope.allow) == 0", update("patch", "production")},
		expectation{"count(imported.scope.allow) == 1", update("patch", "development")},
		expectation{"count(imported.majors.close) == 0", update("digest", "production")},
		expectation{"count(imported.majors.close) == 0", `{"pr": {"author": "dependabot[bot]"}}`},
		expectation{"count(imported.majors.close) == 1", update("major", "production")},
		expectation{"count(imported.planned.allow) == 0", "{}"},
		expectation{"count(imported.one_line.allow) == 0", `{"pr": {"body": "a\nb"}}`},
		expectation{"count(imported.queued.allow) == 0", "{}"},
		expectation{"count(imported.queued.allow) == 1", `{"pr": {"labels": ["tested"]}}`},
		expectation{"count(imported.checked.hold) == 1", "{}"})
	if got, want := lines(r.Left), []int{2, 5, 7, 10}; !slices.Equal(got, want) {
		t.Errorf("left are the lines %v, want %v", got, want)
	}
}

func TestARuleKeepsToTheQueueThatItNames(t *testing.T) {
	expect(t, imported(t, `
queue_rules: [{name: urgent, routing_conditions: [label=urgent]}]
pull_request_rules:
  - {name: missing queue, conditions: [], actions: {queue: {name: default}}}
  - {name: routed, conditions: [], actions: {queue: {name: urgent}}}`),
		expectation{"count(imported.missing_queue.allow) == 0", "{}"},
		expectation{"count(imported.routed.allow) == 0", "{}"},
		expectation{"count(imported.routed.allow) == 1", `{"pr": {"labels": ["urgent"]}}`})
}
