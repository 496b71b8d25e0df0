package policy

import (
	"fmt"
	"testing"

	"github.com/regate-dev/regate/engine"
)

func TestOnlyFinishedCompilationsAreEvicted(t *testing.T) {
	cache, release := NewCache(), make(chan struct{})
	slow := cache.findOrStart(cacheKey{}, func() (*Policy, error) {
		<-release
		return &Policy{}, nil
	})
	compiles := 0
	use := func(i int) {
		_, _ = cache.get(engine.Source{Settings: []engine.File{{Name: fmt.Sprint(i)}}}, nil, func() (*Policy, error) {
			compiles++
			return &Policy{}, nil
		})
	}
	for i := range cacheSize + 1 {
		use(i)
	}
	if use(1); compiles != cacheSize+1 {
		t.Errorf("%d compilations; a recent one was repeated", compiles)
	}
	if use(0); compiles != cacheSize+2 {
		t.Errorf("%d compilations; the oldest was not evicted", compiles)
	}
	if cache.findOrStart(cacheKey{}, nil) != slow {
		t.Error("the running compilation was started again")
	}
	close(release)
	if _, err := slow.wait(0); err != nil || cache.findOrStart(cacheKey{}, nil) != slow {
		t.Errorf("it was not kept once it had finished: %v", err)
	}
}
