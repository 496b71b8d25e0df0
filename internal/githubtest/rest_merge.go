package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
)

func (c *call) mergePull() reply {
	p, login := c.pull, c.token.login
	var m mergeRequest
	var keys object
	c.decode(&m)
	c.decode(&keys)
	for key, value := range keys {
		if value == nil {
			return invalid("PullRequest", key, "nil is not a string.")
		}
	}
	m.Method = cmp.Or(m.Method, "merge")
	stack, _ := p.stack()
	switch refusal := p.refusal(login, m.Method); {
	case !p.closed && m.SHA != "" && m.SHA != p.head:
		return refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case refusal != "":
		return refuse(http.StatusMethodNotAllowed, "%s", refusal)
	case stack != nil:
		return refuse(http.StatusMethodNotAllowed, "Stacked pull requests must be merged with the asynchronous merge API.")
	case p.rules().MergeQueue && !slices.Contains(p.rules().Bypass, login):
		return refuse(http.StatusMethodNotAllowed, "%s", p.rules().violation("Changes must be made through the merge queue"))
	case c.workflowRefusal(p.files()) != "":
		return refuse(http.StatusForbidden, "%s", c.workflowRefusal(p.files()))
	}
	if refusal := p.lagRefusal(login); refusal != "" {
		return refuse(http.StatusMethodNotAllowed, "%s", refusal)
	}
	if !p.land(login, m) {
		return refuse(http.StatusMethodNotAllowed, "This branch can't be rebased")
	}
	c.closeFixedIssues(p)
	return reply{http.StatusOK, object{"sha": p.mergeCommit, "merged": true, "message": "Pull Request successfully merged"}}
}

