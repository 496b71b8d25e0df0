//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"strings"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// router finds the subjects of one event, from the tables alone.
type router struct {
	*Server
	tx       *sql.Tx
	event    *event
	repo     repository
	subjects []jobs.Subject
}

// route wakes what an event concerns, and reports whether there is any such thing.
func (s *Server) route(ctx context.Context, tx *sql.Tx, e *event) (woke bool, err error) {
	r := &router{Server: s, tx: tx, event: e}
	if err := r.find(ctx); err != nil {
		return false, err
	}
	return len(r.subjects) > 0, s.wakeIn(ctx, tx, r.subjects...)
}

func (r *router) add(subjects ...jobs.Subject) { r.subjects = append(r.subjects, subjects...) }

func (r *router) find(ctx context.Context) error {
	e := r.event
	switch e.name {
	case "installation":
		r.add(installationOf(e.Installation.ID))
		// A token keeps the permissions that it was made with.
		_, err := r.tx.ExecContext(ctx, `UPDATE server_installations SET generation = generation + 1 WHERE id = $1`, e.Installation.ID)
		if err == nil && e.Action == "new_permissions_accepted" {
			_, err = r.tx.ExecContext(ctx, sweepAtNextListing, e.Installation.ID) // for what was refused until now
		}
		return err
	case "installation_repositories", "installation_target", "repository":
		r.add(installationOf(e.Installation.ID))
		if e.Action != "edited" { // which may be a new default branch
			return nil
		}
	case "membership", "organization", "team":
		r.add(key{kind: membersKind, id: e.Installation.ID}.subject(jobs.Events))
		if e.Action == "renamed" {
			r.add(installationOf(e.Installation.ID))
		}
	}
	if err := r.findRepository(ctx); err != nil || r.repo.id == 0 {
		return err
	}
	switch e.name {
	case "pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread":
		return r.pullEvent(ctx)
	case "issue_comment":
		if e.Issue.PullRequest != nil && r.repo.mayBeGated() {
			r.add(pullKey(r.repo.id, e.Issue.Number).subject(jobs.Events))
		}
	case "status", "check_run", "check_suite", "workflow_run":
		return r.checkEvent(ctx)
	case "merge_group":
		if e.Action == "checks_requested" {
			r.groupEvent()
		}
	case "push":
		return r.pushEvent(ctx)
	case "repository":
		return r.changeSetup(ctx)
	case "member", "team", "branch_protection_rule", "repository_ruleset":
		if r.repo.mayBeGated() {
			return r.changeSetup(ctx)
		}
	}
	return nil
}

