package compat

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/wait"
)

// This file has the release act on the stand-in, and today's gate go on from there.

const appLogin = "gate[bot]"

// startGitHub creates acme/app. A recording names commits, so each must get the same id in every run.
func (w *world) startGitHub(settings string, more githubtest.Files) {
	w.Server = githubtest.New(w.t)
	w.NoLag()
	w.NoIdleApp() // the first release holds every pull request beside one
	w.token = w.AppToken("gate")
	w.env = append(w.Env(w.token), "REGATE_AUDIT=off")
	files := githubtest.Files{".github/regate.yml": "checks: {settle: 0s}\n" + settings}
	for _, name := range []string{"a", "b", "c"} {
		files[name+"/requirements.txt"] = name + "==1.2.0\n"
	}
	for name, content := range more {
		files[name] = content
	}
	w.repo = w.Repo("acme/app", files)
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}})
}

// open opens a pull request on the hour, and passes its check.
func (w *world) open(pr githubtest.PR) *githubtest.Pull {
	w.SetNow(w.Now().Truncate(time.Hour).Add(time.Hour))
	pull := w.repo.Open(pr)
	pull.Check("test", "success")
	return pull
}

func (w *world) update(name, to string) *githubtest.Pull {
	step := fmt.Sprintf("%s from 1.2.0 to %s", name, to)
	return w.open(githubtest.PR{
		Author: "dependabot[bot]", Title: "Bump " + step, Body: "Bumps " + step + ".",
		Branch: "dependabot/pip/" + name, Files: githubtest.Files{name + "/requirements.txt": name + "==" + to + "\n"},
	})
}

// write is one request by which the release changed something on GitHub.
type write struct {
	Name   string    `json:"name"`
	Body   string    `json:"body,omitzero"`
	Status int       `json:"status"`
	At     time.Time `json:"at"`
}

// released leaves the stand-in as a command line of the release left it, by making its writes again.
func (w *world) released(line string) {
	w.t.Helper()
	writes := recorded(w, line, func(v version) (writes []write) {
		w.ClearLog()
		w.output(v, line)
		for _, r := range w.Writes() {
			writes = append(writes, write{r.Name, r.Body, r.Status, r.At})
		}
		return writes
	})
	if len(writes) == 0 {
		w.t.Fatalf("regate %s wrote nothing", line)
	}
	if w.release == nil {
		for _, write := range writes {
			w.replay(write)
		}
	}
}

var commentID = regexp.MustCompile(`/issues/comments/\d+`)

func (w *world) replay(write write) {
	w.t.Helper()
	method, path, _ := strings.Cut(write.Name, " ")
	if method == "mutation" {
		method, path = http.MethodPost, "/graphql"
	}
	if before, label, ok := strings.Cut(path, "/labels/"); ok {
		path = before + "/labels/" + url.PathEscape(label)
	}
	// The stand-in's ids change as it grows. No story has the release edit any but its newest comment.
	path = commentID.ReplaceAllString(path, fmt.Sprint("/issues/comments/", w.newestComment))
	request, err := http.NewRequestWithContext(w.t.Context(), method, w.URL+path, strings.NewReader(write.Body))
	check(w.t, err)
	request.Header.Set("Authorization", "Bearer "+w.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	w.SetNow(write.At)
	response, err := http.DefaultClient.Do(request)
	check(w.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	check(w.t, err)
	if response.StatusCode != write.Status || method == http.MethodPost && path == "/graphql" && strings.Contains(string(answer), `"errors"`) {
		w.t.Fatalf("the stand-in no longer answers %s with %d: %s", write.Name, write.Status, answer)
	}
	if strings.HasSuffix(path, "/comments") {
		var comment struct{ ID int64 }
		check(w.t, json.Unmarshal(answer, &comment))
		w.newestComment = comment.ID
	}
}

// upgrade ends the release's part. That ran on the real clock, so the stand-in's is set to then.
func (w *world) upgrade() {
	w.t.Helper()
	w.SetNow(recorded(w, "the time of the upgrade", func(version) time.Time { return time.Now().UTC().Add(time.Second).Truncate(time.Second) }))
}

var policies = policy.NewCache()

// sweep is today's, on the stand-in's clock. It records in store unless that is empty.
func (w *world) sweep(store string) {
	w.t.Helper()
	client := w.Client(w.token)
	g := gate.Gate{Sources: gather.Sources{Client: client, Log: &logrus.Logger{Out: io.Discard}, Policies: policies}}
	if store != "" {
		opened, err := audit.Open(store, audit.Options{Client: client, Now: w.Now})
		check(w.t, err)
		g.Store = opened
	}
	response, err := wait.Handle(w.t.Context(), g, gate.Request{Repo: w.repo.Name(), Event: actions.Event{Sweep: true}, Budget: 1000})
	check(w.t, err)
	for _, result := range response.Results {
		check(w.t, result.Err)
	}
}

func (w *world) expectStatus(pull *githubtest.Pull, state, words string) {
	w.t.Helper()
	if status := pull.Status("regate"); status.State != state || !strings.Contains(status.Description, words) {
		w.t.Errorf("the status of #%d is %s %q, want %s with %q", pull.Number(), status.State, status.Description, state, words)
	}
}

func (w *world) expectState(pull *githubtest.Pull, state string, labels ...string) {
	w.t.Helper()
	if got := pull.State(); got.State != state || !slices.Equal(got.Labels, labels) {
		w.t.Errorf("#%d is %s with %q, want %s with %q; its status is %q", pull.Number(), got.State, got.Labels, state, labels, pull.Status("regate").Description)
	}
}

// comment returns regate's comment, of which there must be one.
func (w *world) comment(pull *githubtest.Pull) string {
	w.t.Helper()
	comments := slices.DeleteFunc(pull.State().Comments, func(c githubtest.Comment) bool { return c.Author != appLogin })
	if len(comments) != 1 {
		w.t.Fatalf("regate has %d comments on #%d: %+v", len(comments), pull.Number(), comments)
	}
	return comments[0].Body
}

// expectMemory expects a key in the state that the comment hides, and today's code to read all of that state.
func (w *world) expectMemory(pull *githubtest.Pull, key string) {
	w.t.Helper()
	body := w.comment(pull)
	stored := own.Recall[map[string]any](body)
	if stored[key] == nil {
		w.t.Errorf("found no %s in %s", key, body)
	}
	w.expectKept("the comment's state", stored, own.Recall[inputs.RawMemory](body))
}

// expectQueueOpens expects today's code to read all of queue.json.
func (w *world) expectQueueOpens() {
	w.t.Helper()
	stored := []byte(w.repo.Files("regate/queue-state")["queue.json"])
	state, err := queue.Decode(stored)
	check(w.t, err)
	w.expectKept("queue.json", json.RawMessage(stored), json.RawMessage(state.Encode()))
}
