//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v62/github"
	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/database"
)

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// Anybody can send a body, so only maxLargeBodies of over largeBody are in memory at once.
	largeBody, maxLargeBodies = 1 << 20, 2
	// commitTimeout is within the ten seconds that GitHub waits.
	commitTimeout = 8 * time.Second
)

// serveWebhook answers 202 once an event is committed, and 200 for one that needs nothing.
func (s *Server) serveWebhook(w http.ResponseWriter, r *http.Request) {
	status, outcome, err := s.receive(w, r)
	s.metrics.webhooks.WithLabelValues(outcome).Inc()
	log := s.log.WithFields(logrus.Fields{"event": fmt.Sprintf("%.50s", gh.WebHookType(r)), "delivery": fmt.Sprintf("%.50s", gh.DeliveryID(r)), "outcome": outcome})
	switch {
	case err == nil:
		log.Debug("webhook")
		w.WriteHeader(status)
		fmt.Fprintln(w, outcome)
	case status == http.StatusServiceUnavailable:
		log.Error("store a webhook: ", err)
		http.Error(w, "the event could not be stored", status)
	default:
		log.Warn("refused a webhook: ", err)
		http.Error(w, err.Error(), status)
	}
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) (status int, outcome string, err error) {
	// go-github would also take SHA-1.
	signature := r.Header.Get(gh.SHA256SignatureHeader)
	if !strings.HasPrefix(signature, "sha256=") {
		return http.StatusUnauthorized, "refused", errors.New("it has no X-Hub-Signature-256: give the App a webhook secret")
	}
	if r.ContentLength < 0 || r.ContentLength > largeBody {
		select {
		case s.inbox.large <- struct{}{}:
			defer func() { <-s.inbox.large }()
		case <-time.After(commitTimeout):
			return http.StatusServiceUnavailable, "failed", errors.New("too many large bodies are being read")
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, "refused", errors.New("its body is over 25 MB")
	} else if err != nil {
		return http.StatusBadRequest, "refused", errors.New("its body broke off")
	}
	if gh.ValidateSignature(signature, body, []byte(s.options.WebhookSecret)) != nil {
		return http.StatusUnauthorized, "refused", errors.New("its signature is wrong: REGATE_WEBHOOK_SECRET must be the App's webhook secret")
	}
	e := &event{name: gh.WebHookType(r), body: body}
	if json.Unmarshal(body, e) != nil {
		return http.StatusBadRequest, "refused", errors.New("its body is not the JSON of an event")
	}
	s.noteWebhook(r.Context())
	if e.Installation.ID == 0 || s.isOwn(e) {
		return http.StatusOK, "dropped", nil
	}
	switch woke, err := s.inbox.commit(r.Context(), e); {
	case err != nil:
		return http.StatusServiceUnavailable, "failed", err
	case woke:
		return http.StatusAccepted, "accepted", nil
	}
	return http.StatusOK, "dropped", nil
}

// noteWebhook stores the time of the last webhook, to ten seconds.
func (s *Server) noteWebhook(ctx context.Context) {
	now, last := time.Now().Unix(), s.lastWebhook.Load()
	if now-last >= 10 && s.lastWebhook.CompareAndSwap(last, now) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = s.db.Exec(ctx, setValue, lastWebhookValue, strconv.FormatInt(now, 10)) // it is only for show
	}
}

// inbox commits events. SQLite has one writer and syncs at each commit, so there
// the events that arrive during one commit share the next.
type inbox struct {
	server *Server
	large  chan struct{}
	// turn is held by the request that commits.
	turn chan struct{}

	mu      sync.Mutex
	waiting []*letter
}

// letter is an event on its way into the database. Its results are set once done is closed.
type letter struct {
	event *event
	done  chan struct{}
	woke  bool
	err   error
}

func newInbox(s *Server) *inbox {
	return &inbox{server: s, large: make(chan struct{}, maxLargeBodies), turn: make(chan struct{}, 1)}
}

func (in *inbox) commit(ctx context.Context, e *event) (woke bool, err error) {
	l := &letter{event: e, done: make(chan struct{})}
	if in.server.db.Kind != database.SQLite {
		in.store(ctx, []*letter{l})
		return l.woke, l.err
	}
	in.mu.Lock()
	in.waiting = append(in.waiting, l)
	in.mu.Unlock()
	for {
		select {
		case <-l.done:
			return l.woke, l.err
		case in.turn <- struct{}{}:
			if letters := in.take(); len(letters) > 0 {
				in.store(ctx, letters)
			}
			<-in.turn
		}
	}
}

// maxLetters keeps a commit short. Under overload, one of all that wait would time out and store none.
const maxLetters = 50

func (in *inbox) take() []*letter {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := min(len(in.waiting), maxLetters)
	letters := in.waiting[:n:n]
	in.waiting = in.waiting[n:]
	return letters
}

// store tries twice, for a connection that has gone stale or a deadlock that PostgreSQL broke.
func (in *inbox) store(ctx context.Context, letters []*letter) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	routeAll := func(tx *sql.Tx) (err error) {
		for _, l := range letters {
			if l.woke, err = in.server.route(ctx, tx, l.event); err != nil {
				return err
			}
		}
		return nil
	}
	err := in.server.db.UpdateFirst(ctx, routeAll)
	if err != nil && ctx.Err() == nil {
		err = in.server.db.UpdateFirst(ctx, routeAll)
	}
	for _, l := range letters {
		l.err = err
		close(l.done)
	}
}
