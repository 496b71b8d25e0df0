package lock

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/versions"
)

// Each check returns what is wrong with an entry, or "".

// factsOnlyIn returns the facts of a that b lacks.
func factsOnlyIn(a, b *entry) (rest []fact) {
	has := make(map[fact]bool, len(b.facts))
	for _, f := range b.facts {
		has[f] = true
	}
	for _, f := range a.facts {
		if !has[f] {
			rest = append(rest, f)
		}
	}
	return rest
}

// checkUnmoved requires an entry whose version stays to keep its source, hash, scripts and platforms.
func (c *checker) checkUnmoved(old, e *entry) string {
	// Two entries that one hunk cuts off have the same unseen end.
	sameEnd := old.cut && e.cut && old.hunk == e.hunk
	what := ""
	for _, f := range factsOnlyIn(e, old) {
		if what == "" && (!old.cut || sameEnd || f.kind != platform && f.kind != other) {
			what = c.checkGained(old, e, f)
		}
	}
	for _, f := range factsOnlyIn(old, e) {
		if what == "" && (!e.cut || sameEnd) {
			what = checkLost(e, f)
		}
	}
	if what != "" {
		return fmt.Sprintf("%s keeps its version, but %s", e, what)
	}
	return c.checkNewAddresses(e)
}

func (c *checker) checkGained(old, e *entry, f fact) string {
	switch f.kind {
	case source:
		// npm leaves out the registry's address at times, and puts it back.
		if c.ecosystem == "npm" && !old.has(source) && c.checkAddress(nil, e, f) == "" || sameAddress(old, f) {
			return ""
		}
		return "is now fetched from " + f.value
	case artifact:
		return cmp.Or(c.checkAddress(old, e, f), checkFileHash(old, e, f), checkFileAddress(old, f))
	case hash:
		if strength(f.value) <= strongest(old, f.key) && old.hasLike(f) {
			return "its hash changes"
		}
	case script:
		return "gains an install script"
	default:
		return checkChanged(f)
	}
	return ""
}

func checkLost(e *entry, f fact) string {
	switch f.kind {
	case source:
		if !e.hasLike(f) {
			return "loses its address"
		}
	case artifact:
		if !e.hasLike(f) {
			return "loses the file " + f.key
		}
	case hash:
		// Yarn gives a weak hash beside a strong one, and another registry may not.
		if strongest(e, f.key) <= strength(f.value) {
			return "loses its hash"
		}
	case checksum:
		return "loses a hash"
	case script:
		return "loses its install script"
	default:
		return checkChanged(f)
	}
	return ""
}

// checkChanged reports the facts that are a change whether an entry gains or loses them.
func checkChanged(f fact) string {
	switch f.kind {
	case platform:
		return "its platforms change"
	case other:
		return "its " + cmp.Or(f.key, "entry") + " changes"
	default:
		return ""
	}
}

// checkFileAddress reports a file of a release that gets another address.
func checkFileAddress(old *entry, f fact) string {
	if old.hasLike(f) && !sameAddress(old, f) {
		return "is now fetched from " + f.value
	}
	return ""
}

// sameAddress reports whether an old address only becomes https.
func sameAddress(old *entry, f fact) bool {
	f.value = asHTTP(f.value)
	return slices.Contains(old.facts, f)
}

func checkFileHash(old, e *entry, f fact) string {
	switch now := strongest(e, f.key); {
	case !old.has(hash):
	case now == 0:
		return "has no hash for " + f.key
	case now < old.strengths().weakest:
		return "has a weaker hash for " + f.key
	}
	return ""
}

// checkMoved requires an entry that moves to be that package at that version, from where it came before, with a hash.
func (c *checker) checkMoved(old, e *entry) string {
	what := c.checkAddresses(old, e)
	for _, f := range old.factsOf(source) {
		if !e.hasLike(f) {
			what = cmp.Or(what, "loses its address")
		}
	}
	for _, f := range e.factsOf(artifact) {
		what = cmp.Or(what, checkFileHash(old, e, f))
	}
	switch {
	case what != "":
	case e.bundled && !old.has(source):
	case old.has(hash, checksum) && !e.has(hash, checksum), old.has(artifact) && !e.has(artifact), hasIntegrity(old) && !hasIntegrity(e):
		what = "loses its hash"
	case strongest(e, "") < strongest(old, ""):
		what = "gets a weaker hash"
	}
	if what == "" && e.has(script) && !old.has(script) {
		what = "gains an install script"
	}
	if what != "" {
		return fmt.Sprintf("%s %s", e, what)
	}
	return c.checkNewAddresses(e)
}

// hasIntegrity reports whether an entry has a hash beside the one that Yarn puts in its address.
func hasIntegrity(e *entry) bool {
	return slices.ContainsFunc(e.factsOf(hash), func(f fact) bool { return strings.HasPrefix(f.value, "sha") })
}

