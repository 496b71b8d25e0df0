package github

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// writeInterval is the gap that GitHub asks for between one account's writes.
	writeInterval = time.Second
	// turnLife is how long a turn from AwaitWrite stays usable.
	turnLife = time.Minute
)

// Pacer keeps writes a second apart. Clients whose tokens count against one
// limit share one, through Options.Pacer. It is safe for concurrent use.
type Pacer struct {
	// line is held by the one caller that is waiting out the interval.
	line chan struct{}
	// reserve, if set, keeps the turns in place of line and last.
	reserve func(context.Context) (time.Duration, error)

	mu   sync.Mutex
	last time.Time
}

// NewPacer returns a Pacer whose first write need not wait.
func NewPacer() *Pacer { return &Pacer{line: make(chan struct{}, 1)} }

// NewSharedPacer returns a Pacer whose turns are kept outside the process.
// reserve books the next one, and returns how long it is until then.
func NewSharedPacer(reserve func(context.Context) (time.Duration, error)) *Pacer {
	return &Pacer{reserve: reserve}
}

// wait returns when it is the caller's turn to write, or ctx is done.
func (p *Pacer) wait(ctx context.Context, now func() time.Time, sleep func(context.Context, time.Duration) error) error {
	if p.reserve != nil {
		wait, err := p.reserve(ctx)
		if err != nil || wait <= 0 {
			return err
		}
		return sleep(ctx, wait)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case p.line <- struct{}{}:
	}
	defer func() { <-p.line }()
	p.mu.Lock()
	next := p.last.Add(writeInterval)
	p.mu.Unlock()
	if wait := next.Sub(now()); wait > 0 {
		// The bound is for a clock that was set back.
		if err := sleep(ctx, min(wait, writeInterval)); err != nil {
			return err
		}
	}
	p.restart(now())
	return ctx.Err()
}

// restart counts the interval from at.
func (p *Pacer) restart(at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = at
}

// AwaitWrite waits for a turn to write and keeps it for this Client's next
// write, which is then sent at once, whatever other Clients of the Pacer have
// sent in between. Call it before the last read that a write depends on.
//
// The turn goes to whichever goroutine writes first, so give each worker a
// Client of its own. A turn that is not used within a minute lapses.
func (c *Client) AwaitWrite(ctx context.Context) error {
	t := c.transport
	if err := t.opts.Pacer.wait(ctx, c.now, c.sleep); err != nil {
		return err
	}
	t.turns.add(c.now())
	return nil
}

// turns holds the times of the turns that a Client has waited for and not used.
type turns struct {
	mu    sync.Mutex
	times []time.Time
}

func (t *turns) add(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.times = append(t.valid(now), now)
}

// take uses up the oldest turn, and reports whether there was one.
func (t *turns) take(now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.times = t.valid(now); len(t.times) == 0 {
		return false
	}
	t.times = t.times[1:]
	return true
}

func (t *turns) valid(now time.Time) []time.Time {
	return slices.DeleteFunc(t.times, func(at time.Time) bool { return now.Sub(at) > turnLife })
}
