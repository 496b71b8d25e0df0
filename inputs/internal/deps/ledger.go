package deps

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/internal/versions"
)

// ledger sets each change in the diff against an update.
type ledger struct {
	trusted bool
	entries []*entry
	// byName and byTarget index the announced entries; unannounced holds the rest.
	byName, byTarget map[string][]*entry
	unannounced      map[[4]string]*entry
	// touched holds the ecosystems whose manifests change.
	touched map[string]bool
	// summed holds the Go modules that the diff of a go.sum shows.
	summed map[string]bool
	// required holds the version that each go.mod now asks for, by the module and then
	// the file's folder. It is empty for a requirement that is gone.
	required map[string]map[string]string
	// reported holds the faults of lock files, so that one in many files is told once.
	reported   map[string]bool
	wantsWhole []string
	// maintenance is the announced refresh of all lock files, if there is one.
	maintenance *entry
	// proven is true once the diff has shown an announced update.
	proven      bool
	unexplained []Unexplained
	faults      map[string]int // by path
	// comparisons counts towards maxComparisons.
	comparisons int
}

func newLedger(items []announce.Item, trusted bool) *ledger {
	l := &ledger{
		trusted: trusted, byName: map[string][]*entry{}, byTarget: map[string][]*entry{}, unannounced: map[[4]string]*entry{},
		touched: map[string]bool{}, summed: map[string]bool{}, required: map[string]map[string]string{}, reported: map[string]bool{}, faults: map[string]int{},
	}
	for _, item := range items {
		e := &entry{Item: item, announced: true, open: item.From == ""}
		l.entries = append(l.entries, e)
		if item.Type == versions.Lockfile {
			l.maintenance = e
			continue
		}
		l.byName[nameKey(item.Name)] = append(l.byName[nameKey(item.Name)], e)
		if item.NewName != "" {
			l.byName[nameKey(item.NewName)] = append(l.byName[nameKey(item.NewName)], e)
		}
		l.byTarget[targetKey(item.To)] = append(l.byTarget[targetKey(item.To)], e)
	}
	return l
}

func (l *ledger) manifest(path string, found manifest.Result) {
	for _, line := range found.Strays {
		l.stray(path, line)
	}
	// The hunks and the lines in which an announced version changes.
	hunks, lines := map[int]bool{}, map[int]bool{}
	replaced := map[string]int{} // the shapes of the lines that announced removals take away
	var rest []manifest.Change
	for _, change := range found.Changes {
		if change.Ecosystem == "go" {
			l.noteRequirement(change)
		}
		switch {
		case change.Removed() && l.removal(change):
			replaced[change.Shape]++
		case !change.Removed() && !change.Added() && l.explain(change):
			hunks[change.Hunk], lines[change.Number] = true, true
		default:
			rest = append(rest, change)
		}
	}
	removes := slices.ContainsFunc(rest, manifest.Change.Removed)
	following := followers(found.Changes)
	for _, change := range rest {
		// A requirement that takes another's place, and that go.sum does not show, is a changed name.
		tidied := change.Tidied && (!removes || change.Removed() || change.Name == "go" || l.summed[change.Name])
		if slices.ContainsFunc(change.Via, func(by string) bool { return following[fold(by)] }) {
			tidied, change.Indirect = true, true
		}
		switch {
		case change.Added() && replaced[change.Shape] > 0 && l.replacement(change):
			replaced[change.Shape]--
		case isHash(change) && (lines[change.Number] || hunks[change.Hunk] && checksumKey.Match(change.Text)):
		case change.Name == "" || change.Doubtful:
			l.stray(path, change.Line)
		default:
			if (change.Added() || change.Removed()) && !tidied {
				l.stray(path, change.Line)
			}
			l.credit(l.seenOnly(change), change)
		}
	}
}

// followers returns the names in a compiled requirements file that move, and those that come or go because they do.
func followers(changes []manifest.Change) map[string]bool {
	found, needs := map[string]bool{}, map[string][]string{}
	var queue []string
	for _, change := range changes {
		if change.Ecosystem == "pypi" && !change.Added() && !change.Removed() {
			queue = append(queue, fold(change.Name))
		}
		for _, by := range change.Via {
			needs[fold(by)] = append(needs[fold(by)], fold(change.Name))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !found[name] {
			found[name], queue = true, append(queue, needs[name]...)
		}
	}
	return found
}

// removal reports whether the bot announced that a dependency goes.
func (l *ledger) removal(change manifest.Change) bool {
	for _, e := range l.named(change) {
		if (e.Type == versions.Removal || e.Type == versions.Replacement || movesModule(e, change)) && sameName(e.Name, change) {
			l.credit(e, change)
			return true
		}
	}
	return false
}

// replacement reports whether the bot announced a dependency in place of another.
func (l *ledger) replacement(change manifest.Change) bool {
	for _, e := range l.named(change) {
		if (sameName(e.NewName, change) || movesModule(e, change)) && (e.To == "" || agrees(e.To, change.To)) {
			l.credit(e, change)
			return true
		}
	}
	return false
}

// movesModule reports whether e is a Go module's major update, which changes its path.
func movesModule(e *entry, change manifest.Change) bool {
	return change.Ecosystem == "go" && versions.Classify("go", e.From, e.To).Type == versions.Major
}

// seenOnly returns the entry for a change that the bot did not announce.
func (l *ledger) seenOnly(change manifest.Change) *entry {
	item := announce.Item{Name: change.Name, From: change.From, To: change.To, Ecosystem: change.Ecosystem, Indirect: change.Indirect}
	switch {
	case change.Removed():
		item.Type = versions.Removal
	case change.Digest != "" && change.From == change.To:
		item.From, item.To, item.Type = change.OldDigest, change.Digest, versions.Digest
		if change.OldDigest == "" {
			item.Type = versions.Pin
		}
	}
	e := l.entry(item)
	if change.Digest != "" && l.trusted {
		// The digest decides what runs, and nobody has vouched that it is the version beside it.
		e.least.Type = versions.Digest
	}
	return e
}

func (l *ledger) entry(item announce.Item) *entry {
	key := [4]string{item.Ecosystem, item.Name, item.From, item.To}
	e := l.unannounced[key]
	if e == nil {
		e = &entry{Item: item}
		l.unannounced[key], l.entries = e, append(l.entries, e)
	}
	e.Indirect = e.Indirect && item.Indirect
	return e
}

// credit records a manifest's change as evidence for an entry.
func (l *ledger) credit(e *entry, change manifest.Change) {
	if change.InComment {
		e.commented = &change
		return
	}
	l.proven = l.proven || e.announced
	l.touched[change.Ecosystem] = true
	e.take(change)
}

// commentsAlone faults the updates that the diff shows in nothing but a comment.
func (l *ledger) commentsAlone() {
	for _, e := range l.entries {
		if e.commented != nil && len(e.files) == 0 {
			l.fault(e.commented.Path, e.commented.Number, "only a comment changes for "+strings.TrimSpace(e.Name+" "+e.To))
		}
	}
}

func (l *ledger) updates() []Update {
	updates := make([]Update, 0, len(l.entries))
	for _, e := range l.entries {
		updates = append(updates, e.update())
	}
	return updates
}
