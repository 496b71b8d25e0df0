//go:build !noserver

package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/queue"
)

func TestABatchLandsThoughItsResultWasNotDelivered(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", queues)
	batches := make(chan string, 10)
	w.github.OnPush(func(push githubtest.Push) {
		if push.StartsCI && strings.HasPrefix(push.Branch, queue.StagingPrefix) {
			batches <- push.After
		}
	})
	pr := open(repo)
	pr.Approve("reviewer")
	w.start()
	w.until("a batch", func() bool { return len(batches) > 0 })
	w.settle()

	w.stop()
	repo.Check(<-batches, githubtest.Check{Name: "test", State: "success", Event: "push"})
	w.loseWebhooks()
	w.start()
	if w.settle(); !pr.Merged() || w.count(`server_repositories WHERE queue_active`) > 0 {
		t.Errorf("merged: %t, with the status %+v", pr.Merged(), pr.Status(own.Status))
	}
}

func TestAMergeGroupIsJudged(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", merges)
	repo.Protect("main", githubtest.Rules{RequiredChecks: []string{own.Status}, MergeQueue: true})
	pr := open(repo)
	pr.Approve("reviewer")
	w.start()
	w.shows(pr, "success", "merge queue")
	newGroup := func(file string) (sha string) {
		sha = repo.Commit("group", githubtest.Commit{Files: githubtest.Files{file: "text\n"}})
		ref := fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", pr.Number(), repo.Tip("main"))
		w.org.Emit("merge_group", "checks_requested", repo, "maintainer", map[string]any{"merge_group": map[string]any{"head_sha": sha, "head_ref": ref}})
		return sha
	}
	expect := func(sha, state string) {
		t.Helper()
		w.settle()
		if got := repo.Statuses(sha, own.Status); len(got) != 1 || got[0].State != state {
			t.Errorf("the group has %+v, want %s", got, state)
		}
	}
	expect(newGroup("first"), "success")

	// No sweep finds a group, so its lost event is asked for again.
	w.stop()
	lost := newGroup("second")
	w.loseWebhooks()
	w.start()
	expect(lost, "success")

	pr.Review("reviewer", "CHANGES_REQUESTED", "no")
	w.app.Webhooks()
	expect(newGroup("third"), "failure")
}

func TestAQueueThatCannotBeSavedSaysSoAndComesToRest(t *testing.T) {
	w := onSQLite(t)
	pr := open(w.repo("app", holds+"merge: {auto: approved, freezes: [{from: 2031-12-20, to: 2032-01-04}]}\nqueue: {enabled: true}\n"))
	pr.Approve("reviewer")
	w.github.Fail(githubtest.Fault{
		When:  func(r githubtest.Request) bool { return r.Write && strings.HasSuffix(r.Name, "/git/refs") },
		Times: githubtest.Always, Status: http.StatusUnprocessableEntity, Message: "Repository rule violations found",
	})
	w.start()
	w.shows(pr, "success", "the queue has failed")
}
