// Command regate decides whether a pull request may merge, and acts on that.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/regate-dev/regate/internal/limit"
)

func main() {
	// This is never touched, so it takes no memory. The collector counts it all
	// the same, and so does not run at all for an ordinary pull request.
	ballast := make([]byte, 64<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	heap := &heapWatch{maxGrowth: maxHeapGrowth, heapSize: heapSize}
	code := run(limit.WithWatch(ctx, heap.watch), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
