// Package ordered works on a list on every core, and delivers the results in
// the list's order.
package ordered

import (
	"context"
	"runtime"
	"sync"
)

// ahead is how many results each worker may have waiting, which bounds memory.
const ahead = 16

// Each calls work for the items concurrently, and emit for their results one by
// one, in order. It stops at emit's first error or at the end of ctx, and
// returns that error once no call of work is left running.
func Each[T, R any](ctx context.Context, items []T, work func(context.Context, T) R, emit func(T, R) error) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// A goroutine for each item would spend a tenth of its time growing OPA's deep stack.
	count := min(runtime.GOMAXPROCS(0), len(items))
	window := count * ahead
	jobs := make(chan int, window)
	defer close(jobs)
	results := make([]chan R, window)
	for i := range results {
		results[i] = make(chan R, 1)
	}
	for range count {
		workers.Go(func() {
			for i := range jobs {
				if ctx.Err() == nil {
					results[i%window] <- work(ctx, items[i])
				}
			}
		})
	}

	next := 0
	for i, item := range items {
		for ; next < min(i+window, len(items)); next++ {
			jobs <- next
		}
		var result R
		select {
		case result = <-results[i%window]:
		case <-ctx.Done():
		}
		// The result of work that was cut short is not delivered.
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := emit(item, result); err != nil {
			return err
		}
	}
	return nil
}
