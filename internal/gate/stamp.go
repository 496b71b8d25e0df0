package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/lazy"
)

// A status's link ends in a stamp: a digest of the outline that it was posted
// for. A sweep reads all outlines in bulk, and so knows which pull requests need
// no second look, with no state of its own.
const (
	stampPrefix = "#regate-"
	// retryMark ends the stamp of a pull request that each sweep must judge again.
	retryMark = "-retry"
)

// factsDigest covers the outline and what the policy makes of it, so that it
// changes with the facts, the policy, and the time where that matters.
func (g *Gate) factsDigest(ctx context.Context, pull *github.Pull) (string, error) {
	outline, err := g.Outline(ctx, pull)
	if err != nil {
		return "", err
	}
	decision, err := outline.Engine.Decide(ctx, outline.Input)
	if err != nil {
		return "", err
	}
	place, err := g.queueFacts(ctx, pull, outline.Settings.Queue.Enabled)
	if err != nil {
		return "", err
	}
	// What comments say is in the Input as commands, reports and blockers.
	input := *outline.Input
	input.Now, input.Comments = time.Time{}, nil
	return digest(input, decision, pull.MergeState == "behind", pull.Methods, pull.HasQueue, pull.Queued, pull.Below, pull.SharesHead, place), nil
}

func digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // an Input and a Decision are made to be JSON
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

func settledStamp(facts, state string, comments []string) string {
	return digest(facts, state, strings.Join(comments, "\x00"))
}

func retryStamp(facts, state string) string {
	return digest(facts, state) + retryMark
}

func stampOf(address string) string {
	_, stamp, _ := strings.Cut(address, stampPrefix)
	return stamp
}

// stampStatus includes the comment that is about to be written, so that a run
// killed before that leaves a stamp that does not fit.
func (p *pass) stampStatus() {
	stamp := settledStamp(p.facts, p.Status.State, p.wantedComments())
	switch {
	case len(p.Pull.SharesHead) > 0:
		stamp = "" // one status cannot vouch for several pull requests
	case p.unfinished(), p.unseen, p.Pull.Queued, p.queueing.due, p.mayChangeUnseen():
		stamp = retryStamp(p.facts, p.Status.State)
	}
	p.Status.TargetURL = cmp.Or(p.RunURL, p.Input.PR.URL)
	if stamp != "" {
		p.Status.TargetURL += stampPrefix + stamp
	}
}

var (
	readsTime    = lazy.New(`\binput\.now\b|\bage\(`)
	readsPatches = lazy.New(`\.(added|removed|old_path|lint|resources|reports|unexplained)\b`)
)

// mayChangeUnseen reports whether the decision can change while the outline's
// does not: a request failed, or a rule combines the time with what outlines lack.
func (p *pass) mayChangeUnseen() bool {
	var rego string
	for _, file := range p.Engine.Bundle().Policies {
		rego += file.Text
	}
	return len(p.Snapshot.Unknown) > 0 || (readsTime().MatchString(rego) && readsPatches().MatchString(rego)) ||
		slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool { return !f.Until.IsZero() })
}

// freshness says how a pull request stands to its status.
type freshness int

const (
	changed freshness = iota
	// outstanding means that nothing has changed, but it has the retry mark.
	outstanding
	settled
)

func (g *Gate) freshness(ctx context.Context, pull *github.Pull) freshness {
	facts, err := g.factsDigest(ctx, pull)
	if err != nil {
		return changed // judging it in full reports the error
	}
	shown := ownStatus(pull.Snapshot.Statuses)
	switch stampOf(shown.TargetURL) {
	case settledStamp(facts, shown.State, ownComments(pull).bodies()):
		return settled
	case retryStamp(facts, shown.State):
		return outstanding
	}
	return changed
}
