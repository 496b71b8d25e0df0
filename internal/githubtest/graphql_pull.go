package githubtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

func (c *call) pullNode(p *Pull) object {
	r, state := p.repo, sync.OnceValue(p.mergeState)
	node := object{
		"__typename": "PullRequest", "id": p.nodeID(), "number": p.number, "state": enum(p.state()), "isDraft": p.draft,
		"title": p.title, "body": p.body, "url": p.url(), "createdAt": stamp(p.createdAt), "author": actorNode(p.author),
		"headRefName": p.branch, "headRefOid": p.head, "headRepository": nil, "headRepositoryOwner": nil,
		"baseRefName": p.base, "baseRefOid": p.baseSHA, "isMergeQueueEnabled": p.rules().MergeQueue, "isInMergeQueue": p.queued,
		"closedAt": stamp(p.closedAt), "mergedBy": actorNode(p.mergedBy),

		"baseRef":          lazy(func() object { return c.refNode(r, "refs/heads/"+p.base) }),
		"mergeCommit":      lazy(func() object { return c.gitNode(r, p.mergeCommit) }),
		"reviewDecision":   lazy(func() any { return orNull(p.shownReviewDecision()) }),
		"mergeStateStatus": lazy(func() any { return enum(state()) }),
		"mergeable": lazy(func() string {
			return cmp.Or(map[string]string{"unknown": "UNKNOWN", "dirty": "CONFLICTING"}[state()], "MERGEABLE")
		}),
		"changedFiles": lazy(func() int { return len(p.files()) }),
		"files":        func(args object) any { return window(args, upTo(maxFiles, p.files()), position, fileNode) },
		"commits": func(args object) any {
			all := p.commits()
			page := window(args, upTo(maxCommits, all), position, func(one *commit) object { return object{"commit": c.commitNode(r, one)} })
			page["totalCount"] = len(all)
			return page
		},
		"labels":         connection(p.labels, func(name string) object { return object{"name": name} }),
		"comments":       connection(p.comments, func(comment *Comment) object { return commentNode(comment, commentURL(p, comment)) }),
		"reviews":        connection(p.reviews, func(review *Review) object { return c.reviewNode(p, review) }),
		"reviewThreads":  connection(p.threads, threadNode),
		"reviewRequests": connection(p.requested, c.requestNode),
		"timelineItems":  func(args object) any { return c.timeline(p, args) },
		"assignees":      connection(p.assignees, actorNode),
		"updatedAt":      stamp(p.updatedAt()), "locked": false, "milestone": p.milestoneNode(),
		"fullDatabaseId": strconv.Itoa(p.number), "lastEditedAt": stamp(p.description.EditedAt), "userContentEdits": revisionsNode(&p.description),
		"stack": nil, "stackEntry": nil,
	}
	if node["mergedAt"] = nil; p.mergeCommit != "" {
		node["mergedAt"] = stamp(p.closedAt)
	}
	node["repository"] = lazy(func() object { return c.repoNode(r) })
	if p.headRepoExists() {
		node["headRepository"] = lazy(func() object { return c.repoNode(p.headRepo) })
		node["headRepositoryOwner"] = actorNode(p.headRepo.name.Owner)
	}
	if stack, i := p.stack(); stack != nil {
		node["stackEntry"] = object{"position": i + 1}
		node["stack"] = object{"id": "S_" + stack[0].nodeID(), "baseRefName": p.target(), "entries": connection(stack, func(member *Pull) object {
			return object{"position": slices.Index(stack, member) + 1, "pullRequest": c.pullNode(member)}
		})}
	}
	return node
}

func fileNode(f changedFile) object {
	kind := strings.Replace(f.status, "removed", "deleted", 1)
	return object{"path": f.path, "changeType": enum(kind), "additions": f.additions, "deletions": f.deletions}
}

func threadNode(t Thread) object {
	return object{"path": t.Path, "line": t.Line, "isResolved": t.Resolved, "isOutdated": t.Outdated}
}

func commentNode(c *Comment, url string) object {
	return object{
		"fullDatabaseId": strconv.FormatInt(c.ID, 10), "body": c.Body, "url": url, "author": actorNode(c.Author),
		"createdAt": stamp(c.CreatedAt), "editor": actorNode(c.Editor), "lastEditedAt": stamp(c.EditedAt),
		"userContentEdits": revisionsNode(c),
	}
}

func revisionsNode(c *Comment) resolver {
	return connection(c.revisions, func(r revision) object {
		return object{"diff": r.body, "editor": actorNode(r.editor), "editedAt": stamp(r.at), "deletedAt": nil}
	})
}

func (c *call) reviewNode(p *Pull, r *Review) object {
	node := commentNode(&r.Comment, reviewURL(p, r))
	node["state"], node["submittedAt"], node["commit"] = r.State, stamp(r.CreatedAt), c.gitNode(p.repo, r.Commit)
	return node
}

