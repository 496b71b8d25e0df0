package ordered

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

func numbers(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func TestResultsComeInOrderWithFewWaiting(t *testing.T) {
	for _, n := range []int{0, 1, 5000} {
		var started atomic.Int64
		emitted := 0
		err := Each(t.Context(), numbers(n), func(_ context.Context, i int) int {
			started.Add(1)
			runtime.Gosched()
			return i * 2
		}, func(i, double int) error {
			if waiting := int(started.Load()) - emitted; i != emitted || double != i*2 || waiting > ahead*runtime.GOMAXPROCS(0) {
				t.Fatalf("result %d is %d, of item %d, with %d waiting", emitted, double, i, waiting)
			}
			emitted++
			return nil
		})
		if err != nil || emitted != n {
			t.Errorf("%d of %d results, error %v", emitted, n, err)
		}
	}
}

func TestStoppingCancelsTheWorkAndWaitsForIt(t *testing.T) {
	refused := errors.New("refused")
	for _, want := range []error{refused, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		var running atomic.Int64
		emitted := 0
		err := Each(ctx, numbers(5000), func(ctx context.Context, i int) int {
			running.Add(1)
			defer running.Add(-1)
			if i > 0 {
				<-ctx.Done()
			}
			return i
		}, func(int, int) error {
			emitted++
			if errors.Is(want, refused) {
				return refused
			}
			cancel()
			return nil
		})
		if !errors.Is(err, want) || emitted != 1 || running.Load() != 0 {
			t.Errorf("error %v after %d results, with %d running", err, emitted, running.Load())
		}
		cancel()
	}
}
