package inputs

import (
	"slices"
	"strings"
)

// workflowPaths gives each Actions check its workflow's file.
func (b *builder) workflowPaths() {
	for i, check := range b.in.Checks {
		for _, run := range byID(b.snap.WorkflowRuns, func(run RawWorkflowRun) int64 { return run.ID }) {
			// Without ids, the time tells apart the runs of two workflows that share a name.
			alike := run.Name == check.Workflow && run.Event == check.Event && (check.Kind == "check_run" || run.CreatedAt.Equal(check.StartedAt))
			if check.RunID != 0 && check.RunID == run.ID || check.RunID == 0 && alike {
				// The path of a workflow that a ruleset requires ends in @REF.
				b.in.Checks[i].WorkflowPath, _, _ = strings.Cut(run.Path, "@")
			}
		}
		if check.Kind == "workflow_run" && b.in.Checks[i].WorkflowPath == "" && slices.Contains(b.opts.Reads, "checks.workflow_path") {
			b.unknown("workflow_paths", "the snapshot has no path for the workflow %s", check.Name)
		}
	}
}
