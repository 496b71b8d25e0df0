package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/lock"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/diff"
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
func (l *ledger) noteSums(file lockFile) {
	if file.Ecosystem != "go" {
		return
	}
	for _, hunk := range file.Hunks {
		for _, line := range hunk {
			module, _, _ := strings.Cut(line.Text, " ")
			l.summed[module] = true
		}
	}
}

// lock takes in a lock file, once all manifests are in.
func (l *ledger) lock(file lockFile) {
	landed := map[string]bool{} // the names that arrive where the bot said
	var rest []lock.Move
	for _, move := range file.Moves {
		if l.announcedMove(file, move) {
			landed[move.Name] = true
		} else {
			rest = append(rest, move)
		}
	}
	credited := false
	for _, move := range rest {
		credited = l.otherMove(file, move, landed[move.Name]) || credited
	}
	l.lockFaults(file)
	switch {
	case l.maintenance != nil:
		if len(l.maintenance.files) == 0 {
			l.maintenance.Ecosystem = file.Ecosystem
		} else if l.maintenance.Ecosystem != file.Ecosystem {
			l.maintenance.Ecosystem = ""
		}
		l.maintenance.seenIn(file.Path)
		l.proven = true
	case !l.trusted || len(landed) > 0 || credited || l.touched[file.Ecosystem]:
	case l.mentioned(file):
		l.proven = true
	default:
		l.fault(file.Path, 0, "the lock file changes, but holds none of the updates")
	}
}

// lockNamed returns the announced updates of a locked package.
func (l *ledger) lockNamed(file lockFile, name string) []*entry {
	change := manifest.Change{Name: name, Ecosystem: file.Ecosystem, Closed: file.Ecosystem == "npm"}
	return slices.DeleteFunc(slices.Clone(l.named(change)), func(e *entry) bool { return !sameName(e.Name, change) && !sameName(e.NewName, change) })
}

// lockFaults reports what no update accounts for, and asks for the whole file if that may settle it.
func (l *ledger) lockFaults(file lockFile) {
	// The packages of one repository go to its new commit together.
	commits := map[string]bool{}
	for _, fault := range file.Faults {
		if fault.Unless != nil && fault.Unless.Commit != "" && l.announces(file, *fault.Unless) {
			commits[fault.Unless.Commit] = true
		}
	}
	wantsWhole := file.Guessed
	for _, fault := range file.Faults {
		if fault.Unless != nil && (commits[fault.Unless.Commit] || l.announces(file, *fault.Unless)) {
			continue
		}
		wantsWhole = wantsWhole || fault.Unseen
		l.faultOnce(file.Path, fault.Line, fault.Why)
	}
	if wantsWhole && l.trusted {
		l.wantsWhole = append(l.wantsWhole, file.Path)
	}
}

func (l *ledger) faultOnce(path string, line int, why string) {
	if !l.reported[why] {
		l.reported[why] = true
		l.fault(path, line, why)
	}
}

// announces reports whether the bot announced the update that a change of a lock file calls for.
func (l *ledger) announces(file lockFile, cause lock.Cause) bool {
	if cause.Commit != "" && l.maintenance != nil {
		return true
	}
	candidates := l.lockNamed(file, cause.Name)
	if cause.Name == "" || cause.Commit != "" {
		candidates = append(candidates, l.byTarget[targetKey(cmp.Or(cause.Commit, cause.To))]...)
	}
	return slices.ContainsFunc(candidates, func(e *entry) bool {
		switch {
		case cause.Removal:
			return e.Type == versions.Removal || e.Type == versions.Replacement
		case cause.To == "":
			return true
		}
		return agrees(e.To, cause.To) || cause.Commit != "" && agrees(e.To, cause.Commit) || versions.Admits(file.Ecosystem, e.To, cause.To)
	})
}

