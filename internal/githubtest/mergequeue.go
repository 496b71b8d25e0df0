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
	p.leaveQueue("github-merge-queue[bot]")
}

func (p *Pull) leaveQueue(actor string) {
	p.queued = false
	p.record("RemovedFromMergeQueueEvent", actor, "")
}

func (c *call) dequeue(args object) any {
	var input struct{ ID string }
	c.input(args, &input)
	for _, r := range c.repos {
		for _, p := range r.pulls {
			if p.nodeID() == input.ID && p.queued && c.token.can(r, "contents: write") {
				p.leaveQueue(c.token.login)
				return object{"clientMutationId": nil}
			}
		}
	}
	return &fieldError{"UNPROCESSABLE", "Pull request is not in the queue"}
}
