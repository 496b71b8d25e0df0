package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/lock"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/versions"
)

type lockFile struct {
	diff.File
	lock.Result
}

// has reports whether some copy of a package is new or moves.
func (f lockFile) has(name string) bool {
	return slices.ContainsFunc(f.Moves, func(m lock.Move) bool { return m.Name == name && m.To != "" })
}

// noteSums records the modules in the diff of a go.sum.
func (a *analysis) noteSums(file lockFile) {
	if file.Ecosystem != "go" {
		return
	}
	for _, hunk := range file.Hunks {
		for _, line := range hunk {
			module, _, _ := strings.Cut(line.Text, " ")
			a.inGoSum[module] = true
		}
	}
}

// addLockFile matches a lock file to the updates. All manifests must have been added before.
func (a *analysis) addLockFile(file lockFile) {
	explained := map[string]bool{} // the names that arrive where the bot said
	var rest []lock.Move
	for _, move := range file.Moves {
		if a.explainMove(file, move) {
			explained[move.Name] = true
		} else {
			rest = append(rest, move)
		}
	}
	movesAnnounced := false
	for _, move := range rest {
		movesAnnounced = a.addUnannouncedMove(file, move, explained[move.Name]) || movesAnnounced
	}
	a.addLockFaults(file)
	switch {
	case a.maintenance != nil:
		if len(a.maintenance.files) == 0 {
			a.maintenance.Ecosystem = file.Ecosystem
		} else if a.maintenance.Ecosystem != file.Ecosystem {
			a.maintenance.Ecosystem = ""
		}
		a.maintenance.addFile(file.Path)
		a.proven = true
	case !a.trusted || len(explained) > 0 || movesAnnounced || a.changedEcosystems[file.Ecosystem]:
	case a.mentionsUpdate(file):
		a.proven = true
	default:
		a.addFault(file.Path, 0, "the lock file changes, but holds none of the updates")
	}
}

// withLockedName returns the announced updates of a locked package.
func (a *analysis) withLockedName(file lockFile, name string) []*entry {
	change := manifest.Change{Name: name, Ecosystem: file.Ecosystem, Closed: file.Ecosystem == "npm"}
	return subset.Without(a.withName(change), func(e *entry) bool { return !sameName(e.Name, change) && !sameName(e.NewName, change) })
}

// addLockFaults reports what no update accounts for, and asks for the whole file if that may settle it.
func (a *analysis) addLockFaults(file lockFile) {
	// The packages of one repository go to its new commit together.
	commits := map[string]bool{}
	for _, fault := range file.Faults {
		if fault.Unless != nil && fault.Unless.Commit != "" && a.announces(file, *fault.Unless) {
			commits[fault.Unless.Commit] = true
		}
	}
	wantsWhole := file.Guessed
	for _, fault := range file.Faults {
		if fault.Unless != nil && (commits[fault.Unless.Commit] || a.announces(file, *fault.Unless)) {
			continue
		}
		wantsWhole = wantsWhole || fault.Unseen
		a.addFaultOnce(file.Path, fault.Line, fault.Why)
	}
	if wantsWhole && a.trusted {
		a.wantsWhole = append(a.wantsWhole, file.Path)
	}
}

func (a *analysis) addFaultOnce(path string, line int, why string) {
	if !a.reported[why] {
		a.reported[why] = true
		a.addFault(path, line, why)
	}
}

// announces reports whether the bot announced the update that a change of a lock file calls for.
func (a *analysis) announces(file lockFile, cause lock.Cause) bool {
	if cause.Commit != "" && a.maintenance != nil {
		return true
	}
	candidates := a.withLockedName(file, cause.Name)
	if cause.Name == "" || cause.Commit != "" {
		candidates = append(candidates, a.byTarget[targetKey(cmp.Or(cause.Commit, cause.To))]...)
	}
	return slices.ContainsFunc(candidates, func(e *entry) bool {
		switch {
		case cause.Removal:
			return e.Type == versions.Removal || e.Type == versions.Replacement
		case cause.To == "":
			return true
		}
		return versionMatches(e.To, cause.To) || cause.Commit != "" && versionMatches(e.To, cause.Commit) || versions.Admits(file.Ecosystem, e.To, cause.To)
	})
}

