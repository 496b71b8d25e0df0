package githubtest

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// Webhook is an event for an App. Its Body has only some of the fields that GitHub sends.
type Webhook struct {
	GUID, Event, Action string
	Body                []byte

	installation, repository int64
}

type delivery struct {
	Webhook
	id     int64
	at     time.Time
	status int
}

// hooks is an App's webhooks.
type hooks struct {
	pending    []Webhook
	deliveries []delivery
	told       map[*Repo]*toldRepo
}

// Webhooks returns the events since the last call, those of the App's own writes
// too. Nothing is sent by itself: a test passes each to Deliver or Lose, in any
// order and as often as it likes.
func (a *App) Webhooks() []Webhook {
	defer a.server.look()()
	for _, i := range a.installations {
		i.collect()
	}
	pending := a.pending
	a.pending = nil
	return pending
}

// Emit adds an event of a kind that the server does not make by itself. r may be nil.
func (i *Installation) Emit(event, action string, r *Repo, sender string, fields map[string]any) {
	defer i.app.server.look()()
	i.emit(event, action, r, sender, fields)
}

func (i *Installation) emit(event, action string, r *Repo, sender string, payload object) {
	a := i.app
	payload["installation"], payload["sender"] = object{"id": i.ID}, userJSON(sender)
	if action != "" {
		payload["action"] = action
	}
	if r != nil {
		repo := repoJSON(r)
		repo["id"], payload["repository"] = a.ids[r], repo
	}
	body, err := json.Marshal(payload)
	must(a.server.t, err)
	a.pending = append(a.pending, Webhook{GUID: fmt.Sprint("guid-", a.server.newID()), Event: event, Action: action, Body: body, installation: i.ID, repository: a.ids[r]})
}

func (i *Installation) collect() {
	for _, r := range i.repos {
		i.changes(r, func(event, action, sender string, payload object) {
			if !i.suspended {
				i.emit(event, action, r, sender, payload)
			}
		})
	}
}

// webhookClient gives up when GitHub does.
var webhookClient = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

// Deliver is Post, and lists the attempt among the App's deliveries.
func (a *App) Deliver(url string, w Webhook) (status int) {
	status = a.Post(url, w)
	a.logDelivery(w, status)
	return status
}

// Post signs a webhook and posts it to url. It returns the answer's status, or 0 for none.
func (a *App) Post(url string, w Webhook) (status int) {
	mac := hmac.New(sha256.New, []byte(a.Secret))
	mac.Write(w.Body)
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(w.Body))
	must(a.server.t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GitHub-Event", w.Event)
	req.Header.Set("X-GitHub-Delivery", w.GUID)
	req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	if resp, err := webhookClient.Do(req); err == nil {
		status = resp.StatusCode
		resp.Body.Close()
	}
	return status
}

// Lose lists a failed attempt to deliver a webhook, and sends nothing.
func (a *App) Lose(w Webhook) { a.logDelivery(w, http.StatusBadGateway) }

func (a *App) logDelivery(w Webhook, status int) {
	defer a.server.look()()
	a.deliveries = append(a.deliveries, delivery{w, a.server.newID(), a.server.now, status})
}

// toldRepo is how much of a repository's history has become events. Most of that
// history only grows, so a count will do.
type toldRepo struct {
	moves    int
	statuses map[string]int
	runs     map[*suite]int
	pulls    map[*Pull]toldPull
}

type toldPull struct {
	head, text      string
	closed, draft   bool
	events, reviews int
	// comment is the time of the last new or edited comment.
	comment time.Time
}

func newToldRepo() *toldRepo {
	return &toldRepo{statuses: map[string]int{}, runs: map[*suite]int{}, pulls: map[*Pull]toldPull{}}
}

type emitter func(event, action, sender string, payload object)

