package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

const writeContents = "contents: write"

// errUnpinned stops a write that GitHub would apply to whatever the head is.
var errUnpinned = errors.New("the commit that was judged must be named")

// Merge says how to merge a pull request.
type Merge struct {
	// SHA is the head that was judged. It is required.
	SHA string `json:"sha"`
	// Method is squash, merge or rebase.
	Method string `json:"merge_method,omitempty"`
	// Title and Message are GitHub's own if empty.
	Title   string `json:"commit_title,omitempty"`
	Message string `json:"commit_message,omitempty"`
}

// Merge merges a pull request if its head is m.SHA, and returns the commit that
// the base moved to. It also succeeds if that head is merged already.
//
// It fails with ErrMoved if the head is another, ErrConflict, ErrBlocked while a
// branch rule is unmet, ErrRefused for a permission or setting, or ErrTransient.
// While GitHub is catching up with a recent change it tries again, for a minute
// or Options.MaxWait, and then fails with ErrNotReady.
func (c *Client) Merge(ctx context.Context, ref pull.Ref, m Merge) (string, error) {
	if m.SHA == "" {
		return "", errUnpinned
	}
	var waited time.Duration
	for attempt := 0; ; attempt++ {
		sha, err := c.mergeOnce(ctx, ref, m)
		pause := mergePause << attempt
		if waited += pause; attempt >= mergeRetries(err) || waited > c.transport.opts.MaxWait {
			return sha, failed(err, "merge "+ref.String(), writeContents)
		}
		if err := c.sleep(ctx, pause); err != nil {
			return "", err
		}
		if err := c.AwaitWrite(ctx); err != nil {
			return "", err
		}
		if err := recheck(ctx); err != nil {
			return "", err
		}
	}
}

// mergePause is the first wait for GitHub to catch up. Each later one is twice as long.
const mergePause = 4 * time.Second

// mergeRetries returns how often a merge that failed so is tried again.
func mergeRetries(err error) int {
	switch {
	case errors.Is(err, pull.ErrNotReady):
		return 4
	case errors.Is(err, pull.ErrBlocked) && answerOf(err).says("expected.", "in progress"):
		// GitHub has the same words for a check that is missing and one that it has yet to notice.
		return 2
	}
	return 0
}

func (c *Client) mergeOnce(ctx context.Context, ref pull.Ref, m Merge) (string, error) {
	options := &gh.PullRequestOptions{SHA: m.SHA, MergeMethod: m.Method, CommitTitle: m.Title}
	merged, err := result(c.api.PullRequests.Merge(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, m.Message, options))
	if err == nil && merged.GetSHA() == "" {
		err = missing(nil, "the merge commit")
	}
	if err != nil {
		return c.afterMergeFailure(ctx, ref, m.SHA, err)
	}
	return merged.GetSHA(), nil
}

// afterMergeFailure gives a failure its kind. Where the answer leaves that open,
// it reads the pull request, which may turn out merged after all.
func (c *Client) afterMergeFailure(ctx context.Context, ref pull.Ref, sha string, failure error) (string, error) {
	e := answerOf(failure)
	switch {
	case e.Status == http.StatusConflict:
		e.Kind = pull.ErrMoved
		return "", failure
	case e.says("base branch was modified", "merge already in progress", "checks are pending", `" is pending`):
		e.Kind, e.RetryAt = pull.ErrNotReady, c.now().Add(mergePause)
		return "", failure
	case e.Status == http.StatusMethodNotAllowed, e.Status == http.StatusBadRequest:
		e.Kind = pull.ErrBlocked // failed turns those that name a setting into pull.ErrRefused
	case !errors.Is(failure, pull.ErrTransient) && !errors.Is(failure, pull.ErrBlocked):
		return "", failure
	}
	switch pr, err := c.readPull(ctx, ref); {
	case err != nil:
	case pr.GetHead().GetSHA() != sha:
		e.Kind = pull.ErrMoved
	case pr.GetMerged():
		return pr.GetMergeCommitSHA(), nil
	case pr.Mergeable != nil && !*pr.Mergeable:
		e.Kind = pull.ErrConflict
	case pr.Mergeable == nil && pr.GetState() == "open" && e.says("not mergeable"):
		e.Kind, e.RetryAt = pull.ErrNotReady, c.now().Add(mergePause)
	}
	return "", failure
}

type asyncResult struct {
	Status  string
	Details struct {
		Message, UUID, SHA string
		ExpectedHeadSHA    string `json:"expected_head_sha"`
	}
}

// MergeAsync is Merge for a stacked pull request. It also merges every open pull
// request below, and pins none of their heads. It fails with ErrBlocked if
// GitHub queued the pull request instead.
func (c *Client) MergeAsync(ctx context.Context, ref pull.Ref, m Merge) (string, error) {
	if m.SHA == "" {
		return "", errUnpinned
	}
	var answer asyncResult
	path := repoPath(ref.Repo, "pulls/%d/merge-async", ref.Number)
	_, err := c.request(ctx, http.MethodPut, path, m, &answer)
	if e := answerOf(err); e.Status == http.StatusConflict && json.Unmarshal(e.body, &answer) == nil && answer.Details.ExpectedHeadSHA == m.SHA {
		err = nil // an earlier run asked for the same merge
	}
	for poll := 0; err == nil && answer.Status == "pending"; poll++ {
		if poll == 12 {
			err = &Error{Kind: pull.ErrTransient, Message: "GitHub has not finished the merge yet"}
		} else if err = c.sleep(ctx, min(time.Second<<poll, 8*time.Second)); err == nil {
			_, err = c.request(ctx, http.MethodGet, path+"/"+url.PathEscape(answer.Details.UUID), nil, &answer)
		}
	}
	if err == nil && answer.Status == "enqueued" {
		return "", failed(&Error{Kind: pull.ErrBlocked, Message: "it was put in the merge queue instead"}, "merge "+ref.String(), "")
	}
	if err == nil && answer.Status != "merged" {
		err = &Error{Kind: pull.ErrBlocked, Message: c.transport.clean(answer.Details.Message)}
	}
	sha := answer.Details.SHA
	if err != nil {
		sha, err = c.afterMergeFailure(ctx, ref, m.SHA, err)
	}
	return sha, failed(err, "merge "+ref.String(), writeContents)
}

// UpdateBranch asks GitHub to merge the base into a pull request whose head is
// sha. The new head appears a little later. It fails with ErrMoved or ErrConflict.
func (c *Client) UpdateBranch(ctx context.Context, ref pull.Ref, sha string) error {
	if sha == "" {
		return errUnpinned
	}
	err := errorOf(c.api.PullRequests.UpdateBranch(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, &gh.PullRequestBranchUpdateOptions{ExpectedHeadSHA: &sha}))
	switch e := answerOf(err); {
	case e.Status != http.StatusUnprocessableEntity:
	case e.says("no new commits"):
		return nil
	case e.says("expected head sha"):
		e.Kind = pull.ErrMoved
	case e.says("conflict"):
		e.Kind = pull.ErrConflict
	}
	return failed(err, "update the branch of "+ref.String(), writeContents)
}
