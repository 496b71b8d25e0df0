package project

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/setup"
	"github.com/regate-dev/regate/internal/workflow"
	"github.com/regate-dev/regate/internal/workspace"
)

// These tests run the workflow that `regate init` writes under act, against the
// stand-in, with only the permissions that the workflow asks for.

type payload = map[string]any

// actRunner is a repository that uses acme/regate@v1.2.3, and a runner for it.
type actRunner struct {
	t       *testing.T
	srv     *githubtest.Server
	repo    *githubtest.Repo
	release release
	dir     string
	args    []string
}

// showOutputs is a further step of the gate's job.
const showOutputs = `        id: regate
      - run: echo "outputs $VERDICT $AUTO_MERGE $DECISION"
        env:
          VERDICT: ${{ steps.regate.outputs.verdict }}
          AUTO_MERGE: ${{ steps.regate.outputs.auto-merge }}
          DECISION: ${{ steps.regate.outputs.decision }}
`

// needAct leaves a test to the full run: each job takes seconds, and some build regate.
func needAct(t *testing.T) {
	t.Helper()
	longtest.SkipUnlessFull(t)
	needTools(t, "act")
}

func newActRunner(t *testing.T, binary []byte) *actRunner {
	t.Helper()
	r := &actRunner{t: t, srv: githubtest.New(t), dir: t.TempDir(), release: newRelease(t, runtime.GOOS, runtime.GOARCH, binary)}
	r.srv.SetNow(time.Now().Add(-time.Hour))
	// Outside a repository, act fills its log with complaints.
	git := exec.Command("sh", "-c", `git init -q -b main && git remote add origin "$0/acme/app" &&
		git -c user.name=maintainer -c user.email=maintainer@example.com commit -q --allow-empty --no-gpg-sign -m Start`, r.release.serverURL)
	git.Dir = r.dir
	noError(t, git.Run())
	noError(t, workspace.Write(filepath.Join(r.dir, workflow.Dir, "ci.yml"), "name: CI\non: pull_request\n"))
	result, err := setup.Init(t.Context(), r.dir, setup.Options{Preset: "team", Action: "acme/regate@v1.2.3"})
	noError(t, err)
	files := githubtest.Files{}
	for _, name := range []string{"clock", "webkit", "parser"} {
		files[name+"/requirements.txt"] = name + "==1.0.0\n"
	}
	for _, file := range result.Files {
		data, err := os.ReadFile(filepath.Join(r.dir, file.Path))
		noError(t, err)
		files[file.Path] = string(data)
	}
	r.repo = r.srv.Repo("acme/app", files)
	r.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate", "test"}})

	gate := files[workflow.Dir+"/regate.yml"]
	workflows, _ := workflow.Parse(map[string][]byte{"gate.yml": []byte(gate)})
	// act ignores a concurrency group, but can evaluate its name in a step.
	showGroup := fmt.Sprintf("      - run: echo \"group=$GROUP;\"\n        env: {GROUP: %q}\n", workflows[0].Jobs["gate"].Concurrency.Group)
	noError(t, workspace.Write(filepath.Join(r.dir, "gate.yml"), gate+showOutputs+showGroup))
	var permissions []string
	for scope, level := range workflows[0].Jobs["gate"].Permissions {
		permissions = append(permissions, scope+": "+level)
	}
	r.args = append(localActions(t), "--workflows", "gate.yml", "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode",
		"--no-cache-server", "--container-daemon-socket", "-", "--secret", "GITHUB_TOKEN="+r.srv.ActionsToken(permissions...))
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	noError(t, err)
	caches := strings.Split(string(goEnv), "\n")
	for _, variable := range append(r.srv.Env("")[1:], "GITHUB_SERVER_URL="+r.release.serverURL, "GITHUB_REPOSITORY=acme/app",
		"TEST_CACHE="+t.TempDir(), "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off") {
		r.args = append(r.args, "--env", variable)
	}
	return r
}

// localActions has act take this project, and stand-ins for the actions that it uses, from disk.
func localActions(t *testing.T) []string {
	t.Helper()
	action, err := os.ReadFile("../../action.yml")
	noError(t, err)
	args := []string{"--local-repository", "acme/regate@v1.2.3=" + projectRoot(t)}
	for _, m := range regexp.MustCompile(`uses: (actions/[\w-]+)\S*(@\w+)`).FindAllStringSubmatch(string(action), -1) {
		args = append(args, "--local-repository", m[1]+m[2]+"="+filepath.Join(projectRoot(t), "internal/project/testdata", m[1]))
	}
	return args
}

