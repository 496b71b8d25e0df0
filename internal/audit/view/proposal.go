package view

import (
	"context"
	"errors"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

// Untried is the section for settings and policies that could not even be read.
func Untried(why error) string {
	return "**They could not be tried:** " + report.Escape(text.Shorten(why.Error(), 4000)) + "\n"
}

// Proposal returns the section of a job summary for a pull request that edits
// the settings or policies: whether they load, and what they would have
// changed. Whatever goes wrong is told there. The store is nil if auditing is off.
func Proposal(ctx context.Context, store *audit.Store, proposed engine.Source, bounds audit.Bounds) string {
	policy, err := engine.Load(proposed)
	if err != nil {
		var lines strings.Builder
		for line := range strings.Lines(text.Shorten(err.Error(), 4000)) {
			lines.WriteString("- " + report.Escape(line) + "\n")
		}
		return "**They do not load.** Once merged, they would hold every pull request.\n\n" + lines.String()
	}
	const loads = "They load, and have no say in this verdict. "
	if store == nil {
		return loads + "With auditing off, there is no past decision to try them on.\n"
	}
	result, err := store.Backtest(ctx, policy, bounds, nil)
	if err != nil && !errors.Is(err, audit.ErrNoStore) {
		return loads + "The back-test failed: " + report.Escape(err.Error()) + "\n"
	}
	return loads + BacktestMarkdown(result)
}
