//go:build !noserver

package server

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
	"github.com/regate-dev/regate/internal/text"
)

// This file finds the organisation's policy that binds a run.

// orgPolicy returns an owner's policy, or the zero one.
func (s *Server) orgPolicy(owner string) policy.Organization {
	for _, p := range s.options.OrgPolicies {
		if strings.EqualFold(p.Repo.Owner, owner) {
			return p
		}
	}
	return policy.Organization{}
}

// strayPolicy returns a policy on whose owner the App is not installed, as after a
// rename or a typing error, or the zero one. It may be meant for any owner that has none.
func (s *Server) strayPolicy(ctx context.Context) (policy.Organization, error) {
	if len(s.options.OrgPolicies) == 0 {
		return policy.Organization{}, nil
	}
	accounts, err := database.Column[string](ctx, s.db.Read, `SELECT account FROM server_installations`)
	if err != nil {
		return policy.Organization{}, err
	}
	for _, p := range s.options.OrgPolicies {
		if text.ContainsFold(accounts, p.Repo.Owner) {
			continue
		}
		if slices.Contains(accounts, "") { // an event has named an installation that is not read yet
			return p, jobs.Snooze(time.Second)
		}
		return p, nil
	}
	return policy.Organization{}, nil
}

// binding is the policy beneath an owner's repositories. The zero binding is none.
type binding struct {
	policy.Organization
	stray bool
}

func (s *Server) bindingOf(ctx context.Context, owner string) (binding, error) {
	if org := s.orgPolicy(owner); org.Rev != "" {
		return binding{Organization: org}, nil
	}
	org, err := s.strayPolicy(ctx)
	return binding{org, org.Rev != ""}, err
}

// read fails for a stray policy without asking GitHub, where a stranger may have taken its name.
func (b binding) read(ctx context.Context, read policy.Reader) (engine.Source, error) {
	if !b.stray {
		return b.Read(ctx, read)
	}
	cause := &github.Error{Kind: pull.ErrRefused, Message: fmt.Sprintf(
		"the server's --org-policy names %s, but the App is not installed on %s; correct the flag and restart the server, or install the App there", b.Repo, b.Repo.Owner)}
	files, _ := b.Read(ctx, func(context.Context, pull.Repo, string, string) (github.Config, error) { return github.Config{}, cause })
	return files, cause
}

// rememberOrgPolicies fails if an owner has lost the policy of the last start, since its
// pull requests would merge past that policy's locks within seconds.
func (s *Server) rememberOrgPolicies(ctx context.Context) error {
	last, err := s.value(ctx, orgPoliciesValue)
	if err != nil {
		return err
	}
	accounts, err := database.Column[string](ctx, s.db.Read, `SELECT account FROM server_installations`)
	if err != nil {
		return err
	}
	for name := range strings.Lines(last) {
		owner, _, _ := strings.Cut(name, "/")
		if s.orgPolicy(owner).Rev == "" && text.ContainsFold(accounts, owner) && !text.ContainsFold(s.options.DroppedPolicies, owner) {
			return fmt.Errorf("the last start had --org-policy %s, and this one has no policy for %s; give that flag again, or confirm with --drop-org-policy %s",
				strings.TrimSpace(name), owner, owner)
		}
	}
	var names []string
	for _, p := range s.options.OrgPolicies {
		names = append(names, p.String())
	}
	return s.db.Exec(ctx, setValue, orgPoliciesValue, strings.Join(names, "\n"))
}

// followOptions has every repository judged again if what binds it has changed since the last call.
func (s *Server) followOptions(ctx context.Context) error {
	stray, err := s.strayPolicy(ctx)
	if jobs.IsSnooze(err) {
		return nil // the reading of that installation calls this again
	} else if err != nil {
		return err
	}
	options := fmt.Sprint(s.options.DryRun, s.options.OrgPolicies, s.options.Shared, stray)
	if last, err := s.value(ctx, optionsValue); err != nil || last == options {
		return err
	} else if last != "" {
		if err := s.resurvey(ctx, "TRUE"); err != nil {
			return err
		}
	}
	return s.db.Exec(ctx, setValue, optionsValue, options)
}

// checkOrgPolicy returns why the installation's organisation policy does not load, or "".
func (r *run) checkOrgPolicy(ctx context.Context) (problem string, err error) {
	if r.org, err = r.bindingOf(ctx, r.installation.account); err != nil || r.org.Rev == "" {
		return "", err
	}
	cause := r.loadOrgPolicy(ctx)
	if cause == nil || pull.IsTransient(cause) {
		return "", cause
	}
	problem = fmt.Sprintf("the organisation's policy %s does not load, so every gated pull request of %s is held: %v", r.org, r.installation.account, cause)
	r.log.Error(problem)
	return problem, nil
}

func (r *run) loadOrgPolicy(ctx context.Context) (err error) {
	client := r.client
	if !r.org.stray {
		if r.repo, err = first(findRepositories(ctx, r.db.Read, `installation_id = $1 AND lower(name) = $2`, r.installation.id, strings.ToLower(r.org.Repo.String()))); err != nil {
			return err
		} else if r.repo.id == 0 {
			return fmt.Errorf("the App's installation has no repository %s; add it there, or correct --org-policy", r.org.Repo)
		}
		if client, err = r.repositoryClient(ctx); err != nil {
			return err
		}
	}
	files, err := r.org.read(ctx, client.ReadConfig)
	if err == nil {
		_, err = r.policies.Load(files)
	}
	return err
}
