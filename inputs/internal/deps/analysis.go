package deps

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/internal/versions"
)

// analysis matches each change in the diff to an update, and lists those that match none.
type analysis struct {
	trusted bool
	entries []*entry
	// byName and byTarget index the announced entries; unannounced holds the rest.
	byName, byTarget map[string][]*entry
	unannounced      map[[4]string]*entry
	// changedEcosystems holds the ecosystems whose manifests change.
	changedEcosystems map[string]bool
	// inGoSum holds the Go modules that the diff of a go.sum shows.
	inGoSum map[string]bool
	// required holds the version that each go.mod now asks for, by the module and then
	// the file's folder. It is empty for a requirement that is gone.
	required map[string]map[string]string
	// reported holds the faults of lock files, so that one in many files is listed once.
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

func newAnalysis(items []announce.Item, trusted bool) *analysis {
	a := &analysis{
		trusted: trusted, byName: map[string][]*entry{}, byTarget: map[string][]*entry{}, unannounced: map[[4]string]*entry{},
		changedEcosystems: map[string]bool{}, inGoSum: map[string]bool{}, required: map[string]map[string]string{}, reported: map[string]bool{}, faults: map[string]int{},
	}
	for _, item := range items {
		e := &entry{Item: item, announced: true, noOldVersion: item.From == ""}
		a.entries = append(a.entries, e)
		if item.Type == versions.Lockfile {
			a.maintenance = e
			continue
		}
		a.byName[nameKey(item.Name)] = append(a.byName[nameKey(item.Name)], e)
		if item.NewName != "" {
			a.byName[nameKey(item.NewName)] = append(a.byName[nameKey(item.NewName)], e)
		}
		a.byTarget[targetKey(item.To)] = append(a.byTarget[targetKey(item.To)], e)
	}
	return a
}

func (a *analysis) addManifest(path string, found manifest.Result) {
	for _, line := range found.Strays {
		a.addStrayLine(path, line)
	}
	// The hunks and the lines in which an announced version changes.
	hunks, lines := map[int]bool{}, map[int]bool{}
	replaced := map[string]int{} // the shapes of the lines that announced removals take away
	var rest []manifest.Change
	for _, change := range found.Changes {
		if change.Ecosystem == "go" {
			a.noteRequirement(change)
		}
		switch {
		case change.Removed() && a.explainRemoval(change):
			replaced[change.Shape]++
		case !change.Removed() && !change.Added() && a.explainChange(change):
			hunks[change.Hunk], lines[change.Number] = true, true
		default:
			rest = append(rest, change)
		}
	}
	removes := slices.ContainsFunc(rest, manifest.Change.Removed)
	changed := changedRequirements(found.Changes)
	for _, change := range rest {
		// A requirement that takes another's place, and that go.sum does not show, is a changed name.
		tidied := change.Tidied && (!removes || change.Removed() || change.Name == "go" || a.inGoSum[change.Name])
		if slices.ContainsFunc(change.Via, func(by string) bool { return changed[foldName(by)] }) {
			tidied, change.Indirect = true, true
		}
		switch {
		case change.Added() && replaced[change.Shape] > 0 && a.explainReplacement(change):
			replaced[change.Shape]--
		case isUnnamedHash(change) && (lines[change.Number] || hunks[change.Hunk] && checksumKey.Match(change.Text)):
		case change.Name == "" || change.Doubtful:
			a.addStrayLine(path, change.Line)
		default:
			if (change.Added() || change.Removed()) && !tidied {
				a.addStrayLine(path, change.Line)
			}
			a.attribute(a.unannouncedEntry(change), change)
		}
	}
}

// changedRequirements returns the names in a compiled requirements file that move, and those that come or go because they do.
func changedRequirements(changes []manifest.Change) map[string]bool {
	found, needs := map[string]bool{}, map[string][]string{}
	var queue []string
	for _, change := range changes {
		if change.Ecosystem == "pypi" && !change.Added() && !change.Removed() {
			queue = append(queue, foldName(change.Name))
		}
		for _, by := range change.Via {
			needs[foldName(by)] = append(needs[foldName(by)], foldName(change.Name))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !found[name] {
			found[name], queue = true, append(queue, needs[name]...)
		}
	}
	return found
}

// explainRemoval reports whether the bot announced that a dependency goes.
func (a *analysis) explainRemoval(change manifest.Change) bool {
	for _, e := range a.withName(change) {
		if (e.Type == versions.Removal || e.Type == versions.Replacement || movesModule(e, change)) && sameName(e.Name, change) {
			a.attribute(e, change)
			return true
		}
	}
	return false
}

// explainReplacement reports whether the bot announced a dependency in place of another.
func (a *analysis) explainReplacement(change manifest.Change) bool {
	for _, e := range a.withName(change) {
		if (sameName(e.NewName, change) || movesModule(e, change)) && (e.To == "" || versionMatches(e.To, change.To)) {
			a.attribute(e, change)
			return true
		}
	}
	return false
}

// movesModule reports whether e is a Go module's major update, which changes its path.
func movesModule(e *entry, change manifest.Change) bool {
	return change.Ecosystem == "go" && versions.Classify("go", e.From, e.To).Type == versions.Major
}

// unannouncedEntry returns the entry for a change that the bot did not announce.
func (a *analysis) unannouncedEntry(change manifest.Change) *entry {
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
	e := a.entryFor(item)
	if change.Digest != "" && a.trusted {
		// The digest decides what runs, and nobody has vouched that it is the version beside it.
		e.diffStep.Type = versions.Digest
	}
	return e
}

func (a *analysis) entryFor(item announce.Item) *entry {
	key := [4]string{item.Ecosystem, item.Name, item.From, item.To}
	e := a.unannounced[key]
	if e == nil {
		e = &entry{Item: item}
		a.unannounced[key], a.entries = e, append(a.entries, e)
	}
	e.Indirect = e.Indirect && item.Indirect
	return e
}

// attribute records a manifest's change as evidence for an entry.
func (a *analysis) attribute(e *entry, change manifest.Change) {
	if change.InComment {
		e.commentChange = &change
		return
	}
	a.proven = a.proven || e.announced
	a.changedEcosystems[change.Ecosystem] = true
	e.addChange(change)
}

// checkCommentOnly lists as unexplained the updates that the diff shows in nothing but a comment.
func (a *analysis) checkCommentOnly() {
	for _, e := range a.entries {
		if e.commentChange != nil && len(e.files) == 0 {
			a.addFault(e.commentChange.Path, e.commentChange.Number, "only a comment changes for "+strings.TrimSpace(e.Name+" "+e.To))
		}
	}
}

func (a *analysis) updates() []Update {
	updates := make([]Update, 0, len(a.entries))
	for _, e := range a.entries {
		updates = append(updates, e.update())
	}
	return updates
}
