package githubtest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func unresolved(format string, args ...any) *fieldError {
	return &fieldError{"NOT_FOUND", "Could not resolve to " + fmt.Sprintf(format, args...) + "."}
}

func (c *call) node(id any) object {
	if find := c.nodes[str(id)]; find != nil {
		return find(c)
	}
	return nil
}

func (c *call) queryRoot() object {
	return object{
		// The viewer is typed as a user, so an App's login keeps its [bot] here.
		"viewer": object{"__typename": "User", "login": c.token.login},
		"repository": func(args object) any {
			name := str(args["owner"]) + "/" + str(args["name"])
			if r := c.repos[strings.ToLower(name)]; c.token.sees(r) {
				return c.repoNode(r)
			}
			return unresolved("a Repository with the name '%s'", name)
		},
		"node": func(args object) any {
			if node := c.node(args["id"]); node != nil {
				return node
			}
			return unresolved("a node with the global id of '%s'", args["id"])
		},
		"nodes":           func(args object) any { return each(args["ids"].([]any), c.node) },
		"organization":    c.organizationNode,
		"repositoryOwner": c.ownerNode,
	}
}

// actorNode leaves the [bot] off an App's login. A deleted account is null.
func actorNode(login string) object {
	if login == "" {
		return nil
	}
	if slug, bot := strings.CutSuffix(login, "[bot]"); bot {
		return object{"__typename": "Bot", "login": slug}
	}
	return object{"__typename": "User", "login": login}
}

func (c *call) repoNode(r *Repo) object {
	contents := func(f resolver) any { return c.guard(r, "contents: read", f) }
	pulls := func(f resolver) any { return c.guard(r, "pull-requests: read", f) }
	return object{
		"__typename": "Repository", "id": r.nodeID(), "nameWithOwner": r.name.String(),
		"squashMergeAllowed": slices.Contains(r.settings.Methods, "squash"), "mergeCommitAllowed": slices.Contains(r.settings.Methods, "merge"),
		"rebaseMergeAllowed": slices.Contains(r.settings.Methods, "rebase"), "deleteBranchOnMerge": r.settings.DeleteBranchOnMerge,
		"isInOrganization": !r.settings.Personal, "isArchived": false, "isPrivate": r.settings.Hidden, "viewerPermission": c.viewerPermission(r),

		"defaultBranchRef": contents(func(object) any { return c.refNode(r, "refs/heads/"+r.settings.DefaultBranch) }),
		"ref":              contents(func(args object) any { return c.refNode(r, str(args["qualifiedName"])) }),
		"refs":             contents(func(args object) any { return c.refs(r, args) }),
		"releases":         contents(func(args object) any { return c.releases(r, args) }),
		"object": contents(func(args object) any {
			rev, path, inTree := strings.Cut(cmp.Or(str(args["expression"]), str(args["oid"])), ":")
			if inTree {
				return c.gitNode(r, r.git.lookup(r.git.tree(r.resolve(rev)), path))
			}
			return c.gitNode(r, r.resolve(rev))
		}),
		"collaborators": func(args object) any { return c.collaborators(r, str(args["login"])) },
		"pullRequests":  pulls(func(args object) any { return c.pullRequests(r, args) }),
		"pullRequest": pulls(func(args object) any {
			if p := r.pull(integer(args["number"])); p != nil {
				return c.pullNode(p)
			}
			return unresolved("a PullRequest with the number of %d", integer(args["number"]))
		}),
		"issueOrPullRequest": pulls(func(args object) any { return c.issueOrPull(r, integer(args["number"])) }),
		"mergeQueue":         contents(func(args object) any { return c.mergeQueueNode(r, args) }),
	}
}

func (c *call) pullRequests(r *Repo, args object) object {
	pulls := slices.DeleteFunc(slices.Clone(r.pulls), func(p *Pull) bool {
		return !among(args["states"], strings.ToUpper(p.state())) ||
			args["labels"] != nil && !slices.ContainsFunc(p.labels, func(name string) bool { return among(args["labels"], name) }) ||
			cmp.Or(str(args["headRefName"]), p.branch) != p.branch || cmp.Or(str(args["baseRefName"]), p.base) != p.base
	})
	if order, _ := args["orderBy"].(object); order["field"] == "UPDATED_AT" && descending(args) {
		slices.Reverse(pulls)
		slices.SortStableFunc(pulls, func(x, y *Pull) int { return y.updatedAt().Compare(x.updatedAt()) })
		return window(args, pulls, position, c.pullNode)
	}
	sign := 1
	if descending(args) {
		sign = -1
		slices.Reverse(pulls)
	}
	return window(args, pulls, func(i int) int { return sign * pulls[i].number }, c.pullNode)
}

