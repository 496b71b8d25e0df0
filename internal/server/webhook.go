//go:build !noserver

package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
	"github.com/sirupsen/logrus"
)

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// Anybody can send a body, so only maxLargeBodies of over largeBody are in memory at once.
	largeBody, maxLargeBodies = 1 << 20, 2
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
		case s.largeBodies <- struct{}{}:
			defer func() { <-s.largeBodies }()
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
