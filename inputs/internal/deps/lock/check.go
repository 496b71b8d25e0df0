package lock

import (
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// maxHunkGap is how many unseen lines may lie between two hunks of one entry.
const maxHunkGap = 300

// checker applies the rules to the two sides of one file.
type checker struct {
	*format
	Result
	old, new *side
	whole    bool

	// What the old side has.
	oldFacts      map[fact]bool
	oldOrigins    map[string]bool // the places that it fetches from
	oldByIdentity map[[3]string]*entry
	oldHasHashes  bool
	projects      map[string]bool     // the names of the project's own packages
	commits       map[string]bool     // the git commits that it locks
	pinned        map[string][]string // the exact versions that its entries ask for, by name

	// directNames holds the names that the project depends on.
	directNames map[string]bool
	// oldOf has the old entry of each new one.
	oldOf map[*entry]*entry
	// moved holds the new entries whose version or commit changed.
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
		oldFacts: map[fact]bool{}, oldOrigins: map[string]bool{}, oldByIdentity: map[[3]string]*entry{}, directNames: map[string]bool{},
		oldOf: map[*entry]*entry{}, moved: map[*entry]bool{}, pinned: map[string][]string{},
		projects: map[string]bool{}, commits: map[string]bool{}, listedFaults: map[faultKey]bool{}, listedMoves: map[Move]bool{},
	}
	for _, number := range slices.Concat(next.malformed, old.malformed) {
		c.addFault(number, "the lock file has a line that its package manager would not write", nil)
	}
	c.index()
	c.checkSettings()
	var added, removed []*entry
	for _, p := range pairEntries(f, old.entries, next.entries) {
		switch {
		case p.new == nil:
			c.checkRemoved(p.old)
			removed = append(removed, p.old)
		case p.old == nil:
			added = append(added, p.new)
		default:
			c.checkPair(p.old, p.new)
		}
	}
	c.checkAdded(added)
	c.reportStillNeeded(removed)
	return c.Result
}