// announcedMove credits a move to the announced updates that it carries out, if any. A copy
// that arrives at the announced version by a larger step than the bot's is an update of its own.
func (l *ledger) announcedMove(file lockFile, move lock.Move) (found bool) {
	for _, e := range l.lockNamed(file, move.Name) {
		arrives := agrees(e.To, move.To) || versions.Admits(file.Ecosystem, e.To, move.To)
		larger := move.From != "" && !agrees(e.From, move.From) && versions.Classify(file.Ecosystem, move.From, move.To).Exceeds(e.step())
		if !agrees(e.To, move.To) {
			larger = versions.Classify(file.Ecosystem, move.From, move.To).Exceeds(e.step())
		}
		if (!arrives || larger && (!e.open || e.least.Type != "")) && (move.To != "" || e.Type != versions.Removal) {
			continue
		}
		found, l.proven = true, true
		e.seenIn(file.Path)
		e.Ecosystem, e.declaredName = cmp.Or(e.Ecosystem, file.Ecosystem), cmp.Or(e.declaredName, move.Name)
		if e.open && e.uses == 0 && move.From != "" && move.To != "" {
			e.takeStep(move.From, move.To)
		}
		if !versions.IsHash(move.To) {
			e.Version = move.To
		}
	}
	return found
}

// otherMove lists a move that the bot did not announce. It is direct if the file says so,
// or if it takes an announced dependency to another version than the text states,
// which otherMove then reports.
func (l *ledger) otherMove(file lockFile, move lock.Move, landed bool) (announced bool) {
	item := announce.Item{Name: move.Name, From: move.From, To: move.To, Ecosystem: file.Ecosystem, Indirect: !move.Direct}
	if move.To == "" {
		item.Type = versions.Removal
	}
	if e := l.declaredAs(file.Ecosystem, move); e != nil {
		e.seenIn(file.Path)
		return false
	}
	for _, e := range l.lockNamed(file, move.Name) {
		if !landed && move.To == "" && move.Sole && e.Type != versions.Replacement && !file.has(move.Name) {
			l.faultOnce(file.Path, 0, move.Name+" leaves the lock file, though the bot announced an update of it")
		}
		if landed || move.From == "" || move.To == "" {
			break
		}
		announced, l.proven, item.Indirect, item.Development = true, true, false, e.Development
		e.seenIn(file.Path)
		e.Ecosystem = cmp.Or(e.Ecosystem, file.Ecosystem)
	}
	l.entry(item).seenIn(file.Path)
	return announced
}

// declaredAs returns the unannounced update in a manifest that a move carries out, or nil.
func (l *ledger) declaredAs(ecosystem string, move lock.Move) *entry {
	for _, op := range []string{"", "^", "~", "==", "~> ", ">="} {
		if e := l.unannounced[[4]string{ecosystem, move.Name, op + move.From, op + move.To}]; e != nil && e.uses > 0 {
			return e
		}
	}
	return nil
}

// mentioned reports whether a changed line of a lock file has the name, and one
// the new version, of an announced update. It serves where the diff does not
// show whose version a line is.
func (l *ledger) mentioned(file lockFile) bool {
	names, targets := map[string]bool{}, map[string]bool{}
	for _, hunk := range file.Hunks {
		for _, line := range hunk {
			for word := range strings.FieldsFuncSeq(line.Text, func(r rune) bool { return strings.ContainsRune(" \t\"'/:@=,(){}[]#?", r) }) {
				names[fold(word)] = true
				if line.Op == '+' {
					targets[versions.Bare(word)], targets[word[:min(len(word), 7)]] = true, true
				}
			}
		}
	}
	found := false
	for _, e := range l.entries {
		if !e.announced { // the announced come first
			break
		}
		if (targets[versions.Bare(e.To)] || e.Type == versions.Removal && names[nameKey(e.Name)]) && (e.uses == 0 || names[nameKey(e.Name)]) {
			found, e.Ecosystem = true, cmp.Or(e.Ecosystem, file.Ecosystem)
			e.seenIn(file.Path)
		}
	}
	return found
}
