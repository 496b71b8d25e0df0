package githubtest

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// route is a REST operation under /repos/{owner}/{repo}, or one of /orgs or of an App. Its path is spelt as in
// GitHub's OpenAPI description.
type route struct {
	method, path, permission string
	serve                    func(*call) reply
}

const repoPath = "/repos/{owner}/{repo}"

func (r *route) ofRepository() bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.path, "/"), "/")
	return !slices.Contains([]string{"orgs", "app", "app-manifests", "installation", "user"}, first)
}

func (r *route) fullPath() string {
	if !r.ofRepository() {
		return r.path
	}
	return repoPath + r.path
}

var routes = []route{
	{"GET", "/pulls", "pull-requests: read", (*call).listPulls},
	{"GET", "/pulls/{pull_number}", "pull-requests: read", (*call).getPull},
	{"PATCH", "/pulls/{pull_number}", "pull-requests: write", (*call).updatePull},
	{"GET", "/pulls/{pull_number}/files", "pull-requests: read", (*call).listFiles},
	{"POST", "/pulls/{pull_number}/reviews", "pull-requests: write", (*call).createReview},
	{"PUT", "/pulls/{pull_number}/reviews/{review_id}/dismissals", "pull-requests: write", (*call).dismissReview},
	{"POST", "/pulls/{pull_number}/requested_reviewers", "pull-requests: write", (*call).requestReviewers},
	{"POST", "/issues/{issue_number}/assignees", "pull-requests: write", (*call).addAssignees},
	{"POST", "/issues/{issue_number}/comments", "pull-requests: write", (*call).createComment},
	{"PATCH", "/issues/comments/{comment_id}", "pull-requests: write", (*call).changeComment},
	{"DELETE", "/issues/comments/{comment_id}", "pull-requests: write", (*call).changeComment},
	{"POST", "/issues/{issue_number}/labels", "pull-requests: write", (*call).addLabels},
	{"DELETE", "/issues/{issue_number}/labels/{name}", "pull-requests: write", (*call).removeLabel},

	{"PUT", "/pulls/{pull_number}/merge", "contents: write", (*call).mergePull},
	{"PUT", "/pulls/{pull_number}/merge-async", "contents: write", (*call).mergeAsync},
	{"GET", "/pulls/{pull_number}/merge-async/{uuid}", "contents: read", (*call).pollMerge},
	{"PUT", "/pulls/{pull_number}/update-branch", "contents: write", (*call).updateBranch},
	{"POST", "/merges", "contents: write", (*call).mergeBranch},

	{"POST", "/statuses/{sha}", "statuses: write", (*call).createStatus},
	{"GET", "/commits/{ref}/statuses", "statuses: read", (*call).listStatuses},
	{"GET", "/check-runs/{check_run_id}/annotations", "checks: read", (*call).listAnnotations},
	{"GET", "/actions/runs/{run_id}/artifacts", "actions: read", (*call).listArtifacts},
	{"GET", "/actions/artifacts/{artifact_id}/{archive_format}", "actions: read", (*call).getArtifact},
	{"GET", "/actions/runs", "actions: read", (*call).listRuns},
	{"GET", "/actions/workflows", "actions: read", (*call).listWorkflows},
	{"GET", "/actions/permissions", "administration: read", (*call).getActionsPermissions},
	{"GET", "/actions/permissions/workflow", "administration: read", (*call).getWorkflowPermissions},
	{"GET", "/rules/branches/{branch}", "metadata: read", (*call).listRules},
	{"GET", "/branches/{branch}", "contents: read", (*call).getBranch},
	{"GET", "/branches/{branch}/protection", "administration: read", (*call).getProtection},
	{"GET", "/collaborators/{username}/permission", "metadata: read", (*call).getPermission},
	{"GET", "/orgs/{org}/memberships/{username}", "members: read", (*call).getMembership},

	{"GET", "/activity", "contents: read", (*call).listActivity},
	{"GET", "/compare/{basehead}", "contents: read", (*call).compare},
	{"GET", "/tarball/{ref}", "contents: read", (*call).tarball},
	{"GET", "/git/blobs/{file_sha}", "contents: read", (*call).getBlob},
	{"POST", "/git/blobs", "contents: write", (*call).createBlob},
	{"POST", "/git/trees", "contents: write", (*call).createTree},
	{"GET", "/git/commits/{commit_sha}", "contents: read", (*call).getCommit},
	{"POST", "/git/commits", "contents: write", (*call).createCommit},
	{"POST", "/git/refs", "contents: write", (*call).createRef},
	{"PATCH", "/git/refs/{ref}", "contents: write", (*call).updateRef},
	{"DELETE", "/git/refs/{ref}", "contents: write", (*call).deleteRef},

	{"POST", "/pulls", "pull-requests: write", (*call).createPull},
	{"POST", "/issues", "issues: write", (*call).createIssue},
	{"POST", "/check-runs", "checks: write", (*call).createCheckRun},
	{"POST", "/rulesets", "administration: write", (*call).createRuleset},
	{"DELETE", "/rulesets/{ruleset_id}", "administration: write", (*call).deleteRuleset},
}

var routePatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	parameter := regexp.MustCompile(`\{(\w+)\}`)
	for _, r := range routes {
		// Only a ref may span several segments.
		path := strings.ReplaceAll(r.fullPath(), "{ref}", "(?P<ref>.+)")
		patterns = append(patterns, regexp.MustCompile("^"+parameter.ReplaceAllString(path, "(?P<$1>[^/]+)")+"$"))
	}
	return patterns
})

func findRoute(method, escapedPath string) (*route, map[string]string) {
	for i, pattern := range routePatterns() {
		if routes[i].method != method {
			continue
		}
		if m := pattern.FindStringSubmatch(escapedPath); m != nil {
			params := map[string]string{}
			for group, name := range pattern.SubexpNames()[1:] {
				params[name], _ = url.PathUnescape(m[group+1])
			}
			return &routes[i], params
		}
	}
	return nil, nil
}
