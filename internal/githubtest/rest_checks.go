package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

func (c *call) createStatus() reply {
	var status Status
	c.decode(&status)
	sha := c.params["sha"]
	status.Context, status.Creator = cmp.Or(status.Context, "default"), c.token.login
	switch {
	case c.repo.git.commits[sha] == nil:
		return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: %s", sha)
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, status.State):
		return invalid("Status", "state", "state is not included in the list")
	case utf8.RuneCountInString(status.Description) > maxDescription:
		return invalid("Status", "description", "description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(status.Description, func(r rune) bool { return r > 0xffff }):
		return invalid("Status", "description", "description doesn't accept 4-byte Unicode")
	case status.TargetURL != "" && !strings.HasPrefix(status.TargetURL, "https://") && !strings.HasPrefix(status.TargetURL, "http://"):
		return invalid("Status", "target_url", "target_url must use http(s) scheme")
	case len(c.repo.statusesOf(sha, status.Context)) >= maxStatuses:
		return invalid("Status", "context", "This SHA and context has reached the maximum number of statuses.")
	}
	c.repo.lagAfterStatus(sha, status.Context)
	return reply{http.StatusCreated, statusJSON(c.repo.addStatus(sha, status))}
}

func (c *call) listStatuses() reply {
	statuses := slices.Clone(c.repo.statuses[c.repo.resolve(c.params["ref"])])
	slices.Reverse(statuses)
	return reply{http.StatusOK, paginate(c, statuses, statusJSON)}
}

func (r *Repo) allSuites() (all []*suite) {
	for _, suites := range r.suites {
		all = append(all, suites...)
	}
	return all
}

func (c *call) listAnnotations() reply {
	for _, s := range c.repo.allSuites() {
		if i := slices.IndexFunc(s.runs, func(run checkRun) bool { return run.id == c.id("check_run_id") }); i >= 0 {
			return reply{http.StatusOK, paginate(c, s.runs[i].Annotations, func(a Annotation) object {
				return object{
					"path": a.Path, "start_line": a.Line, "end_line": a.Line, "start_column": nil, "end_column": nil, "raw_details": nil,
					"annotation_level": a.Level, "title": orNull(a.Title), "message": a.Message, "blob_href": webURL,
				}
			})}
		}
	}
	return notFound()
}

func (c *call) listArtifacts() reply {
	for _, s := range c.repo.allSuites() {
		if s.id == c.id("run_id") {
			return reply{http.StatusOK, object{"total_count": len(s.artifacts), "artifacts": paginate(c, s.artifacts, func(a Artifact) object {
				return withURLs("archive_download", object{
					"id": a.id, "node_id": "A", "name": a.Name, "size_in_bytes": len(a.Raw), "expired": a.Expired,
					"created_at": stamp(s.createdAt), "updated_at": stamp(s.createdAt), "expires_at": nil,
				})
			})}}
		}
	}
	return notFound()
}

func (c *call) getArtifact() reply {
	for _, s := range c.repo.allSuites() {
		for _, a := range s.artifacts {
			switch {
			case a.id != c.id("artifact_id") || c.params["archive_format"] != "zip":
			case a.Expired:
				return refuse(http.StatusGone, "Artifact has expired")
			default:
				return c.redirect(a.Raw)
			}
		}
	}
	return notFound()
}
