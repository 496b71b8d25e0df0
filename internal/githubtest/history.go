package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file holds a branch's past: its commits, their pull requests and its moves.

// move is an entry of the repository's activity.
type move struct {
	branch, before, after, kind, actor string
	at                                 time.Time
}

// logMove notes a push. A merge corrects the kind afterwards, with logMerge.
func (r *Repo) logMove(push Push, actor string) {
	kind := "push"
	switch {
	case push.Before == "":
		kind = "branch_creation"
	case push.After == "":
		kind = "branch_deletion"
	case !slices.Contains(r.git.commits[push.After].parents, push.Before) && !r.git.contains(push.After, push.Before):
		kind = "force_push"
	}
	r.moves = append(r.moves, move{push.Branch, push.Before, push.After, kind, cmp.Or(actor, "maintainer"), r.server.now})
}

// logMerge notes that the last move, from before, merged the pull request.
func (p *Pull) logMerge(before string) {
	r := p.repo
	r.moves[len(r.moves)-1].kind = "pr_merge"
	if p.rules().MergeQueue {
		r.moves[len(r.moves)-1].kind = "merge_queue_merge"
	}
	p.introduced(before, p.mergeCommit)
}

// introduced associates the pull request with the commits that tip has and before lacks.
func (p *Pull) introduced(before, tip string) {
	r := p.repo
	if r.introducedBy == nil {
		r.introducedBy = map[string][]*Pull{}
	}
	for _, c := range r.git.between(before, tip) {
		if !slices.Contains(r.introducedBy[c.sha], p) {
			r.introducedBy[c.sha] = append(r.introducedBy[c.sha], p)
		}
	}
}

// listMoves pages by cursor, newest first.
func (c *call) listMoves() reply {
	query := c.http.URL.Query()
	moves := slices.DeleteFunc(slices.Clone(c.repo.moves), func(m move) bool { return "refs/heads/"+m.branch != query.Get("ref") })
	slices.Reverse(moves)
	from, _ := strconv.Atoi(query.Get("after"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	to := min(len(moves), from+min(cmp.Or(size, 30), 100))
	if to < len(moves) {
		query.Set("after", strconv.Itoa(to))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.http.Host, c.http.URL.EscapedPath(), query.Encode()))
	}
	none := strings.Repeat("0", 40)
	return reply{http.StatusOK, each(moves[from:to], func(m move) object {
		return object{
			"id": m.at.Unix(), "node_id": "RA", "ref": "refs/heads/" + m.branch, "before": cmp.Or(m.before, none), "after": cmp.Or(m.after, none),
			"timestamp": stamp(m.at), "activity_type": m.kind, "actor": userJSON(m.actor),
		}
	})}
}

// gitLog orders a commit and its ancestors as git log does: next comes the
// latest-dated parent of those shown so far.
func (s *store) gitLog(tip *commit) (log []*commit) {
	seen := map[string]bool{tip.sha: true}
	for waiting := []*commit{tip}; len(waiting) > 0; {
		next := slices.MaxFunc(waiting, func(a, b *commit) int { return cmp.Or(a.at.Compare(b.at), a.order-b.order) })
		log, waiting = append(log, next), slices.DeleteFunc(waiting, func(c *commit) bool { return c == next })
		for _, parent := range next.parents {
			if !seen[parent] {
				seen[parent], waiting = true, append(waiting, s.commits[parent])
			}
		}
	}
	return log
}

// historyFields are the fields of a commit that tell its past.
func (c *call) historyFields(r *Repo, one *commit) object {
	headline, _, _ := strings.Cut(one.message, "\n")
	return object{
		"messageHeadline": headline,
		"history": func(args object) any {
			return window(args, r.git.gitLog(one), position, func(ancestor *commit) object { return c.commitNode(r, ancestor) })
		},
		"associatedPullRequests": c.guard(r, "pull-requests: read", connection(r.introducedBy[one.sha], c.pullNode)),
	}
}

func (c *call) ownerNode(args object) any {
	var repos []*Repo
	for _, name := range slices.Sorted(maps.Keys(c.repos)) {
		if r := c.repos[name]; strings.EqualFold(r.name.Owner, str(args["login"])) && c.token.sees(r) {
			repos = append(repos, r)
		}
	}
	if len(repos) == 0 {
		return nil
	}
	return object{"__typename": "Organization", "repositories": connection(repos, c.repoNode)}
}

// MergeBy merges the pull request as login by squash, merge or rebase, whatever
// the rules, and returns the base's new tip.
func (p *Pull) MergeBy(login, method string) string {
	defer p.repo.server.change()()
	if p.closed || !p.land(login, mergeRequest{Method: method}) {
		p.repo.server.t.Fatalf("githubtest: %s is closed or conflicts", p.Ref())
	}
	return p.mergeCommit
}

// PushMerge pushes to a branch a merge commit that login made with git, and returns it.
func (r *Repo) PushMerge(login, branch, firstParent, secondParent string) string {
	defer r.server.change()()
	sha := r.git.commit(commit{
		tree: r.git.merge(firstParent, secondParent), parents: []string{firstParent, secondParent},
		message: "Merge by hand", author: login, committer: login, at: r.server.now,
	})
	r.setBranch(branch, sha, login)
	return sha
}
