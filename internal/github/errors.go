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

	"github.com/regate-dev/regate/internal/pull"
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

// says reports whether the message has any of the phrases, which are in lower case.
func (e *Error) says(phrases ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// answerOf returns the Error inside err, for the caller to test or to amend. If
// there is none, it returns a blank one, on which neither has any effect.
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
	e := &Error{Kind: pull.ErrRefused, Status: resp.StatusCode, Accepted: resp.Header.Get("X-Accepted-GitHub-Permissions"), body: body}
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
		e.Kind = pull.ErrRateLimited
	case e.Status >= http.StatusInternalServerError, e.Status == http.StatusRequestTimeout:
		e.Kind = pull.ErrTransient
	case e.Status == http.StatusNotFound:
		e.Kind = pull.ErrNotFound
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
		e.Kind, e.Remedy = pull.ErrWorkflowPermission, "a change under .github/workflows needs "+workflowToken
	}
	for _, known := range remedies {
		if e.Remedy == "" && e.says(known.phrase) {
			e.Kind, e.Remedy = pull.ErrRefused, known.remedy
		}
	}
	switch {
	case e.Remedy != "" || permission == "":
	case errors.Is(e, pull.ErrNotFound):
		e.Remedy = "check that it exists, and that the token has the permission `" + permission + "` there"
	case errors.Is(e, pull.ErrRefused) && (e.Status == http.StatusForbidden || e.says("not accessible", "permission", "push access")):
		e.Remedy = "give the token the permission `" + permission + "`"
	}
	return fmt.Errorf("%s: %w", operation, err)
}

// isFatal reports whether err makes further reads pointless. After any other
// error, gathering goes on and marks the one fact unknown.
func isFatal(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, pull.ErrRateLimited) || IsUnauthorized(err)
}

// IsUnauthorized reports whether GitHub no longer accepts the token.
func IsUnauthorized(err error) bool { return answerOf(err).Status == http.StatusUnauthorized }

func headMoved() error {
	return &Error{Kind: pull.ErrMoved, Message: "the head moved while the pull request was being read"}
}

// IsPermanentRefusal reports whether the request would be refused again until a
// permission or a setting changes. An expired token is no such refusal.
func IsPermanentRefusal(err error) bool {
	return errors.Is(err, pull.ErrRefused) && !isFatal(err)
}

// IsForbidden reports whether a refusal is for a permission that the token lacks.
func IsForbidden(err error) bool {
	return errors.Is(err, pull.ErrNotFound) || errors.Is(err, pull.ErrRefused) && answerOf(err).Status == http.StatusForbidden
}
