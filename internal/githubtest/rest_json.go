package githubtest

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// This file renders the world as REST does.

// webURL is the root of the links in answers. Nothing is served there.
const webURL = "https://github.example/"

// withURLs adds url, and NAME_url for each name, which the schemas require and nobody follows.
func withURLs(names string, o object) object {
	o["url"] = webURL
	for _, name := range strings.Fields(names) {
		o[name+"_url"] = webURL
	}
	return o
}

// withAll gives each of the keys the same value.
func withAll(keys string, value any, o object) object {
	for _, key := range strings.Fields(keys) {
		o[key] = value
	}
	return o
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func (p *Pull) url() string { return fmt.Sprintf("%s%s/pull/%d", webURL, p.repo.name, p.number) }

func userJSON(login string) object {
	kind := "User"
	if login = cmp.Or(login, "ghost"); isBot(login) {
		kind = "Bot"
	}
	return withURLs("avatar html followers following gists starred subscriptions organizations repos events received_events",
		object{"login": login, "id": userID(login), "node_id": "U_" + login, "gravatar_id": "", "type": kind, "site_admin": false})
}

func repoJSON(r *Repo) object {
	o := withURLs(`archive assignees blobs branches collaborators comments commits compare contents contributors deployments
		downloads events forks git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels languages
		merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees clone git ssh svn`,
		object{
			"id": userID(r.name.String()), "node_id": r.nodeID(), "name": r.name.Name, "full_name": r.name.String(),
			"owner": userJSON(r.name.Owner), "default_branch": r.settings.DefaultBranch, "private": r.settings.Hidden, "fork": r.dir != r.git.dir,
		})
	withAll("description homepage language license mirror_url pushed_at created_at updated_at", nil, o)
	withAll("archived disabled has_downloads has_issues has_projects has_wiki has_pages", false, o)
	return withAll("forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count", 0, o)
}

func pullJSON(p *Pull) object {
	side := func(r *Repo, ref, sha string) object {
		return object{"label": r.name.Owner + ":" + ref, "ref": ref, "sha": sha, "repo": repoJSON(r), "user": userJSON(r.name.Owner)}
	}
	state, additions, deletions := p.mergeState(), 0, 0
	for _, f := range p.files() {
		additions, deletions = additions+f.additions, deletions+f.deletions
	}
	o := withURLs("diff patch issue commits review_comments review_comment comments statuses", object{
		"id": p.number, "node_id": p.nodeID(), "number": p.number, "html_url": p.url(), "title": p.title, "body": orNull(p.body),
		"state": strings.Replace(p.state(), "merged", "closed", 1), "draft": p.draft, "user": userJSON(p.author), "labels": each(p.labels, labelJSON),
		"head": side(p.headRepo, p.branch, p.head), "base": side(p.repo, p.base, p.baseSHA),
		"merged": p.mergeCommit != "", "merge_commit_sha": orNull(p.mergeCommit), "mergeable": state != "dirty", "mergeable_state": state,
		"commits": len(p.commits()), "changed_files": len(p.files()), "additions": additions, "deletions": deletions,
		"comments": len(p.comments), "review_comments": 0, "created_at": stamp(p.createdAt), "updated_at": stamp(p.createdAt),
		"author_association": "NONE", "locked": false, "maintainer_can_modify": false,
		"_links": withAll("comments commits statuses html issue review_comments review_comment self", object{"href": webURL}, object{}),
	})
	if state == "unknown" {
		o["mergeable"] = nil
	}
	return withAll("assignee milestone closed_at merged_at merged_by auto_merge", nil, o)
}

func labelJSON(name string) object {
	return withURLs("", object{"id": userID(name), "node_id": "L", "name": name, "color": "ededed", "default": false,
		"description": nil, "archived_at": nil, "archived_by": nil})
}

func fileJSON(f changedFile) object {
	o := withURLs("blob raw contents", object{
		"sha": f.blob, "filename": f.path, "status": f.status, "additions": f.additions, "deletions": f.deletions, "changes": f.additions + f.deletions,
	})
	if f.patch != "" && f.additions+f.deletions <= maxPatchLines && len(f.patch) <= maxBlobText {
		o["patch"] = f.patch
	}
	if f.oldPath != "" {
		o["previous_filename"] = f.oldPath
	}
	return o
}

func commentURL(p *Pull, c *Comment) string { return fmt.Sprintf("%s#issuecomment-%d", p.url(), c.ID) }

func reviewURL(p *Pull, r *Review) string {
	return fmt.Sprintf("%s#pullrequestreview-%d", p.url(), r.ID)
}

func commentJSON(p *Pull, c *Comment) object {
	return withURLs("issue", object{
		"id": c.ID, "node_id": "IC", "html_url": commentURL(p, c), "body": c.Body, "user": userJSON(c.Author), "author_association": "NONE",
		"created_at": stamp(c.CreatedAt), "updated_at": stamp(cmp.Or(c.EditedAt, c.CreatedAt)),
	})
}

func reviewJSON(p *Pull, r *Review) object {
	return object{
		"id": r.ID, "node_id": "PRR", "html_url": reviewURL(p, r), "pull_request_url": webURL, "body": r.Body, "user": userJSON(r.Author),
		"state": r.State, "commit_id": r.Commit, "submitted_at": stamp(r.CreatedAt), "author_association": "NONE",
		"_links": withAll("html pull_request", object{"href": webURL}, object{}),
	}
}

func statusJSON(s Status) object {
	return withURLs("avatar", object{
		"id": s.id, "node_id": "SC", "context": s.Context, "state": s.State, "description": orNull(s.Description), "target_url": orNull(s.TargetURL),
		"creator": userJSON(s.Creator), "created_at": stamp(s.CreatedAt), "updated_at": stamp(s.CreatedAt),
	})
}

func gitCommitJSON(c *commit) object {
	person := func(login string) object { return object{"name": login, "email": address(login), "date": stamp(c.at)} }
	link := func(sha string) object { return withURLs("html", object{"sha": sha}) }
	reason := "unsigned"
	if c.signed {
		reason = "valid"
	}
	return withURLs("html", object{
		"sha": c.sha, "node_id": "C", "message": c.message, "author": person(c.author), "committer": person(c.committer),
		"tree": link(c.tree), "parents": each(c.parents, link), "comment_count": 0,
		"verification": withAll("signature payload verified_at", nil, object{"verified": c.signed, "reason": reason}),
	})
}

func commitJSON(c *commit) object {
	git := gitCommitJSON(c)
	return withURLs("html comments", object{
		"sha": c.sha, "node_id": "C", "commit": git, "parents": git["parents"], "author": userJSON(c.author), "committer": userJSON(c.committer),
	})
}
