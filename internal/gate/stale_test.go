package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/githubtest"
)

func TestAMergeThatHadToWaitLooksAgain(t *testing.T) {
	for _, fault := range []githubtest.Fault{
		{Match: "/merge", Status: http.StatusMethodNotAllowed, Message: "Base branch was modified"},
		{Match: "/merge", Status: http.StatusTooManyRequests, RetryAfter: time.Minute},
	} {
		w := newWorld(t, "")
		pull := w.update("1.2.1")
		w.BeforeOnce("/merge", func() { pull.Label("maintainer", "hold") })
		w.Fail(fault)
		if w.run(pull); pull.Merged() {
			t.Errorf("it merged after %d", fault.Status)
		}
		w.expectStatus(pull, "failure", "pr.label")
	}
}

func TestGreenIsWithdrawnWithoutGraphQL(t *testing.T) {
	w := newWorld(t, "")
	named, other, held := w.change(), w.change(), w.change()
	named.Approve("reviewer")
	other.Approve("reviewer")
	w.sweep(400)
	w.Fail(githubtest.Fault{Match: "query", Times: githubtest.Always})
	if _, err := w.gate().Handle(t.Context(), actions.Event{SHA: named.Head(), ByCommit: true}); err == nil {
		t.Error("the run does not fail")
	}
	w.expectStatus(named, "error", "regate failed")
	if _, err := w.gate().Sweep(t.Context(), 400); err == nil {
		t.Error("the sweep does not fail")
	}
	w.expectStatus(other, "error", "regate failed")
	w.expectStatus(held, "pending", "")
}

func TestASweepLooksAgainWhereTheOutlineCannotTell(t *testing.T) {
	w := newWorld(t, "", rule(`hold contains "frozen" if { input.now > "2026-03-05"; input.files[_].added[_].text == "text" }`))
	pull := w.change()
	pull.Approve("reviewer")
	w.run(pull)
	w.Advance(72 * time.Hour)
	w.sweep(400)
	w.expectStatus(pull, "failure", "frozen")

	w = newWorld(t, "")
	pull = w.update("1.2.1")
	w.Fail(githubtest.Fault{Times: githubtest.Always, When: func(r githubtest.Request) bool {
		return strings.Contains(r.Name, "/compare/") || strings.HasSuffix(r.Name, "/files")
	}})
	w.run(pull)
	w.expectStatus(pull, "failure", "pr.incomplete")
	w.Heal()
	if w.sweep(400); !pull.Merged() {
		t.Error("a brief outage holds it for good")
	}
}

func TestBusyCIIsNoFailure(t *testing.T) {
	w := newWorld(t, "")
	pull := w.change()
	w.Before(func(r githubtest.Request) {
		if r.Write {
			pull.Check(fmt.Sprint("shard ", len(w.Writes())), "in_progress")
		}
	})
	w.run(pull)
	w.expectStatus(pull, "pending", "")
}