// send runs the workflow on an event, and returns its log and whether it succeeded.
func (r *actRunner) send(name string, event payload, more ...string) (string, bool) {
	r.t.Helper()
	event["repository"] = payload{"id": 1, "full_name": "acme/app", "default_branch": "main"}
	data, err := json.Marshal(event)
	noError(r.t, err)
	noError(r.t, workspace.Write(filepath.Join(r.dir, "event.json"), string(data)))
	cmd := exec.Command("act", append(append([]string{name, "--eventpath", "event.json"}, r.args...), more...)...)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.t.TempDir(), "ACT_DISABLE_VERSION_CHECK=1"}
	log, err := cmd.CombinedOutput()
	return string(log), err == nil
}

// expect sends an event that must succeed, with each of the phrases in its log.
func (r *actRunner) expect(name string, event payload, phrases ...string) string {
	r.t.Helper()
	log, ok := r.send(name, event)
	for _, phrase := range phrases {
		ok = ok && strings.Contains(log, phrase)
	}
	if !ok {
		r.t.Fatalf("on %s, want success with %q:\n%s", name, phrases, log)
	}
	return log
}

// update opens Dependabot's pull request, and passes its CI.
func (r *actRunner) update(name, to string) *githubtest.Pull {
	title := fmt.Sprintf("Bump %s from 1.0.0 to %s in /%[1]s", name, to)
	pull := r.repo.Open(githubtest.PR{
		Author: "dependabot[bot]", Title: title, Body: fmt.Sprintf("Bumps %s from 1.0.0 to %s.", name, to),
		Branch: "dependabot/pip/" + name, Files: githubtest.Files{name + "/requirements.txt": name + "==" + to + "\n"},
	})
	r.passCI(pull)
	return pull
}

func (r *actRunner) passCI(pull *githubtest.Pull) {
	pull.Check("test", "success")
	r.repo.Check(pull.Head(), githubtest.Check{Name: "scan", State: "success", App: "scanner", Private: true})
}

func ciEnded(pull *githubtest.Pull) payload {
	return payload{"workflow_run": payload{"event": "pull_request", "head_sha": pull.Head(), "head_branch": pull.Branch()}}
}

func commented(pull *githubtest.Pull, senderType, body string) payload {
	return payload{
		"issue":   payload{"number": pull.Number(), "pull_request": payload{"url": "x"}},
		"comment": payload{"body": body}, "sender": payload{"type": senderType},
	}
}

