package gate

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
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/queue"
)

// storedQueues are a repository's queues at one commit of their branch.
type storedQueues struct {
	repo    github.Repo
	commit  string
	state   queue.State
	notices map[int]notice
	// damage is why the file cannot be read. The state is then empty.
	damage error
}

// Queues reads a repository's merge queues.
func (g *Gate) Queues(ctx context.Context, repo github.Repo) (queue.State, error) {
	stored, err := g.readQueues(ctx, repo)
	if err != nil {
		return nil, err
	}
	return stored.state, stored.damage
}

// storedQueues reads them once for all passes, so that a sweep stays cheap.
func (g *Gate) storedQueues(ctx context.Context, repo github.Repo) (*storedQueues, error) {
	if g.queues != nil && g.queues.repo == repo {
		return g.queues, nil
	}
	return g.readQueues(ctx, repo)
}

func (g *Gate) readQueues(ctx context.Context, repo github.Repo) (*storedQueues, error) {
	commit, err := g.Client.Tip(ctx, repo, queue.StateBranch)
	if err != nil {
		return nil, err
	}
	if g.queues != nil && g.queues.repo == repo && g.queues.commit == commit {
		return g.queues, nil
	}
	stored := &storedQueues{repo: repo, commit: commit, state: queue.State{}}
	if commit != "" {
		files, err := g.Client.ReadFiles(ctx, repo, commit, queue.StateFile)
		if err != nil {
			return nil, err
		}
		stored.state, stored.damage = queue.Decode(files[queue.StateFile])
	}
	stored.notices = noticesOf(stored.state)
	g.queues = stored
	return stored, nil
}

func (a *advance) unsaved() bool {
	return !bytes.Equal(a.state.Encode(), a.queues.state.Encode())
}

// save stores the state by compare-and-swap. It fails with ErrMoved if another run was first.
func (a *advance) save(ctx context.Context) error {
	var news []queue.Event
	for _, base := range a.state.Bases() {
		q := a.state[base]
		for i := range q.Events {
			if q.Events[i].Time.IsZero() {
				q.Events[i].Time = a.Client.Now().UTC().Truncate(time.Second)
				news = append(news, q.Events[i])
			}
		}
		if a.Store == nil {
			q.Events = nil
		}
	}
	if a.unsaved() && !a.DryRun {
		commit, err := a.Client.CommitFiles(ctx, a.repo, queue.StateBranch, a.queues.commit, stateMessage(news), map[string][]byte{queue.StateFile: a.state.Encode()})
		if err != nil {
			return err
		}
		a.queues = &storedQueues{repo: a.repo, commit: commit, state: a.state.Clone(), notices: noticesOf(a.state)}
	}
	a.heard = nil
	for _, event := range news {
		a.report(event.Pulls, event.Kind, event.Detail)
		if event.Kind == queue.KindUntested {
			a.Log.Warn(event.Detail)
		}
	}
	return nil
}

// stateMessage leaves out the details, where a check's name could mention somebody.
func stateMessage(news []queue.Event) string {
	lines := []string{"Advance the queue", ""}
	for _, event := range news {
		lines = append(lines, fmt.Sprintf("%s: PRs %s", event.Kind, queue.List(event.Pulls)))
	}
	return strings.Join(lines, "\n")
}

// saveAndRecord stores the events with the step itself, and then moves them to
// the audit store. A run that is killed on the way loses none.
func (a *advance) saveAndRecord(ctx context.Context) error {
	if err := a.save(ctx); err != nil || a.Store == nil || a.DryRun {
		return err
	}
	actions := map[queue.Pull][]audit.Action{}
	for _, base := range a.state.Bases() {
		for _, event := range a.state[base].Events {
			for _, pull := range event.Pulls {
				actions[pull] = append(actions[pull], audit.Action{Kind: event.Kind, Detail: event.Detail, Time: event.Time})
			}
		}
	}
	for _, pull := range slices.SortedFunc(maps.Keys(actions), func(x, y queue.Pull) int { return x.Number - y.Number }) {
		if err := a.recordFor(ctx, pull, actions[pull]); err != nil {
			return err
		}
	}
	for _, q := range a.state {
		q.Events = nil
	}
	return a.save(ctx)
}

func (a *advance) recordFor(ctx context.Context, pull queue.Pull, actions []audit.Action) error {
	steps, err := a.Store.History(ctx, a.repo.String(), pull.Number)
	if err != nil && !errors.Is(err, audit.ErrNoStore) && !errors.Is(err, audit.ErrDamaged) {
		return err
	}
	steps = slices.DeleteFunc(steps, func(s audit.Step) bool { return s.Pull.HeadSHA != pull.Head })
	if len(steps) == 0 {
		return nil // it was decided into another store
	}
	for _, step := range steps {
		for _, done := range step.Done {
			actions = slices.DeleteFunc(actions, func(x audit.Action) bool {
				return x.Kind == done.Kind && x.Detail == done.Detail && x.Time.Equal(done.Time)
			})
		}
	}
	return a.Store.Append(ctx, steps[len(steps)-1].Record, actions...)
}
