package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"
)

const (
	// maxHeapGrowth is the memory that one evaluation may take. The built-in rules need megabytes.
	maxHeapGrowth     = 1 << 30
	heapCheckInterval = 20 * time.Millisecond
)

// heapWatch stops a runaway rule before it takes the process down. Go does not
// say which goroutine holds the memory, so it stops one evaluation at a time:
// the one that has run longest, since a sound one ends in milliseconds.
type heapWatch struct {
	maxGrowth uint64
	heapSize  func() uint64

	mu      sync.Mutex
	running []*evaluation // oldest first
}

type evaluation struct{ startSize uint64 }

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// watch is a [limit.Watch]. An evaluation that ends before the first check costs one timer.
func (w *heapWatch) watch(stop context.CancelCauseFunc) (done func()) {
	ended := make(chan struct{})
	timer := time.AfterFunc(heapCheckInterval, func() {
		e := w.add()
		defer w.remove(e)
		for !w.isRunaway(e) {
			select {
			case <-ended:
				return
			case <-time.After(heapCheckInterval):
			}
		}
		stop(fmt.Errorf("it took over %d MiB of memory; look for a list or a text that keeps growing", w.maxGrowth>>20))
		// It stays the oldest until its memory is free, so that no other is blamed for that.
		<-ended
		runtime.GC()
	})
	return func() {
		timer.Stop()
		close(ended)
	}
}

func (w *heapWatch) add() *evaluation {
	w.mu.Lock()
	defer w.mu.Unlock()
	e := &evaluation{startSize: w.heapSize()}
	w.running = append(w.running, e)
	return e
}

func (w *heapWatch) remove(e *evaluation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = slices.DeleteFunc(w.running, func(other *evaluation) bool { return other == e })
}

// isRunaway reports whether e is the oldest evaluation and the heap has grown too far since it began.
func (w *heapWatch) isRunaway(e *evaluation) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.running[0] == e && w.heapSize() > e.startSize+w.maxGrowth
}
