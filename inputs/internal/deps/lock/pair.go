package lock

import (
	"slices"

	"github.com/regate-dev/regate/internal/versions"
)

// mostCopies keeps the cost linear when very many entries have one name.
const mostCopies = 64

// pair is an old entry and the new one that it became. Either may be nil.
type pair struct{ old, new *entry }

// family is the same for the entries that can become each other.
func (e *entry) family() [3]string {
	id := e.identity()
	if id[2] = ""; e.direct {
		id[2] = "direct"
	}
	return id
}

// pairer finds which old entry became each new one.
type pairer struct {
	ecosystem string
	families  map[[3]string][]*entry
	became    map[*entry]*entry // by the new entry
	taken     map[*entry]bool
}

// pairEntries pairs by the place in the file, then by the version, and then by the smallest step.
func pairEntries(f *format, old, next []*entry) (pairs []pair) {
	p := pairer{f.ecosystem, map[[3]string][]*entry{}, map[*entry]*entry{}, map[*entry]bool{}}
	byKey := map[string]*entry{}
	for _, e := range old {
		p.families[e.family()], byKey[e.key] = append(p.families[e.family()], e), e
	}
	for _, e := range next {
		if was := byKey[e.key]; e.key != "" && was != nil && !p.taken[was] {
			p.became[e], p.taken[was] = was, true
		}
	}
	p.match(next, func(was, e *entry) bool {
		return was.version == e.version && was.changed == e.changed && was.hunk == e.hunk
	})
	p.match(next, func(was, e *entry) bool { return was.version == e.version })
	if !f.ledger {
		p.match(next, p.isCompatible)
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
		id := e.family()
		p.families[id] = slices.DeleteFunc(p.families[id], func(was *entry) bool { return p.taken[was] })
		for _, was := range p.families[id][:min(len(p.families[id]), mostCopies)] {
			if fits(was, e) {
				p.became[e], p.taken[was] = was, true
				break
			}
		}
	}
}

func (p pairer) isCompatible(was, e *entry) bool {
	step := versions.Classify(p.ecosystem, was.version, e.version)
	return !was.part && !e.part && !step.Breaking && (step.Type == versions.Patch || step.Type == versions.Minor)
}
