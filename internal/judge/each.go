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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The channel's size bounds how many targets are in memory at once.
	started := make(chan chan outcome, 2*runtime.GOMAXPROCS(0))
	go func() {
		defer close(started)
		for _, target := range targets {
			done := make(chan outcome, 1)
			select {
			case started <- done:
			case <-ctx.Done():
				return
			}
			go func() {
				var out outcome
				var subject Subject
				if subject, out.err = o.Open(ctx, target); out.err == nil {
					out.result, out.err = work(subject)
				}
				done <- out
			}()
		}
	}()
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