var fixes = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)\b`)

// closeFixedIssues acts with the merger's permissions, and says nothing where they fall short.
func (c *call) closeFixedIssues(p *Pull) {
	if p.mergeCommit == "" || p.target() != c.repo.settings.DefaultBranch || !c.token.can(c.repo, "issues: write") {
		return
	}
	for _, m := range fixes.FindAllStringSubmatch(p.body, -1) {
		for _, issue := range c.repo.issues {
			if strconv.Itoa(issue.number) == m[1] {
				issue.closed, issue.closer = true, func(c *call) object { return c.pullNode(p) }
			}
		}
	}
}

// asyncMerge is carried out when it is first polled.
type asyncMerge struct {
	mergeRequest
	uuid   string
	result object
}

func asyncResult(status string, details object) object {
	return object{"status": status, "details": details}
}

func (a *asyncMerge) pending() object {
	return asyncResult("pending", object{
		"message": "The merge is under way.", "uuid": a.uuid, "merge_method": a.Method, "merge_action": "default", "expected_head_sha": a.SHA,
	})
}

// landed returns the result for a pull request that is merged or queued, or nil.
func (p *Pull) landed() object {
	switch {
	case p.mergeCommit != "":
		return asyncResult("merged", object{"message": "The pull request is merged.", "sha": p.mergeCommit})
	case p.queued:
		return asyncResult("enqueued", object{"message": "The pull request is in the merge queue."})
	}
	return nil
}

func (c *call) mergeAsync() reply {
	p, a := c.pull, &asyncMerge{uuid: fmt.Sprintf("00000000-0000-4000-8000-%012d", c.newID())}
	c.decode(&a.mergeRequest)
	switch {
	case c.enterprise:
		return notFound()
	case p.landed() != nil:
		return reply{http.StatusOK, p.landed()}
	case p.closed || p.draft:
		return reply{http.StatusBadRequest, asyncResult("failed", object{"message": "The pull request is closed or a draft."})}
	case p.async != nil && p.async.result == nil:
		return reply{http.StatusConflict, p.async.pending()}
	}
	a.Method, a.SHA, p.async = cmp.Or(a.Method, "merge"), cmp.Or(a.SHA, p.head), a
	return reply{http.StatusAccepted, a.pending()}
}

func (c *call) pollMerge() reply {
	a := c.pull.async
	if a == nil || a.uuid != c.params["uuid"] {
		return notFound()
	}
	if a.result == nil {
		c.tick()
		a.result = asyncResult("failed", object{"message": c.finishMerge(a.mergeRequest)})
		if landed := c.pull.landed(); landed != nil {
			a.result = landed
		}
	}
	return reply{http.StatusOK, a.result}
}

// finishMerge merges or queues a pull request and all open ones below it. It
// returns why it could not, or "".
func (c *call) finishMerge(m mergeRequest) string {
	pulls := []*Pull{c.pull}
	if stack, i := c.pull.stack(); stack != nil {
		pulls = append(slices.DeleteFunc(slices.Clone(stack[:i]), func(p *Pull) bool { return p.closed }), c.pull)
	}
	if m.SHA != c.pull.head {
		return "Head branch was modified."
	}
	for _, p := range pulls {
		if refusal := cmp.Or(p.refusal(c.token.login, m.Method), c.workflowRefusal(p.files())); refusal != "" {
			return refusal
		}
	}
	for _, p := range pulls {
		if p.queued = p.rules().MergeQueue; !p.queued && !p.land(c.token.login, m) {
			return "Pull Request is not mergeable"
		}
		c.closeFixedIssues(p)
	}
	return ""
}

func (c *call) updateBranch() reply {
	var body struct {
		Expected string `json:"expected_head_sha"`
	}
	c.decode(&body)
	p, git := c.pull, c.repo.git
	base := p.diffBase()
	switch workflows := c.workflowRefusal(git.diff(git.mergeBase(base, p.head), base)); {
	case p.headRepo != c.repo && !p.headRepo.canWrite(c.token.login):
		return refuse(http.StatusForbidden, "user doesn't have permission to update head repository")
	case p.closed:
		return refuse(http.StatusUnprocessableEntity, "The pull request is closed.")
	case body.Expected != "" && body.Expected != p.head:
		return refuse(http.StatusUnprocessableEntity, "expected head sha didn’t match current head ref.")
	case git.contains(p.head, base):
		return refuse(http.StatusUnprocessableEntity, "There are no new commits on the base branch.")
	case p.conflicts():
		return refuse(http.StatusUnprocessableEntity, "merge conflict between base and head")
	case workflows != "":
		return refuse(http.StatusForbidden, "%s", workflows)
	}
	message := fmt.Sprintf("Merge branch '%s' into %s", p.base, p.branch)
	p.headRepo.setBranch(p.branch, c.repo.githubCommit(c.token.login, message, git.merge(base, p.head), p.head, base), c.token.login)
	return reply{http.StatusAccepted, object{"message": "Updating pull request branch.", "url": p.url()}}
}

func (c *call) mergeBranch() reply {
	var body struct {
		Base, Head string
		Message    string `json:"commit_message"`
	}
	c.decode(&body)
	r := c.repo
	base, head := r.tip(body.Base), r.resolve(body.Head)
	switch {
	case base == "":
		return refuse(http.StatusNotFound, "Base does not exist")
	case head == "":
		return refuse(http.StatusNotFound, "Head does not exist")
	case r.git.contains(base, head):
		return reply{http.StatusNoContent, nil}
	case r.git.merge(base, head) == "":
		return refuse(http.StatusConflict, "Merge conflict")
	}
	sha := r.githubCommit(c.token.login, cmp.Or(body.Message, "Merge "+body.Head+" into "+body.Base), r.git.merge(base, head), base, head)
	if refusal := cmp.Or(r.pushRefusal(c.token.login, body.Base, sha), c.workflowRefusal(r.git.diff(base, sha))); refusal != "" {
		return refuse(http.StatusForbidden, "%s", refusal)
	}
	r.setBranch(body.Base, sha, c.token.login)
	return reply{http.StatusCreated, commitJSON(r.git.commits[sha])}
}
