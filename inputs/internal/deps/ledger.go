package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/deps/version"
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
	// maintenance is the announced refresh of all lock files, if there is one.
	maintenance *entry
	// proven is true once the diff has shown an announced update.
	proven      bool
	unexplained []Unexplained
	faults      map[string]int
}

// entry is an update, and the evidence for it so far.
type entry struct {
	announce.Item
	announced bool
	// open is true if the bot gave no old version, so that From is the diff's.
	open bool
	// least is a step that the diff shows beyond From and To.
	least version.Step
	// commit is the one that an action or a hook is pinned to.
	commit string
	// declaredName is the manifest's spelling, which a title may have lost.
	declaredName string
	files        []string
	// uses counts the manifest lines that it explains, and devUses those of them for development.
	uses, devUses int
}

func newLedger(items []announce.Item, trusted bool) *ledger {
	l := &ledger{
		trusted: trusted, byName: map[string][]*entry{}, byTarget: map[string][]*entry{}, unannounced: map[[4]string]*entry{},
		touched: map[string]bool{}, faults: map[string]int{},
	}
	for _, item := range items {
		e := &entry{Item: item, announced: true, open: item.From == ""}
		l.entries = append(l.entries, e)
		if item.Type == version.Lockfile {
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
	updated := map[int]bool{}    // the hunks in which an announced version changes
	replaced := map[string]int{} // the shapes of the lines that replacements remove
	var rest []manifest.Change
	for _, change := range found.Changes {
		if change.Op == '-' && l.removal(change) {
			replaced[change.Shape]++
		} else if change.Op == '-' || change.From == "" && change.Digest == "" {
			rest = append(rest, change)
		} else if e := l.explain(change); e != nil {
			updated[change.Hunk] = true
			l.credit(e, change)
		} else {
			rest = append(rest, change)
		}
	}
	for _, change := range rest {
		added := change.From == "" && change.Digest == ""
		switch {
		case added && replaced[change.Shape] > 0 && l.replacement(change):
			replaced[change.Shape]--
		case updated[change.Hunk] && isChecksum(change):
		case change.Name == "":
			l.stray(path, change.Line)
		default:
			if (added || change.Op == '-') && !change.Tidied {
				l.stray(path, change.Line)
			}
			l.credit(l.seenOnly(change), change)
		}
	}
}

// removal reports whether the bot announced that a dependency goes.
func (l *ledger) removal(change manifest.Change) bool {
	for _, e := range l.named(change) {
		if (e.Type == version.Removal || e.Type == version.Replacement || movesModule(e, change)) && sameName(e.Name, change) {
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
	return change.Ecosystem == "go" && version.Classify("go", e.From, e.To).Type == version.Major
}

// seenOnly returns the entry for a change that the bot did not announce.
func (l *ledger) seenOnly(change manifest.Change) *entry {
	item := announce.Item{Name: change.Name, From: change.From, To: change.To, Ecosystem: change.Ecosystem, Indirect: change.Indirect}
	switch {
	case change.Op == '-':
		item.Type = version.Removal
	case change.Digest != "" && change.From == change.To:
		item.From, item.To, item.Type = change.OldDigest, change.Digest, version.Digest
		if change.OldDigest == "" {
			item.Type = version.Pin
		}
	}
	e := l.entry(item)
	if change.Digest != "" && l.trusted {
		// The digest decides what runs, and nobody has vouched that it is the version beside it.
		e.least.Type = version.Digest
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
	l.proven = l.proven || e.announced
	l.touched[change.Ecosystem] = true
	if change.Name != "" && e.uses == 0 {
		e.Ecosystem, e.declaredName = cmp.Or(change.Ecosystem, e.Ecosystem), change.Name
	}
	e.Ecosystem = cmp.Or(e.Ecosystem, change.Ecosystem)
	if e.announced && change.Ecosystem == "go" {
		e.Indirect = change.Indirect && (e.uses == 0 || e.Indirect)
	}
	if e.uses++; change.Development {
		e.devUses++
	}
	e.seenIn(change.Path)
	if !e.announced || change.From == "" || change.To == "" || change.From == change.To {
		return
	}
	from, to := e.within(change)
	if e.open && e.From == "" && e.Type != version.Pin {
		e.From = from
	}
	if version.IsDigest(e.To) {
		if version.IsHash(e.To) && len(e.From) > len(e.To) && version.IsHash(e.From) {
			e.From = e.From[:len(e.To)]
		}
		return
	}
	if step := version.Judge(e.Type, e.Ecosystem, from, to); e.open || version.Bare(to) != version.Bare(e.To) || strings.ContainsAny(change.To, "<>") {
		e.least = version.Riskier(e.least, step)
	}
	if exact := version.Exact(e.Ecosystem, to); strings.HasPrefix(version.Bare(exact), version.Bare(e.To)+".") {
		e.Version = exact
	}
}

func (e *entry) seenIn(path string) {
	if len(e.files) == 0 || e.files[len(e.files)-1] != path {
		e.files = append(e.files, path)
	}
}

func (l *ledger) updates() []Update {
	updates := make([]Update, 0, len(l.entries))
	for _, e := range l.entries {
		updates = append(updates, e.update())
	}
	return updates
}

func (e *entry) update() Update {
	u := Update{
		Name: e.Name, From: e.From, To: e.To, Version: cmp.Or(e.Version, version.Exact(e.Ecosystem, e.To)),
		Announced: e.announced, Ecosystem: e.Ecosystem, Files: slices.Sorted(slices.Values(e.files)), Direct: !e.Indirect, Scope: "production",
		Group: e.Group, ReplacedBy: e.NewName, Security: e.Security, Advisories: e.Advisories, NotesBreaking: e.NotesBreaking,
	}
	step := e.least
	if !e.open || step.Type == "" || e.Type != "" {
		step = version.Riskier(step, version.Judge(e.Type, e.Ecosystem, e.From, cmp.Or(e.Version, e.To)))
	}
	u.Type, u.Breaking = step.Type, step.Breaking
	if e.Development || e.uses > 0 && e.devUses == e.uses {
		u.Scope = "development"
	}
	if len(e.files) > 0 {
		u.Manifest = e.files[0]
	}
	if strings.EqualFold(e.declaredName, e.Name) || strings.HasSuffix(e.declaredName, ":"+e.Name) {
		u.Name = e.declaredName
	}
	if u.Type == version.Digest || version.IsDigest(e.To) && u.Type == version.Pin {
		u.Version = ""
	}
	u.PURL = packageURL(e.Ecosystem, cmp.Or(e.NewName, u.Name), u.Version)
	return u
}
