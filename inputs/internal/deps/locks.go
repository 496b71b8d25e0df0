package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/lock"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/deps/version"
	"github.com/regate-dev/regate/inputs/internal/diff"
)

type lockFile struct {
	diff.File
	lock.Result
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
	for _, fault := range file.Faults {
		l.fault(file.Path, fault.Line, fault.Why)
	}
	landed := map[string]bool{} // the names that arrive where the bot said
	var rest []lock.Move
	for _, move := range file.Moves {
		if l.announcedMove(file, move) {
			landed[move.Name] = true
		} else {
			rest = append(rest, move)
		}
	}
	for _, move := range rest {
		l.otherMove(file, move, landed[move.Name])
	}
	switch {
	case l.maintenance != nil:
		l.maintenance.seenIn(file.Path)
		l.proven = true
	case len(landed) > 0 || l.touched[file.Ecosystem]:
	case l.mentioned(file):
		l.proven = true
	default:
		l.fault(file.Path, 0, "the lock file changes, but holds none of the updates")
	}
}

// lockNamed returns the announced updates of a locked package.
func (l *ledger) lockNamed(file lockFile, name string) []*entry {
	change := manifest.Change{Name: name, Ecosystem: file.Ecosystem, Closed: file.Ecosystem == "npm"}
	return slices.DeleteFunc(slices.Clone(l.named(change)), func(e *entry) bool { return !sameName(e.Name, change) })
}

func (l *ledger) announcedMove(file lockFile, move lock.Move) (found bool) {
	for _, e := range l.lockNamed(file, move.Name) {
		inRange := version.Admits(file.Ecosystem, e.To, move.To) && !version.Classify(file.Ecosystem, move.From, move.To).Exceeds(e.step())
		if !agrees(e.To, move.To) && !inRange && (move.To != "" || e.Type != version.Removal) {
			continue
		}
		found, l.proven = true, true
		e.seenIn(file.Path)
		e.Ecosystem, e.declaredName = cmp.Or(e.Ecosystem, file.Ecosystem), cmp.Or(e.declaredName, move.Name)
		if e.open && e.uses == 0 && move.From != "" && move.To != "" {
			e.takeStep(move.From, move.To)
		}
		e.Version = move.To
	}
	return found
}

// otherMove lists a move that the bot did not announce. It is direct if it takes
// an announced dependency to another version than the text states.
func (l *ledger) otherMove(file lockFile, move lock.Move, landed bool) {
	item := announce.Item{Name: move.Name, From: move.From, To: move.To, Ecosystem: file.Ecosystem, Indirect: true}
	if move.To == "" {
		item.Type = version.Removal
	}
	if e := l.declaredAs(file.Ecosystem, move); e != nil {
		e.seenIn(file.Path)
		return
	}
	for _, e := range l.lockNamed(file, move.Name) {
		if landed || move.From == "" || move.To == "" {
			break
		}
		l.proven, item.Indirect, item.Development = true, false, e.Development
		e.seenIn(file.Path)
		e.Ecosystem = cmp.Or(e.Ecosystem, file.Ecosystem)
	}
	l.entry(item).seenIn(file.Path)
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
					targets[version.Bare(word)], targets[word[:min(len(word), 7)]] = true, true
				}
			}
		}
	}
	found := false
	for _, e := range l.entries {
		if e.announced && (targets[version.Bare(e.To)] || e.Type == version.Removal && names[nameKey(e.Name)]) && (e.uses == 0 || names[nameKey(e.Name)]) {
			found, e.Ecosystem = true, cmp.Or(e.Ecosystem, file.Ecosystem)
			e.seenIn(file.Path)
		}
	}
	return found
}
