package revive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/text"
)

// Wait is a pull request and one thing that it waits for.
type Wait struct {
	Repository string `json:"repository"`
	Number     int    `json:"number"`
	Title      string `json:"title"`
	URL        string `json:"url"`
	// State is held, parked, closed, or due for a closed one that the next sweep takes up.
	State   string         `json:"state"`
	Blocker inputs.Blocker `json:"blocker"`
}

// Blocked lists what waits on what, by pull request, and writes nothing. With
// an error it returns what it could find.
func Blocked(ctx context.Context, s *gather.Session, repo pull.Repo) (found []Wait, err error) {
	listing, err := s.Client.List(ctx, repo, nil)
	open := listing.Open
	if err != nil && len(open) == 0 {
		return nil, err
	}
	closes, closedErr := s.Closes(ctx, repo, listing.Closed)
	err = errors.Join(err, closedErr)
	var pulls []*github.Pull
	for _, closed := range closes {
		if closed.Update != nil && !closed.Update.Dropped && !hasSuccessor(closed, open) {
			pulls = append(pulls, closed.Pull)
		}
	}
	for _, read := range slices.Concat(open, pulls) {
		more, pullErr := waitsOf(ctx, s, read)
		found, err = append(found, more...), errors.Join(err, pullErr)
	}
	slices.SortStableFunc(found, func(x, y Wait) int { return cmp.Compare(x.Number, y.Number) })
	return found, err
}

func waitsOf(ctx context.Context, s *gather.Session, read *github.Pull) (found []Wait, err error) {
	outline, err := s.Outline(ctx, read)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", read.Ref, err)
	}
	input, decision := outline.Input, outline.Decision
	if outline.Broken != nil {
		err = fmt.Errorf("%s may wait for more than is listed: %w", read.Ref, outline.Broken)
	}
	for _, fact := range input.Unknown {
		if slices.Contains([]string{"comments", "reviews", "permissions", "policy", "earlier_closes"}, fact.What) {
			err = fmt.Errorf("%s may wait for more than is listed: %s", read.Ref, fact.Why)
		}
	}
	return Waits(input, decision), err
}

// Waits lists the blockers that a decision waits for.
func Waits(input *inputs.Input, decision engine.Decision) (found []Wait) {
	closed := input.PR.State != "open"
	for _, blocker := range input.Blockers {
		i := slices.IndexFunc(decision.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker == blocker.Target })
		wait := Wait{Repository: input.Repository, Number: input.PR.Number, Title: input.PR.Title, URL: input.PR.URL, State: "held", Blocker: blocker}
		switch {
		case closed && !plan.Waits(decision):
			wait.State = "due"
		case i < 0:
			continue
		case closed:
			wait.State = "closed"
		case len(decision.Findings[i].Labels) > 0:
			wait.State = "parked"
		}
		found = append(found, wait)
	}
	return found
}

// WaitRows makes the table of regate blocked.
func WaitRows(waits []Wait) [][]string {
	rows := [][]string{{"PR", "TITLE", "IS", "WAITS FOR", "UPSTREAM", "SINCE", "BY"}}
	for _, w := range waits {
		b := w.Blocker
		rows = append(rows, []string{
			fmt.Sprint(w.Number), text.Shorten(text.Line(w.Title), 40), w.State, b.Target,
			strings.TrimSpace(b.State + " " + b.ReleasedIn), b.Since.Format(time.DateOnly), cmp.Or(b.By, b.Source),
		})
	}
	return rows
}
