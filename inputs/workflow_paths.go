package inputs

import (
	"slices"
	"strings"
	"time"
)

// workflowPaths gives each Actions check its workflow's file.
func (b *builder) workflowPaths() {
	// Without ids, the time tells apart the runs of two workflows that share a name.
	type runKey struct {
		name, event string
		createdAt   time.Time
	}
	byRunID, byName, byTime := map[int64]string{}, map[runKey]string{}, map[runKey]string{}
	for _, run := range sortedByID(b.snap.WorkflowRuns, func(run RawWorkflowRun) int64 { return run.ID }) {
		// The path of a workflow that a ruleset requires ends in @REF.
		path, _, _ := strings.Cut(run.Path, "@")
		byRunID[run.ID] = path
		byName[runKey{name: run.Name, event: run.Event}] = path
		byTime[runKey{run.Name, run.Event, run.CreatedAt.UTC()}] = path
	}
	for i := range b.in.Checks {
		check := &b.in.Checks[i]
		switch {
		case check.RunID != 0:
			check.WorkflowPath = byRunID[check.RunID]
		case check.Kind == "check_run":
			check.WorkflowPath = byName[runKey{name: check.Workflow, event: check.Event}]
		default:
			check.WorkflowPath = byTime[runKey{check.Workflow, check.Event, check.StartedAt}]
		}
		if check.Kind == "workflow_run" && check.WorkflowPath == "" && slices.Contains(b.opts.Reads, "checks.workflow_path") {
			b.addUnknown("workflow_paths", "the snapshot has no path for the workflow %s", check.Name)
		}
	}
}
