package trial

import (
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/subset"
)

// rewindChecks sets the statuses, check runs and workflow runs to what they were at s.Now.
func rewindChecks(s *inputs.Snapshot, past *github.Past) {
	if s.Statuses != nil {
		s.Statuses = statusesAt(past.Statuses, s.Now)
	}
	if s.CheckRuns == nil {
		return
	}
	// The end itself starts workflows, within the same second.
	started := map[int64]bool{0: true} // 0 is the run of a check from outside Actions
	s.WorkflowRuns = subset.Without(s.WorkflowRuns, func(run inputs.RawWorkflowRun) bool {
		started[run.ID] = run.CreatedAt.Before(s.Now)
		return !started[run.ID]
	})
	attempts := subset.Where(past.Attempts, func(a github.Attempt) bool { return started[a.RunID] })
	s.CheckRuns = checkRunsAt(attempts, s.Now)
	for i, run := range s.WorkflowRuns {
		s.WorkflowRuns[i] = workflowRunAt(run, attempts, s.CheckRuns, s.Now)
	}
}

// statusesAt returns each context's status at a time, from a list that is newest first.
func statusesAt(all []inputs.RawStatus, at time.Time) []inputs.RawStatus {
	statuses, seen := []inputs.RawStatus{}, map[string]bool{}
	for _, status := range all {
		if context := strings.ToLower(status.Context); !status.CreatedAt.After(at) && !seen[context] {
			statuses, seen[context] = append(statuses, status), true
		}
	}
	return statuses
}

func sameCheck(x, y inputs.RawCheckRun) bool {
	return x.Name == y.Name && x.RunID == y.RunID && x.App == y.App && x.CheckSuite == y.CheckSuite
}

// checkRunsAt returns the attempts that had started by a time, as they then stood.
func checkRunsAt(attempts []github.Attempt, at time.Time) []inputs.RawCheckRun {
	runs := []inputs.RawCheckRun{}
	for _, attempt := range attempts {
		run := attempt.RawCheckRun
		// GitHub does not say when a run was queued. One that repeats another is taken to be later.
		repeats := run.StartedAt.IsZero() && slices.ContainsFunc(runs, func(other inputs.RawCheckRun) bool { return sameCheck(run, other) })
		if run.StartedAt.After(at) || repeats {
			continue
		}
		if attempt.CompletedAt.After(at) {
			run.Status, run.Conclusion = "in_progress", ""
		}
		runs = append(slices.DeleteFunc(runs, func(other inputs.RawCheckRun) bool { return sameCheck(run, other) }), run)
	}
	return runs
}

// workflowRunAt works a run's state out from its jobs, if any of them changed after a time.
func workflowRunAt(run inputs.RawWorkflowRun, attempts []github.Attempt, then []inputs.RawCheckRun, at time.Time) inputs.RawWorkflowRun {
	jobs := subset.Where(then, func(job inputs.RawCheckRun) bool { return job.RunID == run.ID })
	later := subset.Where(attempts, func(a github.Attempt) bool {
		return a.RunID == run.ID && (a.StartedAt.IsZero() || a.StartedAt.After(at) || a.CompletedAt.After(at))
	})
	if len(later) == 0 {
		return run
	}
	run.Status, run.Conclusion = "completed", "success"
	for _, job := range jobs {
		if !slices.Contains([]string{"", "success", "skipped", "neutral"}, job.Conclusion) {
			run.Conclusion = job.Conclusion
		}
	}
	isUnfinished := func(job inputs.RawCheckRun) bool { return job.Status != "completed" }
	hadNotStarted := func(a github.Attempt) bool {
		return !slices.ContainsFunc(jobs, func(job inputs.RawCheckRun) bool { return job.Name == a.Name })
	}
	if slices.ContainsFunc(jobs, isUnfinished) || slices.ContainsFunc(later, hadNotStarted) {
		run.Status, run.Conclusion = "in_progress", ""
	}
	return run
}

// checksDoneAt returns when the last of a rewound snapshot's checks finished. It is zero if there are none, or one had not.
func checksDoneAt(s *inputs.Snapshot, past *github.Past) (done time.Time) {
	for _, attempt := range past.Attempts {
		i := slices.IndexFunc(s.CheckRuns, func(run inputs.RawCheckRun) bool { return run.ID == attempt.ID })
		switch {
		case i < 0 || own.Workflow(attempt.Workflow):
		case s.CheckRuns[i].Status != "completed":
			return time.Time{}
		case attempt.CompletedAt.After(done):
			done = attempt.CompletedAt
		}
	}
	for _, status := range s.Statuses {
		switch {
		case own.Check(status.Context):
		case status.State == "pending":
			return time.Time{}
		case status.CreatedAt.After(done):
			done = status.CreatedAt
		}
	}
	return done
}
