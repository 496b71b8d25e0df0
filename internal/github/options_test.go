package github_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

// These tests use the client as a long-lived process with many workers does.

func TestTokenSourceIsAskedOnEachRequest(t *testing.T) {
	w := newWorld(t)
	current, failure := w.token, error(nil)
	w.configure(func(o *github.Options) {
		o.Token, o.TokenSource = "", func(context.Context) (string, error) { return current, failure }
	})
	ok(t, probes["REST"](w))
	w.Expire(current, w.Now())
	current = w.AppToken("gate")
	ok(t, probes["GraphQL"](w))
	equal(t, "accounts", pluck(w.Requests(), func(r githubtest.Request) string { return r.Login }), []string{githubtest.Actions, "gate[bot]"})

	w.Fail(fault{Status: 422, Message: "bad " + current})
	fails(t, probes["write"](w), pull.ErrRefused, "bad ***")

	w.ClearLog()
	failure = errors.New("no route")
	fails(t, probes["write"](w), pull.ErrTransient, "get a token: no route")
	failure = &github.Error{Kind: pull.ErrRefused, Message: "suspended"}
	fails(t, probes["REST"](w), pull.ErrRefused, "suspended")
	equal(t, "requests without a token", len(w.Requests()), 0)
}

type countingTransport struct{ sent atomic.Int64 }

func (c *countingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	c.sent.Add(1)
	return http.DefaultTransport.RoundTrip(req)
}

func TestTransportCarriesRequestsAndDownloads(t *testing.T) {
	w := newWorld(t)
	var transport countingTransport
	w.configure(func(o *github.Options) { o.Transport = &transport })
	ok(t, w.client.ReadAll(t.Context(), w.repo.Name(), w.pr.Head(), func(string, []byte) error { return nil }))
	equal(t, "the API's requests and one download", int(transport.sent.Load()), len(w.Requests())+1)
}

func TestAwaitedWriteIsSentWithoutAWait(t *testing.T) {
	w := newWorld(t)
	pacer, pauses := github.NewPacer(), 0
	share := func(o *github.Options) {
		o.Pacer, o.Sleep = pacer, func(ctx context.Context, d time.Duration) error {
			pauses++
			return w.Sleep(ctx, d)
		}
	}
	w.configure(share)
	other := *w
	other.configure(share)

	ok(t, probes["write"](&other))
	ok(t, w.client.AwaitWrite(t.Context()))
	equal(t, "pauses for the other client's write", pauses, 1)
	ok(t, probes["REST"](w))
	ok(t, probes["write"](&other))
	equal(t, "the other client cannot take the turn", pauses, 2)
	ok(t, probes["write"](w))
	equal(t, "no pause before the awaited write", pauses, 2)
	ok(t, probes["write"](w))
	equal(t, "a turn serves once", pauses, 3)

	ok(t, w.client.AwaitWrite(t.Context()))
	w.Advance(time.Hour)
	ok(t, probes["write"](&other))
	pauses = 0
	ok(t, probes["write"](w))
	equal(t, "an unused turn lapses", pauses, 1)
}

func TestWaitingForATurnCanBeCancelled(t *testing.T) {
	w := newWorld(t)
	asleep := make(chan struct{})
	w.configure(func(o *github.Options) {
		o.Sleep = func(ctx context.Context, _ time.Duration) error {
			close(asleep)
			<-ctx.Done()
			return ctx.Err()
		}
	})
	ok(t, probes["write"](w))
	first, cancelFirst := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- w.client.AwaitWrite(first) }()
	<-asleep

	behind, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := w.client.CreateComment(behind, w.pr.Ref(), "text")
	fails(t, err, context.Canceled, "")
	cancelFirst()
	fails(t, <-done, context.Canceled, "")
	equal(t, "writes", len(w.Writes()), 1)
}

func TestZeroMaxWaitNeverSleepsOnALimit(t *testing.T) {
	for name, probe := range probes {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.configure(func(o *github.Options) { o.MaxWait = 0 })
			w.Fail(fault{Status: 429, RetryAfter: time.Second})
			start := w.Now()
			err := probe(w)
			fails(t, err, pull.ErrRateLimited, "try again after")
			limit, _ := errors.AsType[*github.Error](err)
			equal(t, "now, and when to come back", []time.Time{w.Now(), limit.RetryAt}, []time.Time{start, start.Add(time.Second)})
		})
	}
}

func TestOneClientSeesEveryChange(t *testing.T) {
	w := newWorld(t)
	w.pr.Approve("reviewer")
	w.gather()
	w.repo.SetRole("reviewer", "read")
	w.repo.Protect("main", rules{RequiredChecks: []string{"test"}})
	w.repo.Commit("main", commit{Files: files{"CODEOWNERS": "* @maintainer\n", ".github/regate.yml": "{}\n"}})
	p := w.gather()
	equal(t, "facts", []any{p.Snapshot.Permissions["reviewer"], p.Snapshot.RequiredChecks, p.Snapshot.CodeOwners, len(p.Config.Settings)},
		[]any{"read", []string{"test"}, "* @maintainer\n", 1})

	w.pr.Merge("maintainer")
	equal(t, "before the release", w.upstream(w.pr.Ref()), "merged")
	w.repo.Release(release{Tag: "v2.0.0"})
	equal(t, "after it", w.upstream(w.pr.Ref()), "merged in v2.0.0")
}
