//go:build !noserver

package pages

import (
	"errors"
	"net/http"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/signin"
)

// problem is an error that the visitor is told in full.
type problem struct {
	Status        int
	Title, Advice string
}

func (p problem) Error() string { return p.Title }

// errNotFound is the same for what is missing and for what the viewer may not see.
var errNotFound = problem{http.StatusNotFound, "There is no such page",
	"Either it does not exist, or GitHub does not let you see its repository. Access that you were just given shows here within five minutes."}

func (h *Handler) fail(v *visit, err error) {
	if errors.Is(err, signin.ErrSignedOut) || github.IsUnauthorized(err) {
		next := "/"
		if v.r.Method == http.MethodGet {
			next = v.r.URL.RequestURI()
		}
		err = v.offerSignIn(http.StatusUnauthorized, next, "")
	} else {
		p := h.problemOf(v, err)
		err = v.render(p.Status, "problem", p.Title, p)
	}
	if err != nil {
		h.Log.WithError(err).Error("cannot show an error page")
	}
}

func (h *Handler) problemOf(v *visit, err error) problem {
	if known, ok := errors.AsType[problem](err); ok {
		return known
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return problem{http.StatusRequestEntityTooLarge, "That is too much to send", "A form may have 8 MiB. Try files of that size with `regate backtest`."}
	}
	h.Log.WithError(err).WithField("path", v.r.URL.Path).Warn("a page failed")
	switch {
	case errors.Is(err, pull.ErrRateLimited):
		return problem{http.StatusServiceUnavailable, "GitHub's rate limit is used up", "The page needs an answer from GitHub, such as what you may see. Try again later: " + err.Error()}
	case pull.IsTransient(err):
		return problem{http.StatusServiceUnavailable, "GitHub is not answering", "The page needs an answer from GitHub, such as what you may see. Try again in a minute."}
	case errors.Is(err, pull.ErrRefused):
		return problem{http.StatusBadGateway, "GitHub refused a request for this page", err.Error()}
	}
	return problem{http.StatusInternalServerError, "This page failed", "Try again. If it goes on failing, the server's log has the cause."}
}

// ErrNotGated is a [Backend]'s error for a repository that the server does not gate.
var ErrNotGated error = errNotGated

var errNotGated = problem{http.StatusConflict, "regate does not gate this repository",
	"It gates those of the App's installation that have `.github/regate.yml`, or that the organisation's policy names, unless they are archived or still run the Action."}
