//go:build !noserver

package server

import (
	"context"
	"fmt"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
	"github.com/regate-dev/regate/internal/server/pages"
)

// This file has what a person can ask of the server through its pages.

// ErrNotGated is the error of asking about a repository that the server does not gate.
var ErrNotGated = pages.ErrNotGated

func (s *Server) gatedRepository(ctx context.Context, name pull.Repo) (repository, error) {
	repo, err := s.holderOf(ctx, name.String())
	if err == nil && !repo.mayBeGated() {
		err = fmt.Errorf("%s: %w", name, ErrNotGated)
	}
	return repo, err
}

// Judge has a pull request judged afresh, as an event would. It returns once the request is stored.
func (s *Server) Judge(ctx context.Context, ref pull.Ref) error {
	repo, err := s.gatedRepository(ctx, ref.Repo)
	if err != nil {
		return err
	}
	return s.wake(ctx, pullKey(repo.id, ref.Number).subject(jobs.Events))
}

// ResolvePolicy adds to a repository's own files the shared ones that a run would add, read with that repository's token.
func (s *Server) ResolvePolicy(ctx context.Context, name pull.Repo, own engine.Source) (engine.Source, error) {
	repo, err := s.gatedRepository(ctx, name)
	if err != nil {
		return own, err
	}
	r := &run{Server: s, key: key{id: repo.id}, log: s.log, meter: &meter{}}
	switch ok, err := r.enterRepository(ctx); {
	case jobs.IsSnooze(err):
		return own, fmt.Errorf("the server cannot ask GitHub at the moment; try again later: %w", pull.ErrRateLimited)
	case err != nil:
		return own, err
	case !ok:
		return own, fmt.Errorf("%s: %w", name, ErrNotGated)
	}
	source, err := policy.Resolve(ctx, r.client.ReadConfig, own)
	if over := r.sources().Over; over != nil && err == nil {
		return over(ctx, source)
	}
	return source, err
}
