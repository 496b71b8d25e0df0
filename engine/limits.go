package engine

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"
)

// The bounds of one evaluation. The built-in rules need milliseconds and megabytes.
var (
	deadline         = 10 * time.Second
	maxGrowth uint64 = 1 << 30
)

const watchEvery = 20 * time.Millisecond

// watchMemory stops an evaluation during which the heap grows by maxGrowth. Go
// has no count for one goroutine, so this one is the whole process's.
func watchMemory(ctx context.Context, stop context.CancelCauseFunc) {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	for start := heap(); ctx.Err() == nil; time.Sleep(watchEvery) {
		if heap() > start+maxGrowth {
			stop(fmt.Errorf("it took over %d MiB of memory; look for a list or a text that keeps growing", maxGrowth>>20))
		}
	}
}