// changes emits what has happened in a repository since the last call.
func (i *Installation) changes(r *Repo, emit emitter) {
	told := i.app.told[r]
	for _, m := range r.moves[told.moves:] {
		emit("push", "", m.actor, r.pushPayload(m))
	}
	told.moves = len(r.moves)
	for _, p := range r.pulls {
		told.pulls[p] = p.changes(told.pulls[p], emit)
	}
	for sha, statuses := range r.statuses {
		for _, s := range statuses[told.statuses[sha]:] {
			emit("status", "", s.Creator, object{"sha": sha, "context": s.Context, "state": s.State})
		}
		told.statuses[sha] = len(statuses)
	}
	for sha, suites := range r.suites {
		for _, s := range suites {
			for _, run := range s.runs[told.runs[s]:] {
				action, status := "completed", "completed"
				if unfinished(run.State) {
					action, status = "created", run.State
				}
				emit("check_run", action, s.app+"[bot]", object{"check_run": object{"name": run.Name, "head_sha": sha, "status": status, "pull_requests": []object{}}})
			}
			told.runs[s] = len(s.runs)
		}
	}
}

// pushPayload shows a push as one commit.
func (r *Repo) pushPayload(m move) object {
	commits := []object{}
	if m.before != "" && m.after != "" {
		before, after := r.git.files(r.git.tree(m.before)), r.git.files(r.git.tree(m.after))
		changed, removed := []string{}, []string{}
		for name, text := range after {
			if old, existed := before[name]; !existed || old != text {
				changed = append(changed, name)
			}
		}
		for name := range before {
			if _, kept := after[name]; !kept {
				removed = append(removed, name)
			}
		}
		commits = append(commits, object{"id": m.after, "added": []string{}, "modified": changed, "removed": removed})
	}
	const none = "0000000000000000000000000000000000000000"
	return object{"ref": "refs/heads/" + m.branch, "before": cmp.Or(m.before, none), "after": cmp.Or(m.after, none), "forced": m.kind == "force_push", "commits": commits}
}

var eventActions = map[string]string{
	"LabeledEvent": "labeled", "UnlabeledEvent": "unlabeled", "ClosedEvent": "closed", "ReopenedEvent": "reopened",
	"BaseRefChangedEvent": "edited", "AssignedEvent": "assigned", "ReviewRequestedEvent": "review_requested",
}

func (p *Pull) changes(told toldPull, emit emitter) toldPull {
	now := toldPull{head: p.head, text: p.title + p.body, closed: p.closed, draft: p.draft, events: len(p.events), reviews: len(p.reviews), comment: told.comment}
	emitPull := func(event, action, sender string) {
		emit(event, action, sender, object{"pull_request": object{"number": p.number, "head": object{"sha": p.head, "ref": p.branch}, "base": object{"ref": p.base}}})
	}
	switch {
	case told.head == "":
		emitPull("pull_request", "opened", p.author)
	case told.head != p.head:
		emitPull("pull_request", "synchronize", p.pushes[len(p.pushes)-1].pusher)
	case told.draft && !p.draft:
		emitPull("pull_request", "ready_for_review", p.author)
	case !told.draft && p.draft:
		emitPull("pull_request", "converted_to_draft", p.author)
	case told.text != now.text:
		emitPull("pull_request", "edited", p.author)
	}
	for _, e := range p.events[told.events:] {
		if action := eventActions[e.kind]; action != "" {
			emitPull("pull_request", action, e.actor)
		}
	}
	if p.mergeCommit != "" && !told.closed {
		emitPull("pull_request", "closed", p.mergedBy)
	}
	for _, review := range p.reviews[told.reviews:] {
		emitPull("pull_request_review", "submitted", review.Author)
	}
	for _, c := range p.comments {
		action, sender, at := "created", c.Author, c.CreatedAt
		if c.Editor != "" {
			action, sender, at = "edited", c.Editor, c.EditedAt
		}
		if at.After(told.comment) {
			emit("issue_comment", action, sender, object{"issue": object{"number": p.number, "pull_request": object{}}})
		}
		if at.After(now.comment) {
			now.comment = at
		}
	}
	return now
}
