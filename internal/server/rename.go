//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/server/standing"
)

// Records are filed under a repository's name, and GitHub lets a name pass from one
// repository to another. This file keeps the records with the repository's id.

// holderOf returns the repository that the table has under a name, or the zero one.
func (s *Server) holderOf(ctx context.Context, name string) (repository, error) {
	return first(findRepositories(ctx, s.db.Read, `lower(name) = $1`, strings.ToLower(name)))
}

// formerName is where the records of a repository go that has lost its name to another. No account on GitHub can be called so.
func formerName(repo repository) string {
	return fmt.Sprintf("%s_former_%d/%s", repo.repo().Owner, repo.id, repo.repo().Name)
}

// takeName files a listed repository's records under its name. Those of the name's
// last holder go to its formerName, and on from there if a listing ever shows it again.
func (r *run) takeName(ctx context.Context, listed github.InstalledRepository) error {
	name := listed.Repo.String()
	holder, err := r.holderOf(ctx, name)
	if err != nil || holder.id == listed.ID {
		return err
	}
	if holder.id != 0 {
		if err := r.rename(ctx, holder, formerName(holder)); err != nil {
			return err
		}
	}
	was, err := findRepository(ctx, r.db.Read, listed.ID)
	if err != nil || was.id == 0 {
		return err
	}
	return r.rename(ctx, was, name)
}

// rename leaves the row out of use until it is saved as listed. After a crash it can be repeated.
func (r *run) rename(ctx context.Context, repo repository, name string) error {
	r.log.Infof("the records of %s are now filed under %s", repo.name, name)
	if err := r.moveRecords(ctx, repo.name, name); err != nil {
		return err
	}
	return r.db.Exec(ctx, `UPDATE server_repositories SET name = $2, archived = TRUE, activity = '' WHERE id = $1`, repo.id, name)
}

func (s *Server) moveRecords(ctx context.Context, from, to string) error {
	if err := s.db.Update(ctx, func(tx *sql.Tx) error { return standing.Rename(ctx, tx, from, to) }); err != nil {
		return err
	}
	return s.records.Rename(ctx, from, to)
}

// followRename moves what a run has recorded under a name that its repository lost meanwhile.
func (r *run) followRename(ctx context.Context) error {
	now, err := findRepository(ctx, r.db.Read, r.repo.id)
	if err != nil || strings.EqualFold(now.name, r.repo.name) {
		return err
	}
	if holder, err := r.holderOf(ctx, r.repo.name); err != nil || holder.id != 0 {
		return err
	}
	return r.moveRecords(ctx, r.repo.name, now.name)
}
