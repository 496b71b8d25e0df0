package githubtest

import (
	"runtime/metrics"
	"sync"
	"time"
)

// RoundTrips runs f and counts the times that it waited for the server. Requests
// sent side by side count once. The test must not be parallel, since each round
// trip lasts until the process has nothing else to do.
func (s *Server) RoundTrips(f func()) int {
	b := &barrier{}
	set := func(to *barrier) {
		defer s.look()()
		s.barrier = to
	}
	set(b)
	defer set(nil)
	f()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.waves
}

// barrier holds requests back until no more can be on their way. It counts looks
// at an idle process, and not time, so that a busy machine cannot end a wave early.
type barrier struct {
	mu    sync.Mutex
	waves int
	// open is closed to end the wave, and is nil between waves.
	open      chan struct{}
	idleLooks int
}

func (b *barrier) wait() {
	b.mu.Lock()
	if b.idleLooks = 0; b.open == nil {
		b.waves, b.open = b.waves+1, make(chan struct{})
		go func() {
			for !b.endWaveIfIdle() {
				time.Sleep(10 * time.Millisecond)
			}
		}()
	}
	open := b.open
	b.mu.Unlock()
	<-open
}

func (b *barrier) endWaveIfIdle() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	busy := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	if metrics.Read(busy); busy[0].Value.Uint64()+busy[1].Value.Uint64() <= 1 { // this goroutine
		b.idleLooks++
	}
	// A goroutine in a system call counts as neither, so one look is not enough.
	if b.idleLooks < 30 {
		return false
	}
	close(b.open)
	b.open = nil
	return true
}
