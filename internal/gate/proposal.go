package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/judge"
)

// Anyone can open such a pull request, so a job spends little on them all.
const maxProposals = 3

var proposalBounds = audit.Bounds{Decisions: 2000, Time: time.Minute}

// Proposals says, for each pull request that edits the settings or policies,
// whether they load and what they would have changed. It runs strangers' Rego,
// so it is for after all else is done.
func (g *Gate) Proposals(ctx context.Context, results []Result) (summary string) {
	results = slices.DeleteFunc(slices.Clone(results), func(r Result) bool {
		return r.Decision.Verdict == "" || !slices.ContainsFunc(r.Input.Files, editsPolicy)
	})
	for i, r := range results {
		summary += fmt.Sprintf("\n#### The settings and policies that #%d proposes\n\n", r.Ref.Number)
		if i < maxProposals {
			summary += g.proposal(ctx, r)
		} else {
			summary += view.Untried(fmt.Errorf("a job tries those of %d pull requests; check this one out and run regate backtest", maxProposals))
		}
	}
	return summary
}

func (g *Gate) proposal(ctx context.Context, r Result) string {
	section := make(chan string, 1)
	go func() {
		source, err := g.proposed(ctx, r)
		if err != nil {
			section <- view.Untried(err)
			return
		}
		section <- view.Proposal(ctx, g.Store, source, proposalBounds)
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

func editsPolicy(file inputs.File) bool {
	return slices.ContainsFunc([]string{file.Path, file.OldPath}, func(path string) bool {
		return path == ".github/regate.yml" || path == ".github/regate.yaml" || strings.HasPrefix(path, ".github/regate/")
	})
}

func (g *Gate) proposed(ctx context.Context, r Result) (engine.Source, error) {
	files, err := g.Client.ReadConfig(ctx, r.Ref.Repo, r.Input.PR.HeadSHA, "")
	if err != nil {
		return engine.Source{}, err
	}
	source, err := judge.SourceOf(files, "")
	if err != nil {
		return source, err
	}
	settings, err := judge.SettingsOf(source.Settings)
	if err != nil {
		return source, nil //nolint:nilerr // loading them reports it
	}
	// Errors quote the files, and the token may see repositories that the author may not.
	if settings.Extends != "" && settings.Extends != r.Settings.Extends && r.Input.PR.Fork {
		return source, errors.New("a new extends is not followed for a fork")
	}
	return judge.Extend(ctx, g.Connect, source)
}
