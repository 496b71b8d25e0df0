package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The kinds of failure, for errors.Is.
var (
	// ErrTransient may pass by itself. A write that fails so may have taken effect.
	ErrTransient = errors.New("GitHub is not answering properly")
	// ErrNotReady also matches ErrTransient. GitHub refused a merge, which took no
	// effect, because it has yet to catch up with a status or with another merge.
	// Error.RetryAt says when to try again.
	ErrNotReady = fmt.Errorf("not ready: %w", ErrTransient)
	// ErrRateLimited outlasted Options.MaxWait. Error.RetryAt says when it lifts.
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

// Error is a failure of a request. It never holds the token.
type Error struct {
	// Kind is one of the Err variables.
	Kind error
	// Status is the HTTP status, or 0 if that says nothing.
	Status int
	// Message is what GitHub said, on one line.
	Message string
	// Remedy names the permission or setting to change, where that is known.
	Remedy  string
	RetryAt time.Time
	// Accepted is GitHub's list of the permissions that the request can need, such
	// as "contents=write,workflows=write", or "".
	Accepted string

	body []byte
}

func (e *Error) Error() string {
	message := strings.TrimSuffix(e.Message, ".")
	if e.Status != 0 {
		message = fmt.Sprintf("GitHub answered %d: %s", e.Status, message)
	}
	if e.Remedy != "" {
		message += "; " + e.Remedy
	}
	return message
}

func (e *Error) Unwrap() error { return e.Kind }

func (e *Error) says(phrases ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// answerOf returns the Error inside err, or a blank one.
func answerOf(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{}
}

func restFailure(resp *http.Response, body []byte) *Error {
	var answer struct {
		Message string
		Details struct{ Message string }
		Errors  []json.RawMessage
	}
	_ = json.Unmarshal(body, &answer) // a proxy's error page leaves it blank
	e := &Error{Kind: ErrRefused, Status: resp.StatusCode, Accepted: resp.Header.Get("X-Accepted-GitHub-Permissions"), body: body}
	e.Message = cmp.Or(answer.Message, answer.Details.Message, http.StatusText(e.Status))
	for _, raw := range answer.Errors {
		var detail struct{ Message, Field, Code string }
		if json.Unmarshal(raw, &detail.Message) == nil || json.Unmarshal(raw, &detail) == nil {
			e.Message += ": " + cmp.Or(detail.Message, detail.Field+" "+detail.Code)
		}
	}
	// The last request that the limit allows also shows 0 remaining, and may be
	// refused for a reason of its own.
	limited := resp.Header.Get("Retry-After") != "" || e.says("rate limit", "abuse detection") ||
		exhausted(resp) && !e.says("not accessible")
	switch {
	case e.Status == http.StatusTooManyRequests, e.Status == http.StatusForbidden && limited:
		e.Kind = ErrRateLimited
	case e.Status >= http.StatusInternalServerError, e.Status == http.StatusRequestTimeout:
		e.Kind = ErrTransient
	case e.Status == http.StatusNotFound:
		e.Kind = ErrNotFound
	case e.Status == http.StatusUnauthorized:
		e.Remedy = "the token is wrong or has expired (an App's lasts one hour): get a new one"
	}
	return e
}

// planRefusal is in the answer for a feature that the repository's plan lacks.
const planRefusal = "upgrade to github"

// remedies pairs the phrases of GitHub's refusals with what lifts them.
var remedies = []struct{ phrase, remedy string }{
	{planRefusal, "the repository's plan lacks this feature"},
	{"not permitted to approve", `turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General`},
	{"your own pull request", "approve with a token of another account"},
	{"not authorized to push", "add the token's account to those who may push to the branch, in its branch rules"},
	{"not allowed on this repository", "allow that merge method in the repository's settings and branch rules, or change merge.method"},
	{"maximum number of statuses", "GitHub keeps 1,000 statuses of one name on a commit: push a new commit"},
	{"state cannot be changed", "the branch was deleted, force-pushed or recreated after closing: restore it to the closed head, or open a new pull request"},
	{"can't be rebased", "GitHub rebases at most 100 commits, and none that conflicts: change merge.method"},
}

const workflowToken = "an App token with the permission `workflows: write`, which GITHUB_TOKEN cannot have"

// failed names the operation of an error and, for a refusal, its remedy.
// permission is what the operation needs, as a workflow would grant it.
func failed(err error, operation, permission string) error {
	if err == nil {
		return nil
	}
	e := answerOf(err)
	if e.says("to create or update workflow") {
		e.Kind, e.Remedy = ErrWorkflowPermission, "a change under .github/workflows needs "+workflowToken
	}
	for _, known := range remedies {
		if e.Remedy == "" && e.says(known.phrase) {
			e.Kind, e.Remedy = ErrRefused, known.remedy
		}
	}
	switch {
	case e.Remedy != "" || permission == "":
	case errors.Is(e, ErrNotFound):
		e.Remedy = "check that it exists, and that the token has the permission `" + permission + "` there"
	case errors.Is(e, ErrRefused) && (e.Status == http.StatusForbidden || e.says("not accessible", "permission", "push access")):
		e.Remedy = "give the token the permission `" + permission + "`"
	}
	return fmt.Errorf("%s: %w", operation, err)
}

// ends reports whether err makes further reads pointless. After any other
// error, gathering goes on and marks the one fact unknown.
func ends(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, ErrRateLimited) || answerOf(err).Status == http.StatusUnauthorized
}

func headMoved() error {
	return &Error{Kind: ErrMoved, Message: "the head moved while the pull request was being read"}
}

// RefusedForGood leaves out an expired token, which the next run will not have.
func RefusedForGood(err error) bool {
	return errors.Is(err, ErrRefused) && !ends(err)
}

// IsTransient reports whether an error says nothing about the repository: the same request may well work later.
func IsTransient(err error) bool {
	return errors.Is(err, ErrTransient) || errors.Is(err, ErrRateLimited) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
