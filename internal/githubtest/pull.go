package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// PR describes a pull request to open. Every field has a default.
type PR struct {
	// Author is contributor, who has no role, unless set.
	Author, Title, Body string
	// Files and Message make its one commit: see Commit for who signs it.
	Files   Files
	Message string
	// Head is an existing commit to propose instead.
	Head         string
	Branch, Base string
	// Fork puts the branch in the author's fork.
	Fork, Draft bool
	// Labels are set by the author.
	Labels []string
}

// Pull is a pull request.
type Pull struct {
	repo, headRepo      *Repo
	number              int
	author, title, body string
	branch, base        string
	// baseSHA is the base's tip at the head's last push, which is what GitHub calls base.sha.
	head, baseSHA         string
	draft, closed, queued bool
	mergeCommit, mergedBy string
	// pushedAt is zero until the head first moves, and closedAt while it is open.
	createdAt, pushedAt, closedAt time.Time
	async                         *asyncMerge

	mergeabilityLag, baseLag, statusLag lag

	labels, requested, assignees []string
	milestone                    string
	pushes                       []headPush
	comments                     []*Comment
	reviews                      []*Review
	events                       []event
	threads                      []Thread
	// description has the edits of body.
	description Comment
}

// Comment is a comment on a pull request.
type Comment struct {
	ID                   int64
	Author, Body, Editor string
	CreatedAt, EditedAt  time.Time
	// revisions are newest first. The first edit also lists the text as it was posted.
	revisions []revision
}

type revision struct {
	body, editor string
	at           time.Time
}

func (c *Comment) edit(body, editor string, at time.Time) {
	if c.revisions == nil {
		c.revisions = []revision{{c.Body, c.Author, c.CreatedAt}}
	}
	c.revisions = append([]revision{{body, editor, at}}, c.revisions...)
	c.Body, c.Editor, c.EditedAt = body, editor, at
}

// Review is a review. State is as in the API, such as APPROVED.
type Review struct {
	Comment
	State, Commit string
}

// Thread is a review thread.
type Thread struct {
	Path               string
	Line               int
	Resolved, Outdated bool
}

type event struct {
	// subject is the label, the reviewer, the assignee, or the title or review state before.
	kind, actor, subject string
	at                   time.Time
	review               int64
}

// Open opens a pull request.
func (r *Repo) Open(pr PR) *Pull {
	defer r.server.change()()
	return r.open(pr)
}

func (r *Repo) open(pr PR) *Pull {
	s := r.server
	r.lastNumber++
	p := &Pull{
		repo: r, headRepo: r, number: r.lastNumber, author: cmp.Or(pr.Author, "contributor"), body: pr.Body,
		title: cmp.Or(pr.Title, fmt.Sprint("Change ", r.lastNumber)), branch: cmp.Or(pr.Branch, fmt.Sprint("change-", r.lastNumber)),
		base: cmp.Or(pr.Base, r.settings.DefaultBranch), head: pr.Head, draft: pr.Draft, createdAt: s.now,
	}
	if p.baseSHA = r.tip(p.base); p.baseSHA == "" {
		s.t.Fatalf("githubtest: %s has no branch %s", r.name, p.base)
	}
	if pr.Fork {
		p.headRepo = r.fork(p.author)
	}
	if pr.Files == nil {
		pr.Files = Files{fmt.Sprintf("change-%d.txt", p.number): p.title + "\n"}
	}
	if p.head == "" {
		p.head = r.newCommit(p.baseSHA, Commit{Author: p.author, Message: cmp.Or(pr.Message, p.title), Files: pr.Files})
	}
	p.headRepo.setBranch(p.branch, p.head, p.author)
	p.pushes = []headPush{{p.baseSHA, p.head, p.author, s.now}}
	for _, name := range pr.Labels {
		p.label(p.author, name)
	}
	r.pulls = append(r.pulls, p)
	s.nodes[p.nodeID()] = func(c *call) object { return c.pullNode(p) }
	return p
}

func (r *Repo) pull(number int) *Pull {
	if i := slices.IndexFunc(r.pulls, func(p *Pull) bool { return p.number == number }); i >= 0 {
		return r.pulls[i]
	}
	return nil
}