// explainMove credits a move to the announced updates that it carries out, if any. A copy
// that arrives at the announced version by a larger step than the bot's is an update of its own.
func (a *analysis) explainMove(file lockFile, move lock.Move) (found bool) {
	for _, e := range a.withLockedName(file, move.Name) {
		arrives := versionMatches(e.To, move.To) || versions.Admits(file.Ecosystem, e.To, move.To)
		larger := versions.Classify(file.Ecosystem, move.From, move.To).Exceeds(e.step())
		if versionMatches(e.To, move.To) && (move.From == "" || versionMatches(e.From, move.From)) {
			larger = false
		}
		sizeKnown := !e.noOldVersion || e.diffStep.Type != ""
		removed := move.To == "" && e.Type == versions.Removal
		if !removed && (!arrives || larger && sizeKnown) {
			continue
		}
		found, a.proven = true, true
		e.addFile(file.Path)
		e.Ecosystem, e.declaredName = cmp.Or(e.Ecosystem, file.Ecosystem), cmp.Or(e.declaredName, move.Name)
		if e.noOldVersion && e.uses == 0 && move.From != "" && move.To != "" {
			e.addStep(move.From, move.To)
		}
		if !versions.IsHash(move.To) {
			e.Version = move.To
		}
	}
	return found
}

// addUnannouncedMove lists a move that the bot did not announce. It is direct if the file says so,
// or if it takes an announced dependency to another version than the text states.
// The result is true in that last case.
func (a *analysis) addUnannouncedMove(file lockFile, move lock.Move, explained bool) (announced bool) {
	item := announce.Item{Name: move.Name, From: move.From, To: move.To, Ecosystem: file.Ecosystem, Indirect: !move.Direct}
	if move.To == "" {
		item.Type = versions.Removal
	}
	if e := a.declaredAs(file.Ecosystem, move); e != nil {
		e.addFile(file.Path)
		return false
	}
	for _, e := range a.withLockedName(file, move.Name) {
		if !explained && move.To == "" && move.Sole && e.Type != versions.Replacement && !file.has(move.Name) {
			a.addFaultOnce(file.Path, 0, move.Name+" leaves the lock file, though the bot announced an update of it")
		}
		if explained || move.From == "" || move.To == "" {
			break
		}
		announced, a.proven, item.Indirect, item.Development = true, true, false, e.Development
		e.addFile(file.Path)
		e.Ecosystem = cmp.Or(e.Ecosystem, file.Ecosystem)
	}
	a.entryFor(item).addFile(file.Path)
	return announced
}

// declaredAs returns the unannounced update in a manifest that a move carries out, or nil.
func (a *analysis) declaredAs(ecosystem string, move lock.Move) *entry {
	for _, op := range []string{"", "^", "~", "==", "~> ", ">="} {
		if e := a.unannounced[[4]string{ecosystem, move.Name, op + move.From, op + move.To}]; e != nil && e.uses > 0 {
			return e
		}
	}
	return nil
}

// mentionsUpdate reports whether a changed line of a lock file has the name, and one
// the new version, of an announced update. It serves where the diff does not
// show whose version a line is.
func (a *analysis) mentionsUpdate(file lockFile) bool {
	names, targets := map[string]bool{}, map[string]bool{}
	for _, hunk := range file.Hunks {
		for _, line := range hunk {
			for word := range strings.FieldsFuncSeq(line.Text, func(r rune) bool { return strings.ContainsRune(" \t\"'/:@=,(){}[]#?", r) }) {
				names[foldName(word)] = true
				if line.Op == '+' {
					targets[versions.Bare(word)], targets[word[:min(len(word), 7)]] = true, true
				}
			}
		}
	}
	found := false
	for _, e := range a.entries {
		if !e.announced { // the announced come first
			break
		}
		if (targets[versions.Bare(e.To)] || e.Type == versions.Removal && names[nameKey(e.Name)]) && (e.uses == 0 || names[nameKey(e.Name)]) {
			found, e.Ecosystem = true, cmp.Or(e.Ecosystem, file.Ecosystem)
			e.addFile(file.Path)
		}
	}
	return found
}
