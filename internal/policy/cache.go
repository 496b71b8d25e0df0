package policy

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/config"
)

// Policy is a compiled policy, with the settings that acting on it needs.
type Policy struct {
	Engine   *engine.Engine
	Settings *config.Settings
	// Source is what was compiled. It is zero if Broken is set.
	Source engine.Source
	// Broken is why the repository's own files are not in force, if they are not.
	Broken error
}

// Load compiles a resolved source.
func Load(source engine.Source) (*Policy, error) {
	compiled, err := engine.Load(source)
	if err != nil {
		return nil, err
	}
	return &Policy{Engine: compiled, Settings: config.Of(compiled), Source: source}, nil
}

// cacheSize bounds the memory of a process that serves many repositories.
const cacheSize = 32

// Cache keeps the policies that were used last, by the digest of their resolved
// files. So it never answers for a file that has changed. It is safe for concurrent use.
type Cache struct {
	// MaxCompile, unless zero, is how long a source may take before it counts as not loading.
	MaxCompile time.Duration

	mu sync.Mutex
	// running are never evicted: a source that is slow to compile would be started again and again.
	running  map[cacheKey]*compilation
	finished *lru.Cache[cacheKey, *compilation]
}

type cacheKey = [sha256.Size]byte

// NewCache returns an empty Cache.
func NewCache() *Cache {
	finished, _ := lru.New[cacheKey, *compilation](cacheSize) // it fails only for a size below 1
	return &Cache{running: map[cacheKey]*compilation{}, finished: finished}
}

// Load is [Load], done once for each source.
func (c *Cache) Load(source engine.Source) (*Policy, error) {
	return c.get(source, nil, func() (*Policy, error) { return Load(source) })
}

// Fallback returns the policy for a source that failed to resolve or load with
// cause: the built-in one, which holds every pull request for that reason.
func (c *Cache) Fallback(source engine.Source, cause error) (*Policy, error) {
	return c.get(source, cause, func() (*Policy, error) {
		compiled, err := engine.Fallback(source, cause)
		if err != nil {
			return nil, err
		}
		return &Policy{Engine: compiled, Settings: config.Of(compiled), Broken: cause}, nil
	})
}

func (c *Cache) get(source engine.Source, cause error, compile func() (*Policy, error)) (*Policy, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %v", source.Settings, source.Policies, cause))
	return c.findOrStart(key, compile).wait(c.MaxCompile)
}

func (c *Cache) findOrStart(key cacheKey, compile func() (*Policy, error)) *compilation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, found := c.finished.Get(key); found {
		return known
	}
	if known, found := c.running[key]; found {
		return known
	}
	started := &compilation{done: make(chan struct{}), started: time.Now()}
	c.running[key] = started
	go func() {
		started.run(compile)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, key)
		c.finished.Add(key, started)
		close(started.done)
	}()
	return started
}

// compilation goes on in the background, since OPA's compiler cannot be stopped.
type compilation struct {
	started time.Time
	done    chan struct{}
	policy  *Policy
	err     error
}

func (c *compilation) run(compile func() (*Policy, error)) {
	defer func() {
		if cause := recover(); cause != nil {
			c.err = fmt.Errorf("the compiler failed; please report it: %v", cause)
		}
	}()
	c.policy, c.err = compile()
}

func (c *compilation) wait(limit time.Duration) (*Policy, error) {
	var late <-chan time.Time
	if limit > 0 {
		// A finished compilation must win, however long ago it started.
		late = time.After(max(limit-time.Since(c.started), 100*time.Millisecond))
	}
	select {
	case <-c.done:
		return c.policy, c.err
	case <-late:
		return nil, fmt.Errorf("compiling has taken over %v; make the rules smaller", limit)
	}
}
