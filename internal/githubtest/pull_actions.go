package githubtest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/pull"
)

// Ref returns the pull request's name.
func (p *Pull) Ref() pull.Ref { return pull.Ref{Repo: p.repo.name, Number: p.number} }

// Number returns the pull request's number.
func (p *Pull) Number() int { return p.number }

// Branch returns the head's branch.
func (p *Pull) Branch() string { return p.branch }

// Push adds a commit, by the pull request's author unless it names another, and returns it.
func (p *Pull) Push(c Commit) string {
	defer p.repo.server.change()()
	return p.push(p.head, c)
}

// ForcePush replaces all commits with one on the base's tip, as a bot's rebase does.
func (p *Pull) ForcePush(c Commit) string {
	defer p.repo.server.change()()
	return p.push(p.repo.tip(p.base), c)
}

func (p *Pull) push(parent string, c Commit) string {
	c.Author, c.Message = cmp.Or(c.Author, p.author), cmp.Or(c.Message, p.title)
	sha := p.repo.newCommit(parent, c)
	p.headRepo.setBranch(p.branch, sha, c.Author)
	return sha
}

// Edit changes the title and the body.
func (p *Pull) Edit(title, body string) {
	defer p.repo.server.change()()
	if title != p.title {
		p.record("RenamedTitleEvent", p.author, p.title)
	}
	if body != p.body {
		p.description.Author, p.description.Body, p.description.CreatedAt = p.author, p.body, p.createdAt
		p.description.edit(body, p.author, p.repo.server.now)
	}
	p.title, p.body = title, body
}

// Dismiss dismisses a review as login.
func (p *Pull) Dismiss(login string, id int64) {
	defer p.repo.server.change()()
	review := p.reviews[slices.IndexFunc(p.reviews, func(r *Review) bool { return r.ID == id })]
	p.events = append(p.events, event{kind: "ReviewDismissedEvent", actor: login, subject: review.State, at: p.repo.server.now, review: id})
	review.State = "DISMISSED"
}

// SetDraft turns the pull request into a draft, or back.
func (p *Pull) SetDraft(draft bool) {
	defer p.repo.server.change()()
	p.draft = draft
}

// Retarget changes the base branch.
func (p *Pull) Retarget(login, base string) {
	defer p.repo.server.change()()
	p.base, p.baseSHA = base, p.repo.tip(base)
	p.record("BaseRefChangedEvent", login, "")
}

// RetargetAutomatically changes the base as GitHub does when the old one is merged and deleted.
func (p *Pull) RetargetAutomatically(base string) {
	defer p.repo.server.change()()
	p.base, p.baseSHA = base, p.repo.tip(base)
	p.record("AutomaticBaseChangeSucceededEvent", "", "")
}

// DeleteFork deletes the repository of the head. The pull request stays as it is.
func (p *Pull) DeleteFork() {
	defer p.repo.server.change()()
	delete(p.repo.server.repos, strings.ToLower(p.headRepo.name.String()))
}

func (p *Pull) headRepoExists() bool {
	return p.repo.server.repos[strings.ToLower(p.headRepo.name.String())] == p.headRepo
}

// DelayMergeability makes the next n reads find it not yet computed.
func (p *Pull) DelayMergeability(n int) {
	defer p.repo.server.look()()
	p.mergeabilityLag = lag{until: p.repo.server.now.AddDate(100, 0, 0), requests: n}
}

// Comment adds a comment and returns its id. The login "" is a deleted account.
func (p *Pull) Comment(login, body string) int64 {
	defer p.repo.server.change()()
	comment := p.newComment(login, body)
	p.comments = append(p.comments, &comment)
	return comment.ID
}

// EditComment edits a comment, or a review's text, as login.
func (p *Pull) EditComment(id int64, login, body string) {
	defer p.repo.server.change()()
	all := slices.Clone(p.comments)
	for _, review := range p.reviews {
		all = append(all, &review.Comment)
	}
	comment := all[slices.IndexFunc(all, func(c *Comment) bool { return c.ID == id })]
	comment.edit(body, login, p.repo.server.now)
}

// Review reviews the head and returns the review's id.
func (p *Pull) Review(login, state, body string) int64 {
	defer p.repo.server.change()()
	review := &Review{p.newComment(login, body), state, p.head}
	p.reviews = append(p.reviews, review)
	// A review answers the request for it, and the timeline shows no removal.
	p.requested = slices.DeleteFunc(p.requested, func(who string) bool { return who == login })
	return review.ID
}

// Approve approves the head.
func (p *Pull) Approve(login string) int64 { return p.Review(login, "APPROVED", "") }

// RequestReview asks a login or an "org/team" for a review.
func (p *Pull) RequestReview(who string) {
	defer p.repo.server.change()()
	p.request(p.author, who)
}

// SetThreads replaces the review threads.
func (p *Pull) SetThreads(threads ...Thread) {
	defer p.repo.server.change()()
	p.threads = threads
}

// Label adds a label as login.
func (p *Pull) Label(login, name string) {
	defer p.repo.server.change()()
	p.label(login, name)
}

// Unlabel removes a label as login.
func (p *Pull) Unlabel(login, name string) {
	defer p.repo.server.change()()
	p.unlabel(login, name)
}

// Close closes the pull request as login.
func (p *Pull) Close(login string) {
	defer p.repo.server.change()()
	p.close(login)
}

// Reopen reopens the pull request as login. It fails the test if GitHub would refuse.
func (p *Pull) Reopen(login string) {
	defer p.repo.server.change()()
	if reason := p.reopen(login); reason != "" {
		p.repo.server.t.Fatalf("githubtest: reopen %s: %s", p.Ref(), reason)
	}
}

// Merge squashes the pull request as login, whatever the rules, and returns the commit.
func (p *Pull) Merge(login string) string { return p.MergeBy(login, "squash") }

// State is a pull request at one moment.
type State struct {
	// State is open, closed or merged.
	State string
	// Head stays the commit that was merged, or closed.
	Head, Base, Title     string
	MergeCommit, MergedBy string
	// Queued is true in GitHub's own merge queue.
	Queued bool
	Labels []string
	// Requested has the logins and teams whose review is requested.
	Requested, Assignees []string
	Comments             []Comment
	Reviews              []Review
}

// State returns what the pull request is like now.
func (p *Pull) State() State {
	defer p.repo.server.look()()
	state := State{
		State: p.state(), Head: p.head, Base: p.base, Title: p.title, MergeCommit: p.mergeCommit, MergedBy: p.mergedBy,
		Queued: p.queued, Requested: slices.Clone(p.requested), Assignees: slices.Clone(p.assignees), Labels: slices.Clone(p.labels),
	}
	for _, comment := range p.comments {
		state.Comments = append(state.Comments, *comment)
	}
	for _, review := range p.reviews {
		state.Reviews = append(state.Reviews, *review)
	}
	return state
}

func (p *Pull) state() string {
	switch {
	case p.mergeCommit != "":
		return "merged"
	case p.closed:
		return "closed"
	}
	return "open"
}

// Head returns the head's SHA.
func (p *Pull) Head() string { return p.State().Head }

// Merged reports whether the pull request is merged.
func (p *Pull) Merged() bool { return p.State().State == "merged" }
