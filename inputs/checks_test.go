package inputs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/regate-dev/regate/inputs"
)

func TestWhenACancelledJobIsNoFailure(t *testing.T) {
	job := func(name, workflow, event, conclusion, at string) string {
		return fmt.Sprintf(`{"name": %q, "workflow": %q, "event": %q, "status": "completed", "conclusion": %q, "started_at": "@%s"}`, name, workflow, event, conclusion, at)
	}
	cancelled := job("test", "CI", "push", "cancelled", "10:01") + ","
	for jobs, fails := range map[string]bool{
		cancelled + job("test", "CI", "pull_request", "success", "10:02"):         false,
		cancelled + job("test (linux)", "CI", "pull_request", "success", "10:02"): false,
		cancelled + job("test", "CI", "pull_request", "success", "10:00"):         true,
		cancelled + job("test", "CI", "pull_request", "skipped", "10:02"):         true,
		cancelled + job("test", "CI", "pull_request", "cancelled", "10:02"):       true,
		cancelled + job("tests", "CI", "pull_request", "success", "10:02"):        true,
		cancelled + job("test", "Docs", "pull_request", "success", "10:02"):       true,
		cancelled + job("test", "CI", "pull_request_target", "success", "10:02"):  true,

		job("test", "CI", "push", "failure", "10:01") + "," + job("test", "CI", "pull_request", "success", "10:02"):                    true,
		job("on ${{ matrix.os }}", "CI", "push", "cancelled", "10:01") + "," + job("on mac", "CI", "pull_request", "success", "10:02"): false,
	} {
		in := buildWith(t, `"check_runs": [`+jobs+`]`)
		if got := slices.ContainsFunc(in.Checks, func(c inputs.Check) bool { return c.State == "failure" }); got != fails {
			t.Errorf("%s: got %+v", jobs, in.Checks)
		}
	}
}

func TestACancelledRunWaitsForTheOneThatReplacedIt(t *testing.T) {
	in := buildWith(t, `"check_runs": [{"name": "test", "workflow": "CI", "event": "push", "status": "completed", "conclusion": "cancelled", "started_at": "@10:01"}],
		"workflow_runs": [{"name": "CI", "event": "push", "status": "completed", "conclusion": "cancelled", "created_at": "@10:01"},
			{"name": "CI", "event": "pull_request", "status": "queued", "created_at": "@10:02"}]`)
	expectEach(t, in.Checks, func(c inputs.Check) []any { return []any{c.Name, c.Event, c.State} }, "CI pull_request pending")
}

func TestGitHubsOwnChangeOfBaseKeepsReviews(t *testing.T) {
	in := buildWith(t, `"timeline": [{"event": "automatic_base_change_succeeded", "created_at": "@11:00"}]`)
	if got := in.PR.BaseChangedAt.Format("15:04 ") + in.PR.PushedAt.Format("15:04"); got != "11:00 10:00" {
		t.Error(got)
	}
}
