package upstream

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// Setting is an entry of upstream.blocked.
type Setting struct {
	// Match is a glob of package names.
	Match string
	// Ecosystem and Versions narrow it, unless they are empty.
	Ecosystem, Versions string
	// By is the target.
	By, Reason string
}

// Close is a pull request that was closed while it waited.
type Close struct {
	Number   int
	Branch   string
	Updates  []Update
	Blockers []Blocker
	// Dropped is set unless regate closed it.
	Dropped bool
}

func (l *ledger) applySettings(facts Facts) {
	for _, s := range facts.Settings {
		names := s.covered(facts.Updates)
		if len(names) == 0 {
			continue
		}
		// The settings are checked when they load, but Build has other callers.
		named, err := target.Parse(s.By, l.home)
		if err == nil && s.Versions != "" {
			_, err = versions.ParseRange(s.Versions)
		}
		if err != nil {
			l.unclear = append(l.unclear, Unclear{Source: bySettings, Text: short("upstream.blocked: " + s.Match), Problem: err.Error(), Since: facts.Opened})
			continue
		}
		l.declare(named, Blocker{Source: bySettings, Since: facts.Opened, Reason: short(s.Reason), Updates: names})
	}
}

// covered returns the names of the updates that the setting blocks.
func (s Setting) covered(updates []Update) (names []string) {
	blocked, err := versions.ParseRange(s.Versions)
	for _, u := range updates {
		// An update whose ecosystem is not known may be of the one that is meant.
		if compatible(s.Ecosystem, u.Ecosystem) && s.names(u) && (err != nil || blocked.Admits(u.To)) {
			names = append(names, u.Name)
		}
	}
	return names
}

// names allows for the spellings that an ecosystem takes for one name.
func (s Setting) names(u Update) bool {
	switch {
	case u.Name == "":
		return false
	case text.MatchName(s.Match, u.Name):
		return true
	case u.Ecosystem == "pypi":
		name, _, _ := strings.Cut(u.Name, "[")
		return text.MatchName(text.FoldName(s.Match), text.FoldName(name))
	}
	return u.Ecosystem == "docker" && text.MatchName(s.Match, strings.TrimPrefix(strings.TrimPrefix(u.Name, "docker.io/"), "library/"))
}

func compatible(ecosystem, other string) bool {
	return ecosystem == "" || other == "" || strings.EqualFold(ecosystem, other)
}

// inherit takes over the blockers of each closed pull request that this one
// repeats, and returns the number of the latest that regate closed.
func (l *ledger) inherit(facts Facts) (latest int) {
	for _, closed := range slices.SortedFunc(slices.Values(facts.Closes), func(x, y Close) int { return cmp.Compare(x.Number, y.Number) }) {
		if closed.Number >= facts.Number || !closed.RepeatedBy(facts.Branch, facts.Updates) {
			continue
		}
		if !closed.Dropped {
			latest = closed.Number
		}
		for _, b := range closed.Blockers {
			// The settings speak for themselves, so that removing an entry lifts it.
			if named, err := target.Parse(b.Target, l.home); err == nil && b.Source != bySettings {
				l.declare(named, Blocker{Source: inheritance, By: b.By, URL: b.URL, Since: b.Since, Reason: short(b.Reason), EditedBy: b.EditedBy})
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
			if (now.Breaking || !then.Breaking) && compatible(then.Ecosystem, now.Ecosystem) && after && (!before || !known || identical) {
				return true
			}
		}
	}
	return false
}

// reachesLine says yes if it cannot tell. Nor is the answer known for a
// pre-release, since a step to or from one can start and end on the same line.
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