// findRepository notes one that is new, unless the table has another under its name. The listing
// that it starts settles that, and renames too: the name in an event may be an old one.
func (r *router) findRepository(ctx context.Context) (err error) {
	e := r.event
	if _, invalid := pull.ParseRepo(e.Repository.FullName); invalid != nil || e.Repository.ID == 0 {
		return nil //nolint:nilerr // the event is about no repository
	}
	if r.repo, err = findRepository(ctx, r.tx, e.Repository.ID); err != nil {
		return err
	}
	if r.repo.name != e.Repository.FullName || r.repo.installation != e.Installation.ID {
		r.add(installationOf(e.Installation.ID))
	}
	if r.repo.id != 0 {
		return nil
	}
	_, err = r.tx.ExecContext(ctx, `INSERT INTO server_installations (id) VALUES ($1) ON CONFLICT DO NOTHING`, e.Installation.ID)
	if err == nil {
		_, err = r.tx.ExecContext(ctx, `INSERT INTO server_repositories (id, installation_id, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			e.Repository.ID, e.Installation.ID, e.Repository.FullName)
	}
	if err == nil {
		r.repo, err = findRepository(ctx, r.tx, e.Repository.ID)
	}
	return err
}

func (r *router) changeSetup(ctx context.Context) error {
	r.add(sweepOf(r.repo.id))
	_, err := r.tx.ExecContext(ctx, `UPDATE server_repositories SET changes = changes + 1, routine = FALSE WHERE id = $1`, r.repo.id)
	return err
}

func (r *router) pullEvent(ctx context.Context) error {
	e, pr := r.event, r.event.PullRequest
	if !r.repo.mayBeGated() {
		// No event tells of a workflow that was disabled, and a push may have been missed.
		if !r.repo.archived && r.now().Unix()-r.repo.surveyedAt > int64(r.options.SweepEvery.Seconds()) {
			return r.changeSetup(ctx)
		}
		return nil
	}
	// Those at the same commit share a status with it, or did until this push.
	heads, err := findHeads(ctx, r.tx, `repository_id = $1 AND (number = $2 OR sha = $3 OR sha = $4)`, r.repo.id, pr.Number, pr.Head.SHA, e.Before)
	if err != nil {
		return err
	}
	for _, h := range heads {
		r.add(pullKey(r.repo.id, h.number).subject(jobs.Events))
	}
	if login := r.login.Load(); pr.Number <= 0 || e.Action == "closed" && login != nil && e.Sender.Login == *login {
		return nil // if the run that ended it has finished, its head is gone from the table
	}
	r.add(pullKey(r.repo.id, pr.Number).subject(jobs.Events))
	return addHead(ctx, r.tx, r.repo.id, head{pr.Number, pr.Head.SHA, pr.Base.Ref})
}

// checkEvent goes by the commit, since CI's events name no pull request from a fork.
func (r *router) checkEvent(ctx context.Context) error {
	e := r.event
	if !r.repo.mayBeGated() {
		return nil
	}
	if e.showsAction() && !r.options.DryRun {
		if err := r.changeSetup(ctx); err != nil {
			return err
		}
	}
	if e.WorkflowRun.Event == "merge_group" {
		r.groupEvent()
		return nil
	}
	sha, unfinished := e.check()
	heads, err := findHeads(ctx, r.tx, `repository_id = $1 AND sha = $2`, r.repo.id, sha)
	if err != nil {
		return err
	}
	if len(heads) == 0 && r.repo.queueActive && !unfinished {
		r.add(queueOf(r.repo.id)) // it may be a batch's commit, or the base's
	}
	for _, h := range heads {
		subject := pullKey(r.repo.id, h.number).subject(jobs.Events)
		if unfinished {
			// One more thing to wait for cannot change a status that is pending already.
			pending, err := database.Column[string](ctx, r.tx, `SELECT key FROM server_subjects WHERE key = $1 AND state = $2 AND seq = done AND owner = ''`, subject.Key, pull.Pending)
			if err != nil {
				return err
			} else if len(pending) > 0 {
				continue
			}
		}
		r.add(subject)
	}
	return nil
}

func (r *router) groupEvent() {
	if e, err := actions.ParseEvent(r.event.name, r.event.body); err == nil && e.Group != nil && r.repo.mayBeGated() {
		r.add(key{kind: groupKind, id: r.repo.id, number: e.Group.Number, detail: e.SHA + " " + e.Group.Base}.subject(jobs.Events))
	}
}

func (r *router) pushEvent(ctx context.Context) error {
	e := r.event
	branch, isBranch := strings.CutPrefix(e.Ref, "refs/heads/")
	isDefault := isBranch && branch == e.Repository.DefaultBranch
	if !isBranch || e.mayChangeSetup() {
		if err := r.sharedChange(ctx, isDefault); err != nil {
			return err
		}
	}
	if isDefault && e.mayChangeSetup() {
		return r.changeSetup(ctx)
	}
	if !isBranch || !r.repo.mayBeGated() {
		return nil
	}
	heads, err := findHeads(ctx, r.tx, `repository_id = $1 AND base = $2 LIMIT 1`, r.repo.id, branch)
	if len(heads) > 0 {
		r.add(sweepOf(r.repo.id))
		if r.repo.queueActive {
			r.add(queueOf(r.repo.id))
		}
	}
	return err
}

// sharedChange wakes the users of the pushed ref, under each name by which extends can give it.
func (r *router) sharedChange(ctx context.Context, isDefault bool) error {
	revs, err := database.Column[string](ctx, r.tx, `SELECT DISTINCT rev FROM server_shared WHERE source = $1`, strings.ToLower(r.repo.name))
	for _, rev := range revs {
		if rev == "HEAD" && isDefault || strings.HasSuffix("/"+r.event.Ref, "/"+rev) {
			r.add(key{kind: sharedKind, id: r.repo.id, detail: rev}.subject(jobs.Events))
		}
	}
	return err
}