func (c *call) issueOrPull(r *Repo, number int) any {
	if p := r.pull(number); p != nil {
		return c.pullNode(p)
	}
	for _, issue := range r.issues {
		if issue.number != number {
			continue
		}
		var events []object
		if issue.closer != nil {
			events = []object{{"__typename": "ClosedEvent", "closer": issue.closer(c)}}
		}
		return object{
			"__typename": "Issue", "state": map[bool]string{false: "OPEN", true: "CLOSED"}[issue.closed],
			"timelineItems": connection(events, func(event object) object { return event }),
		}
	}
	return unresolved("an issue or pull request with the number of %d", number)
}

// collaborators is only for tokens that can push, and has access through a team
// only for those that see the organisation's members.
func (c *call) collaborators(r *Repo, login string) any {
	if !c.token.can(r, "contents: write") {
		return &fieldError{"FORBIDDEN", "You do not have permission to view repository collaborators."}
	}
	edges, role := []object{}, r.direct[login]
	if r.settings.Personal || c.token.can(r, "members: read") {
		role = r.baseRole(login)
	}
	if role != "" {
		edges = append(edges, object{"permission": enum(role), "node": actorNode(login)})
	}
	return object{"edges": edges}
}

func (c *call) refNode(r *Repo, name string) object {
	sha := r.refs[name]
	if sha == "" {
		return nil
	}
	short := strings.SplitN(name, "/", 3)[2]
	var classic object
	if rules := r.rules[short]; rules.Classic && c.viewerPermission(r) != "ADMIN" { // only the rules that bind the viewer
		classic = object{"requiredStatusCheckContexts": rules.RequiredChecks, "requiresLinearHistory": rules.LinearHistory}
		classic["requiredApprovingReviewCount"], classic["requiresCodeOwnerReviews"] = rules.Reviews, false
	}
	return object{
		"__typename": "Ref", "name": short, "target": c.gitNode(r, sha), "refUpdateRule": classic,
		"compare": func(args object) any {
			head := r.resolve(str(args["headRef"]))
			if head == "" {
				return unresolved("a head ref '%s'", args["headRef"])
			}
			status, ahead, behind := r.git.relation(sha, head)
			return object{"status": enum(status), "aheadBy": ahead, "behindBy": behind}
		},
	}
}

// refs orders by the commit's date, whatever field is asked for.
func (c *call) refs(r *Repo, args object) object {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.refs)), func(name string) bool { return !strings.HasPrefix(name, str(args["refPrefix"])) })
	slices.SortStableFunc(names, func(a, b string) int { return r.git.commits[r.refs[a]].at.Compare(r.git.commits[r.refs[b]].at) })
	if descending(args) {
		slices.Reverse(names)
	}
	return window(args, names, position, func(name string) object { return c.refNode(r, name) })
}

func (c *call) releases(r *Repo, args object) object {
	releases := slices.Clone(r.releases)
	// A release's createdAt is the date of its commit.
	slices.SortStableFunc(releases, func(a, b Release) int { return r.git.commits[a.At].at.Compare(r.git.commits[b.At].at) })
	if descending(args) {
		slices.Reverse(releases)
	}
	return window(args, releases, position, func(release Release) object {
		return object{
			"tagName": release.Tag, "isDraft": release.Draft, "isPrerelease": release.Prerelease,
			"tagCommit": c.gitNode(r, r.refs["refs/tags/"+release.Tag]),
		}
	})
}

// gitNode returns a commit, a tree or a blob, or nil.
func (c *call) gitNode(r *Repo, sha string) object {
	switch o := r.git.get(sha); o.kind {
	case "commit":
		return c.commitNode(r, r.git.commits[sha])
	case "tree":
		return object{"__typename": "Tree", "oid": sha, "entries": lazy(func() []object {
			entries := r.git.entries(sha)
			return each(slices.Sorted(maps.Keys(entries)), func(name string) object {
				sha := entries[name].sha
				mode, _ := strconv.ParseInt(entries[name].mode, 8, 32)
				return object{"name": name, "mode": mode, "type": r.git.get(sha).kind, "object": lazy(func() object { return c.gitNode(r, sha) })}
			})
		})}
	case "blob":
		blob := object{"__typename": "Blob", "oid": sha, "byteSize": len(o.data), "isTruncated": len(o.data) > maxBlobText, "isBinary": true, "text": nil}
		if bytes.IndexByte(upTo(8000, o.data), 0) < 0 {
			blob["isBinary"], blob["text"] = false, lazy(func() string { return string(upTo(maxBlobText, o.data)) })
		}
		return blob
	}
	return nil
}

