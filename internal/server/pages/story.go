//go:build !noserver

package pages

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/subset"
)

// storyStep is one recorded decision on a pull request.
type storyStep struct {
	audit.Step
	// News is what happened before it, and Reason the finding that mattered most.
	News, Reason string
	// Released are the rules that held the step before, and no longer do.
	Released []string
	// Actions leave out the upkeep of regate's status and comment, unless that failed.
	Actions []audit.Done
	Groups  []findingGroup
	// Chosen marks the step that the address names.
	Chosen bool
}

// story returns a page of the steps, the newest first. A link to one record opens the page that has it.
func (v *visit) story(steps []audit.Step, pullPath string) (page paged[storyStep]) {
	steps = slices.Clone(steps)
	slices.Reverse(steps)
	isChosen := func(s audit.Step) bool { return v.Param("record") != "" && strings.HasPrefix(s.ID, v.Param("record")) }
	page.Pager = v.pager("page", len(steps))
	if v.Param("page") == "" {
		page.Pager = v.pagerAt("page", slices.IndexFunc(steps, isChosen)/pageSize+1, len(steps))
	}
	for i := page.Pager.First - 1; i < page.Pager.Last; i++ {
		step := newStoryStep(steps[min(i+1, len(steps)-1)], steps[i], pullPath)
		step.Chosen = isChosen(step.Step)
		page.Items = append(page.Items, step)
	}
	return page
}

func newStoryStep(before, step audit.Step, pullPath string) storyStep {
	s := storyStep{
		Step: step, News: view.News(before, step),
		Groups:  findingLinks{pullPath, step.ID, step.Pull.URL, step.Pull.HeadSHA}.group(step.Decision.Findings),
		Actions: subset.Without(step.Done, func(d audit.Done) bool { return d.Error == "" && (d.Kind == plan.Status || d.Kind == plan.Comment) }),
	}
	holds := report.Holds(step.Decision)
	if reasons := slices.Concat(holds, step.Decision.Findings); len(reasons) > 0 {
		s.Reason = reasons[0].Message
	}
	for _, was := range report.Holds(before.Decision) {
		if !slices.Contains(s.Released, was.Rule) && !slices.ContainsFunc(holds, func(f engine.Finding) bool { return f.Rule == was.Rule }) {
			s.Released = append(s.Released, was.Rule)
		}
	}
	return s
}

// actionNames say in words what an action that succeeded has done.
var actionNames = map[string]string{
	plan.Label: "set a label", plan.Unlabel: "removed a label", plan.RequestReview: "requested a review", plan.Assign: "assigned it",
	plan.Approve: "approved it", plan.Dismiss: "dismissed a review", plan.Close: "closed", plan.Merge: "merged", plan.Reopen: "reopened",
	plan.Enqueue: "joined GitHub's merge queue", plan.Dequeue: "left GitHub's merge queue", plan.UpdateBranch: "updated its branch",
	plan.DeleteBranch: "deleted its branch", plan.RestoreBranch: "restored its branch", plan.AskRebase: "asked for a rebase",
	"queue-join": "joined the queue", "queue-leave": "left the queue", "queue-out": "put out of the queue", "queue-wait": "waits for the next batch",
	"queue-pause": "the queue paused", "queue-resume": "the queue resumed", "queue-test": "testing began", "queue-pass": "the tests passed",
	"queue-fail": "the tests failed", "queue-drop": "its batch was dropped", "queue-land": "its batch landed",
}

var wholeSHA = regexp.MustCompile(`\b([0-9a-f]{7})[0-9a-f]{33}\b`)

func actionText(done audit.Done) string {
	if done.Error == "" {
		done.Kind = cmp.Or(actionNames[done.Kind], done.Kind)
	}
	return wholeSHA.ReplaceAllString(view.ActionWords(done), "$1")
}
