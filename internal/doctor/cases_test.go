package doctor

import "github.com/regate-dev/regate/internal/githubtest"

const appUnknown = "unknown permissions: only a write would show"

func want(findings ...string) []string { return findings }

// Each case lists all findings but passes, as "level check: some of its words".
var cases = []struct {
	name   string
	change func(*world)
	want   []string
}{
	{"sound", func(*world) {}, nil},
	{"classic protection", func(w *world) { w.rules.Classic = true }, nil},
	{"a fork of the action", func(w *world) { w.edit(gateFile, "acme/regate@", "acme/gate@") }, nil},
	{"the binary, not the action", func(w *world) { w.edit(gateFile, uses, "      - run: regate run\n") }, nil},
	{"archived", func(w *world) { w.after = func(f *facts) { f.Archived = true } }, want("fail token: archived")},
	{"a writer's token", func(w *world) { w.token = w.srv.UserToken("reviewer") }, want("unknown actions: as an administrator")},
	{"a reader's token", func(w *world) { w.token = w.srv.UserToken("stranger") }, want("warn token: nobody's permission", "unknown actions: as an administrator")},
	{"a narrow token", func(w *world) { w.token = w.srv.ActionsToken("contents: read") }, want(
		"unknown actions: `actions: read`", "unknown actions: as an administrator", "unknown checks: `pull-requests: read`")},
	{"a plan without rules", func(w *world) { w.Configure(func(s *githubtest.Settings) { s.FreePlan = true }) }, want(
		"unknown status: plan lacks", "unknown audit: plan lacks")},

	{"broken settings", func(w *world) { w.write(settingsFile, "merge: {atuo: safe}") }, want("fail settings: regate.yml:1")},
	{"a loosened lock", func(w *world) {
		w.srv.Repo("acme/policy", githubtest.Files{settingsFile: "locked: [reviews.required]"})
		w.write(settingsFile, "extends: acme/policy@main\nreviews: {required: 0}")
	}, want("fail settings: regate.yml:2: reviews.required is locked at 1")},
	{"a team, with GITHUB_TOKEN", func(w *world) { w.write(settingsFile, "waivers: {by: [acme/leads]}") }, want("fail members: `members: read`")},
	{"a team that this token cannot read", func(w *world) {
		w.useApp()
		w.write(settingsFile, "waivers: {by: [acme/leads]}")
	}, want(appUnknown, "unknown members: read the members of acme/leads")},
	{"an untrusted bot", func(w *world) { w.Open(githubtest.PR{Author: "updater[bot]", Branch: "renovate/x"}) }, want("warn settings: updater[bot]")},

	{"no gate", func(w *world) { w.write(gateFile, githubtest.Deleted) }, want("fail workflow: regate init")},
	{"a broken gate", func(w *world) { w.write(gateFile, "on: [") }, want("unknown workflow: regate.yml: line 1", "fail workflow: no workflow")},
	{"the placeholder", func(w *world) { w.edit(gateFile, "acme/regate@v1.2.3", "OWNER/regate@REF") }, want("fail workflow: still uses")},
	{"renamed", func(w *world) { w.edit(gateFile, "name: regate", "name: Gate") }, want("warn workflow: is named Gate")},
	{"a required dry run", func(w *world) { w.with("dry-run: true") }, want("fail workflow: dry run")},
	{"a job named regate", func(w *world) { w.edit(gateFile, "  gate:", "  regate:") }, want("fail workflow: Rename the job")},
	{"a checkout of the head", func(w *world) {
		w.edit(gateFile, uses, "      - {uses: actions/checkout@v5, with: {ref: '${{ github.event.workflow_run.head_sha }}'}}\n"+uses)
	}, want("warn workflow: checks out")},

	{"Actions off", func(w *world) { w.actions(githubtest.ActionsSettings{Off: true}) }, want("fail actions: is off")},
	{"pins only", func(w *world) { w.actions(githubtest.ActionsSettings{MustPin: true}) }, want("fail actions: pinned")},
	{"own actions only", func(w *world) { w.actions(githubtest.ActionsSettings{Allowed: "local_only"}) }, want("fail actions: owner's")},
	{"selected actions", func(w *world) { w.actions(githubtest.ActionsSettings{Allowed: "selected"}) }, want("unknown actions: selected")},
	{"disabled", func(w *world) {
		w.actions(githubtest.ActionsSettings{Disabled: map[string]string{gateFile: "disabled_inactivity"}})
	}, want("fail actions: disabled_inactivity")},

	{"a weak permission", func(w *world) { w.edit(gateFile, "statuses: write", "statuses: read") }, want("fail permissions: `statuses: write`")},
	{"no permission to create labels", func(w *world) { w.edit(gateFile, "issues: write", "issues: read") }, want(
		"fail permissions: Change `issues: read` to `issues: write` in .github/workflows/regate.yml")},
	{"a missing permission", func(w *world) { w.edit(gateFile, "checks: read", "") }, want("fail permissions: Add `checks: read`")},
	{"read-only contents", func(w *world) { w.edit(gateFile, "contents: write", "contents: read") }, want("fail permissions: `contents: write`")},
	{"read-only contents that will do", func(w *world) {
		w.edit(gateFile, "contents: write", "contents: read")
		w.edit(settingsFile, "auto: safe", `auto: "off"`)
		w.with(`audit: "off"`)
	}, want("warn permissions: contents: write")},
	{"an App's token", (*world).useApp, want(appUnknown)},

	{"no waking workflow", func(w *world) { w.write(wakeFile, githubtest.Deleted) }, want("fail triggers: no workflow regate-wake")},
	{"it is not followed", func(w *world) { w.edit(gateFile, "      - regate-wake\n", "") }, want("fail triggers: `- regate-wake`")},
	{"it misses labels", func(w *world) { w.edit(wakeFile, " labeled, unlabeled,", "") }, want("fail triggers: labeled, unlabeled")},
	{"it misses reviews", func(w *world) { w.edit(wakeFile, "  pull_request_review:\n", "") }, want("fail triggers: misses reviews")},
	{"CI renamed", func(w *world) { w.edit(ciFile, "name: CI", "name: C++") }, want("fail triggers: `- C\\+\\+`")},
	{"a broken pattern", func(w *world) { w.edit(gateFile, "- CI\n", "- CI\n      - C++\n") }, want("fail triggers: broken pattern")},
	{"a branch filter", func(w *world) { w.edit(gateFile, "workflow_run:\n", "workflow_run:\n    branches: [main]\n") }, want("fail triggers: some branches")},
	{"a workflow with no file", func(w *world) {
		w.Check(w.pull.Head(), githubtest.Check{Name: "analyse", State: "success", Workflow: "CodeQL", Event: "dynamic"})
	}, want("warn triggers: `- CodeQL`")},
	{"no schedule", func(w *world) { w.edit(gateFile, "  schedule:\n    - cron: \"17 * * * *\"\n", "") }, want("fail triggers: Add schedule")},
	{"no status event, and no need", func(w *world) { w.edit(gateFile, "  status:\n", "") }, nil},
	{"no events of outside CI", func(w *world) {
		w.edit(gateFile, "  status:\n  check_suite:\n    types: [completed]\n", "")
		w.SetStatus(w.pull.Head(), githubtest.Status{Context: "build", State: "success"})
		w.Check(w.pull.Head(), githubtest.Check{Name: "scan", State: "success", App: "scanner"})
	}, want("fail triggers: Add status", "fail triggers: Add check_suite")},
	{"pull_request_target", func(w *world) {
		w.write(wakeFile, githubtest.Deleted)
		w.edit(gateFile, "  status:\n", "  pull_request_review:\n  pull_request_target:\n")
	}, want("fail triggers: edited, labeled", "unknown triggers: public repositories")},

	{"not required", func(w *world) { w.rules.RequiredChecks = nil }, want("fail status: does not require")},
	{"required of Actions", func(w *world) { w.after = func(f *facts) { f.rules.value.Apps["regate"] = actionsApp } }, nil},
	{"required of another App", func(w *world) { w.after = func(f *facts) { f.rules.value.Apps["regate"] = 7 } }, want("fail status: App 7")},

	{"a check that never reports", func(w *world) { w.require("build") }, want("fail checks: build has not reported")},
	{"regate's own job required", func(w *world) { w.require("wake") }, want("fail checks: wake has not reported")},
	{"a new job", func(w *world) { w.require("test (1.26)") }, want("warn checks: may report")},
	{"nothing to go by", func(w *world) { w.require("build"); w.pull.Close("maintainer") }, want("unknown checks: no job has that name")},
	{"globs", func(w *world) {
		w.SetStatus(w.pull.Head(), githubtest.Status{Context: "CI/unit [linux]", State: "success"})
		w.write(settingsFile, `checks: {required: ["ci*[linux]", "e2e-*"]}`)
	}, want("fail checks: e2e-* has not reported")},
	{"a private App", func(w *world) {
		w.Check(w.pull.Head(), githubtest.Check{Name: "scan", State: "success", App: "scanner", Private: true})
	}, want("unknown checks: hides a private App")},
	{"a path filter", func(w *world) { w.edit(ciFile, "pull_request", "{pull_request: {paths: [src]}}") }, want("fail checks: path filter")},
	{"no CI", func(w *world) {
		w.rules.RequiredChecks = []string{"regate"}
		w.write(ciFile, githubtest.Deleted)
		w.pull.Push(githubtest.Commit{})
	}, want("fail checks: no CI")},
	{"a merge queue", func(w *world) { w.rules.MergeQueue = true; w.edit(wakeFile, "  merge_group:\n", "") }, want(
		"fail triggers: Add merge_group", "fail checks: in the merge queue", "fail merging: App's token")},
	{"a merge group that can be displaced", func(w *world) {
		w.rules.MergeQueue = true
		w.useApp()
		w.edit(ciFile, "pull_request", "[pull_request, merge_group]")
		w.edit(gateFile, "${{ github.event.workflow_run.event == 'merge_group' && 'merge-group' || 'pull' }}-", "")
	}, want(appUnknown, "fail triggers: concurrency group")},

	{"an approval required", func(w *world) { w.rules.Reviews, w.rules.Classic = 1, true }, want("warn reviews: merge.approve")},
	{"a team's approval required", func(w *world) { w.rules.TeamReviews = []githubtest.TeamReview{{Team: "acme/core", Pattern: "**"}} }, want("warn reviews: a team's")},
	{"two required", func(w *world) { w.rules.Reviews = 2 }, want("warn reviews: cannot give")},
	{"approving forbidden", func(w *world) { w.rules.Reviews = 1; w.write(settingsFile, "merge: {approve: true}") }, want("fail reviews: may not approve")},
	{"approving allowed", func(w *world) {
		w.rules.Reviews = 1
		w.write(settingsFile, "merge: {approve: true}")
		w.Configure(func(s *githubtest.Settings) { s.ActionsCanApprove = true })
	}, nil},

	{"a forbidden method", func(w *world) { w.rules.LinearHistory = true; w.write(settingsFile, "merge: {method: merge}") }, want("fail merging: squash, rebase")},
	{"no method", func(w *world) { w.rules.LinearHistory, w.rules.Methods = true, []string{"merge"} }, want("fail merging: no merge method")},
	{"up to date", func(w *world) { w.rules.UpToDate = true }, want("warn merging: update_branch")},
	{"updates start no CI", func(w *world) { w.write(settingsFile, "merge: {update_branch: true}") }, want("fail merging: does not start")},
	{"merges start no workflows", func(w *world) { w.edit(ciFile, "pull_request", "[pull_request, push]") }, want("warn merging: after regate's: CI")},
	{"an App's merges do", func(w *world) { w.edit(ciFile, "pull_request", "[pull_request, push]"); w.useApp() }, want(appUnknown)},
	{"updates of workflows", func(w *world) {
		w.write(".github/dependabot.yml", "updates: [{package-ecosystem: github-actions}]")
	}, want("warn merging: workflows: write")},

	{"regate's queue", (*world).useQueue, want(appUnknown)},
	{"a queue with nothing set up", func(w *world) { w.write(settingsFile, "queue: {enabled: true}") }, want(
		"fail queue: App's token", "fail queue: regate/queue/**", "fail queue: required check test")},
	{"a queue whose CI is not followed", func(w *world) {
		w.useQueue()
		w.write(".github/workflows/batch.yml", "name: Batch\non: {push: {branches: ['regate/queue/**']}}\njobs: {all: {}}\n")
	}, want(appUnknown, "fail triggers: `- Batch`")},
	{"a queue with a check for heads only", func(w *world) {
		w.useQueue()
		w.require("title")
		w.pull.Check("title", "success")
		w.write(ciFile, "name: CI\non: pull_request\njobs: {test: {}, title: {}}\n")
		w.write(settingsFile, "queue: {enabled: true, head_only: [title]}")
	}, want(appUnknown, "fail queue: regate/queue/**", "fail queue: required check test")},
	{"a queue that leaves a workflow out", func(w *world) {
		w.useQueue()
		w.write(".github/workflows/lint.yml", "name: Lint\non: pull_request\njobs: {lint: {}}\n")
	}, want(appUnknown, "fail triggers: `- Lint`", "warn queue: Lint runs on pull requests")},
	{"a queue with a path filter", func(w *world) {
		w.useQueue()
		w.edit(ciFile, "push: {", "push: {paths: [src/**], ")
	}, want(appUnknown, "warn queue: path filter")},
	{"a queue that must be up to date", func(w *world) { w.useQueue(); w.rules.UpToDate = true }, want(appUnknown, "fail queue: no batch can land")},
	{"a guarded staging branch", func(w *world) {
		w.useQueue()
		w.Protect("regate/queue/main", githubtest.Rules{Reviews: 1})
	}, want(appUnknown, "unknown queue: regate/queue/main")},

	{"a guarded audit branch", func(w *world) { w.Protect("regate/audit", githubtest.Rules{Reviews: 1}) }, want("fail audit: forbids commits")},
	{"one that only cannot be rewritten", func(w *world) { w.Protect("regate/audit", githubtest.Rules{}) }, nil},
}
