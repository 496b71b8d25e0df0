//go:build !noserver

package server

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/server/jobs"
)

func TestAPullRequestGoesFromOpenedToMerged(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		repo := w.repo("app", merges)
		early := open(repo)
		w.app.Webhooks() // it was opened before the server was there
		w.start()
		w.shows(early, "pending", "approval")

		pr := open(repo)
		w.shows(pr, "pending", "approval")
		pr.Approve("reviewer")
		w.settle()
		if state := pr.State(); state.MergedBy != "gate[bot]" || early.Merged() {
			t.Errorf("merged by %q", state.MergedBy)
		}
		if problems := w.problems(); problems != "" {
			t.Error(problems)
		}
		w.verify(audit.Trust{})
	})
}

const queues = merges + "queue: {enabled: true}\n"

// passBatches has CI pass whatever the queue stages.
func passBatches(github *githubtest.Server) {
	github.OnPush(func(push githubtest.Push) {
		if push.StartsCI && strings.HasPrefix(push.Branch, queue.StagingPrefix) {
			push.Repo.Check(push.After, githubtest.Check{Name: "test", State: "success", Event: "push"})
		}
	})
}

// onSQLite is for behaviour whose SQL other tests run on both.
func onSQLite(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, database.SQLite)
}

func TestOnlySignedWebhooksAreTaken(t *testing.T) {
	w := onSQLite(t)
	w.start()
	sign := func(body, secret string) string {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		return fmt.Sprintf("sha256=%x", mac.Sum(nil))
	}
	huge := strings.Repeat(" ", maxBody+1)
	for _, c := range []struct {
		body, signature string
		want            int
	}{
		{"{}", sign("{}", w.app.Secret), 200}, {"{}", "", 401}, {"{}", sign("{}", "another"), 401}, {"{}", "sha1=00", 401},
		{"{", sign("{", w.app.Secret), 400}, {huge, sign(huge, w.app.Secret), 413},
	} {
		req, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/webhook", strings.NewReader(c.body)), httptest.NewRecorder()
		req.Header.Set("X-Hub-Signature-256", c.signature)
		if w.server.mux.ServeHTTP(answer, req); answer.Code != c.want {
			t.Errorf("%.10q with %.12q: %d, want %d", c.body, c.signature, answer.Code, c.want)
		}
	}
	second := must(New(w.options))
	if err := second.Serve(t.Context(), must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))); err == nil || !strings.Contains(err.Error(), "another regate serve") {
		t.Errorf("a second server on the file: %v", err)
	}
	w.options.WebhookSecret = " "
	if _, err := New(w.options); err == nil {
		t.Error("it starts without a secret")
	}
}

func TestEventsCoalesceAndNoneIsLost(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		repo := w.repo("app", holds)
		pr := open(repo)
		w.start()
		w.shows(pr, "pending", "approval")

		w.github.ClearLog()
		repo.Check(repo.Tip("main"), githubtest.Check{Name: "test", State: "success"})
		repo.SetStatus(pr.Head(), githubtest.Status{Context: "deploy", State: "success", Creator: "gate[bot]"})
		if answers := w.deliver(); !slices.Equal(answers, []int{200, 200}) || !w.idle() || len(w.github.Requests()) > 0 {
			t.Errorf("its own event, and one for no head: %v, %v", answers, w.github.Requests())
		}

		subject := pullKey(int64(must(database.Column[int](t.Context(), w.db.Read, `SELECT id FROM server_repositories`))[0]), pr.Number()).String()
		runs := func() int { return w.count(`river_job WHERE args ->> 'key' = $1`, subject) }
		before, release := runs(), must(w.server.jobs.Hold(t.Context(), subject))
		for range 20 {
			pr.Comment("contributor", "ping")
			w.deliver()
		}
		if len(w.github.Requests()) > 0 {
			t.Error("two workers had the pull request")
		}
		release()
		if w.settle(); runs() != before+1 {
			t.Errorf("a burst made %d runs", runs()-before)
		}

		// The run has read the pull request by the time that it posts a status.
		w.github.BeforeOnce("/statuses/", func() {
			pr.Check("test", "failure")
			w.deliver()
		})
		pr.Approve("reviewer")
		w.shows(pr, "failure", "test")

		_, metrics := w.get("/metrics")
		for _, name := range []string{"event_to_status_seconds_count", "oldest_job_seconds", "budget_remaining", `verdicts_total{verdict="hold"}`, "seconds_since_last_webhook"} {
			if !strings.Contains(metrics, "\nregate_"+name) {
				t.Errorf("no metric %s", name)
			}
		}
		if status, _ := w.get("/readyz"); status != 200 || strings.Contains(w.log.String(), "ghs_") || strings.Contains(w.log.String(), w.app.Secret) {
			t.Errorf("ready: %d; or a secret is in the log", status)
		}
	})
}