// checkNew requires a new entry to be that package at that version, from a place in use, with a hash and no script.
func (c *checker) checkNew(e *entry) string {
	what := c.checkAddresses(nil, e)
	switch {
	case what != "":
	case e.has(script):
		what = "has an install script"
	case e.direct, e.bundled && !e.has(source), e.project, e.unhashed:
	case c.oldHasHashes && !c.optionalHash && !e.has(hash, checksum) && commitOf(e) == "":
		what = "has no hash"
	}
	if what != "" {
		return fmt.Sprintf("%s is new, and %s", e, what)
	}
	return ""
}

// checkAddresses checks each address of an entry that is new or moves. old is nil for a new one.
func (c *checker) checkAddresses(old, e *entry) string {
	commit := commitOf(e)
	for _, f := range e.facts {
		switch {
		case f.kind == source || f.kind == artifact:
			if what := c.checkAddress(old, e, f); what != "" {
				return what
			}
			if found := commitIn(f); found != "" && found != commit {
				return "names two different commits"
			}
		case f.kind == hash && c.oldFacts[f] && c.ecosystem == "npm" && c.oldByIdentity[e.identity()] == nil:
			// npm's cache finds a package by its hash, whatever the address.
			return "has the hash of another package or version"
		}
	}
	return ""
}

func (c *checker) checkAddress(old, e *entry, f fact) string {
	origin, named := c.origin(e, f)
	allowed := func(origin string) bool {
		if old == nil || !old.has(f.kind) {
			return c.oldOrigins[origin] && (old == nil || f.kind == artifact || c.ecosystem == "npm") || old == nil && c.repositories && c.oldOrigins[hostOf(origin)]
		}
		return slices.ContainsFunc(old.facts, func(g fact) bool {
			if g.kind != f.kind || f.kind != artifact && g.key != f.key {
				return false
			}
			was, _ := c.origin(old, g)
			return was == origin
		})
	}
	switch {
	case !named:
		return "is fetched as " + f.value[strings.LastIndexByte(f.value, '/')+1:] + ", which is another package or version"
	case !allowed(origin) && !allowed(asHTTP(origin)):
		return "is now fetched from " + f.value
	}
	return ""
}

// checkNewAddresses reports a dependency that is sent elsewhere, and a new address in a value that is not understood.
func (c *checker) checkNewAddresses(e *entry) string {
	for _, f := range e.factsOf(redirect, other, data) {
		if c.oldFacts[f] {
			continue
		}
		if f.kind == redirect {
			return fmt.Sprintf("%s now takes %s from %s", e, f.key, f.value)
		}
		for _, origin := range c.originsOf(e, f) {
			if !c.oldOrigins[origin] {
				return fmt.Sprintf("%s now names an address %s", e, origin)
			}
		}
	}
	return ""
}

func (c *checker) fits(e *entry) bool { return versions.Fits(c.ecosystem, e.wantedRange, e.version) }

func outsideRange(e *entry) string {
	return fmt.Sprintf("%s is outside the range %s that it is locked for", e, e.wantedRange)
}

// checkHeadless judges the lines of a hunk whose entry's head is out of view. changing
// is the entry that they seem to continue, if that one is new or moves.
func (c *checker) checkHeadless(old, e, changing *entry) {
	c.Guessed = c.Guessed || len(c.breakingRepoints(old, e)) > 0
	for _, f := range slices.Concat(factsOnlyIn(e, old), factsOnlyIn(old, e)) {
		rehashed := f.kind == hash && changing != nil && !changing.has(hash) && len(e.factsOf(hash)) == 1 && strongest(e, "") >= strongest(old, "")
		switch {
		case f.kind == needs, f.kind == feature, f.kind == data, f.kind == redirect:
		case f.kind == checksum && slices.Contains(e.facts, f):
		case rehashed, changing != nil && (f.kind == other || f.kind == platform):
			c.Guessed = true
		case c.whole:
			c.addFault(cmp.Or(e.line, old.line), fmt.Sprintf("the lock file changes %s outside any entry", f.describe()), nil)
		default:
			c.addUnseenFault(cmp.Or(e.line, old.line), fmt.Sprintf("the lock file changes %s of a package whose name is not in view", f.describe()), nil)
			return
		}
	}
	c.report(e, c.checkNewAddresses(&entry{name: "a package of the lock file", facts: e.facts}), true)
}

func (f fact) describe() string {
	switch f.kind {
	case hash, checksum:
		return "the hash"
	case script:
		return "the install script"
	case platform:
		return "the platforms"
	case artifact:
		return "the files"
	default:
		return "the " + cmp.Or(f.key, "entry")
	}
}
