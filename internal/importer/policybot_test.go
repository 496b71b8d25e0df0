package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	isApproved = "[count(imported.approval.allow), count(imported.approval.hold)] == [1, 0]"
	isHeld     = "[count(imported.approval.allow), count(imported.approval.hold) > 0] == [0, true]"
)

func TestPolicyBotsSample(t *testing.T) {
	pull := func(parts ...string) string {
		return `{"members": {"acme/maintainers": ["ann", "bob"], "acme": ["ann", "bob"]}, ` + strings.Join(parts, ", ") + "}"
	}
	review := func(login, state, sha string, hour int) string {
		return fmt.Sprintf(`{"author": %q, "state": %q, "sha": %q, "body": "", "edited": false, "submitted_at": "2026-01-07T%02d:30:00Z"}`, login, state, sha, hour)
	}
	reviews := func(all ...string) string { return `"review_history": [` + strings.Join(all, ", ") + "]" }
	thumb := func(poster string) string {
		return fmt.Sprintf(`"other_comments": [{"author": "auditor", "posted_by": %q, "body": "no 👍 yet", "review_state": "", "edited": false, "created_at": "2026-01-07T11:00:00Z"}]`, poster)
	}
	commits := func(update bool) string {
		return fmt.Sprintf(`"commits": [{"sha": "old", "author": "", "committer": ""}, {"sha": "head", "author": "bob", "committer": "web-flow", "update_branch": %t}]`, update)
	}
	ann, bob, early := review("ann", "approved", "head", 10), review("bob", "approved", "head", 10), review("bob", "approved", "old", 9)
	docs := `"files": [{"path": "docs/a", "additions": 1, "deletions": 0}]`

	r := imported(t, sample(t, "policy.yml"))
	expect(t, r,
		expectation{isApproved, pull(reviews(ann, bob))},
		expectation{`imported.approval.hold[_] == {"message": "\"two maintainers\" needs 2 approvals from auditor or acme/maintainers (it has 1)", "reviewers": ["acme/maintainers"]}`, pull(reviews(ann))},
		expectation{isHeld, pull(reviews(ann, bob), `"pr": {"author": "ann"}`)},
		expectation{isHeld, pull(reviews(ann, bob), commits(false))},
		expectation{isHeld, pull(reviews(ann, early))},
		expectation{isApproved, pull(reviews(ann, early), commits(true))},
		expectation{isApproved, pull(reviews(ann), thumb("auditor"))},
		expectation{isHeld, pull(reviews(ann), thumb("stranger"))},
		expectation{isHeld, pull(reviews(ann, bob), `"pr": {"base_ref": "release/1"}`)},
		expectation{isApproved, pull(docs, `"pr": {"author_permission": "admin"}`)},
		expectation{isHeld, pull(docs, `"pr": {"author_permission": "write"}`)},
		expectation{isHeld, pull(`"files": [{"path": "docs/a", "old_path": "main.go", "status": "renamed"}]`, `"pr": {"author": "ann"}`)},
		expectation{`imported.disapproval.hold == {"ann disapproves"}`, pull(reviews(bob, review("ann", "changes_requested", "head", 11)))},
		expectation{`count(imported.disapproval.hold) == 0`, pull(reviews(review("ann", "changes_requested", "old", 9), bob))},
		expectation{`count(imported.disapproval.hold) == 1`, pull(`"pr": {"labels": ["Frozen"]}`)})

	var warnings strings.Builder
	r.Print(&warnings)
	if len(r.Left) > 0 || !strings.Contains(warnings.String(), `even "no 👍 yet"`) {
		t.Errorf("got:\n%s", &warnings)
	}
}

func TestNothingIsApprovedWhenEveryRuleIsSkipped(t *testing.T) {
	expect(t, imported(t, `{policy: {approval: [a]}, approval_rules: [{name: a, if: {from_branch: {pattern: ^topic$}}}]}`),
		expectation{isApproved, "{}"},
		expectation{isHeld, `{"pr": {"fork": true}}`})
}

func TestAnUntranslatedRuleDoesNotDropOutOfAnAnd(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{
		"if: {custom_property_is_null: [tier]}",
		"if: {changed_files: {paths: [^none$], more_paths: [.]}}",
		"requires: {conditions: {has_a_pony: true}}",
		"options: {invalidate_on_psuh: true}",
	} {
		r := imported(t, "policy: {approval: [open, other]}\napproval_rules:\n- {name: open}\n- {name: other, "+rule+"}")
		expect(t, r, expectation{isHeld, "{}"})
		if !slices.Equal(lines(r.Left), []int{4}) {
			t.Errorf("%s: left is %v", rule, r.Left)
		}
	}
}
