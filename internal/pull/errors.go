package pull

import (
	"context"
	"errors"
	"fmt"
)

// The kinds of failure of a request to GitHub, for errors.Is.
var (
	// ErrTransient may pass by itself. A write that fails so may have taken effect.
	ErrTransient = errors.New("GitHub is not answering properly")
	// ErrNotReady also matches ErrTransient. GitHub refused a merge, which took no
	// effect, because it has yet to catch up with a status or with another merge.
	// The error says when to try again.
	ErrNotReady = fmt.Errorf("not ready: %w", ErrTransient)
	// ErrRateLimited outlasted the longest wait. The error says when it lifts.
	ErrRateLimited = errors.New("rate limited")
	// ErrMoved means that a head or a branch is not at the expected commit.
	ErrMoved = errors.New("the branch has moved")
	// ErrConflict means that git cannot merge the two sides.
	ErrConflict = errors.New("merge conflict")
	// ErrBlocked means that a branch rule, or the pull request's state, does not
	// allow the merge yet.
	ErrBlocked = errors.New("blocked by a branch rule")
	// ErrRefused lasts until someone changes a permission or a setting.
	ErrRefused = errors.New("refused")
	// ErrNotFound also matches ErrRefused: GitHub hides what a token may not see.
	ErrNotFound = fmt.Errorf("not found: %w", ErrRefused)
	// ErrWorkflowPermission also matches ErrRefused. The write involves workflow
	// files, and the token lacks `workflows: write`. A person can still make it.
	ErrWorkflowPermission = fmt.Errorf("no permission for workflow files: %w", ErrRefused)
	// ErrCutOff also matches ErrRefused. A list is too long to read whole, so what
	// was sought in it is unknown.
	ErrCutOff = fmt.Errorf("the list is cut off: %w", ErrRefused)
)

// IsTransient reports whether an error says nothing about the repository: the same request may well work later.
func IsTransient(err error) bool {
	return errors.Is(err, ErrTransient) || errors.Is(err, ErrRateLimited) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
