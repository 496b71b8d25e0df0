//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/regate-dev/regate/internal/database"
)

// commitTimeout is within the ten seconds that GitHub waits.
const commitTimeout = 8 * time.Second

// maxBatch keeps a commit short. Under overload, one of all the events that wait would time out and store none.
const maxBatch = 50

// inbox commits events. SQLite has one writer and syncs at each commit, so there
// the events that arrive during one commit share the next.
type inbox struct {
	server *Server
	// turn is held by the request that commits.
	turn chan struct{}

	mu      sync.Mutex
	waiting []*pendingEvent
}

// pendingEvent is on its way into the database. Its results are set once done is closed.
type pendingEvent struct {
	event *event
	done  chan struct{}
	woke  bool
	err   error
}

func newInbox(s *Server) *inbox { return &inbox{server: s, turn: make(chan struct{}, 1)} }

// commit reports whether the event has woken any subject.
func (in *inbox) commit(ctx context.Context, e *event) (woke bool, err error) {
	p := &pendingEvent{event: e, done: make(chan struct{})}
	if in.server.db.Kind != database.SQLite {
		in.store(ctx, []*pendingEvent{p})
		return p.woke, p.err
	}
	in.mu.Lock()
	in.waiting = append(in.waiting, p)
	in.mu.Unlock()
	for {
		select {
		case <-p.done:
			return p.woke, p.err
		case in.turn <- struct{}{}:
			if batch := in.takeBatch(); len(batch) > 0 {
				in.store(ctx, batch)
			}
			<-in.turn
		}
	}
}

func (in *inbox) takeBatch() []*pendingEvent {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := min(len(in.waiting), maxBatch)
	batch := in.waiting[:n:n]
	in.waiting = in.waiting[n:]
	return batch
}

// store tries twice, for a connection that has gone stale or a deadlock that PostgreSQL broke.
func (in *inbox) store(ctx context.Context, batch []*pendingEvent) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	routeAll := func(tx *sql.Tx) (err error) {
		for _, p := range batch {
			if p.woke, err = in.server.route(ctx, tx, p.event); err != nil {
				return err
			}
		}
		return nil
	}
	err := in.server.db.UpdateFirst(ctx, routeAll)
	if err != nil && ctx.Err() == nil {
		err = in.server.db.UpdateFirst(ctx, routeAll)
	}
	for _, p := range batch {
		p.err = err
		close(p.done)
	}
}
