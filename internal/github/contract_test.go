package github_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
)

// contract lists the facts about GitHub that regate relies on. A fact is skipped
// without the variables that it needs.
var contract = []struct {
	name  string
	needs []string
	check func(*site)
}{
	{"a pull request is read whole, against its merge base", nil, func(s *site) {
		start := s.tip(s.base)
		pr := s.open("", files{"shared.txt": "changed\n"})
		tip := s.commit(s.base, files{"other.txt": "text\n"})
		p := s.gather(s.client, pr)
		equal(s.t, "files", p.Snapshot.Files, []inputs.RawFile{
			{Filename: "shared.txt", Status: "modified", Additions: 1, Deletions: 1, Patch: "@@ -1 +1 @@\n-base\n+changed"},
		})
		equal(s.t, "base", []any{p.BaseTip, p.MergeBase, p.BehindBy, p.Snapshot.PullRequest.Mergeable}, []any{tip, start, 1, true})
		made := p.Snapshot.Commits[0]
		equal(s.t, "GitHub signs its own commits", []any{made.SHA, made.Committer.Login, made.Commit.Verification.Verified}, []any{pr.head, "web-flow", true})
	}},
	{"what is absent is told from what failed", nil, func(s *site) {
		equal(s.t, "an absent branch", s.tip(s.name()), "")
		_, err := s.client.Gather(s.ctx, pull.Ref{Repo: s.repo, Number: 999_999_999})
		fails(s.t, err, pull.ErrNotFound, "")
		_, entries, err := s.client.ReadPaths(s.ctx, s.repo, "refs/heads/"+s.base, []github.PathQuery{{Path: "absent"}, {Path: "shared.txt"}})
		ok(s.t, err)
		equal(s.t, "paths", pluck(entries, github.PathEntry.IsFile), []bool{false, true})
	}},
	{"the viewer is the author and the editor of the token's comments", nil, func(s *site) { s.checkOwnComment(s.client) }},
	{"so it is for an installation token", []string{limitedToken}, func(s *site) { s.checkOwnComment(s.as(limitedToken)) }},
	{"a context's latest status counts, whatever its letter case", nil, func(s *site) {
		head := s.tip(s.base)
		ok(s.t, second(s.client.PostStatus(s.ctx, s.repo, head, status{Context: "Contract", State: "failure"})))
		ok(s.t, second(s.client.PostStatus(s.ctx, s.repo, head, status{Context: "contract", State: "success", Description: strings.Repeat("é🚀", 200)})))
		checks, err := s.client.Checks(s.ctx, s.repo, head)
		ok(s.t, err)
		ours := slices.DeleteFunc(checks.Statuses, func(status inputs.RawStatus) bool { return !strings.EqualFold(status.Context, "contract") })
		equal(s.t, "states", pluck(ours, func(status inputs.RawStatus) string { return status.State }), []string{"success"})
	}},

	{"a merge is pinned to its head, and can be repeated", nil, func(s *site) {
		judged := s.open("", nil)
		pr := judged
		pr.head = s.commit(pr.branch, files{"more.txt": "text\n"})
		s.gatherWhen(s.client, pr, "the push shows", func(snap inputs.Snapshot) bool { return snap.PullRequest.Head.SHA == pr.head })
		_, err := s.merge(s.client, judged)
		fails(s.t, err, pull.ErrMoved, "")
		for range 2 {
			sha, err := s.merge(s.client, pr)
			ok(s.t, err)
			equal(s.t, "the base", s.tip(s.base), sha)
		}
	}},
	{"a conflict shows, and refuses the merge", nil, func(s *site) {
		pr := s.open("", files{"shared.txt": "ours\n"})
		s.commit(s.base, files{"shared.txt": "theirs\n"})
		s.gatherWhen(s.client, pr, "it conflicts", func(snap inputs.Snapshot) bool {
			return snap.PullRequest.Mergeable != nil && !*snap.PullRequest.Mergeable
		})
		_, err := s.merge(s.client, pr)
		fails(s.t, err, pull.ErrConflict, "")
	}},
	{"neighbours merge one after another, within the client's patience", nil, func(s *site) {
		for _, pr := range []proposal{s.open("", nil), s.open("", nil), s.open("", nil)} {
			_, err := s.merge(s.client, pr)
			ok(s.t, err)
		}
	}},
	{"a required status shows, blocks, and releases the merge as soon as it is posted", nil, func(s *site) {
		s.protect(gh.NewRequiredStatusChecksRule(&gh.RequiredStatusChecksRuleParameters{
			RequiredStatusChecks: []gh.RuleRequiredStatusChecks{{Context: own.Status}},
		}))
		pr := s.open("", nil)
		equal(s.t, "required checks", s.gather(s.client, pr).Snapshot.RequiredChecks, []string{own.Status})
		_, err := s.merge(s.client, pr)
		fails(s.t, err, pull.ErrBlocked, own.Status)
		ok(s.t, second(s.client.PostStatus(s.ctx, s.repo, pr.head, status{Context: own.Status, State: "success"})))
		_, err = s.merge(s.client, pr)
		ok(s.t, err)
	}},
	{"a required review shows and blocks, and the author cannot give it", nil, func(s *site) {
		s.protect(gh.NewPullRequestRule(&gh.PullRequestRuleParameters{RequiredApprovingReviewCount: 1}))
		pr := s.open("", nil)
		equal(s.t, "review decision", s.gather(s.client, pr).Snapshot.ReviewDecision, "REVIEW_REQUIRED")
		_, err := s.merge(s.client, pr)
		fails(s.t, err, pull.ErrBlocked, "review")
		fails(s.t, s.client.Approve(s.ctx, pr.ref, pr.head, "Fine"), pull.ErrRefused, "another account")
	}},
	{"an update of the branch keeps the diff's digest, and the activity lists both heads", nil, func(s *site) {
		pr := s.open("", nil)
		s.commit(s.base, files{"other.txt": "text\n"})
		s.gather(s.client, pr)
		ok(s.t, s.client.UpdateBranch(s.ctx, pr.ref, pr.head))
		p := s.gatherWhen(s.client, pr, "the update shows", func(snap inputs.Snapshot) bool { return len(snap.Commits) == 2 })
		head := p.Snapshot.PullRequest.Head.SHA
		ok(s.t, s.client.AddDiffDigests(s.ctx, p, []string{pr.head, head}))
		digests := p.Snapshot.DiffDigests
		equal(s.t, "read, and the same", []bool{digests[head].Patch != "", digests[head] == digests[pr.head]}, []bool{true, true})
		s.eventually("the pushes show", func() bool {
			ok(s.t, s.client.AddPushes(s.ctx, p))
			return len(p.Snapshot.Pushes) >= 2
		})
		equal(s.t, "the last pushes", []string{p.Snapshot.Pushes[0].After, p.Snapshot.Pushes[1].After}, []string{head, pr.head})
	}},
	{"a search of a team finds a member, and a token that cannot see members is refused", []string{teamMember, teamName, limitedToken}, func(s *site) {
		team, member := s.getenv(teamName), s.getenv(teamMember)
		read := func(client *github.Client) inputs.Snapshot {
			p := &github.Pull{Snapshot: inputs.Snapshot{PullRequest: inputs.RawPull{
				User: inputs.RawUser{Login: member}, Assignees: []inputs.RawUser{{Login: "octocat"}},
			}}}
			ok(s.t, client.AddGroups(s.ctx, p, []string{team, s.repo.Owner}, nil))
			return p.Snapshot
		}
		seen := read(s.client)
		equal(s.t, "members", [][]string{seen.Teams[team], seen.Organizations[s.repo.Owner]}, [][]string{{member}, {member}})
		unknown(s.t, read(s.as(limitedToken)), "members: read", "organizations", "teams")
	}},
	{"an update of the branch is pinned, and is a merge that GitHub signs", nil, func(s *site) {
		pr := s.open("", nil)
		tip := s.commit(s.base, files{"other.txt": "text\n"})
		s.gather(s.client, pr)
		fails(s.t, s.client.UpdateBranch(s.ctx, pr.ref, tip), pull.ErrMoved, "")
		ok(s.t, s.client.UpdateBranch(s.ctx, pr.ref, pr.head))
		p := s.gatherWhen(s.client, pr, "the update shows", func(snap inputs.Snapshot) bool { return len(snap.Commits) == 2 })
		made := p.Snapshot.Commits[1]
		equal(s.t, "the commit", []any{made.Parents, made.Commit.Verification.Verified}, []any{[]inputs.RawParent{{SHA: pr.head}, {SHA: tip}}, true})
	}},

	{"a closed pull request is found by either of two labels", nil, func(s *site) {
		pr := s.open("", nil)
		ok(s.t, s.client.AddLabel(s.ctx, pr.ref, own.HeldLabel))
		ok(s.t, s.client.Close(s.ctx, pr.ref))
		s.eventually("it is listed", func() bool {
			closed, err := s.client.ClosedOutlines(s.ctx, s.repo)
			ok(s.t, err)
			return slices.ContainsFunc(closed, func(p *github.Pull) bool { return p.Ref == pr.ref })
		})
		for range 2 {
			ok(s.t, s.client.RemoveLabel(s.ctx, pr.ref, own.HeldLabel))
		}
	}},
	{"a closed pull request reopens only with its branch at its head", nil, func(s *site) {
		pr := s.open("", nil)
		ok(s.t, s.client.Close(s.ctx, pr.ref))
		ok(s.t, s.client.DeleteBranch(s.ctx, s.repo, pr.branch))
		fails(s.t, s.client.Reopen(s.ctx, pr.ref), pull.ErrRefused, "restore it")
		ok(s.t, s.client.CreateBranch(s.ctx, s.repo, pr.branch, s.commit(s.branch(s.tip(s.base)), files{"other.txt": "text\n"})))
		fails(s.t, s.client.Reopen(s.ctx, pr.ref), pull.ErrRefused, "restore it")
		ok(s.t, s.client.ResetBranch(s.ctx, s.repo, pr.branch, pr.head))
		ok(s.t, s.client.Reopen(s.ctx, pr.ref))
	}},

	{"of two writers to a branch one loses, and every byte comes back", nil, func(s *site) {
		branch, binary := s.name(), []byte("\x1f\x8b\x00\xff")
		write := func(parent, path string) (string, error) {
			return s.client.CommitFiles(s.ctx, s.repo, branch, parent, "Record", map[string][]byte{path: binary})
		}
		first, err := write("", "first")
		ok(s.t, err)
		second, err := write(first, "folder/second")
		ok(s.t, err)
		for _, stale := range []string{"", first} {
			_, err = write(stale, "lost")
			fails(s.t, err, pull.ErrMoved, "")
		}
		read, err := s.client.ReadFiles(s.ctx, s.repo, second, "first", "folder/second")
		ok(s.t, err)
		equal(s.t, "files", read, map[string][]byte{"first": binary, "folder/second": binary})
		count := 0
		ok(s.t, s.client.ReadAll(s.ctx, s.repo, second, func(string, []byte) error {
			count++
			return nil
		}))
		equal(s.t, "files in the archive, with "+own.VercelFile, count, 3)
	}},
	{"a batch put together has the tree that its merge will have", nil, func(s *site) {
		first, second := s.open("", files{"shared.txt": "first\n"}), s.open("", files{"shared.txt": "second\n"})
		base, err := s.client.Commit(s.ctx, s.repo, s.tip(s.base))
		ok(s.t, err)
		scratch, err := s.client.NewScratch(s.ctx, s.repo, s.name(), base)
		ok(s.t, err)
		tree, err := scratch.Merge(s.ctx, first.head)
		ok(s.t, err)
		_, err = scratch.Merge(s.ctx, second.head)
		fails(s.t, err, pull.ErrConflict, "")
		sha, err := s.merge(s.client, first)
		ok(s.t, err)
		merged, err := s.client.Commit(s.ctx, s.repo, sha)
		ok(s.t, err)
		equal(s.t, "tree", merged.Tree, tree)
	}},

	{"a team's member has the team's permission", []string{limitedToken, teamMember}, func(s *site) {
		// Anyone can be named as a commit's author, which brings them into the pull request.
		api, login, pr := s.api(contractToken), s.getenv(teamMember), s.open("", nil)
		head, err := s.client.Commit(s.ctx, s.repo, pr.head)
		ok(s.t, err)
		level, _, err := api.Repositories.GetPermissionLevel(s.ctx, s.repo.Owner, s.repo.Name, login)
		ok(s.t, err)
		made, _, err := api.Git.CreateCommit(s.ctx, s.repo.Owner, s.repo.Name, &gh.Commit{
			Message: new("Nothing"), Tree: &gh.Tree{SHA: &head.Tree}, Parents: []*gh.Commit{{SHA: &head.SHA}},
			Author: &gh.CommitAuthor{Name: &login, Email: new(fmt.Sprintf("%d+%s@users.noreply.github.com", level.GetUser().GetID(), login))},
		}, nil)
		ok(s.t, err)
		ok(s.t, s.client.ResetBranch(s.ctx, s.repo, pr.branch, made.GetSHA()))
		p := s.gatherWhen(s.as(limitedToken), pr, "the push shows", func(snap inputs.Snapshot) bool { return len(snap.Commits) == 2 })
		equal(s.t, "permission", p.Snapshot.Permissions[login], "write")
	}},
	{"a private App's check is read without its App", []string{limitedToken, appToken}, func(s *site) {
		pr := s.open("", nil)
		_, _, err := s.api(appToken).Checks.CreateCheckRun(s.ctx, s.repo.Owner, s.repo.Name,
			gh.CreateCheckRunOptions{Name: "private", HeadSHA: pr.head, Conclusion: new("failure")})
		ok(s.t, err)
		s.gatherWhen(s.as(limitedToken), pr, "the check shows", func(snap inputs.Snapshot) bool {
			return slices.ContainsFunc(snap.CheckRuns, func(run inputs.RawCheckRun) bool {
				return run.Name == "private" && run.Conclusion == "failure" && run.App.Slug == "" && run.CheckSuite.ID != 0
			})
		})
	}},
	{"only the creating of a label needs issues: write", []string{limitedToken}, func(s *site) {
		limited, pr, label := s.as(limitedToken), s.open("", nil), s.prefix+"label"
		fails(s.t, limited.AddLabel(s.ctx, pr.ref, label), pull.ErrRefused, "`issues: write`")
		ok(s.t, s.client.AddLabel(s.ctx, pr.ref, label))
		ok(s.t, limited.RemoveLabel(s.ctx, pr.ref, label))
		ok(s.t, limited.AddLabel(s.ctx, pr.ref, label))
	}},
	{"a merge closes the issue that it fixes only with issues: write", []string{limitedToken}, func(s *site) {
		s.base = s.defaultBranch
		closes := func(merger *github.Client) bool {
			issue := s.openIssue()
			_, err := s.merge(merger, s.open(fmt.Sprint("Fixes #", issue.Number), nil))
			ok(s.t, err)
			ok(s.t, s.client.Sleep(s.ctx, 20*time.Second))
			state, err := s.client.FixState(s.ctx, issue)
			ok(s.t, err)
			return state.State == "merged"
		}
		equal(s.t, "with it, and without", []bool{closes(s.client), closes(s.as(limitedToken))}, []bool{true, false})
	}},
	{"a branch at workflow files that no branch has needs workflows: write", []string{limitedToken}, func(s *site) {
		workflow := func(name string) files {
			return files{".github/workflows/contract.yml": "name: " + s.prefix + name + "\non: workflow_dispatch\njobs: {a: {runs-on: ubuntu-latest, steps: [{run: exit 0}]}}\n"}
		}
		old := s.commit(s.base, workflow("old"))
		s.commit(s.base, workflow("new"))
		fails(s.t, s.as(limitedToken).CreateBranch(s.ctx, s.repo, s.name(), old), pull.ErrWorkflowPermission, "`workflows: write`")
	}},
	{"a classic token without read:org reads a pull request", []string{classicToken}, func(s *site) {
		pr := s.open("", nil)
		equal(s.t, "head", s.gather(s.as(classicToken), pr).Snapshot.PullRequest.Head.SHA, pr.head)
	}},
}

func (s *site) checkOwnComment(client *github.Client) {
	pull := s.open("", nil)
	id, err := client.CreateComment(s.ctx, pull.ref, own.Marker+"\nFirst")
	ok(s.t, err)
	ok(s.t, client.EditComment(s.ctx, s.repo, id, own.Marker+"\nSecond"))
	p := s.gather(client, pull)
	ours := slices.DeleteFunc(p.Snapshot.Comments, func(c inputs.RawComment) bool { return c.ID != id })
	equal(s.t, "comment", pluck(ours, func(c inputs.RawComment) []string { return []string{c.User.Login, c.EditedBy, c.Body} }),
		[][]string{{p.Viewer, p.Viewer, own.Marker + "\nSecond"}})
	for range 2 {
		ok(s.t, client.DeleteComment(s.ctx, s.repo, id))
	}
}

type status = pull.Status