func TestTimeWakesAHoldAndABatch(t *testing.T) {
	w := onSQLite(t)
	pr := open(w.repo("app", "checks: {settle: 1m}\nmerge: {auto: approved}\nqueue: {enabled: true, start_timeout: 5m}\n"))
	pr.Approve("reviewer")
	w.start()
	w.shows(pr, "pending", "")
	w.pass(70 * time.Second)
	w.until("the end of the hold", func() bool { return pr.Status(own.Status).State == "success" })
	w.pass(310 * time.Second)
	w.until("the pause", func() bool { return strings.Contains(pr.Status(own.Status).Description, "paused") })
}

func TestAFreezeWakesAPullRequestAtItsStartAndItsEnd(t *testing.T) {
	w := onSQLite(t)
	at := func(d time.Duration) string { return w.github.Now().Add(d).Format("2006-01-02T15:04") }
	pr := open(w.repo("app", fmt.Sprintf("%smerge: {freezes: [{from: %q, to: %q}]}\n", holds, at(time.Hour), at(2*time.Hour))))
	pr.Approve("reviewer")
	w.start()
	w.shows(pr, "success", "")
	w.pass(61 * time.Minute)
	w.until("the freeze", func() bool { return strings.Contains(pr.Status(own.Status).Description, "frozen") })
	w.pass(time.Hour)
	w.until("its end", func() bool { return pr.Status(own.Status).State == "success" })
}

func TestWhatWasRefusedIsDoneOnceThePermissionIsAccepted(t *testing.T) {
	w := onSQLite(t)
	pr := open(w.repo("app", holds))
	w.github.Fail(githubtest.Fault{Match: "/statuses/", Times: githubtest.Always, Status: 403, Message: "Resource not accessible by integration"})
	w.start()
	if w.shows(pr, "", ""); !strings.Contains(w.problems(), "regate doctor --app") {
		t.Errorf("problems: %s", w.problems())
	}
	w.github.Heal()
	w.org.Emit("installation", "new_permissions_accepted", nil, "maintainer", map[string]any{})
	w.shows(pr, "pending", "approval")
}

func TestARateLimitSnoozesTheInstallation(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", holds)
	one, two := open(repo), open(repo)
	w.start()
	w.settle()
	w.github.Fail(githubtest.Fault{Match: "query", Status: 403, Message: "secondary rate limit", RetryAfter: 30 * time.Minute})
	one.Approve("reviewer")
	w.until("the limit", func() bool { return w.count(`server_installations WHERE limited_until_ms > 0`) == 1 })
	w.github.ClearLog()
	two.Approve("reviewer")
	w.until("both snoozes", func() bool {
		return w.count(`river_job WHERE state = 'scheduled' AND metadata ->> 'snoozes' IS NOT NULL`) == 2
	})
	if requests := w.github.Requests(); len(requests) > 0 {
		t.Errorf("while limited: %v", requests)
	}
}

func TestABusyRepositoryLeavesWorkersToTheOthers(t *testing.T) {
	w := onSQLite(t)
	w.options.Workers = 6
	busy, quiet := w.repo("busy", holds), w.repo("quiet", holds)
	w.start()
	w.settle()
	stuck := make(chan struct{})
	w.github.Before(func(r githubtest.Request) {
		if strings.Contains(r.Name+r.Body, "busy") {
			<-stuck
		}
	})
	for range 8 {
		open(busy)
	}
	w.deliver()
	pr := open(quiet)
	w.until("the quiet repository's status", func() bool { return pr.Status(own.Status).State != "" })
	close(stuck)
}

