package audit

import (
	"context"
	"runtime"
)

// heapFloor is memory that is never touched, but counts as live. A pass makes
// much garbage on a small heap, and would otherwise collect it every few
// records. A higher GOGC would also multiply the heap of a large record.
const heapFloor = 64 << 20

// each works on the links on every core, with few in memory at once, and calls
// the functions that work returns one by one, in the links' order.
func each(ctx context.Context, links []link, progress func(done, total int), work func(link) func()) error {
	defer runtime.KeepAlive(make([]byte, min(heapFloor, len(links)<<16)))
	// Lasting workers keep the deep stacks that Rego needs. Each takes every
	// nth link, so reading their results in turn restores the order.
	results := make([]chan func(), runtime.GOMAXPROCS(0))
	for worker := range results {
		results[worker] = make(chan func(), 16)
		go func() {
			defer close(results[worker])
			for i := worker; i < len(links) && ctx.Err() == nil; i += len(results) {
				results[worker] <- work(links[i])
			}
		}()
	}
	defer func() {
		for _, left := range results {
			for range left { //nolint:revive // waits for the worker, which still reads the archive
			}
		}
	}()
	for i := range links {
		finish := <-results[i%len(results)]
		// What was cut short has no result worth telling.
		if err := ctx.Err(); err != nil {
			return err
		}
		if finish(); progress != nil {
			progress(i+1, len(links))
		}
	}
	return nil
}
