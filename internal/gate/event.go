package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
)

func (j *job) handleEvent(ctx context.Context) error {
	event := j.request.Event
	// Report files come from the job's own checkout, and the head may have moved since.
	reports := slices.Clone(j.request.Reports)
	for i := range reports {
		reports[i].SHA = event.SHA
	}
	numbers, err := j.session.FindPulls(ctx, j.request.Repo, event)
	for _, number := range numbers {
		if len(reports) > 0 {
			j.request.reports[number] = reports
		}
		j.Add(j.runOne(ctx, j.newTask(number, event.SHA)))
	}
	if err != nil && len(numbers) == 0 {
		// The commit may be some pull request's head, with a status that this event outdates.
		j.postError(ctx, &Result{Ref: j.ref(0), Err: err}, event.SHA, true, own.Link{Page: j.RunURL})
	}
	// An event about a commit that is no pull request's head may be CI's result for a staging commit.
	if err != nil || event.ReadOnly || len(numbers) == 0 && !event.ByCommit && !j.request.followUp {
		return err
	}
	return j.advanceQueues(ctx, false)
}

// judgeGroup decides the pull requests of a merge group again, and posts the
// worst of their statuses on the group's commit, where GitHub's queue waits for it.
func (j *job) judgeGroup(ctx context.Context) error {
	event := j.request.Event
	tasks, err := j.decideGroup(ctx)
	if err != nil {
		j.postError(ctx, &Result{Ref: j.ref(event.Group.Number), Err: err}, event.SHA, false, own.Link{Page: j.RunURL})
	}
	if err != nil || len(tasks) == 0 {
		return err
	}
	var members []plan.Facts
	for _, t := range tasks {
		members = append(members, t.facts())
		j.Add(t.Result)
	}
	last := &j.Results[len(j.Results)-1]
	last.Status = plan.GroupStatus(members, j.page(last.Ref))
	if statuses, err := j.Client.Statuses(ctx, j.request.Repo, event.SHA); err != nil || !plan.SameStatus(shown.Status(statuses), last.Status) {
		last.Err = j.post(ctx, last, event.SHA, last.Status)
	}
	return nil
}

// decideGroup decides and records those of the group's pull requests that are open.
func (j *job) decideGroup(ctx context.Context) (tasks []*task, err error) {
	group := j.request.Event.Group
	numbers, err := j.Client.MergeGroup(ctx, j.request.Repo, group.Base, group.Number)
	if err = cmp.Or(j.Fault, err); err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		numbers = []int{group.Number} // the queue may list it later than the event arrives
	}
	for _, number := range numbers {
		t := j.newTask(number, "")
		j.request.reports[number] = j.request.Reports // made on the group's commit, they describe each of its heads
		if err := j.decide(ctx, t, j.Client.Gather); err != nil {
			return nil, err
		}
		t.adopt(plan.Plan{Record: true, Status: report.Status(t.Decision)})
		if t.Input.PR.State == "open" {
			tasks = append(tasks, t)
		}
	}
	j.recordDecisions(ctx, tasks)
	for _, t := range tasks {
		err = cmp.Or(err, t.Err)
	}
	return tasks, err
}
