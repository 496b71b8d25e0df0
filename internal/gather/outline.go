package gather

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/subset"
)

// Outline decides a pull request on its outline (see [github.Pull.Outline]). That
// Decision is never acted on, but its digest changes with the facts. It leaves out
// regate's own status and the label that marks a close, so that writing those changes nothing.
func (s *Session) Outline(ctx context.Context, read *github.Pull) (*Case, error) {
	snapshot := read.Outline()
	snapshot.Statuses = subset.Without(snapshot.Statuses, func(s inputs.RawStatus) bool { return own.Check(s.Context) })
	snapshot.PullRequest.Labels = subset.Without(snapshot.PullRequest.Labels, func(l inputs.RawLabel) bool { return strings.EqualFold(l.Name, own.ClosedLabel) })
	return s.decide(ctx, read, &snapshot, outline, nil)
}

// Digest identifies an outline and what the policy makes of it. So it changes
// with the facts, with the policy, and with the time where that matters.
func (c *Case) Digest() string {
	// What comments say is in the Input as commands, reports and blockers.
	input := *c.Input
	input.Now, input.Comments = time.Time{}, nil
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{input, c.Decision, c.Pull.SharesHead}) // all three are made to be JSON
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// beyondOutline are the paths of the Input that an outline does not fill.
var beyondOutline = []string{"files.added", "files.removed", "files.old_path", "updates", "unexplained", "reports", "lint", "resources"}

// Volatile reports whether a whole case's Decision can change while the digest of
// its outline does not. Each sweep judges such a pull request again.
func (c *Case) Volatile(outline *Case) bool {
	return c.hasFailedRead(outline) || c.dependsOnMoreThan(outline)
}

// hasFailedRead reports whether a read has failed that may work next time, and
// whose failure the outline does not share.
func (c *Case) hasFailedRead(outline *Case) bool {
	if len(c.Snapshot.Unknown) > 0 || c.Snapshot.BehindBy == nil {
		return true
	}
	for target := range outline.Snapshot.Upstream {
		if _, known := c.Snapshot.Upstream[target]; !known {
			return true
		}
	}
	for _, release := range c.Snapshot.Releases {
		inOutline := slices.ContainsFunc(outline.Snapshot.Releases, func(other inputs.Release) bool {
			return other.Name == release.Name && other.To == release.To && other.Status == release.Status
		})
		if !inOutline && (release.Status == "failed" || release.Status == "not_found") {
			return true
		}
	}
	return false
}

// dependsOnMoreThan reports whether the Decision rests on something that can change outside the outline.
func (c *Case) dependsOnMoreThan(outline *Case) bool {
	options, findings := c.Engine.InputOptions(), c.Decision.Findings
	switch {
	case c.DependsOnBase():
	case c.Snapshot.Merging.PolicyError != "": // a repository that it extends can be mended
	case len(c.Input.Merging.Below) > len(outline.Input.Merging.Below):
	case len(c.Input.Blockers) > len(outline.Input.Blockers) && slices.ContainsFunc(findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" }):
	case slices.ContainsFunc(findings, func(f engine.Finding) bool { return !f.Until.IsZero() }):
	case c.Engine.Reads("now") && slices.ContainsFunc(beyondOutline, c.Engine.Reads):
	case len(options.Groups) > 0, slices.Contains(options.Reads, "files.owner_logins"): // people join and leave teams
	case slices.Contains(options.Reads, "pr.updated_at"):
	default:
		return false
	}
	return true
}

// DependsOnBase reports whether the Decision can change merely because the base has moved on.
func (c *Case) DependsOnBase() bool {
	return slices.Contains(c.Engine.InputOptions().Reads, "pr.behind_by") ||
		slices.ContainsFunc(c.Decision.Findings, func(f engine.Finding) bool { return f.UpdateBranch })
}