func TestLostWebhooksAreMadeUpForAfterARestart(t *testing.T) {
	w := onSQLite(t)
	pr := open(w.repo("app", holds))
	w.start()
	w.shows(pr, "pending", "approval")
	w.stop()
	pr.Approve("reviewer")
	for _, hook := range w.app.Webhooks() {
		w.app.Deliver(w.url+"/webhook", hook)
	}
	w.start()
	w.shows(pr, "success", "")
}

func TestRoutineSweepsKeepToTheirShare(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		pr := open(w.repo("app", holds))
		w.repo("empty", holds)
		w.start()
		w.settle()
		sweep := func() int {
			w.github.ClearLog()
			w.sweepAfter(0)
			return len(w.github.Requests())
		}
		sweep() // a new repository gets one, whatever it has open
		pr.Approve("reviewer")
		w.app.Webhooks() // GitHub never sends it
		if n := sweep(); n > 0 {
			t.Errorf("%d requests before a sweep is due", n)
		}
		w.github.Advance(2 * time.Hour)
		sweep()
		if w.shows(pr, "success", ""); slices.ContainsFunc(w.github.Requests(), func(r githubtest.Request) bool { return strings.Contains(r.Body, `"empty"`) }) {
			t.Error("it swept a repository with nothing open")
		}
		must(w.db.Write.ExecContext(t.Context(), `UPDATE server_repositories SET swept_at = 0`))
		if n := sweep(); n > 0 {
			t.Errorf("%d requests before the last sweep is paid for", n)
		}
	})
}

func TestADryRunRecordsAndWritesNothing(t *testing.T) {
	w := onSQLite(t)
	pr := open(w.repo("app", merges))
	pr.Approve("reviewer")
	w.options.DryRun = true
	w.start()
	w.settle()
	w.sweepAfter(2 * time.Hour)
	if steps := w.history(pr); len(w.writes()) > 0 || len(steps) != 1 || !steps[0].DryRun || len(steps[0].Done) > 0 {
		t.Errorf("writes %v, records %v", w.writes(), steps)
	}
	w.stop()
	w.options.DryRun = false
	w.start()
	if w.settle(); !pr.Merged() {
		t.Error("the end of the dry run went unnoticed")
	}
}

func TestAGreenStatusDoesNotWaitForTheBudgetsReserve(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", holds)
	green, pending := open(repo), open(repo)
	green.Approve("reviewer")
	w.start()
	w.shows(green, "success", "")

	// The repository has its share of the urgent work waiting, and a tenth of the budget is left.
	id := must(w.server.holderOf(t.Context(), "acme/app")).id
	for i := range 4 {
		must(w.db.Write.ExecContext(t.Context(), `INSERT INTO server_subjects (key, repository_id, seq) VALUES ($1, $2, 1)`, fmt.Sprint("busy", i), id))
	}
	must(w.db.Write.ExecContext(t.Context(), `UPDATE server_budgets SET remaining = total / 10`))
	pending.Check("test", "failure")
	green.Check("test", "failure")
	w.until("the bad news", func() bool { return green.Status(own.Status).State == "failure" })
	w.until("the other's snooze", func() bool { return w.count(`river_job WHERE metadata ->> 'snoozes' IS NOT NULL`) > 0 })
	if got := pending.Status(own.Status); got.State != "pending" {
		t.Errorf("the reserve was used for %+v", got)
	}
}

func TestASlowSweepLeavesTheRestToTheirOwnRuns(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", holds)
	one, two := open(repo), open(repo)
	w.start()
	w.settle()
	// Less than half of this run's time is left from its start.
	ctx, cancel := context.WithTimeout(t.Context(), w.server.options.runTimeout/2)
	defer cancel()
	w.github.ClearLog()
	must(w.server.work(ctx, jobs.Run{Key: sweepOf(must(w.server.holderOf(ctx, "acme/app")).id).Key, Lane: jobs.Sweeps, Attempt: 1}))
	w.settle()
	for _, pr := range []*githubtest.Pull{one, two} {
		if len(w.requests("..."+pr.Head())) == 0 {
			t.Errorf("%s had no run", pr.Ref())
		}
	}
}
