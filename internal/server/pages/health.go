//go:build !noserver

package pages

import (
	"net/http"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/server/signin"
	"github.com/regate-dev/regate/internal/subset"
)

// Health is the state of the server, and of some of its installations.
type Health struct {
	DryRun bool
	// Waiting counts those installations' unfinished jobs, and OldestJob is since when the first has waited.
	Waiting                int
	OldestJob, LastWebhook time.Time
	Installations          []Installation
	// Failures are the newest first.
	Failures []Failure
}

// Installation is the App on one account.
type Installation struct {
	Account   string
	Suspended bool
	// Gated of its Repositories get a status.
	Repositories, Gated int
	// Budgets are those that GitHub has reported.
	Budgets []Budget
	// LimitedUntil is when a rate limit lifts.
	LimitedUntil time.Time
}

// Budget is one of GitHub's hourly limits.
type Budget struct {
	Name        string
	Left, Total int
	Reset       time.Time
}

// Failure is a job whose last run failed.
type Failure struct {
	Time time.Time
	// Job is its kind. Repository and Number are zero where it has none.
	Job, Repository string
	Number          int
	// Message has the remedy after a semicolon, where one is known.
	Message  string
	Retrying bool
}

// Cause is the message without its remedy.
func (f Failure) Cause() string {
	if i := strings.LastIndex(f.Message, "; "); i >= 0 {
		return f.Message[:i]
	}
	return f.Message
}

// Remedy says what to do.
func (f Failure) Remedy() string {
	switch remedy := strings.TrimPrefix(f.Message[len(f.Cause()):], "; "); {
	case remedy != "":
		return remedy
	case f.Retrying:
		return "nothing yet, as regate is trying again"
	}
	return "put that right; regate tries again at the next event or sweep"
}

// slowJob is the wait from which a job counts as late.
const slowJob = 5 * time.Minute

type healthPage struct {
	Health
	Late     bool
	Failures paged[Failure]
}

func (h *Handler) health(v *visit) error {
	if len(v.Viewer.Administers) == 0 {
		return problem{http.StatusForbidden, "Health is for the organisation's admins", "If a pull request seems stuck, its own page says what it waits for."}
	}
	health, err := h.Backend.Health(v.ctx(), v.Viewer.Administers)
	if err != nil {
		return err
	}
	failures := subset.Without(health.Failures, func(f Failure) bool { return f.Repository != "" && v.Viewer.Role(f.Repository) == signin.None })
	late := health.Waiting > 0 && v.Now.Sub(health.OldestJob) > slowJob
	return v.render(http.StatusOK, "health", "Health", healthPage{health, late, pageOf(v, "page", failures)})
}
