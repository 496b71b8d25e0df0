package compat

import (
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/queue"
)

// These stories are about the state that regate keeps on GitHub.

func labelsStory(w *world) {
	w.startGitHub("", githubtest.Files{".github/regate/later.rego": `package regate.rules.team.later

hold contains {"message": "not now", "labels": ["parked"]} if "later" in input.pr.labels
`})
	pull := w.update("a", "2.0.0")
	pull.Label("maintainer", "later")
	w.released("run acme/app#1")
	w.expectMemory(pull, "labels")
	w.expectState(pull, "open", "later", "parked")

	w.upgrade()
	pull.Unlabel("maintainer", "later")
	w.sweep("")
	w.expectState(pull, "open")
	w.comment(pull)
}

func heldReportStory(w *world) {
	w.startGitHub("", nil)
	pull := w.update("a", "1.2.1")
	w.write("", map[string]string{"lint.xml": "<checkstyle><file name='a'><error severity='error' message='bad'/></file></checkstyle>"})
	w.released("run acme/app#1 --report lint.xml")
	w.expectMemory(pull, "reports")

	w.upgrade()
	w.sweep("")
	w.expectStatus(pull, "failure", "lint.xml held this commit")
	w.expectState(pull, "open")
}

func refusalStory(w *world) {
	w.startGitHub("", nil)
	pull := w.update("a", "1.2.1")
	w.Fail(githubtest.Fault{Match: "/merge", Times: githubtest.Always, Status: http.StatusForbidden, Message: "Resource not accessible by integration"})
	w.released("run acme/app#1")
	w.expectMemory(pull, "refusal")

	w.upgrade()
	w.Heal()
	w.sweep("")
	w.expectState(pull, "merged")
}

// A stamp in the status's link tells a sweep that the pull request's end is not on record yet.
// It must never make a sweep pass over a change.
func statusStampStory(w *world) {
	w.startGitHub("", nil)
	merged, held := w.open(githubtest.PR{}), w.open(githubtest.PR{})
	merged.Approve("maintainer")
	held.Approve("maintainer")
	w.released("sweep acme/app")
	w.expectStatus(held, "success", "")

	w.upgrade()
	commit := merged.Merge("maintainer")
	held.Label("maintainer", "hold")
	w.sweep(filepath.Join(w.dir, "audit"))
	w.expectStatus(held, "failure", "pr.label")
	if records := w.output(w.today, "audit list audit --pr 1 --format json"); !strings.Contains(records, commit) {
		w.t.Errorf("the merge is not on record: %s", records)
	}
}

// closeForBlocker has the release close an update, and returns it with what releases its blocker.
func (w *world) closeForBlocker() (pull *githubtest.Pull, release func()) {
	w.startGitHub("deps: {auto_merge: [major]}", nil)
	pull = w.update("a", "2.0.0")
	plugin := w.Repo("example/plugin", nil)
	fix := plugin.Open(githubtest.PR{})
	pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
	w.released("run acme/app#1")
	w.expectState(pull, "closed", "regate/blocked")
	w.expectMemory(pull, "waiting")
	w.repo.SetBranch(pull.Branch(), "") // as the bot does
	return pull, func() {
		fix.Merge("maintainer")
		plugin.Release(githubtest.Release{Tag: "v1.0.0"})
	}
}

// expectNewEvidenceNeeded expects an update that has come back to merge only after its check has run again.
func (w *world) expectNewEvidenceNeeded(pull *githubtest.Pull) {
	w.t.Helper()
	w.sweep("")
	w.expectState(pull, "open")
	w.expectStatus(pull, "success", "older than the release")
	if comment := w.comment(pull); !strings.Contains(comment, "The wait is over") {
		w.t.Errorf("the comment is %s", comment)
	}
	w.Advance(time.Minute)
	pull.Check("test", "success")
	w.sweep("")
	w.expectState(pull, "merged")
}

func closedStory(w *world) {
	pull, release := w.closeForBlocker()
	w.same(0, "blocked acme/app --format json")

	w.upgrade()
	w.sweep("")
	w.expectState(pull, "closed", "regate/blocked")
	release()
	w.sweep("")
	w.expectNewEvidenceNeeded(pull)
}

func revivedStory(w *world) {
	pull, release := w.closeForBlocker()
	release()
	w.released("sweep acme/app")
	w.expectMemory(pull, "revived")

	w.upgrade()
	w.expectNewEvidenceNeeded(pull)
}

// startQueue opens approved pull requests that each add a file.
func (w *world) startQueue(names ...string) (pulls []*githubtest.Pull) {
	w.startGitHub("merge: {auto: approved}\nqueue: {enabled: true}", nil)
	w.repo.Check(w.repo.Tip("main"), githubtest.Check{Name: "test", State: "success", Event: "push"})
	for i, name := range names {
		pulls = append(pulls, w.open(githubtest.PR{Files: githubtest.Files{name: "text\n"}}))
		pulls[i].Approve("maintainer")
	}
	return pulls
}

// finishCI ends the run on the staging branch, which fails if it has the file bad.
func (w *world) finishCI() {
	sha, state := w.repo.Tip("regate/queue/main"), "success"
	if w.repo.Files(sha)["bad"] != "" {
		state = "failure"
	}
	w.repo.Check(sha, githubtest.Check{Name: "test", State: state, Event: "push"})
}

// The upgrade comes with one member out, and the other's batch under test.
func queueStory(w *world) {
	pulls := w.startQueue("bad", "good")
	w.released("sweep acme/app")
	w.expectQueueOpens()
	for range 3 { // both, the bad one, and the base alone
		w.finishCI()
		w.released("sweep acme/app")
		w.expectQueueOpens()
	}
	w.same(0, "queue acme/app --format json")

	w.upgrade()
	w.sweep("")
	w.expectStatus(pulls[0], "success", "is out of the queue")
	w.expectStatus(pulls[1], "success", "in batch 4")
	w.finishCI()
	w.sweep("")
	w.expectState(pulls[0], "open")
	w.expectState(pulls[1], "merged")
}

func pausedQueueStory(w *world) {
	pull := w.startQueue("good")[0]
	w.repo.Protect("regate/queue/main", githubtest.Rules{Pushers: []string{"maintainer"}})
	w.released("sweep acme/app")
	w.expectQueueOpens()
	w.same(0, "queue acme/app --format json")

	w.upgrade()
	w.repo.Protect("regate/queue/main", githubtest.Rules{Bypass: []string{appLogin}})
	w.sweep("")
	w.expectStatus(pull, "success", "paused")
	w.Advance(queue.MaxPause)
	w.sweep("")
	w.expectStatus(pull, "success", "in batch")
	w.finishCI()
	w.sweep("")
	w.expectState(pull, "merged")
}