func (c *call) requestNode(who string) object {
	if _, slug, team := strings.Cut(who, "/"); team {
		node := object{"__typename": "Team", "slug": slug}
		if c.token.grants == nil {
			return object{"requestedReviewer": node} // its scopes were checked against the whole query
		}
		return object{"requestedReviewer": c.guard(nil, "members: read", node)}
	}
	return object{"requestedReviewer": actorNode(who)}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func (c *call) timeline(p *Pull, args object) any {
	events := slices.DeleteFunc(slices.Clone(p.events), func(e event) bool {
		return !among(args["itemTypes"], strings.ToUpper(wordStart.ReplaceAllString(e.kind, "_$0")))
	})
	return window(args, events, position, func(e event) object {
		return object{
			"__typename": e.kind, "createdAt": stamp(e.at), "actor": actorNode(e.actor),
			"previousTitle": e.subject, "previousReviewState": e.subject, "review": object{"fullDatabaseId": strconv.FormatInt(e.review, 10)},
			"label": object{"name": e.subject}, "assignee": actorNode(e.subject), "requestedReviewer": c.requestNode(e.subject)["requestedReviewer"],
		}
	})
}

func (c *call) commitNode(r *Repo, one *commit) object {
	id := "C_" + r.name.String() + "@" + one.sha
	c.nodes[id] = func(c *call) object { return c.commitNode(r, one) }
	// GitHub's own address belongs to no user here, though REST shows it as web-flow.
	person := func(login string) object {
		if login == webFlow {
			return object{"email": address(login), "user": nil}
		}
		return object{"email": address(login), "user": object{"login": login}}
	}
	var signature object
	if one.signed {
		signature = object{
			"__typename": "GpgSignature", "isValid": true, "wasSignedByGitHub": one.committer == webFlow,
			"signer": object{"login": one.committer}, "keyId": fmt.Sprintf("%016X", userID(one.committer)),
		}
	}
	node := object{
		"__typename": "Commit", "id": id, "oid": one.sha, "message": one.message, "committedDate": stamp(one.at),
		"author": person(one.author), "committer": person(one.committer), "signature": signature,
		"authors":     connection(c.authorsOf(one), func(author object) object { return author }),
		"repository":  lazy(func() object { return c.repoNode(r) }),
		"parents":     connection(one.parents, func(sha string) object { return c.gitNode(r, sha) }),
		"file":        c.guard(r, "contents: read", func(args object) any { return c.fileNode(r, one.sha, str(args["path"])) }),
		"checkSuites": c.guard(r, "checks: read", connection(r.shownSuites(one.sha), func(s *suite) object { return c.suiteNode(r, s) })),
		"status": c.guard(r, "statuses: read", lazy(func() object {
			if len(r.statuses[one.sha]) == 0 {
				return nil
			}
			return object{"contexts": each(r.latestStatuses(one.sha), statusNode)}
		})),
	}
	maps.Copy(node, c.historyFields(r, one))
	return node
}

func statusNode(s Status) object {
	return object{
		"context": s.Context, "state": enum(s.State), "description": orNull(s.Description), "targetUrl": orNull(s.TargetURL),
		"createdAt": stamp(s.CreatedAt), "creator": actorNode(s.Creator),
	}
}

// withState splits a state into status and conclusion.
func withState(state string, node object) object {
	if node["status"], node["conclusion"] = "COMPLETED", enum(state); unfinished(state) {
		node["status"], node["conclusion"] = enum(state), nil
	}
	return node
}

func (s *suite) nodeID() string { return fmt.Sprint("CS_", s.id) }

func (c *call) suiteNode(r *Repo, s *suite) object {
	url := fmt.Sprintf("%s%s/actions/runs/%d", webURL, r.name, s.id)
	node := withState(s.state(), object{
		"__typename": "CheckSuite", "id": s.nodeID(), "databaseId": s.id, "createdAt": stamp(s.createdAt), "app": object{"slug": s.app}, "workflowRun": nil,
		"checkRuns": func(args object) any {
			runs := s.latest()
			if filter, _ := args["filterBy"].(object); filter["checkType"] == "ALL" {
				runs = s.runs
			}
			return window(args, runs, func(i int) int { return int(runs[i].id) }, func(run checkRun) object {
				return withState(run.State, object{
					"databaseId": run.id, "name": run.Name, "url": fmt.Sprint(url, "/job/", run.id), "startedAt": stamp(run.startedAt), "completedAt": stamp(run.completedAt),
				})
			})
		},
	})
	if s.private {
		node["app"] = &fieldError{"FORBIDDEN", c.token.denial()}
	}
	if s.workflow != "" {
		node["workflowRun"] = c.guard(r, "actions: read", object{
			"databaseId": s.id, "event": s.event, "url": url, "createdAt": stamp(s.createdAt),
			"workflow": object{"name": s.workflow, "databaseId": int(crc32.ChecksumIEEE([]byte(s.workflow)) >> 1)},
		})
	}
	return node
}
