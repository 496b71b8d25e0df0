package lock

import (
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// longestGap is how many unseen lines may part two hunks of one entry.
const longestGap = 300

// checker applies the rules to the two sides of one file.
type checker struct {
	*format
	Result
	old, new *side
	whole    bool
	// known holds the old side's facts, origins the places that it fetches from, and twins its entries.
	known   map[fact]bool
	origins map[string]bool
	twins   map[[3]string]*entry
	// hashed is true if the old side has hashes, and asked holds the names that the project depends on.
	hashed bool
	asked  map[string]bool
	// projects holds the names of the old side's own packages, and commits the git commits that it locks.
	projects, commits map[string]bool
	// pinned has the exact versions that the old side's entries ask for, by name.
	pinned map[string][]string
	// was has the old entry of each new one, and moved the new entries whose version changed.
	was   map[*entry]*entry
	moved map[*entry]bool
	// listedFaults and listedMoves keep the result free of repeats.
	listedFaults map[faultKey]bool
	listedMoves  map[Move]bool
}

// faultKey has the cause too: an update that accounts for one fault must not hide another of the same text.
type faultKey struct {
	why    string
	unless Cause
}

func check(f *format, old, next *side, whole bool) Result {
	c := &checker{
		format: f, Result: Result{Ecosystem: f.ecosystem}, old: old, new: next, whole: whole,
		known: map[fact]bool{}, origins: map[string]bool{}, twins: map[[3]string]*entry{}, asked: map[string]bool{},
		was: map[*entry]*entry{}, moved: map[*entry]bool{}, pinned: map[string][]string{},
		projects: map[string]bool{}, commits: map[string]bool{}, listedFaults: map[faultKey]bool{}, listedMoves: map[Move]bool{},
	}
	for _, number := range slices.Concat(next.malformed, old.malformed) {
		c.fault(number, "the lock file has a line that its package manager would not write", nil)
	}
	c.index()
	c.settings()
	var added, removed []*entry
	for _, p := range pairEntries(f, old.entries, next.entries) {
		switch {
		case p.new == nil:
			c.removed(p.old)
			removed = append(removed, p.old)
		case p.old == nil:
			added = append(added, p.new)
		default:
			c.paired(p.old, p.new)
		}
	}
	c.added(added)
	c.stillNeeded(removed)
	return c.Result
}

func (c *checker) index() {
	c.origins[c.home] = c.home != ""
	for _, e := range c.old.all() {
		if twin := c.twins[e.identity()]; !e.direct && e.version != "" && (twin == nil || twin.cut || twin.part) {
			c.twins[e.identity()] = e
		}
		c.projects[e.name], c.commits[commitOf(e)] = c.projects[e.name] || e.project, true
		c.hashed = c.hashed || e.has(hash, checksum)
		for _, f := range e.facts {
			if f.kind == needs && !c.known[f] && len(c.pinned[f.key]) < mostCopies && pnpmVersion.Match(f.value) {
				c.pinned[f.key] = append(c.pinned[f.key], f.value)
			}
			c.known[f] = true
			for _, origin := range c.originsOf(e, f) {
				c.origins[origin] = true
			}
		}
	}
	changed := map[string]bool{} // by the entry's key
	for _, e := range c.new.entries {
		if first, twice := changed[e.key]; e.key != "" && twice && (first || e.changed) {
			c.fault(e.line, e.name+" is locked twice in one place", nil)
		}
		changed[e.key] = e.changed
		for _, f := range e.facts {
			if e.project && f.kind == needs {
				c.asked[text.FoldName(f.key)] = true
			}
		}
	}
}

// all returns the entries, and the lines outside them.
func (s *side) all() []*entry {
	all := slices.Clone(s.entries)
	for _, h := range s.hunks {
		all = append(all, h.rest)
	}
	return all
}

func (c *checker) fault(line int, why string, unless *Cause) {
	c.list(Fault{Line: line, Why: why, Unless: unless})
}

// unseen adds a fault that the whole file may clear.
func (c *checker) unseen(line int, why string, unless *Cause) {
	c.list(Fault{Line: line, Why: why, Unless: unless, Unseen: !c.whole})
}

func (c *checker) list(f Fault) {
	key := faultKey{why: f.Why}
	if f.Unless != nil {
		key.unless = *f.Unless
	}
	if !c.listedFaults[key] {
		c.listedFaults[key] = true
		c.Faults = append(c.Faults, f)
	}
}

func (c *checker) move(e *entry, from, to string) {
	direct := e.direct || e.sole && c.asked[text.FoldName(e.name)]
	m := Move{Name: e.name, From: from, To: to, Direct: direct && from != "" && to != "", Sole: e.sole}
	if !c.ledger && !e.project && from != to && !c.listedMoves[m] {
		c.listedMoves[m], c.Moves = true, append(c.Moves, m)
	}
}

// settings lets a value of the whole file change only with an update that announces it.
func (c *checker) settings() {
	changed := map[[2]string]bool{}
	for _, s := range c.new.settingList {
		if _, kept := c.old.settings[s]; !kept {
			changed[[2]string{s.what, s.name}] = true
			why := fmt.Sprintf("the lock file sets %s to %s", s.what, s.value)
			if s.value == "" {
				why = "the lock file gains " + s.what
			}
			c.fault(c.new.settings[s], why, s.cause(false))
		}
	}
	for _, s := range c.old.settingList {
		_, kept := c.new.settings[s]
		if !kept && !changed[[2]string{s.what, s.name}] {
			c.fault(c.old.settings[s], "the lock file loses "+s.what, s.cause(true))
		}
	}
}

func (s setting) cause(removed bool) *Cause {
	switch {
	case removed && s.name == "":
		return nil
	case removed:
		return &Cause{Name: s.name, Removal: true}
	case s.what == formatVersion:
		return &Cause{Name: s.name}
	case commitIn(fact{source, "", s.value}) == s.value && s.value != "":
		return &Cause{Name: s.name, To: s.value, Commit: s.value}
	case s.value == "":
		return nil
	}
	return &Cause{Name: s.name, To: s.value}
}

func (c *checker) removed(e *entry) {
	switch {
	case !e.part:
		c.move(e, e.version, "")
	case e.has(hash, artifact):
		// The entry that these lines belong to stays, or the diff would show it.
		c.unseen(e.line, fmt.Sprintf("%s keeps its version, but loses its hash", e), nil)
	}
}

func (c *checker) paired(old, e *entry) {
	c.was[e] = old
	if !old.changed && !e.changed && old.line == e.line && slices.Equal(old.facts, e.facts) && old.identity() == e.identity() {
		return
	}
	twin, why := c.twins[e.identity()], ""
	oldCommit, commit := commitOf(old), commitOf(e)
	recommitted := oldCommit != commit && oldCommit != "" && commit != ""
	switch {
	case old.identity()[0] != e.identity()[0] && !e.project:
		why = fmt.Sprintf("%s is fetched in place of %s", e, old.name)
	case e.project && !old.project && old.version != "":
		why = e.name + " is now said to be part of the project"
	case c.sectioned && old.hunk != e.hunk && !e.has(source):
		c.unseen(e.line, fmt.Sprintf("%s moves to another source's list", e), nil)
	case old.version == e.version && !recommitted:
		why = c.stays(old, e)
		for _, m := range c.repointedFar(old, e) {
			c.move(&entry{name: m.Name}, m.From, m.To)
		}
	case twin != nil && twin != old && !twin.part && !recommitted:
		why = c.stays(twin, e)
	default:
		why = c.moves(old, e)
	}
	if why == "" && c.fits(old) && !c.fits(e) {
		why = outsideRange(e)
	}
	c.report(e, why, old.cut != e.cut || old.part || e.part)
	c.moved[e] = old.version != e.version || recommitted
	c.move(e, old.version, e.version)
	switch {
	case recommitted && old.version == e.version:
		c.move(e, oldCommit, commit)
		c.fault(e.line, fmt.Sprintf("%s keeps its version, but goes to commit %.7s", e, commit), &Cause{Name: e.name, To: commit, Commit: commit})
	case recommitted && !c.repositories:
		c.fault(e.line, fmt.Sprintf("%s goes to commit %.7s of its repository", e, commit), &Cause{Name: e.name, To: e.version, Commit: commit})
	case c.moved[e] && !e.project && versions.Classify(c.ecosystem, old.version, e.version).Type == versions.Unknown:
		c.fault(e.line, fmt.Sprintf("%s goes from %q to %q, a step of unknown size", e.name, old.version, e.version), &Cause{Name: e.name, To: e.version})
	}
}

func (c *checker) report(e *entry, why string, partly bool) {
	switch {
	case why == "":
	case partly:
		c.unseen(e.line, why, nil)
	default:
		c.fault(e.line, why, nil)
	}
}

// added judges the new entries, and the lines whose entry is out of view.
func (c *checker) added(entries []*entry) {
	// A further copy of a package that moves is held to the same rules, and serves who needed the old one.
	moving := map[[3]string][]*entry{}
	for _, e := range c.new.entries {
		if id := e.family(); c.moved[e] && len(moving[id]) < mostCopies {
			moving[id] = append(moving[id], c.was[e])
		}
	}
	var fresh, copies []*entry
	for _, e := range entries {
		twin := c.twins[e.identity()]
		like := slices.IndexFunc(moving[e.family()], func(was *entry) bool { return c.compatibleEntries(was, e) })
		switch {
		case e.project && e.name != "" && !c.projects[e.name]:
			c.report(e, e.name+" is new, and is said to be part of the project", e.cut)
		case e.project && e.name != "":
			c.report(e, c.arrives(e), e.cut)
		case e.version == "" && !e.has(source, artifact, hash, checksum, script, redirect, other):
		case twin != nil && !twin.part && !e.direct && e.alias == twin.alias:
			c.report(e, c.stays(twin, e), twin.cut)
			// A further copy of what is locked already may bring new packages of its own.
			e.listed, copies = true, append(copies, e)
		case like >= 0 && e.alias == "":
			c.paired(moving[e.family()][like], e)
		case e.part:
			if e.has(artifact, source, script, platform, other) || c.newAddress(e) != "" {
				c.unseen(e.line, fmt.Sprintf("the lock file gains lines for %s, whose entry is not in view", e), nil)
			}
		default:
			c.report(e, c.arrives(e), e.cut || len(c.origins) == 1)
			if commit := commitOf(e); commit != "" && !c.repositories && !c.commits[commit] {
				c.unseen(e.line, fmt.Sprintf("%s is new, at commit %.7s of its repository", e, commit), &Cause{Name: e.name, To: commit, Commit: commit})
			}
			c.move(e, "", e.version)
			fresh = append(fresh, e)
		}
		if c.was[e] == nil && !c.fits(e) {
			c.fault(e.line, outsideRange(e), nil)
		}
	}
	continued := c.hunks(fresh)
	if c.showsNeeds {
		c.needed(slices.Concat(fresh, copies), continued)
	}
}

// hunks judges what each hunk has beside whole entries. It returns the lines
// that are taken to continue a changed entry of the hunk before.
func (c *checker) hunks(fresh []*entry) (continued []*entry) {
	isFresh := map[*entry]bool{}
	for _, e := range fresh {
		isFresh[e] = true
	}
	stays := map[*entry]bool{}
	for e, old := range c.was {
		stays[old] = stays[old] || !c.moved[e]
	}
	var changing *entry
	for i, h := range c.new.hunks {
		old := c.old.hunks[i]
		if i > 0 && h.start-c.new.hunks[i-1].end > longestGap {
			changing = nil
		}
		if changing != nil {
			continued = append(continued, h.rest)
		}
		c.headless(old.rest, h.rest, changing)
		last, oldLast := h.last.whole(), old.last.whole()
		switch handedOver := c.changesHands(oldLast, last); {
		case h.nesting == old.nesting && handedOver && !stays[oldLast] && (c.moved[last] || isFresh[last]) && oldLast.settled && last.settled:
			// git matches the like ends of two entries. These hold nothing that decides what is fetched or run.
			c.Guessed = true
		case h.nesting != old.nesting || handedOver:
			c.unseen(h.end, "an entry of the lock file changes, and its end is not in view", nil)
		}
		if last != h.rest {
			if changing = nil; c.moved[last] || isFresh[last] {
				changing = last
			}
		}
	}
	return continued
}

// whole returns the entry that a part belongs to, or e itself.
func (e *entry) whole() *entry {
	if e != nil && e.main != nil {
		return e.main
	}
	return e
}

// changesHands reports whether the unseen lines after a hunk pass from one package to another.
func (c *checker) changesHands(old, e *entry) bool {
	return !c.flat && old != nil && e != nil && !old.part && !e.part && c.was[e] != old && old.identity()[0] != e.identity()[0]
}
