package lock

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// checkNeeded requires each new entry to be a dependency of one that changed.
func (c *checker) checkNeeded(fresh, continued []*entry) {
	waiting := map[string][]*entry{}
	for _, e := range fresh {
		name := text.FoldName(e.askedAs())
		waiting[name] = append(waiting[name], e)
	}
	reached := map[*entry]bool{}
	for _, e := range c.new.entries {
		if !c.moved[e] {
			continue
		}
		// A package that moves may gain a build for another platform.
		for _, build := range waiting[text.FoldName(e.name)] {
			if build.version == e.version {
				reached[build] = true
			}
		}
	}
	var reach func(by *entry, f fact)
	reach = func(by *entry, f fact) {
		name := text.FoldName(f.key)
		for _, e := range waiting[name][:min(len(waiting[name]), maxCopies)] {
			if !reached[e] && by.canLoad(e) && c.satisfies(f, e) {
				reached[e] = true
				for _, further := range e.factsOf(needs, feature) {
					reach(e, further)
				}
			}
		}
	}
	for _, e := range c.new.all() {
		switchedOn := e.changed && !e.project && !slices.Contains(waiting[text.FoldName(e.askedAs())], e)
		if e.direct && c.moved[e] {
			reach(e, fact{needs, e.name, e.version})
		}
		for _, f := range e.facts {
			if f.kind == needs && (c.moved[e] && !e.project || c.isCompatibleRepoint(f)) || f.kind == feature && switchedOn {
				reach(e, f)
			}
		}
	}
	proved := len(reached)
	for _, e := range continued {
		for _, f := range e.factsOf(needs) {
			reach(e, f)
		}
	}
	c.Guessed = c.Guessed || len(reached) > proved
	c.reportUnneeded(fresh, reached, reach)
}

// reportUnneeded reports the new entries that nothing has reached.
// What only such an entry needs gets no fault of its own.
func (c *checker) reportUnneeded(fresh []*entry, reached map[*entry]bool, reach func(*entry, fact)) {
	below := map[string]bool{}
	for _, e := range fresh {
		for _, f := range e.factsOf(needs, feature) {
			below[text.FoldName(f.key)] = below[text.FoldName(f.key)] || !reached[e]
		}
	}
	// The first round takes the entries that no other unreached one needs, and the second those in cycles.
	for _, roots := range []bool{true, false} {
		for _, e := range fresh {
			if reached[e] || e.bundled && !e.sole && !e.has(source) || e.listed || roots && below[text.FoldName(e.askedAs())] {
				continue
			}
			c.addUnseenFault(e.line, fmt.Sprintf("%s is new, and no package that changes needs it", e), &Cause{Name: e.name})
			reached[e] = true
			for _, f := range e.factsOf(needs, feature) {
				reach(e, f)
			}
		}
	}
}

// reportStillNeeded reports a top-level npm package that goes while an entry that moves asks for it.
// npm is known to drop the builds for other platforms in that way.
func (c *checker) reportStillNeeded(removed []*entry) {
	wanted, present := map[string]bool{}, map[string]bool{}
	for _, e := range c.new.entries {
		present[e.name] = true
		for _, f := range e.facts {
			wanted[f.key] = wanted[f.key] || f.kind == needs && c.moved[e]
		}
	}
	for _, e := range removed {
		if c.ecosystem == "npm" && e.sole && wanted[e.name] && !present[e.name] {
			c.addUnseenFault(e.line, fmt.Sprintf("%s leaves the lock file, though a package that moves needs it", e), nil)
		}
	}
}

// isCompatibleRepoint reports whether a dependency goes from one exact version to a compatible one, as pnpm records it.
func (c *checker) isCompatibleRepoint(need fact) bool {
	return !c.oldFacts[need] && slices.ContainsFunc(c.pinned[need.key], func(was string) bool { return c.compatibleStep(was, need.value) })
}

func (e *entry) askedAs() string { return cmp.Or(e.alias, e.name) }

// satisfies reports whether an entry is what a dependency asks for. Only npm's
// lock files hold several versions of a package and ranges to tell them apart.
func (c *checker) satisfies(need fact, e *entry) bool {
	return c.ecosystem != "npm" || versions.Fits(c.ecosystem, need.value, e.version)
}

// canLoad reports whether a package can load another. npm finds a nested one only from within the folder that holds it.
func (e *entry) canLoad(other *entry) bool {
	at := strings.LastIndex(other.key, "/"+nodeModules)
	return at < 0 || !strings.Contains(e.key, nodeModules) || strings.HasPrefix(e.key+"/", other.key[:at+1])
}

// breakingRepoints returns the dependencies that an entry now takes from an older copy
// or another major. No entry moves then, if both copies stay locked.
func (c *checker) breakingRepoints(old, e *entry) (moves []Move) {
	if !c.pinsNeeds {
		return nil
	}
	was := map[string]string{}
	for _, f := range factsOnlyIn(old, e) {
		if f.kind == needs {
			was[f.key] = pnpmVersion.First(f.value)
		}
	}
	for _, f := range factsOnlyIn(e, old) {
		if f.kind != needs || was[f.key] == "" || !pnpmVersion.Match(f.value) {
			continue
		}
		if step := versions.Classify(c.ecosystem, was[f.key], f.value).Type; step == versions.Major || step == versions.Downgrade {
			moves = append(moves, Move{Name: f.key, From: was[f.key], To: f.value})
		}
	}
	return moves
}
