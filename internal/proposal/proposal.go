// Package proposal tries the settings and policies that a pull request proposes, for a job's summary.
package proposal

import (
	"context"
	"fmt"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/subset"
)

// Anyone can open such a pull request, so a job spends little on them all.
const maxProposals = 3

var proposalBounds = audit.Bounds{Decisions: 2000, Time: time.Minute}

// Summary says, for each pull request that edits the settings or policies,
// whether they load and what they would have changed. It runs strangers' Rego,
// so call it after all writes to GitHub. The store is nil if auditing is off.
func Summary(ctx context.Context, read policy.Reader, store *audit.Store, results []gate.Result) (summary string) {
	results = subset.Where(results, func(r gate.Result) bool { return r.Decision.Verdict != "" && policy.EditedBy(r.Input) })
	for i, r := range results {
		summary += fmt.Sprintf("\n#### The settings and policies that #%d proposes\n\n", r.Ref.Number)
		if i < maxProposals {
			summary += try(ctx, read, store, r)
		} else {
			summary += view.Untried(fmt.Errorf("a job tries those of %d pull requests; check this one out and run regate backtest", maxProposals))
		}
	}
	return summary
}

func try(ctx context.Context, read policy.Reader, store *audit.Store, r gate.Result) string {
	if store != nil {
		store = store.Narrow(r.Ref.Repo.String()) // the summary's readers may have no access to the store's other repositories
	}
	section := make(chan string, 1)
	go func() {
		source, err := policy.Proposed(ctx, read, r.Ref.Repo, r.Input.PR, r.Settings)
		if err != nil {
			section <- view.Untried(err)
			return
		}
		section <- view.Proposal(ctx, store, source, proposalBounds)
	}()
	select {
	case text := <-section:
		return text
	case <-ctx.Done():
		return view.Untried(ctx.Err())
	case <-time.After(2 * proposalBounds.Time): // compiling has no deadline of its own
		return view.Untried(fmt.Errorf("they take over %v to load", proposalBounds.Time))
	}
}
