package github_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

func TestParseNames(t *testing.T) {
	for _, s := range []string{"acme/.app_1.js#12", " acme/.app_1.js#12\n", "https://github.com/acme/.app_1.js/pull/12",
		"https://ghe.example/acme/.app_1.js/pull/12/files?w=1#diff", "https://github.com/acme/.app_1.js/issues/12"} {
		ref, _, err := pull.ParseRef(s)
		ok(t, err)
		equal(t, s, ref.String(), "acme/.app_1.js#12")
	}
	for _, s := range []string{"", "acme/app", "acme/app#0", "acme/..#1", "a/b/c#1", "acme/app#1x", "acme/app#99999999999", "https://github.com/acme/app/tree/1"} {
		if ref, _, err := pull.ParseRef(s); err == nil {
			t.Errorf("%q reads as %s", s, ref)
		}
	}
	for s, valid := range map[string]bool{"acme/app": true, "acme": false, "acme/..": false, "acme/app/x": false, "acme/app?x": false} {
		_, err := pull.ParseRepo(s)
		equal(t, s, err == nil, valid)
	}
}

func TestURLMustBeOfTheClientsServer(t *testing.T) {
	for api, hosts := range map[string][2]string{
		"":                           {"github.com", "ghe.example"},
		"https://ghe.example/api/v3": {"ghe.example", "github.com"},
		"https://api.ghe.example/v3": {"api.ghe.example", "github.com"},
		"https://api.acme.ghe.com":   {"acme.ghe.com", "github.com"},
	} {
		client, err := github.New(github.Options{Token: "unused", APIURL: api})
		ok(t, err)
		_, own := client.ParsePull("https://" + hosts[0] + "/acme/app/pull/1")
		_, other := client.ParsePull("https://" + hosts[1] + "/acme/app/pull/1")
		equal(t, api, []bool{own == nil, other == nil}, []bool{true, false})
	}
}

func TestBadOptions(t *testing.T) {
	for phrase, opts := range map[string]github.Options{
		"GITHUB_TOKEN":       {},
		"copy it again":      {Token: "secret\nsecret"},
		"GITHUB_API_URL":     {Token: "secret", APIURL: "ghe.example"},
		"GITHUB_GRAPHQL_URL": {Token: "secret", GraphQLURL: "https://user:secret@ghe.example"},
	} {
		if _, err := github.New(opts); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q and no secret", err, phrase)
		}
	}
}

func TestTokenDiscovery(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fake gh is a shell script")
	}
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	token := func(env map[string]string) string {
		opts, err := github.FromEnvironment(t.Context(), func(name string) string { return env[name] })
		if err != nil {
			return err.Error()
		}
		return opts.Token
	}
	equal(t, "none", token(nil), "no GitHub token: set GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`")
	ok(t, os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho \"$2-of-$4\"\n"), 0o755))
	equal(t, "gh", token(nil), "token-of-github.com")
	equal(t, "gh, for a server", token(map[string]string{"GITHUB_API_URL": "https://ghe.example/api/v3"}), "token-of-ghe.example")
	equal(t, "GH_TOKEN", token(map[string]string{"GH_TOKEN": "b\n"}), "b")
	equal(t, "GITHUB_TOKEN", token(map[string]string{"GH_TOKEN": "b", "GITHUB_TOKEN": "a"}), "a")
}

// The probes are the cheapest read of each API, and a write.
var probes = map[string]func(*world) error{
	"REST": func(w *world) error {
		_, err := w.client.Commit(w.t.Context(), w.repo.Name(), w.pr.Head())
		return err
	},
	"GraphQL": func(w *world) error {
		_, err := w.client.Tip(w.t.Context(), w.repo.Name(), "main")
		return err
	},
	"write": func(w *world) error {
		_, err := w.client.CreateComment(w.t.Context(), w.pr.Ref(), "text")
		return err
	},
}

func TestReadsAreRetriedAndWritesAreNot(t *testing.T) {
	w := newWorld(t)
	for _, f := range []fault{{Status: 500}, {Status: 504}, {Drop: true}} {
		for _, api := range []string{"REST", "GraphQL"} {
			f.Times = 2
			w.Fail(f)
			ok(t, probes[api](w))
			f.Times = githubtest.Always
			w.Fail(f)
			fails(t, probes[api](w), pull.ErrTransient, "")
			w.Heal()
		}
		f.Times, f.After = 1, true
		w.Fail(f)
		fails(t, probes["write"](w), pull.ErrTransient, "")
	}
	equal(t, "one comment for each write", len(w.pr.State().Comments), 3)

	w.Fail(fault{Status: 200, Message: "Something went wrong while executing your query. This may be the result of a timeout"})
	ok(t, probes["GraphQL"](w))
}

