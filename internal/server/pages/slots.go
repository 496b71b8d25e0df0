//go:build !noserver

package pages

import (
	"context"
	"time"
)

// slots bound how many costly requests run at once, so that those cannot starve the gate.
type slots chan struct{}

// slotWait is how long a request waits for a slot.
var slotWait = 20 * time.Second

// take reports whether it got a slot, which the caller must then release.
func (s slots) take(ctx context.Context) bool {
	select {
	case s <- struct{}{}:
		return true
	case <-time.After(slotWait):
	case <-ctx.Done():
	}
	return false
}

func (s slots) release() { <-s }
