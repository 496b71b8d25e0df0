package actions

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
)

func TestEachTriggerNamesItsPullRequests(t *testing.T) {
	const home = `"repository": {"id": 1}, `
	for _, c := range []struct {
		name, payload string
		want          Event
	}{
		{"pull_request", home + `"pull_request": {"number": 7, "head": {"sha": "a", "repo": {"id": 1}}}`, Event{Numbers: []int{7}, SHA: "a"}},
		{"pull_request_review", home + `"pull_request": {"number": 7, "head": {"sha": "a", "repo": null}}`, Event{Numbers: []int{7}, SHA: "a", ReadOnly: true}},
		{"pull_request_target", home + `"pull_request": {"number": 7, "head": {"sha": "a", "repo": {"id": 2}}}`, Event{Numbers: []int{7}, SHA: "a"}},
		{"issue_comment", `"issue": {"number": 7, "pull_request": {"url": "x"}}`, Event{Numbers: []int{7}}},
		{"issue_comment", `"issue": {"number": 7}`, Event{}},
		{"status", `"sha": "a", "context": "ci"`, Event{SHA: "a", ByCommit: true}},
		{"status", `"sha": "a", "context": "Regate"`, Event{SHA: "a"}},
		{
			"check_suite", home + `"check_suite": {"head_sha": "a", "pull_requests": [{"number": 7, "base": {"repo": {"id": 1}}}, {"number": 9, "base": {"repo": {"id": 2}}}]}`,
			Event{Numbers: []int{7}, SHA: "a", ByCommit: true},
		},
		{
			"workflow_run", `"workflow_run": {"event": "pull_request", "head_sha": "a", "head_branch": "gh-readonly-queue/main/pr-1-ab", "head_repository": {"owner": {"login": "stranger"}}}`,
			Event{SHA: "a", ByCommit: true, Owner: "stranger", Branch: "gh-readonly-queue/main/pr-1-ab"},
		},
		{"workflow_run", `"workflow_run": {"event": "merge_group", "head_sha": "a", "head_branch": "gh-readonly-queue/release/1/pr-12-ab"}`, Event{SHA: "a", Group: &Group{"release/1", 12}}},
		{"merge_group", `"merge_group": {"head_sha": "a", "head_ref": "refs/heads/gh-readonly-queue/main/pr-12-ab"}`, Event{SHA: "a", Group: &Group{"main", 12}}},
		{"workflow_dispatch", `"inputs": {"pull_request": "#7"}`, Event{Numbers: []int{7}}},
		{"workflow_dispatch", `"inputs": {"pull_request": ""}`, Event{Sweep: true}},
		{"workflow_dispatch", `"inputs": null`, Event{Sweep: true}},
		{"schedule", ``, Event{Sweep: true}},
	} {
		if got, err := ParseEvent(c.name, []byte("{"+c.payload+"}")); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %s: %+v, %v", c.name, c.payload, got, err)
		}
	}
	for name, payload := range map[string]string{"release": `{}`, "status": `{`, "workflow_dispatch": `{"inputs": {"pull_request": "all"}}`, "merge_group": `{}`} {
		if _, err := ParseEvent(name, []byte(payload)); err == nil {
			t.Errorf("%s %s is accepted", name, payload)
		}
	}
}

func TestGitHubsOwnPayloads(t *testing.T) {
	folder := os.Getenv("REGATE_TEST_OCTOKIT")
	if folder == "" {
		t.Skip("REGATE_TEST_OCTOKIT is not set; .ci/run sets it")
	}
	data, err := os.ReadFile(filepath.Join(folder, "webhooks-examples", "api.github.com", "index.json"))
	var hooks []struct {
		Name     string
		Examples []json.RawMessage
	}
	if err != nil || json.Unmarshal(data, &hooks) != nil {
		t.Fatal(err)
	}
	sha := regexp.MustCompile(`^[0-9a-f]{40}$`).MatchString
	onePull := func(e Event) bool { return len(e.Numbers) == 1 && e.Numbers[0] > 0 && sha(e.SHA) }
	byCommit := func(e Event) bool { return e.ByCommit && sha(e.SHA) }
	wants := map[string]func(Event) bool{
		"pull_request": onePull, "pull_request_review": onePull, "pull_request_review_comment": onePull,
		"workflow_run": byCommit, "check_suite": byCommit, "check_run": byCommit, "status": byCommit,
		"issue_comment":     func(e Event) bool { return !e.Sweep && !e.ByCommit },
		"merge_group":       func(e Event) bool { return e.Group != nil && e.Group.Number > 0 && sha(e.SHA) },
		"workflow_dispatch": func(e Event) bool { return e.Sweep },
	}
	for _, hook := range hooks {
		for i, example := range hook.Examples {
			if event, err := ParseEvent(hook.Name, example); wants[hook.Name] != nil && (err != nil || !wants[hook.Name](event)) {
				t.Errorf("%s %d: %+v, %v", hook.Name, i, event, err)
			}
		}
		delete(wants, hook.Name)
	}
	if len(wants) > 0 {
		t.Errorf("no examples of %v", wants)
	}
}

func TestPublishKeepsTextAsText(t *testing.T) {
	env := map[string]string{"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": filepath.Join(t.TempDir(), "o"), "GITHUB_STEP_SUMMARY": filepath.Join(t.TempDir(), "s")}
	held := engine.Decision{Verdict: engine.VerdictHold, Number: 7}
	for range 12 {
		held.Findings = append(held.Findings, engine.Finding{Rule: "a.b", Effect: engine.EffectHold, Message: "100%\nverdict=merge\n::error::x ##[y]", File: "a,b::c", Line: 3})
	}
	var log strings.Builder
	outcomes := []report.Outcome{{Decision: &engine.Decision{Verdict: engine.VerdictMerge, AutoMerge: true}}, {Decision: &held}, {}}
	if err := (Job{func(name string) string { return env[name] }}).Publish(&log, strings.Repeat("line\n", 300_000), outcomes); err != nil {
		t.Fatal(err)
	}
	if want := strings.Repeat("::warning title=#7 a.b,file=a%2Cb%3A%3Ac,line=3::100%25 verdict=merge ::error::x ## [y]\n", 10); log.String() != want {
		t.Error(log.String())
	}
	outputs, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	if !regexp.MustCompile(`\Averdict<<\w+\nhold\n\w+\nauto-merge<<\w+\nfalse\n\w+\ndecision<<\w+\n\{"verdict":"hold".*\}\n\w+\n\z`).Match(outputs) {
		t.Errorf("%s", outputs)
	}
	if summary, _ := os.ReadFile(env["GITHUB_STEP_SUMMARY"]); len(summary) == 0 || len(summary) > 1<<20 {
		t.Errorf("the summary has %d bytes", len(summary))
	}
}