func TestSecondaryRateLimits(t *testing.T) {
	const limited = "You have exceeded a secondary rate limit."
	for name, probe := range probes {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for _, c := range []struct {
				fault
				pauses []float64
			}{
				{fault{Status: 429, RetryAfter: 7 * time.Second}, []float64{7}},
				{fault{Status: 403, RetryAfter: 9 * time.Second}, []float64{9}},
				{fault{Status: 403, Message: limited, Times: 2}, []float64{60, 120}},
			} {
				w.ClearLog()
				w.Fail(c.fault)
				ok(t, probe(w))
				var pauses []float64
				for i, log := 1, w.Requests(); i < len(log); i++ {
					pauses = append(pauses, log[i].At.Sub(log[i-1].At).Seconds())
				}
				equal(t, "pauses", pauses, c.pauses)
			}
			w.Fail(fault{Status: 403, Message: limited, Times: githubtest.Always})
			fails(t, probe(w), pull.ErrRateLimited, "try again after")
		})
	}
}

func TestPrimaryRateLimit(t *testing.T) {
	for name, probe := range probes {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.SetRateLimit(w.token, 1)
			ok(t, probe(w))
			usage := w.client.Usage()
			equal(t, "left", []bool{usage.RESTLeft == 0, usage.GraphQLLeft == 0}, []bool{name != "GraphQL", name == "GraphQL"})

			err := probe(w)
			fails(t, err, pull.ErrRateLimited, "try again after 11:00")
			limit, _ := errors.AsType[*github.Error](err)
			w.SetNow(limit.RetryAt.Add(-time.Minute))
			ok(t, probe(w))
			equal(t, "waited for the reset", w.Now().Before(limit.RetryAt), false)
		})
	}
}

func TestGatherStopsAtARateLimit(t *testing.T) {
	w := newWorld(t)
	w.SetRateLimit(w.token, 1)
	_, err := w.client.Gather(t.Context(), w.pr.Ref())
	fails(t, err, pull.ErrRateLimited, "")
}

func TestWritesArePaced(t *testing.T) {
	w := newWorld(t)
	var pauses []time.Duration
	opts := w.Options(w.token)
	opts.Sleep = func(_ context.Context, d time.Duration) error {
		pauses = append(pauses, d)
		return nil
	}
	var err error
	w.client, err = github.New(opts)
	ok(t, err)
	for _, name := range []string{"write", "REST", "GraphQL", "write"} {
		ok(t, probes[name](w))
	}
	w.Advance(time.Second)
	ok(t, probes["write"](w))
	equal(t, "pauses", pauses, []time.Duration{time.Second})
	equal(t, "usage", w.client.Usage(), github.Usage{Requests: 5, Writes: 3, RESTLeft: 996, GraphQLLeft: 999})
}

func TestErrorsAreOneLineWithoutTheToken(t *testing.T) {
	w := newWorld(t)
	for api, status := range map[string]int{"REST": 400, "GraphQL": 200, "write": 422} {
		w.Fail(fault{Status: status, Message: "Bad\n::error::header " + w.token})
		fails(t, probes[api](w), pull.ErrRefused, "Bad ::error::header ***")
	}
}

func TestExpiredToken(t *testing.T) {
	w := newWorld(t)
	w.Expire(w.token, w.Now())
	_, err := w.client.Gather(t.Context(), w.pr.Ref())
	fails(t, err, pull.ErrRefused, "has expired")
	equal(t, "requests", len(w.Requests()), 1)
}

func TestCancelling(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.BeforeOnce("/compare/", cancel)
	_, err := w.client.Gather(ctx, w.pr.Ref())
	fails(t, err, context.Canceled, "")
}

func TestRedirects(t *testing.T) {
	w := newWorld(t)
	other := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(rw, `{"sha": "abc", "message": %q}`, "token:"+r.Header.Get("Authorization"))
	}))
	defer other.Close()
	api := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusMovedPermanently))
	defer api.Close()
	var err error
	w.client, err = github.New(github.Options{Token: "secret", APIURL: api.URL})
	ok(t, err)

	read, err := w.client.Commit(t.Context(), w.repo.Name(), "abc")
	ok(t, err)
	equal(t, "what the other host saw", read.Message, "token:")
	fails(t, probes["write"](w), pull.ErrRefused, "redirected")
}

// A proxy may answer 200 with anything, which must not pass for a result.
func TestAnswersThatSayNothing(t *testing.T) {
	w := newWorld(t)
	for _, body := range []string{"", "{}", "<html>", `{"data": {}}`, `{"data": {"repository": null}}`} {
		api := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, body) }))
		opts := w.Options("secret")
		opts.APIURL = api.URL
		client, err := github.New(opts)
		ok(t, err)
		ctx, ref := t.Context(), w.pr.Ref()
		_, gather := client.Gather(ctx, ref)
		_, outlines := client.List(ctx, ref.Repo, nil)
		_, tip := client.Tip(ctx, ref.Repo, "main")
		_, upstream := client.Upstream(ctx, ref)
		_, merge := client.Merge(ctx, ref, github.Merge{SHA: "abc"})
		_, head := client.OpenHead(ctx, ref)
		_, open := client.OpenHeads(ctx, ref.Repo)
		_, state := client.FixState(ctx, ref)
		_, later := client.PullsAfter(ctx, ref)
		for i, err := range []error{gather, outlines, tip, upstream, merge, head, open, state, later} {
			if !errors.Is(err, pull.ErrTransient) {
				t.Errorf("call %d, answered %q, gives %v", i, body, err)
			}
		}
		api.Close()
	}
}
