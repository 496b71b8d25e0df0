package upstream

import (
	"cmp"
	"slices"

	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// Close is a pull request that was closed while it waited.
type Close struct {
	Number   int
	Branch   string
	Updates  []Update
	Blockers []Blocker
	// Dropped is set unless regate closed it.
	Dropped bool
}

// inherit takes over the blockers of each closed pull request that this one
// repeats, and returns the number of the latest that regate closed.
func (d *declarations) inherit(facts Facts) (latest int) {
	for _, closed := range slices.SortedFunc(slices.Values(facts.Closes), func(x, y Close) int { return cmp.Compare(x.Number, y.Number) }) {
		if closed.Number >= facts.Number || !closed.RepeatedBy(facts.Branch, facts.Updates) {
			continue
		}
		if !closed.Dropped {
			latest = closed.Number
		}
		for _, b := range closed.Blockers {
			// A blocker from the settings is not inherited, so that removing its entry lifts it.
			if named, err := target.Parse(b.Target, d.home); err == nil && b.Source != bySettings {
				d.declare(named, Blocker{Source: byInheritance, By: b.By, URL: b.URL, Since: b.Since, Reason: shortLine(b.Reason), EditedBy: b.EditedBy})
			}
		}
	}
	return latest
}

// RepeatedBy is true if a pull request takes one of the same packages, by a
// breaking step, to the same release line or beyond. A group's harmless members
// and a patch of the old line are other updates, even on the same branch. So is
// one that starts from that line: the closed update has landed some other way.
// Where the closed update was not breaking, its version takes the line's place.
func (c Close) RepeatedBy(branch string, updates []Update) bool {
	if len(updates) == 0 || len(c.Updates) == 0 {
		return c.Branch != "" && c.Branch == branch
	}
	byName := map[string][]Update{}
	for _, then := range c.Updates {
		name := text.FoldName(then.Name)
		byName[name] = append(byName[name], then)
	}
	for _, now := range updates {
		for _, then := range byName[text.FoldName(now.Name)] {
			before, known := reachesLine(now.From, then)
			after, _ := reachesLine(now.To, then)
			// The very same step repeats it whatever its versions seem to say, or it could be closed for ever.
			identical := now.From == then.From && now.To == then.To
			if (now.Breaking || !then.Breaking) && sameEcosystem(then.Ecosystem, now.Ecosystem) && after && (!before || !known || identical) {
				return true
			}
		}
	}
	return false
}

// reachesLine reports whether a version is on or past the release line of a closed update.
// It says yes if it cannot tell. Nor is the answer known for a pre-release, since
// a step to or from one can start and end on the same line.
func reachesLine(now string, then Update) (reaches, known bool) {
	x, readable := versions.Highest(now)
	y, alsoReadable := versions.Highest(then.To)
	if !readable || !alsoReadable {
		return true, false
	}
	if !then.Breaking {
		return x.Compare(y) >= 0, true
	}
	significant := max(0, slices.IndexFunc(y.Numbers, func(n int64) bool { return n > 0 }))
	return slices.Compare(x.Numbers, y.Numbers[:significant+1]) >= 0, !x.Prerelease() && !y.Prerelease()
}
