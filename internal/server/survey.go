//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"fmt"
	"path"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/doctor"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/workflow"
)

// This file finds out whether a repository is gated. The answer is stored, so
// that a failed read never puts a status on one that did not ask for regate.

// isGated surveys the repository first if an event may have changed the answer. With an error it gives the last answer.
func (r *run) isGated(ctx context.Context) (gated bool, err error) {
	if r.repo.surveyed < r.repo.changes {
		was := r.repo
		if err = r.survey(ctx); err != nil {
			r.repo = was
		}
	}
	return r.repo.state == StateGated, err
}

// sharedPolicy is a revision of a repository that a policy was read from.
type sharedPolicy struct{ source, rev string }

func (r *run) survey(ctx context.Context) error {
	repo, was := r.repo.repo(), r.repo
	settings, workflows, err := r.readSetup(ctx)
	if err != nil {
		return err
	}
	// One that cannot be read is noted too, since the push that mends it must reach the repository.
	uses := map[sharedPolicy]bool{}
	read := func(ctx context.Context, source pull.Repo, rev, dir string) (github.Config, error) {
		uses[sharedPolicy{strings.ToLower(source.String()), rev}] = true
		return r.client.ReadConfig(ctx, source, rev, dir)
	}
	if _, err := policy.Resolve(ctx, read, engine.Source{Settings: settings}); pull.IsTransient(err) {
		return err
	}
	files, err := r.org.read(ctx, read)
	if pull.IsTransient(err) {
		return err
	}
	// While the organisation's policy is broken, those that it named stay gated.
	if named, invalid := policy.Names(files, repo); err == nil && invalid == nil {
		r.repo.named = named
	} else if len(settings) == 0 && !r.repo.named {
		r.log.Warn(r.repo.name + " is left alone until the organisation's policy loads and says whether it is gated")
	}
	r.repo.state, r.repo.workflow = StateUngated, ""
	if len(settings) > 0 || r.repo.named {
		if r.repo.workflow, err = r.findAction(ctx, workflows); err != nil {
			return err
		}
		// A dry run writes nothing, so it can judge beside the Action.
		if r.repo.state = StateGated; r.repo.workflow != "" && !r.options.DryRun {
			r.repo.state = StateAction
		}
	}
	if r.repo.state != was.state {
		r.logState()
	}
	return r.db.Update(ctx, func(tx *sql.Tx) error { return r.saveSurvey(ctx, tx, uses) })
}

func (r *run) logState() {
	log := r.log.WithField("state", r.repo.state)
	switch r.repo.state {
	case StateGated:
		log.Info(r.repo.name + " is gated")
	case StateUngated:
		log.Info(r.repo.name + " is not gated: it has no .github/regate.yml, and no organisation policy names it")
	case StateAction:
		log.Warn(r.repo.name + ": " + standingBack(r.repo.workflow))
	}
}

func standingBack(workflow string) string {
	return fmt.Sprintf("the server stands back, because %s still runs the Action; delete or disable that workflow", workflow)
}

// readSetup reads the default branch's settings and workflows in one request.
func (r *run) readSetup(ctx context.Context) (settings []engine.File, workflows map[string][]byte, err error) {
	repo := r.repo.repo()
	paths := []github.PathQuery{{Path: workflow.Dir, Detail: github.DetailText}, {Path: ".github/regate.yml", Detail: github.DetailText}, {Path: ".github/regate.yaml", Detail: github.DetailText}}
	_, entries, err := r.client.ReadPaths(ctx, repo, "HEAD", paths)
	if err != nil || len(entries) == 0 { // an empty repository has no HEAD
		return nil, nil, err
	}
	for i, entry := range entries {
		if i > 0 && entry.IsFile() {
			text, err := r.client.Content(ctx, repo, entry)
			if err != nil {
				return nil, nil, err
			}
			settings = append(settings, engine.File{Name: paths[i].Path, Text: string(text)})
		}
	}
	workflows = map[string][]byte{}
	for name, entry := range entries[0].Children() {
		if entry.IsFile() && workflow.IsFile(name) {
			if workflows[path.Join(workflow.Dir, name)], err = r.client.Content(ctx, repo, entry); err != nil {
				return nil, nil, err
			}
		}
	}
	return settings, workflows, nil
}

// findAction returns the path of an enabled workflow that runs regate, or "".
func (r *run) findAction(ctx context.Context, files map[string][]byte) (string, error) {
	workflows, _ := workflow.Parse(files) // GitHub does not run those that do not parse
	if doctor.GateWorkflow(workflows) == "" {
		return "", nil
	}
	disabled, err := r.client.DisabledWorkflows(ctx, r.repo.repo())
	if err != nil && !github.IsPermanentRefusal(err) {
		return "", err
	}
	var enabled []workflow.Workflow
	for _, w := range workflows {
		if disabled[w.Path] == "" {
			enabled = append(enabled, w)
		}
	}
	return doctor.GateWorkflow(enabled), nil
}

// saveSurvey gives way to a survey that has seen later changes.
func (r *run) saveSurvey(ctx context.Context, tx *sql.Tx, uses map[sharedPolicy]bool) error {
	result, err := tx.ExecContext(ctx, `
		UPDATE server_repositories SET state = $2, workflow = $3, named = $4, surveyed = $5, surveyed_at = $6 WHERE id = $1 AND surveyed <= $5`,
		r.repo.id, r.repo.state, r.repo.workflow, r.repo.named, r.repo.changes, r.now().Unix())
	if err != nil {
		return err
	}
	if saved, err := result.RowsAffected(); err != nil || saved == 0 {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM server_shared WHERE repository_id = $1`, r.repo.id)
	for use := range uses {
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO server_shared (repository_id, source, rev) VALUES ($1, $2, $3)`, r.repo.id, use.source, use.rev)
		}
	}
	return err
}

// standBack lets go of a pull request in a repository that is not gated. It first
// withdraws a green status of its own, which no bad news would take away any more.
func (r *run) standBack(ctx context.Context) error {
	heads, err := findHeads(ctx, r.db.Read, `repository_id = $1 AND number = $2`, r.repo.id, r.key.number)
	for _, h := range heads {
		if err == nil && !r.options.DryRun {
			err = r.withdrawGreen(ctx, h.sha)
		}
	}
	if err != nil {
		return err
	}
	return r.db.Exec(ctx, `DELETE FROM server_heads WHERE repository_id = $1 AND number = $2`, r.repo.id, r.key.number)
}

func (r *run) withdrawGreen(ctx context.Context, sha string) error {
	status, statuses, err := r.ownStatus(ctx, sha)
	if err != nil || status.State != pull.Success {
		return err
	}
	why := "the server no longer gates this repository"
	if r.repo.state == StateAction {
		why = standingBack(r.repo.workflow)
	}
	_, err = r.client.PostStatus(ctx, r.repo.repo(), sha, plan.Unjudged(pull.Pending, "Not judged: "+why, own.Link{}, statuses))
	return err
}

// ownStatus returns the last status that the App has posted on a commit, and all that anybody has.
func (r *run) ownStatus(ctx context.Context, sha string) (last inputs.RawStatus, all []inputs.RawStatus, err error) {
	if r.login.Load() == nil {
		if err := r.readLogin(ctx); err != nil {
			return last, nil, err
		}
	}
	all, err = r.client.Statuses(ctx, r.repo.repo(), sha)
	ours := subset.Where(all, func(s inputs.RawStatus) bool { return own.Check(s.Context) && s.Creator.Login == *r.login.Load() })
	return shown.Status(ours), all, err
}
