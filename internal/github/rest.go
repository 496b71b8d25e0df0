package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// This file adapts go-github's services to the package's errors and limits.

// restError turns an error of go-github's into an *Error, or into the context's own.
func restError(err error) error {
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted || err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &Error{Kind: pull.ErrTransient, Message: redact("the answer cannot be read: "+err.Error(), "")}
}

// result takes what a service's method returns, and keeps the value and the error.
func result[T any](value T, _ *gh.Response, err error) (T, error) { return value, restError(err) }

// errorOf is result for a method whose value is not needed.
func errorOf[T any](_ T, _ *gh.Response, err error) error { return restError(err) }

// listPage is a service's method that returns one page of a list.
type listPage[T any] func(gh.ListOptions) ([]T, *gh.Response, error)

// page reads one page of 100 items. An answer without a list is no empty list.
func (list listPage[T]) page(number int) ([]T, *gh.Response, error) {
	items, resp, err := list(gh.ListOptions{Page: number, PerPage: 100})
	if err = restError(err); err == nil && items == nil {
		err = missing(nil, "the list")
	}
	return items, resp, err
}

// listAll reads every page of a list, and fails with ErrCutOff past limit items.
func listAll[T any](limit int, list listPage[T]) ([]T, error) {
	all := []T{}
	for number := 1; number != 0; {
		if len(all) >= limit {
			return nil, &Error{Kind: pull.ErrCutOff, Message: fmt.Sprintf("there are more than %d", limit)}
		}
		items, resp, err := list.page(number)
		if err != nil {
			return nil, err
		}
		all, number = append(all, items...), resp.NextPage
	}
	return all, nil
}

// request is for what go-github v62 has no fitting method for. It decodes the
// answer, even one with status 202, into out.
func (c *Client) request(ctx context.Context, method, path string, body, out any) (*gh.Response, error) {
	req, err := c.api.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	resp, err := c.api.Do(ctx, req, out)
	if accepted, ok := errors.AsType[*gh.AcceptedError](err); ok {
		err = json.Unmarshal(accepted.Raw, out)
	}
	return resp, restError(err)
}

// readPull reads a pull request through REST.
func (c *Client) readPull(ctx context.Context, ref pull.Ref) (*gh.PullRequest, error) {
	pull, err := result(c.api.PullRequests.Get(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number))
	if err == nil && pull.GetHead().GetSHA() == "" {
		return nil, missing(nil, "the pull request")
	}
	return pull, err
}

// repoPath returns a REST path under the repository.
func repoPath(r pull.Repo, format string, args ...any) string {
	return "repos/" + r.String() + "/" + fmt.Sprintf(format, args...)
}
