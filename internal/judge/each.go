package judge

import (
	"context"
	"errors"
	"runtime"
)

// shared is an error that every target would repeat.
type shared struct{ error }

func (s shared) Unwrap() error { return s.error }

// Each opens the targets and works on them on every core, and hands the results
// to emit in the targets' order. One target's error goes to emit too, and does
// not stop the others. An error that they all share is returned instead.
func Each[T any](ctx context.Context, o *Opener, targets []string, work func(Subject) (T, error), emit func(target string, result T, err error)) error {
	type outcome struct {
		result T
		err    error
	}
	type job struct {
		target string
		done   chan outcome
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The channels' size bounds how many results are in memory at once.
	workers := runtime.GOMAXPROCS(0)
	jobs, started := make(chan job, 4*workers), make(chan chan outcome, 4*workers)
	go func() {
		defer close(jobs)
		defer close(started)
		for _, target := range targets {
			j := job{target, make(chan outcome, 1)}
			select {
			case started <- j.done:
				jobs <- j
			case <-ctx.Done():
				return
			}
		}
	}()
	// A goroutine for each target would spend a tenth of its time growing OPA's deep stack.
	for range workers {
		go func() {
			for j := range jobs {
				var out outcome
				var subject Subject
				if subject, out.err = o.Open(ctx, j.target); out.err == nil {
					out.result, out.err = work(subject)
				}
				j.done <- out
			}
		}()
	}
	next := 0
	for done := range started {
		out := <-done
		if _, ok := errors.AsType[shared](out.err); ok {
			return out.err
		}
		emit(targets[next], out.result, out.err)
		next++
	}
	return ctx.Err()
}
