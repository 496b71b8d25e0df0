package githubtest

import (
	"cmp"
	"net/http"
)

// listActivity knows only the last push to each pull request's branch.
func (c *call) listActivity() reply {
	pushes := []object{}
	for _, repo := range c.repos {
		for _, p := range repo.pulls {
			if ref := "refs/heads/" + p.branch; p.headRepo == c.repo && c.http.URL.Query().Get("ref") == ref {
				pushes = append(pushes, object{
					"id": p.number, "node_id": "RA", "ref": ref, "before": p.baseSHA, "after": p.head,
					"timestamp": stamp(cmp.Or(p.pushedAt, p.createdAt)), "activity_type": "push", "actor": userJSON(p.author),
				})
			}
		}
	}
	return reply{http.StatusOK, pushes}
}

// HeadRepo returns the repository that has the head's branch.
func (p *Pull) HeadRepo() *Repo { return p.headRepo }
