package lock

import (
	"slices"

	"github.com/regate-dev/regate/internal/versions"
)

// maxCopies keeps the cost linear when very many entries have one name.
const maxCopies = 64

// pair is an old entry and the new one that it became. Either may be nil.
type pair struct{ old, new *entry }

// family is the same for the entries that can become each other.
func (e *entry) family() [3]string {
	id := e.identity()
	id[2] = ""
	if e.direct {
		id[2] = "direct"
	}
	return id
}

// pairer finds which old entry became each new one.
type pairer struct {
	families map[[3]string][]*entry // the old entries that are not taken
	became   map[*entry]*entry      // by the new entry
	taken    map[*entry]bool
}

// pairEntries pairs by the place in the file, then by the version, and then by the smallest step.
func pairEntries(f *format, old, next []*entry) (pairs []pair) {
	p := pairer{map[[3]string][]*entry{}, map[*entry]*entry{}, map[*entry]bool{}}
	byKey := map[string]*entry{}
	for _, e := range old {
		byKey[e.key] = e
	}
	for _, e := range next {
		if was := byKey[e.key]; e.key != "" && was != nil && !p.taken[was] {
			p.became[e], p.taken[was] = was, true
		}
	}
	for _, was := range old {
		if !p.taken[was] {
			p.families[was.family()] = append(p.families[was.family()], was)
		}
	}
	p.match(next, func(was, e *entry) bool {
		return was.version == e.version && was.changed == e.changed && was.hunk == e.hunk
	})
	p.match(next, func(was, e *entry) bool { return was.version == e.version })
	if !f.hashesOnly {
		p.match(next, f.compatibleEntries)
		p.match(next, func(was, e *entry) bool { return !was.part && (!e.part || was.has(hash)) })
	}
	for _, e := range next {
		pairs = append(pairs, pair{p.became[e], e})
	}
	for _, was := range old {
		if !p.taken[was] {
			pairs = append(pairs, pair{was, nil})
		}
	}
	return pairs
}

func (p pairer) match(next []*entry, fits func(was, e *entry) bool) {
	for _, e := range next {
		if p.became[e] != nil {
			continue
		}
		free := p.families[e.family()]
		if i := slices.IndexFunc(free[:min(len(free), maxCopies)], func(was *entry) bool { return fits(was, e) }); i >= 0 {
			p.became[e], p.taken[free[i]] = free[i], true
			p.families[e.family()] = slices.Delete(free, i, i+1)
		}
	}
}

// compatibleEntries reports whether one whole entry can become another by a compatible step.
func (f *format) compatibleEntries(was, e *entry) bool {
	return !was.part && !e.part && f.compatibleStep(was.version, e.version)
}

// compatibleStep reports whether a step is a patch or a minor update that is not breaking.
func (f *format) compatibleStep(from, to string) bool {
	step := versions.Classify(f.ecosystem, from, to)
	return !step.Breaking && (step.Type == versions.Patch || step.Type == versions.Minor)
}