// builtBinary builds the release's binary with the action's own script.
func builtBinary(t *testing.T) []byte {
	t.Helper()
	temp := t.TempDir()
	if got := runStep(t, "build.sh", temp, append(os.Environ(), "RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+projectRoot(t), "BUILD_NAME=released")...); got.code != 0 {
		t.Fatal(got.log)
	}
	binary, err := os.ReadFile(filepath.Join(temp, "regate-bin", "regate"))
	noError(t, err)
	return binary
}

// The stand-in is an ordinary organisation: reviewer has access through a team,
// a private App is installed, and none of regate's labels exists.
func TestActionMergesHoldsAndCloses(t *testing.T) {
	needAct(t)
	r := newActRunner(t, builtBinary(t))
	r.srv.OnPush(func(push githubtest.Push) {
		if strings.HasPrefix(push.Branch, "regate/") && push.StartsVercel {
			t.Errorf("a push to %s starts a Vercel build", push.Branch)
		}
	})
	patch, major, blocked := r.update("clock", "1.0.1"), r.update("webkit", "2.0.0"), r.update("parser", "2.0.0")
	issue := r.repo.Issue()
	change := r.repo.Open(githubtest.PR{Body: fmt.Sprint("Fixes #", issue.Ref().Number)})
	r.passCI(change)

	patch.Review("reviewer", "CHANGES_REQUESTED", "Not yet")
	r.expect("workflow_run", ciEnded(patch), "Downloaded regate released", "outputs hold", "reviews.changes_requested")
	patch.Approve("reviewer")
	r.expect("workflow_run", ciEnded(patch), `outputs merge true {"`)
	if !patch.Merged() || r.repo.Files("main")["clock/requirements.txt"] != "clock==1.0.1\n" {
		t.Errorf("the patch update is not merged: %+v", patch.State())
	}

	change.Approve("reviewer")
	change.Label("reviewer", "automerge")
	r.expect("workflow_run", ciEnded(change), `outputs merge true {"`)
	if !change.Merged() || !issue.Closed() {
		t.Errorf("the approved change is not merged, or its issue not closed: %+v", change.State())
	}
	// The server's clock does not run by itself, and GitHub's lag must end.
	r.srv.Advance(time.Minute)

	r.expect("workflow_run", ciEnded(major), `outputs hold false {"`, "deps.breaking")
	if state := major.State(); state.State != "open" || major.Status("regate").State == "success" || len(state.Comments) != 1 {
		t.Errorf("the major update is not held: %+v, %+v", state, major.Status("regate"))
	}

	command := "/regate blocked-by " + r.srv.Repo("example/plugin", nil).Issue().Ref().String()
	blocked.Comment("reviewer", command)
	r.expect("issue_comment", commented(blocked, "User", command), `outputs close false {"`)
	if state := blocked.State(); state.State != "closed" || !slices.Contains(state.Labels, own.ClosedLabel) {
		t.Errorf("the blocked update is not closed and labelled: %+v", state)
	}
	if r.repo.Tip("regate/audit") == "" {
		t.Error("nothing was recorded")
	}

	r.srv.ClearLog()
	r.expect("schedule", payload{"schedule": "17 * * * *"}, "Downloaded")
	if writes := r.srv.Writes(); len(writes) > 0 {
		t.Errorf("a sweep with nothing changed wrote %v", writes)
	}
}

func TestActionBuildsOnceAfterABadChecksum(t *testing.T) {
	needAct(t)
	r := newActRunner(t, []byte(fakeBinary))
	r.release.spoilChecksum(t)
	major := r.update("webkit", "2.0.0")
	// A run that a comment started cannot write the cache, and must work all the same.
	r.expect("issue_comment", commented(major, "User", "Hello"), "Built regate v1.2.3", "cache write denied", "outputs hold")
	r.expect("workflow_run", ciEnded(major), "but should be 0000", "Built regate v1.2.3", "outputs hold")
	major.Approve("reviewer")
	if log := r.expect("workflow_run", ciEnded(major), "outputs merge"); strings.Contains(log, "Built regate") {
		t.Errorf("it built again:\n%s", log)
	}
}

func TestActionWithdrawsGreenWhenRegateCannotRun(t *testing.T) {
	needAct(t)
	needTools(t, "jq")
	const crashes = "#!/bin/sh\n[ $1 = version ] || exit 2\n"
	for name, binary := range map[string]string{"regate cannot be built": "#!/bin/sh\nexit 126\n", "Downloaded": crashes} {
		r := newActRunner(t, []byte(binary))
		pull := r.repo.Open(githubtest.PR{})
		r.repo.SetStatus(pull.Head(), githubtest.Status{Context: "regate", State: "success"})
		// With no modules and no proxy, the build fails.
		log, ok := r.send("workflow_run", ciEnded(pull), "--env", "GOMODCACHE="+t.TempDir())
		if status := pull.Status("regate"); ok || status.State != "error" || !strings.Contains(log, name) {
			t.Errorf("%s: the status is %+v after:\n%s", name, status, log)
		}
	}
}

func TestWorkflowSkipsOnlyWhatCannotMatter(t *testing.T) {
	needAct(t)
	r := newActRunner(t, []byte(fakeBinary))
	pull := r.repo.Open(githubtest.PR{})
	ended := func(event, branch string) payload {
		return payload{"workflow_run": payload{"event": event, "head_branch": branch}}
	}
	for _, c := range []struct {
		name  string
		event payload
		runs  bool
	}{
		{"issue_comment", payload{"issue": payload{"number": 9}}, false},
		{"issue_comment", commented(pull, "Bot", "<!-- regate -->\nHeld"), false},
		{"issue_comment", commented(pull, "User", "<!-- regate -->\nHeld"), true},
		{"issue_comment", commented(pull, "Bot", "A report"), true},
		{"status", payload{"context": "regate"}, false},
		{"status", payload{"context": "build"}, true},
		{"workflow_run", ended("push", "main"), false},
		{"workflow_run", ended("push", "topic"), true},
		{"workflow_run", ended("pull_request", "main"), true}, // a fork's main
		{"workflow_run", ended("merge_group", "gh-readonly-queue/main/pr-1-a"), true},
	} {
		if log := r.expect(c.name, c.event); strings.Contains(log, "the release") != c.runs {
			t.Errorf("%s %v: want runs to be %v:\n%s", c.name, c.event, c.runs, log)
		}
	}
}

func TestOnlyTheSameWorkSharesAConcurrencyGroup(t *testing.T) {
	needAct(t)
	r := newActRunner(t, []byte(fakeBinary))
	ended := func(event string) payload {
		return payload{"workflow_run": payload{"event": event, "head_sha": "abc", "head_branch": "topic"}}
	}
	r.expect("workflow_run", ended("merge_group"), "group=regate-merge-group-abc;")
	r.expect("workflow_run", ended("pull_request"), "group=regate-pull-abc;")
	r.expect("status", payload{"context": "build", "sha": "abc"}, "group=regate-pull-abc;")
	r.expect("check_suite", payload{"check_suite": payload{"head_sha": "abc"}}, "group=regate-pull-abc;")
}