// fileNode is Commit.file. Unlike Repository.object, it reports an absent path as an error.
func (c *call) fileNode(r *Repo, commit, path string) any {
	if node := c.gitNode(r, r.git.lookup(r.git.tree(commit), path)); node != nil {
		return object{"object": node}
	}
	return &fieldError{"NOT_FOUND", "Could not resolve file for path '" + path + "'."}
}

func (c *call) mutationRoot() object {
	return object{"enqueuePullRequest": c.enqueue, "dequeuePullRequest": c.dequeue, "createCommitOnBranch": c.commitOnBranch}
}

func (c *call) input(args object, into any) {
	data, err := json.Marshal(args["input"])
	must(c.t, cmp.Or(err, json.Unmarshal(data, into)))
}

func (c *call) enqueue(args object) any {
	var input struct{ PullRequestID, ExpectedHeadOid string }
	c.input(args, &input)
	for _, r := range c.repos {
		for _, p := range r.pulls {
			reason := ""
			switch {
			case p.nodeID() != input.PullRequestID:
				continue
			case !c.token.can(r, "contents: write"):
				return c.guard(r, "contents: write", nil)
			case !p.rules().MergeQueue:
				reason = "Merge queues are not enabled on the base branch"
			case cmp.Or(input.ExpectedHeadOid, p.head) != p.head:
				reason = "The head is not the expected one"
			case p.queued:
				reason = "Pull request is already in the queue"
			case p.closed || p.draft || p.conflicts() || p.unmetRule() != "":
				reason = cmp.Or(p.unmetRule(), "Pull request is not mergeable")
			default:
				p.queued = true
				return object{"mergeQueueEntry": object{"position": 1}}
			}
			return &fieldError{"UNPROCESSABLE", reason}
		}
	}
	return unresolved("a node with the global id of '%s'", input.PullRequestID)
}

func (c *call) commitOnBranch(args object) any {
	var input struct {
		Branch          struct{ RepositoryNameWithOwner, BranchName string }
		ExpectedHeadOid string
		Message         struct{ Headline, Body string }
		FileChanges     struct {
			Additions, Deletions []struct{ Path, Contents string }
		}
	}
	c.input(args, &input)
	r, branch, parent := c.repos[strings.ToLower(input.Branch.RepositoryNameWithOwner)], input.Branch.BranchName, input.ExpectedHeadOid
	switch {
	case !c.token.sees(r) || r.tip(branch) == "":
		return &fieldError{"NOT_FOUND", "Branch not found"}
	case !c.token.can(r, "contents: write"):
		return c.guard(r, "contents: write", nil)
	case r.tip(branch) != parent:
		return &fieldError{"STALE_DATA", fmt.Sprintf("Expected branch to point to %q but it did not.  Pull and try again.", parent)}
	}
	files := Files{}
	for _, file := range input.FileChanges.Additions {
		data, err := base64.StdEncoding.DecodeString(file.Contents)
		if files[file.Path] = string(data); err != nil {
			return &fieldError{"UNPROCESSABLE", "Invalid Base64 in " + file.Path}
		}
	}
	for _, file := range input.FileChanges.Deletions {
		if files[file.Path] = Deleted; r.git.lookup(r.git.tree(parent), file.Path) == "" {
			return &fieldError{"UNPROCESSABLE", "A path was requested for deletion which does not exist: " + file.Path}
		}
	}
	sha := r.githubCommit(c.token.login, strings.TrimSpace(input.Message.Headline+"\n\n"+input.Message.Body), r.git.edit(r.git.tree(parent), files), parent)
	if refusal := r.pushRefusal(c.token.login, branch, sha); refusal != "" {
		return &fieldError{"FORBIDDEN", refusal}
	}
	r.setBranch(branch, sha, c.token.login)
	return object{"commit": c.gitNode(r, sha)}
}
