package gather

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/subset"
)

// ClassifyReports says what later runs must remember of report files. held are those of
// earlier runs that this one lacks, and those of the caller's that hold the head.
// clean are the caller's others, first those that held it before.
func (c *Case) ClassifyReports(ctx context.Context) (held, clean []string, err error) {
	var given []string
	for _, report := range c.reports {
		if report.SHA == c.Input.PR.HeadSHA {
			given = append(given, report.Name)
		}
	}
	holding, err := c.holdingReports(ctx, given)
	held = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Snapshot.MissingReports(), holding))))
	for _, name := range slices.Concat(c.Snapshot.Memory.Reports.Names, given) {
		if !slices.Contains(held, name) && !slices.Contains(clean, name) {
			clean = append(clean, name)
		}
	}
	return held, clean, err
}

// holdingReports returns those of the given report files that hold the head. It decides
// again without the files, and sees whether a hold goes away.
func (c *Case) holdingReports(ctx context.Context, given []string) ([]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	withFindings := subset.Where(given, func(name string) bool { return hasFindings(c.Input, name) })
	// Without the repository's own rules, there is no telling that a file is clean.
	if slices.ContainsFunc(c.Decision.Findings, func(f engine.Finding) bool { return f.Rule == "pr.broken_policy" }) {
		return slices.Concat(withFindings, c.Snapshot.Memory.Reports.Names), nil
	}
	withoutFiles := *c.Snapshot
	withoutFiles.Reports, withoutFiles.Memory.Reports.Names = withoutFiles.Reports[:len(withoutFiles.Reports)-len(c.reports)], c.Snapshot.MissingReports()
	lenient, err := c.Engine.Decide(ctx, inputs.Build(&withoutFiles, c.Engine.InputOptions()))
	switch {
	case err != nil || !hasMoreHolds(c.Decision, lenient):
		return nil, err
	case len(withFindings) == 0: // a repository's own rule may hold on a file that has found nothing
		return given, nil
	}
	return withFindings, nil
}

func hasMoreHolds(strict, lenient engine.Decision) bool {
	return slices.ContainsFunc(strict.Findings, func(f engine.Finding) bool {
		return f.Blocks() && !slices.ContainsFunc(lenient.Findings, func(other engine.Finding) bool { return other.Rule == f.Rule && other.Message == f.Message })
	})
}

// hasFindings reports whether a report file has a finding or a resource, or could not be read whole.
func hasFindings(input *inputs.Input, name string) bool {
	return slices.ContainsFunc(input.Reports, func(r inputs.Report) bool { return r.Name == name && !r.Complete }) ||
		slices.ContainsFunc(input.Lint, func(r inputs.LintReport) bool { return r.Name == name && len(r.Findings) > 0 }) ||
		slices.ContainsFunc(input.Resources, func(r inputs.Resource) bool { return r.Report == name })
}
