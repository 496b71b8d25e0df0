package githubtest

import (
	"net/http"
	"slices"
	"time"
)

// headPush is an update of a pull request's branch.
type headPush struct {
	before, after, pusher string
	at                    time.Time
}

// listActivity gives the pushes to a pull request's branch, or the moves of any other. The newest comes first.
func (c *call) listActivity() reply {
	var pushes []headPush
	ref := c.http.URL.Query().Get("ref")
	for _, repo := range c.repos {
		for _, p := range repo.pulls {
			if p.headRepo == c.repo && ref == "refs/heads/"+p.branch {
				pushes = append(pushes, p.pushes...)
			}
		}
	}
	if len(pushes) == 0 {
		return c.listMoves()
	}
	slices.Reverse(pushes)
	return reply{http.StatusOK, paginate(c, pushes, func(push headPush) object {
		return object{
			"id": push.at.Unix(), "node_id": "RA", "ref": ref, "before": push.before, "after": push.after,
			"timestamp": stamp(push.at), "activity_type": "push", "actor": userJSON(push.pusher),
		}
	})}
}

// HeadRepo returns the repository that has the head's branch.
func (p *Pull) HeadRepo() *Repo { return p.headRepo }