// Stack makes pull requests a stack, lowest first. Each must be based on the
// branch of the one before.
func (r *Repo) Stack(pulls ...*Pull) {
	defer r.server.change()()
	r.stacks = append(r.stacks, pulls)
}

func (p *Pull) nodeID() string { return "PR_" + p.Ref().String() }

func (p *Pull) record(kind, actor, subject string) {
	p.events = append(p.events, event{kind: kind, actor: actor, subject: subject, at: p.repo.server.now})
}

// follow does to the pull request what GitHub does after a push.
func (p *Pull) follow(push Push, pusher string) {
	git := p.repo.git
	isHead, isBase := push.Repo == p.headRepo && push.Branch == p.branch, push.Repo == p.repo && push.Branch == p.base
	switch {
	case p.closed || !isHead && !isBase:
	case push.After == "":
		p.close(pusher)
	case isBase && git.contains(push.After, p.head):
		// A head that the base reaches counts as merged, whatever the rules say.
		p.closed, p.queued, p.mergeCommit, p.mergedBy = true, false, push.After, pusher
		p.closedAt = p.repo.server.now
		p.introduced(push.Before, p.head)
	case isHead:
		if !git.contains(push.After, p.head) {
			p.record("HeadRefForcePushedEvent", pusher, "")
		}
		p.pushes = append(p.pushes, headPush{p.head, push.After, pusher, p.repo.server.now})
		p.head, p.baseSHA, p.queued, p.pushedAt = push.After, p.repo.tip(p.base), false, p.repo.server.now
		for _, review := range p.reviews {
			if review.State == "APPROVED" && p.rules().DismissStale {
				review.State = "DISMISSED"
			}
		}
	}
}

func (p *Pull) close(actor string) {
	if !p.closed {
		p.closed, p.queued, p.closedAt = true, false, p.repo.server.now
		p.record("ClosedEvent", actor, "")
	}
}

// reopen returns GitHub's reason for refusing, or "".
func (p *Pull) reopen(actor string) string {
	switch tip := p.headRepo.tip(p.branch); {
	case !p.closed:
	case p.mergeCommit != "":
		return "state cannot be changed. The pull request has been merged."
	case tip == "":
		return fmt.Sprintf("state cannot be changed. The %s branch has been deleted.", p.branch)
	case !p.repo.git.contains(tip, p.head):
		return fmt.Sprintf("state cannot be changed. The %s branch was force-pushed or recreated.", p.branch)
	case slices.ContainsFunc(p.repo.pulls, func(o *Pull) bool {
		return !o.closed && o.headRepo == p.headRepo && o.branch == p.branch && o.base == p.base
	}):
		return fmt.Sprintf("state cannot be changed. There is already an open pull request from %s to %s.", p.branch, p.base)
	default:
		p.closed, p.closedAt, p.head = false, time.Time{}, tip
		p.record("ReopenedEvent", actor, "")
	}
	return ""
}

func (p *Pull) label(actor, name string) {
	if !slices.ContainsFunc(p.labels, func(l string) bool { return strings.EqualFold(l, name) }) {
		p.labels, p.repo.labels[strings.ToLower(name)] = append(p.labels, name), true
		p.record("LabeledEvent", actor, name)
	}
}

func (p *Pull) unlabel(actor, name string) bool {
	i := slices.IndexFunc(p.labels, func(l string) bool { return strings.EqualFold(l, name) })
	if i >= 0 {
		p.labels = slices.Delete(p.labels, i, i+1)
		p.record("UnlabeledEvent", actor, name)
	}
	return i >= 0
}

func (p *Pull) newComment(author, body string) Comment {
	return Comment{ID: p.repo.server.newID(), Author: author, Body: body, CreatedAt: p.repo.server.now}
}

// diffBase is the commit that the pull request is compared with.
func (p *Pull) diffBase() string {
	if p.closed {
		return p.baseSHA
	}
	return p.repo.tip(p.base)
}

func (p *Pull) files() []changedFile {
	return p.repo.git.diff(p.repo.git.mergeBase(p.diffBase(), p.head), p.head)
}

func (p *Pull) commits() []*commit { return p.repo.git.between(p.diffBase(), p.head) }
