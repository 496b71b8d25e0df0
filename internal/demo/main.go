//go:build !noserver

// Demo runs the server against the stand-in for GitHub, on loopback, with a
// made-up organisation. It is not part of the released binary.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

func main() {
	port := flag.Int("port", 0, "the port on 127.0.0.1; any free one by default")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	p := &program{ctx: ctx}
	defer p.cleanUp()

	fmt.Println("Making up three months of history, which takes a few seconds...")
	d := start(ctx, p, *port, 90)
	if ctx.Err() != nil {
		return
	}
	fmt.Printf("\nregate is at %s\nSign in as admin, writer or outsider. Something happens every few seconds. Stop with Ctrl-C.\n", d.url)
	for step := 0; ; step++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Second):
			fmt.Println(d.liveEvent(step))
		}
	}
}

// program implements [githubtest.TB] outside a test.
type program struct {
	// ctx ends at Ctrl-C. What fails after that is no error.
	ctx      context.Context
	cleanups []func()
}

func (*program) Helper()            {}
func (p *program) Cleanup(f func()) { p.cleanups = append(p.cleanups, f) }

func (p *program) Errorf(format string, args ...any) {
	if p.ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "demo: "+format+"\n", args...)
	}
}

func (p *program) Fatalf(format string, args ...any) {
	p.Errorf(format, args...)
	p.cleanUp()
	if p.ctx.Err() != nil {
		os.Exit(0)
	}
	os.Exit(1)
}

func (p *program) cleanUp() {
	for _, f := range slices.Backward(p.cleanups) {
		f()
	}
}
