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
	arrivals, left := map[*entry][]lock.Move{}, map[[2]string]bool{}
	var rest []lock.Move
	for _, move := range file.Moves {
		left[[2]string{move.Name, versions.Bare(move.From)}] = true
		found := l.announcedMove(file, move)
		for _, e := range found {
			landed[move.Name], arrivals[e] = true, append(arrivals[e], move)
		}
		if len(found) == 0 {
			rest = append(rest, move)
		}
	}
	for e, moves := range arrivals {
		// Among several copies of a package, the diff does not show which became which.
		if !left[[2]string{moves[0].Name, versions.Bare(e.From)}] {
			e.takeArrivals(moves)
		}
	}
	for _, move := range rest {
		l.otherMove(file, move, landed[move.Name])
	}
	switch {
	case l.maintenance != nil:
		if len(l.maintenance.files) == 0 {
			l.maintenance.Ecosystem = file.Ecosystem
		} else if l.maintenance.Ecosystem != file.Ecosystem {
			l.maintenance.Ecosystem = ""
		}
		l.maintenance.seenIn(file.Path)
		l.proven = true
	case !l.trusted || len(landed) > 0 || l.touched[file.Ecosystem]:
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

// announcedMove returns the announced updates that a move carries out.
func (l *ledger) announcedMove(file lockFile, move lock.Move) (found []*entry) {
	for _, e := range l.lockNamed(file, move.Name) {
		inRange := versions.Admits(file.Ecosystem, e.To, move.To) && !versions.Classify(file.Ecosystem, move.From, move.To).Exceeds(e.step())
		if !agrees(e.To, move.To) && !inRange && (move.To != "" || e.Type != versions.Removal) {
			continue
		}
		found, l.proven = append(found, e), true
		e.seenIn(file.Path)
		e.Ecosystem, e.declaredName = cmp.Or(e.Ecosystem, file.Ecosystem), cmp.Or(e.declaredName, move.Name)
		if e.open && e.uses == 0 && move.From != "" && move.To != "" {
			e.takeStep(move.From, move.To)
		}
		e.Version = move.To
	}
	return found
}

// takeArrivals checks the bot's old version where only a lock file can. Other
// copies of the package may catch up from further back, so one move must fit.
func (e *entry) takeArrivals(moves []lock.Move) {
	fits := func(move lock.Move) bool {
		return move.From == "" || move.To == "" || !versions.Classify(e.Ecosystem, move.From, move.To).Exceeds(e.step())
	}
	if e.uses == 0 && !e.open && !slices.ContainsFunc(moves, fits) {
		e.takeStep(moves[0].From, moves[0].To)
	}
}

// otherMove lists a move that the bot did not announce. It is direct if the file says so,
// or if it takes an announced dependency to another version than the text states.
func (l *ledger) otherMove(file lockFile, move lock.Move, landed bool) {
	item := announce.Item{Name: move.Name, From: move.From, To: move.To, Ecosystem: file.Ecosystem, Indirect: !move.Direct}
	if move.To == "" {
		item.Type = versions.Removal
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
