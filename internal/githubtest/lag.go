package githubtest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file holds the ways in which GitHub lags behind its own changes. Each lag
// ends after a time or a number of requests, whichever comes first, since a
// program that sleeps on the real clock does not move the server's.

const (
	statusLag = 10 * time.Second
	// mergeabilityLag outlasts the three seconds that other tools found too short.
	mergeabilityLag   = 10 * time.Second
	mergeabilityReads = 5
	baseLag           = 25 * time.Second
	baseRefusals      = 3
)

// NoLag makes the server notice every change at once. By default, like GitHub:
//
//   - a merge just after a required status was posted through the API is refused once as pending;
//   - a merge leaves the mergeability of the other pull requests into that branch unknown for a while;
//   - and their merges are refused, up to three times, with "Base branch was modified".
func (s *Server) NoLag() {
	defer s.look()()
	s.noLag = true
}

// lag lasts until a time, and for at most some more requests.
type lag struct {
	until    time.Time
	requests int
}

func (s *Server) newLag(d time.Duration, requests int) lag {
	if s.noLag {
		return lag{}
	}
	return lag{s.now.Add(d), requests}
}

func (l *lag) active(now time.Time) bool { return l.requests > 0 && now.Before(l.until) }

// hit counts a request, and reports whether the lag affects it.
func (l *lag) hit(now time.Time) bool {
	active := l.active(now)
	l.requests--
	return active
}

// lagAfterMerge starts the lags of the pull requests into a branch that has just had a merge.
func (r *Repo) lagAfterMerge(branch string) {
	for _, p := range r.pulls {
		if !p.closed && p.base == branch {
			if p.mergeabilityLag.requests < mergeabilityReads || !p.mergeabilityLag.active(r.server.now) {
				p.mergeabilityLag = r.server.newLag(mergeabilityLag, mergeabilityReads)
			}
			p.baseLag = r.server.newLag(baseLag, baseRefusals)
		}
	}
}

// lagAfterStatus starts the lag of the pull requests that require a status just posted.
func (r *Repo) lagAfterStatus(sha, context string) {
	for _, p := range r.pulls {
		required := slices.ContainsFunc(p.rules().RequiredChecks, func(name string) bool { return strings.EqualFold(name, context) })
		if p.head == sha && required {
			p.statusLag = r.server.newLag(statusLag, 1)
		}
	}
}

// lagRefusal returns why a merge that the rules allow is refused for the moment, or "".
func (p *Pull) lagRefusal(login string) string {
	now, rules := p.repo.server.now, p.rules()
	switch {
	case p.baseLag.hit(now):
		return "Base branch was modified. Review and try the merge again."
	case p.mergeabilityLag.active(now):
		return "Pull Request is not mergeable"
	case !slices.Contains(rules.Bypass, login) && p.statusLag.hit(now):
		return rules.violation(fmt.Sprintf("1 of %d required status checks are pending.", len(rules.RequiredChecks)))
	}
	return ""
}
