package advance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/queue"
)

func (a *advance) changed() bool { return !bytes.Equal(a.state.Encode(), a.saved.State.Encode()) }

// dateEvents gives the events that have no time yet the present one, and returns them.
func (a *advance) dateEvents() (events []queue.Event) {
	for _, name := range a.state.Bases() {
		q := a.state[name]
		for i := range q.Events {
			if q.Events[i].Time.IsZero() {
				q.Events[i].Time = a.client.Now().UTC().Truncate(time.Second)
				events = append(events, q.Events[i])
			}
		}
	}
	return events
}

func (a *advance) reportEvents(events []queue.Event) {
	for _, event := range events {
		a.report(event.Pulls, event.Kind, event.Detail)
		if event.Kind == queue.KindUntested {
			a.Session.Log.Warn(event.Detail)
		}
	}
}

func (a *advance) report(pulls []queue.Pull, kind, detail string) {
	for _, member := range pulls {
		a.Runner.Report(member.Number, audit.Action{Kind: kind, Detail: detail})
	}
}

// save stores the state by compare-and-swap. It fails with ErrMoved if another run was first.
func (a live) save(ctx context.Context) error {
	events := a.dateEvents()
	if a.Records == nil {
		a.dropEvents()
	}
	if a.changed() {
		saved, err := a.store.Save(ctx, a.state, commitMessage(events))
		if err != nil {
			return err
		}
		a.saved = saved
	}
	a.unsaved = nil
	a.reportEvents(events)
	return nil
}

func (a live) dropEvents() {
	for _, q := range a.state {
		q.Events = nil
	}
}

// commitMessage leaves out the details, where a check's name could mention somebody.
func commitMessage(events []queue.Event) string {
	lines := []string{"Advance the queue", ""}
	for _, event := range events {
		lines = append(lines, fmt.Sprintf("%s: PRs %s", event.Kind, queue.List(event.Pulls)))
	}
	return strings.Join(lines, "\n")
}

// saveAndRecord stores the events with the step itself, and then moves them to
// the audit store. A run that is killed on the way loses none.
func (a live) saveAndRecord(ctx context.Context) error {
	if err := a.save(ctx); err != nil || a.Records == nil {
		return err
	}
	actions := map[queue.Pull][]audit.Action{}
	for _, name := range a.state.Bases() {
		for _, event := range a.state[name].Events {
			for _, member := range event.Pulls {
				actions[member] = append(actions[member], audit.Action{Kind: event.Kind, Detail: event.Detail, Time: event.Time})
			}
		}
	}
	var outcomes []audit.Outcome
	for _, member := range slices.SortedFunc(maps.Keys(actions), func(x, y queue.Pull) int { return x.Number - y.Number }) {
		outcome, err := a.unrecorded(ctx, member, actions[member])
		if err != nil {
			return err
		}
		outcomes = append(outcomes, outcome)
	}
	if err := a.Records.AppendAll(ctx, outcomes); err != nil {
		return err
	}
	a.dropEvents()
	return a.save(ctx)
}

// unrecorded returns those of the actions that the member's records lack, for its last decision at that head.
func (a live) unrecorded(ctx context.Context, member queue.Pull, actions []audit.Action) (audit.Outcome, error) {
	steps, err := a.Records.History(ctx, a.Repo.String(), member.Number)
	if err != nil && !errors.Is(err, audit.ErrNoStore) && !errors.Is(err, audit.ErrDamaged) {
		return audit.Outcome{}, err
	}
	steps = slices.DeleteFunc(steps, func(s audit.Step) bool { return s.Pull.HeadSHA != member.Head })
	if len(steps) == 0 {
		return audit.Outcome{}, nil // it was decided into another store
	}
	for _, step := range steps {
		for _, done := range step.Done {
			actions = slices.DeleteFunc(actions, func(x audit.Action) bool {
				return x.Kind == done.Kind && x.Detail == done.Detail && x.Time.Equal(done.Time)
			})
		}
	}
	return audit.Outcome{For: steps[len(steps)-1].Record, Actions: actions}, nil
}