func (c *checker) index() {
	c.oldOrigins[c.defaultRegistry] = c.defaultRegistry != ""
	for _, e := range c.old.all() {
		if twin := c.oldByIdentity[e.identity()]; !e.direct && e.version != "" && (twin == nil || twin.cut || twin.part) {
			c.oldByIdentity[e.identity()] = e
		}
		c.projects[e.name], c.commits[commitOf(e)] = c.projects[e.name] || e.project, true
		c.oldHasHashes = c.oldHasHashes || e.has(hash, checksum)
		for _, f := range e.facts {
			if f.kind == needs && !c.oldFacts[f] && len(c.pinned[f.key]) < maxCopies && pnpmVersion.Match(f.value) {
				c.pinned[f.key] = append(c.pinned[f.key], f.value)
			}
			c.oldFacts[f] = true
			for _, origin := range c.originsOf(e, f) {
				c.oldOrigins[origin] = true
			}
		}
	}
	changed := map[string]bool{} // by the entry's key
	for _, e := range c.new.entries {
		if first, twice := changed[e.key]; e.key != "" && twice && (first || e.changed) {
			c.addFault(e.line, e.name+" is locked twice in one place", nil)
		}
		changed[e.key] = e.changed
		for _, f := range e.facts {
			if e.project && f.kind == needs {
				c.directNames[text.FoldName(f.key)] = true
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

func (c *checker) addFault(line int, why string, unless *Cause) {
	c.addOnce(Fault{Line: line, Why: why, Unless: unless})
}

// addUnseenFault adds a fault that the whole file may clear.
func (c *checker) addUnseenFault(line int, why string, unless *Cause) {
	c.addOnce(Fault{Line: line, Why: why, Unless: unless, Unseen: !c.whole})
}

func (c *checker) addOnce(f Fault) {
	key := faultKey{why: f.Why}
	if f.Unless != nil {
		key.unless = *f.Unless
	}
	if !c.listedFaults[key] {
		c.listedFaults[key] = true
		c.Faults = append(c.Faults, f)
	}
}

func (c *checker) addMove(e *entry, from, to string) {
	direct := e.direct || e.sole && c.directNames[text.FoldName(e.name)]
	m := Move{Name: e.name, From: from, To: to, Direct: direct && from != "" && to != "", Sole: e.sole}
	if !c.hashesOnly && !e.project && from != to && !c.listedMoves[m] {
		c.listedMoves[m], c.Moves = true, append(c.Moves, m)
	}
}

// checkSettings lets a value of the whole file change only with an update that announces it.
func (c *checker) checkSettings() {
	changed := map[[2]string]bool{}
	for _, s := range c.new.settingList {
		if _, kept := c.old.settings[s]; !kept {
			changed[[2]string{s.what, s.name}] = true
			why := fmt.Sprintf("the lock file sets %s to %s", s.what, s.value)
			if s.value == "" {
				why = "the lock file gains " + s.what
			}
			c.addFault(c.new.settings[s], why, s.cause(false))
		}
	}
	for _, s := range c.old.settingList {
		_, kept := c.new.settings[s]
		if !kept && !changed[[2]string{s.what, s.name}] {
			c.addFault(c.old.settings[s], "the lock file loses "+s.what, s.cause(true))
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

func (c *checker) checkRemoved(e *entry) {
	switch {
	case !e.part:
		c.addMove(e, e.version, "")
	case e.has(hash, artifact):
		// The entry that these lines belong to stays, or the diff would show it.
		c.addUnseenFault(e.line, fmt.Sprintf("%s keeps its version, but loses its hash", e), nil)
	}
}

// checkPair judges an old entry and the new one that it became.
func (c *checker) checkPair(old, e *entry) {
	c.oldOf[e] = old
	if !old.changed && !e.changed && old.line == e.line && slices.Equal(old.facts, e.facts) && old.identity() == e.identity() {
		return
	}
	twin, why := c.oldByIdentity[e.identity()], ""
	oldCommit, commit := commitOf(old), commitOf(e)
	recommitted := oldCommit != commit && oldCommit != "" && commit != ""
	switch {
	case old.identity()[0] != e.identity()[0] && !e.project:
		why = fmt.Sprintf("%s is fetched in place of %s", e, old.name)
	case e.project && !old.project && old.version != "":
		why = e.name + " is now said to be part of the project"
	case c.sectioned && old.hunk != e.hunk && !e.has(source):
		c.addUnseenFault(e.line, fmt.Sprintf("%s moves to another source's list", e), nil)
	case old.version == e.version && !recommitted:
		why = c.checkUnmoved(old, e)
		for _, m := range c.breakingRepoints(old, e) {
			c.addMove(&entry{name: m.Name}, m.From, m.To)
		}
	case twin != nil && twin != old && !twin.part && !recommitted:
		why = c.checkUnmoved(twin, e)
	default:
		why = c.checkMoved(old, e)
	}
	if why == "" && c.fits(old) && !c.fits(e) {
		why = outsideRange(e)
	}
	c.report(e, why, old.cut != e.cut || old.part || e.part)
	c.moved[e] = old.version != e.version || recommitted
	c.addMove(e, old.version, e.version)
	switch {
	case recommitted && old.version == e.version:
		c.addMove(e, oldCommit, commit)
		c.addFault(e.line, fmt.Sprintf("%s keeps its version, but goes to commit %.7s", e, commit), &Cause{Name: e.name, To: commit, Commit: commit})
	case recommitted && !c.repositories:
		c.addFault(e.line, fmt.Sprintf("%s goes to commit %.7s of its repository", e, commit), &Cause{Name: e.name, To: e.version, Commit: commit})
	case c.moved[e] && !e.project && versions.Classify(c.ecosystem, old.version, e.version).Type == versions.Unknown:
		c.addFault(e.line, fmt.Sprintf("%s goes from %q to %q, a step of unknown size", e.name, old.version, e.version), &Cause{Name: e.name, To: e.version})
	}
}

// report adds a fault unless why is empty. partly says that some of the entry is out of view.
func (c *checker) report(e *entry, why string, partly bool) {
	switch {
	case why == "":
	case partly:
		c.addUnseenFault(e.line, why, nil)
	default:
		c.addFault(e.line, why, nil)
	}
}

// checkAdded judges the new entries, and the lines whose entry is out of view.
func (c *checker) checkAdded(entries []*entry) {
	// A further copy of a package that moves is judged as a move of the old copy.
	moving := map[[3]string][]*entry{}
	for _, e := range c.new.entries {
		if id := e.family(); c.moved[e] && len(moving[id]) < maxCopies {
			moving[id] = append(moving[id], c.oldOf[e])
		}
	}
	var fresh, copies []*entry
	for _, e := range entries {
		twin := c.oldByIdentity[e.identity()]
		like := slices.IndexFunc(moving[e.family()], func(was *entry) bool { return c.compatibleEntries(was, e) })
		switch {
		case e.project && e.name != "" && !c.projects[e.name]:
			c.report(e, e.name+" is new, and is said to be part of the project", e.cut)
		case e.project && e.name != "":
			c.report(e, c.checkNew(e), e.cut)
		case e.version == "" && !e.has(source, artifact, hash, checksum, script, redirect, other):
		case twin != nil && !twin.part && !e.direct && e.alias == twin.alias:
			c.report(e, c.checkUnmoved(twin, e), twin.cut)
			// A further copy of what is locked already may bring new packages of its own.
			e.listed, copies = true, append(copies, e)
		case like >= 0 && e.alias == "":
			c.checkPair(moving[e.family()][like], e)
		case e.part:
			if e.has(artifact, source, script, platform, other) || c.checkNewAddresses(e) != "" {
				c.addUnseenFault(e.line, fmt.Sprintf("the lock file gains lines for %s, whose entry is not in view", e), nil)
			}
		default:
			c.report(e, c.checkNew(e), e.cut || len(c.oldOrigins) == 1)
			if commit := commitOf(e); commit != "" && !c.repositories && !c.commits[commit] {
				c.addUnseenFault(e.line, fmt.Sprintf("%s is new, at commit %.7s of its repository", e, commit), &Cause{Name: e.name, To: commit, Commit: commit})
			}
			c.addMove(e, "", e.version)
			fresh = append(fresh, e)
		}
		if c.oldOf[e] == nil && !c.fits(e) {
			c.addFault(e.line, outsideRange(e), nil)
		}
	}
	continued := c.checkHunks(fresh)
	if c.showsNeeds {
		c.checkNeeded(slices.Concat(fresh, copies), continued)
	}
}

// checkHunks judges what each hunk has beside whole entries. It returns the lines
// that are taken to continue a changed entry of the hunk before.
func (c *checker) checkHunks(fresh []*entry) (continued []*entry) {
	isFresh := map[*entry]bool{}
	for _, e := range fresh {
		isFresh[e] = true
	}
	stays := map[*entry]bool{}
	for e, old := range c.oldOf {
		stays[old] = stays[old] || !c.moved[e]
	}
	var changing *entry
	for i, h := range c.new.hunks {
		old := c.old.hunks[i]
		if i > 0 && h.start-c.new.hunks[i-1].end > maxHunkGap {
			changing = nil
		}
		if changing != nil {
			continued = append(continued, h.rest)
		}
		c.checkHeadless(old.rest, h.rest, changing)
		last, oldLast := h.last.mainEntry(), old.last.mainEntry()
		switch tailChanges := c.tailChangesPackage(oldLast, last); {
		case h.nesting == old.nesting && tailChanges && !stays[oldLast] && (c.moved[last] || isFresh[last]) && oldLast.pastSourceKeys && last.pastSourceKeys:
			// git lines up two entries that end alike. The lines out of view hold nothing that decides what is fetched or run.
			c.Guessed = true
		case h.nesting != old.nesting || tailChanges:
			c.addUnseenFault(h.end, "an entry of the lock file changes, and its end is not in view", nil)
		}
		if last != h.rest {
			changing = nil
			if c.moved[last] || isFresh[last] {
				changing = last
			}
		}
	}
	return continued
}

// mainEntry returns the entry that a part belongs to, or e itself.
func (e *entry) mainEntry() *entry {
	if e != nil && e.main != nil {
		return e.main
	}
	return e
}

// tailChangesPackage reports whether the unseen lines after a hunk pass from one package to another.
func (c *checker) tailChangesPackage(old, e *entry) bool {
	return !c.flat && old != nil && e != nil && !old.part && !e.part && c.oldOf[e] != old && old.identity()[0] != e.identity()[0]
}
