package gather

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// SortReports says what later runs must remember of report files. held are those of
// earlier runs that this one lacks, and those of the caller's that hold the head.
// clean are the caller's others, first those that held it before.
func (c *Case) SortReports(ctx context.Context) (held, clean []string, err error) {
	var given []string
	for _, report := range c.reports {
		if report.SHA == c.Input.PR.HeadSHA {
			given = append(given, report.Name)
		}
	}
	blamed, err := c.blame(ctx, given)
	held = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Snapshot.MissingReports(), blamed))))
	for _, name := range slices.Concat(c.Snapshot.Memory.Reports.Names, given) {
		if !slices.Contains(held, name) && !slices.Contains(clean, name) {
			clean = append(clean, name)
		}
	}
	return held, clean, err
}

// blame returns those of the given report files that hold the head.
func (c *Case) blame(ctx context.Context, given []string) ([]string, error) {
	withNews := without(given, func(name string) bool { return !hasNews(c.Input, name) })
	if len(given) == 0 {
		return nil, nil
	}
	// Without the repository's own rules, there is no telling that a file is clean.
	if slices.ContainsFunc(c.Decision.Findings, func(f engine.Finding) bool { return f.Rule == "pr.broken_policy" }) {
		return slices.Concat(withNews, c.Snapshot.Memory.Reports.Names), nil
	}
	bare := *c.Snapshot
	bare.Reports, bare.Memory.Reports.Names = bare.Reports[:len(bare.Reports)-len(c.reports)], c.Snapshot.MissingReports()
	lenient, err := c.Engine.Decide(ctx, inputs.Build(&bare, c.Engine.InputOptions()))
	switch {
	case err != nil || !hasMoreHolds(c.Decision, lenient):
		return nil, err
	case len(withNews) == 0: // a repository's own rule may hold on a file that has found nothing
		return given, nil
	}
	return withNews, nil
}

func hasMoreHolds(strict, lenient engine.Decision) bool {
	return slices.ContainsFunc(strict.Findings, func(f engine.Finding) bool {
		return f.Blocks() && !slices.ContainsFunc(lenient.Findings, func(other engine.Finding) bool { return other.Rule == f.Rule && other.Message == f.Message })
	})
}

func hasNews(input *inputs.Input, name string) bool {
	return slices.ContainsFunc(input.Reports, func(r inputs.Report) bool { return r.Name == name && !r.Complete }) ||
		slices.ContainsFunc(input.Lint, func(r inputs.LintReport) bool { return r.Name == name && len(r.Findings) > 0 }) ||
		slices.ContainsFunc(input.Resources, func(r inputs.Resource) bool { return r.Report == name })
}
