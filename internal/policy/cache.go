package policy

import (
	"crypto/sha256"
	"fmt"
	"sync"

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
	entries *lru.Cache[[sha256.Size]byte, func() (*Policy, error)]
}

// NewCache returns an empty Cache.
func NewCache() *Cache {
	entries, _ := lru.New[[sha256.Size]byte, func() (*Policy, error)](cacheSize) // it fails only for a size below 1
	return &Cache{entries}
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
	c.entries.ContainsOrAdd(key, sync.OnceValues(compile))
	if once, ok := c.entries.Get(key); ok {
		return once()
	}
	return compile() // other callers have pushed it out already
}
