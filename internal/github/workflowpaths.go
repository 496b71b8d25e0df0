package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v62/github"
)

// AddWorkflowPaths gives each workflow run its file, with one request for 100 runs.
func (c *Client) AddWorkflowPaths(ctx context.Context, p *Pull) error {
	s := &p.Snapshot
	if len(s.WorkflowRuns) == 0 {
		return nil
	}
	// go-github's WorkflowRun has no path.
	type run struct {
		ID   int64
		Path string
	}
	runs, err := listAll(1000, func(page gh.ListOptions) ([]run, *gh.Response, error) {
		var answer struct {
			Runs []run `json:"workflow_runs"`
		}
		path := repoPath(p.Ref.Repo, "actions/runs?head_sha=%s&exclude_pull_requests=true&per_page=%d&page=%d", s.PullRequest.Head.SHA, page.PerPage, page.Page)
		resp, err := c.request(ctx, http.MethodGet, path, nil, &answer)
		return answer.Runs, resp, err
	})
	paths := map[int64]string{}
	for _, run := range runs {
		paths[run.ID] = run.Path
	}
	for i, run := range s.WorkflowRuns {
		s.WorkflowRuns[i].Path = paths[run.ID]
	}
	return noteUnknown(s, failed(err, "read the workflows' paths", "actions: read"), "workflow_paths")
}
