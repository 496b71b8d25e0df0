package githubtest

import (
	"cmp"
	"slices"
)

// mergeQueueNode lists the queued pull requests of a branch, in the order of their numbers.
func (c *call) mergeQueueNode(r *Repo, args object) any {
	branch := cmp.Or(str(args["branch"]), r.settings.DefaultBranch)
	queued := slices.DeleteFunc(slices.Clone(r.pulls), func(p *Pull) bool { return !p.queued || p.base != branch })
	return object{"id": "MQ_" + branch, "entries": connection(queued, func(p *Pull) object {
		return object{"position": slices.Index(queued, p) + 1, "pullRequest": c.pullNode(p)}
	})}
}

// Dequeue takes the pull request out of GitHub's own merge queue, as a failed group does.
func (p *Pull) Dequeue() {
	defer p.repo.server.change()()
	p.queued = false
}
