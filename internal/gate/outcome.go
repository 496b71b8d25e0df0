package gate

import (
	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

// Outcomes returns the results as a command prints them.
func Outcomes(results []Result, dryRun bool) []report.Outcome {
	outcomes := make([]report.Outcome, len(results))
	for i, r := range results {
		o := report.Outcome{
			Repository: r.Ref.Repo.String(), Number: r.Ref.Number, Status: r.Status.State, Description: r.Status.Description,
			Actions: []report.Action{}, DryRun: dryRun, Obstacle: r.Obstacle, Skipped: r.Skipped, Bypass: r.Bypass,
		}
		if r.Snapshot != nil {
			o.Title, o.MergedBy = r.Snapshot.PullRequest.Title, r.Snapshot.PullRequest.MergedBy.Login
		}
		if r.Decision.Verdict != "" {
			o.Decision = &r.Decision
		}
		if r.Err != nil {
			o.Error = r.Err.Error()
		}
		for _, action := range r.Actions {
			o.Actions = append(o.Actions, report.Action{Kind: action.Kind, Error: action.Error, Commit: action.Commit, Detail: action.Detail})
		}
		outcomes[i] = o
	}
	return outcomes
}

// Verdict is the decision's or, for a pull request that a sweep passed over, its status's.
func (r Result) Verdict() engine.Verdict {
	if r.Decision.Verdict == "" && r.Status.State != "" && r.Status.State != pull.Success {
		return engine.VerdictHold
	}
	return r.Decision.Verdict
}
