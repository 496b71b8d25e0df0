package plan

import (
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
)

// Generous counts of requests.
const (
	// RunCost is for one run that records and merges.
	RunCost = 30
	// extraCost is for each more pull request in that run.
	extraCost = 10
)

// maxTogether bounds the pull requests of one run, and so the age of their facts when the last is written to.
const maxTogether = 25

// Backlog is the open pull requests that a sweep has yet to judge. First come the
// green statuses that may be wrong, and last the actions that have failed before.
type Backlog struct{ items []Item }

// Item is a pull request in a Backlog.
type Item struct {
	// Index is the caller's name for it.
	Index int
	// StaleGreen means that its status is a success which was posted for other facts.
	StaleGreen bool

	outstanding, alone bool
}

func (i Item) rank() int {
	switch {
	case i.StaleGreen:
		return 0
	case i.outstanding:
		return 2
	}
	return 1
}

// Add adds a pull request that is not settled.
func (b *Backlog) Add(index int, s *inputs.Snapshot, freshness Freshness) {
	item := Item{Index: index, outstanding: freshness == Outstanding}
	item.StaleGreen = !item.outstanding && shown.Status(s.Statuses).State == pull.Success
	b.items = append(b.items, item)
	slices.SortStableFunc(b.items, func(x, y Item) int { return x.rank() - y.rank() })
}

// Len is the number of pull requests that are left.
func (b *Backlog) Len() int { return len(b.items) }

// Take removes as many as one run can afford. If that is none, it removes the next
// one, which is to be put off. One request is kept back for each stale green status, to withdraw it.
func (b *Backlog) Take(requestsLeft int) (items []Item, affordable bool) {
	spare := requestsLeft - RunCost
	for _, item := range b.items[1:] {
		if item.StaleGreen {
			spare--
		}
	}
	n := 1
	if spare > 0 && !b.items[0].alone {
		n = min(len(b.items), maxTogether, 1+spare/extraCost)
	}
	items, b.items = b.items[:n], b.items[n:]
	return items, spare >= 0
}

// PutBack has each of the pull requests taken next, by itself.
func (b *Backlog) PutBack(items []Item) {
	for i := range items {
		items[i].alone = true
	}
	b.items = slices.Concat(items, b.items)
}
