package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

// listRuns lists a commit's workflow runs. A workflow's file is named after it.
func (c *call) listRuns() reply {
	sha := c.http.URL.Query().Get("head_sha")
	runs := slices.DeleteFunc(slices.Clone(c.repo.shownSuites(sha)), func(s *suite) bool { return s.workflow == "" })
	return reply{http.StatusOK, object{"total_count": len(runs), "workflow_runs": paginate(c, runs, func(s *suite) object {
		run := withURLs("html jobs logs check_suite cancel rerun artifacts workflow", object{
			"id": s.id, "node_id": s.nodeID(), "head_sha": sha, "run_number": 1, "workflow_id": 1, "event": s.event, "display_title": s.workflow,
			"path": ".github/workflows/" + strings.ToLower(s.workflow) + ".yml", "created_at": stamp(s.createdAt), "updated_at": stamp(s.createdAt),
			"repository": runRepoJSON(c.repo), "head_repository": runRepoJSON(c.repo),
		})
		return withAll("head_branch status conclusion head_commit pull_requests", nil, run)
	})}}
}

// runRepoJSON leaves out the keys that are null in repoJSON and may not be here.
func runRepoJSON(r *Repo) object {
	repo := repoJSON(r)
	for key, value := range repo {
		if value == nil && key != "description" {
			delete(repo, key)
		}
	}
	return repo
}
