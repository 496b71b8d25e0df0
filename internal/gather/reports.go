package gather

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// HeldReports returns the report files whose bad news later runs must remember:
// those of earlier runs that this one lacks, and those of the caller's that hold the head.
func (c *Case) HeldReports(ctx context.Context) ([]string, error) {
	held := c.Snapshot.MissingReports()
	var given []string
	for _, report := range c.reports {
		if report.SHA == c.Input.PR.HeadSHA {
			given = append(given, report.Name)
		}
	}
	if len(given) == 0 {
		return held, nil
	}
	bare := *c.Snapshot
	bare.Reports, bare.Memory.Reports.Names = bare.Reports[:len(bare.Reports)-len(c.reports)], held
	lenient, err := c.Engine.Decide(ctx, inputs.Build(&bare, c.Engine.InputOptions()))
	if err != nil || !hasMoreHolds(c.Decision, lenient) {
		return held, err
	}
	// A repository's own rule may hold on a file that has found nothing.
	if blamed := without(given, func(name string) bool { return !hasNews(c.Input, name) }); len(blamed) > 0 {
		given = blamed
	}
	return slices.Compact(slices.Sorted(slices.Values(append(held, given...)))), nil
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
