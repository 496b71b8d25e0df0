// Package store keeps a repository's merge queues on their branch.
package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
)

// Branch reads and saves the queues for one request, and remembers the version that it saw last.
type Branch struct {
	client *github.Client
	repo   pull.Repo
	last   *Version
}

// Version is the queues at one commit of their branch. It must not be changed.
type Version struct {
	State queue.State
	// Damage is why the file cannot be read. The State is then empty.
	Damage error

	commit  string
	entries map[int]inputs.QueueEntry
}

// Open reads nothing yet.
func Open(client *github.Client, repo pull.Repo) *Branch {
	return &Branch{client: client, repo: repo}
}

// Seen returns the version that was read or saved last, or nil.
func (b *Branch) Seen() *Version { return b.last }

// Last is Seen, but reads a version if there is none.
func (b *Branch) Last(ctx context.Context) (*Version, error) {
	if b.last != nil {
		return b.last, nil
	}
	return b.Read(ctx)
}

// Read returns the version at the branch's tip.
func (b *Branch) Read(ctx context.Context) (*Version, error) {
	commit, err := b.client.Tip(ctx, b.repo, queue.StateBranch)
	switch {
	case err != nil:
		return nil, err
	case b.last != nil && b.last.commit == commit:
	case commit == "":
		b.last = newVersion("", queue.State{}, nil)
	default:
		files, err := b.client.ReadFiles(ctx, b.repo, commit, queue.StateFile)
		if err != nil {
			return nil, err
		}
		state, damage := queue.Decode(files[queue.StateFile])
		b.last = newVersion(commit, state, damage)
	}
	return b.last, nil
}

// Save replaces the last version. It fails with ErrMoved if another run was first.
func (b *Branch) Save(ctx context.Context, state queue.State, message string) (*Version, error) {
	commit, err := b.client.CommitFiles(ctx, b.repo, queue.StateBranch, b.last.commit, message, map[string][]byte{queue.StateFile: state.Encode()})
	if err != nil {
		return nil, err
	}
	b.last = newVersion(commit, state.Clone(), nil)
	return b.last, nil
}

// Entry returns what the version says of a pull request.
func (v *Version) Entry(number int) inputs.QueueEntry {
	if v.Damage != nil {
		return inputs.QueueEntry{Damage: v.Damage.Error()}
	}
	return v.entries[number]
}

// Members lists the pull requests that have an entry, in order.
func (v *Version) Members() []int { return slices.Sorted(maps.Keys(v.entries)) }

func newVersion(commit string, state queue.State, damage error) *Version {
	v := &Version{State: state, Damage: damage, commit: commit, entries: map[int]inputs.QueueEntry{}}
	for _, base := range state.Bases() {
		for _, place := range state.Places(base) {
			entry := inputs.QueueEntry{
				Head: place.Head, Base: base, Priority: place.Priority, Alone: place.Alone,
				RetriedAt: state[base].Member(place.Number).Retry.UTC(), Out: place.Place == 0, Standing: standing(place),
			}
			// One comment is enough to tell of a pause.
			if place.Place <= 1 {
				entry.Problem, entry.URL = place.Problem, place.URL
			}
			v.entries[place.Number] = entry
		}
	}
	return v
}

// placesShown keeps each landing from rewriting the statuses of all of a long queue.
const placesShown = 20

func standing(place queue.Place) string {
	words := fmt.Sprintf("place %d in the queue", place.Place)
	switch {
	case place.Place == 0:
		words = "it is out of the queue"
	case place.Place > placesShown && place.Batch == 0:
		words = fmt.Sprintf("in the queue, behind %d or more", placesShown)
	}
	if place.Detail != "" {
		words += "; " + place.Detail
	}
	return words
}
