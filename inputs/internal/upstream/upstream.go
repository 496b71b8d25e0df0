// Package upstream works out what a pull request waits for, and how far each of
// those things has come. Start at [Find].
package upstream

import (
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/target"
)

// Blocker is something that the pull request is declared to wait for.
type Blocker struct {
	Target         string    `json:"target" jsonschema:"What it waits for: owner/repo#N, or a release such as npm:NAME>=2.31 or github:owner/repo>=1.4."`
	Kind           string    `json:"kind" enum:"issue,package,tag" jsonschema:"issue for an issue or a pull request, package for a release in a registry, or tag for a release on GitHub."`
	SameRepository bool      `json:"same_repository" jsonschema:"Whether the target is in this repository."`
	Source         string    `json:"source" enum:"command,prose,settings,inherited" jsonschema:"How it was declared: command, prose, settings, or inherited from an earlier pull request for the same update."`
	By             string    `json:"by" jsonschema:"The login that declared it; empty for settings."`
	EditedBy       string    `json:"edited_by" jsonschema:"The App or the login without write permission that has edited the comment which declared it; else empty. Such a blocker holds until a writer lifts it or declares it again."`
	URL            string    `json:"url" jsonschema:"The page where it was declared; empty for settings."`
	Since          time.Time `json:"since" jsonschema:"When it was declared; for settings, when the pull request was opened."`
	Reason         string    `json:"reason" jsonschema:"The words after the command's target, the sentence, or the setting's reason."`
	Updates        []string  `json:"updates" jsonschema:"The names of the updates that a setting's blocker is about; empty for one that is about the whole pull request."`
	EarlierClose   int       `json:"earlier_close" jsonschema:"The number of a pull request for the same update that regate has closed, or 0."`
	State          string    `json:"state" enum:"unknown,open,closed,merged,released,unadopted" jsonschema:"unknown (not looked up), open (for a release: not out), closed (unmerged), merged (but in no stable release), released, or unadopted (released, but this pull request updates that project to an earlier version)."`
	ReleasedIn     string    `json:"released_in" jsonschema:"The first stable release that will do; empty unless the state is released or unadopted."`
	Behind         []string  `json:"behind" jsonschema:"The names of the updates that stop short of released_in; empty unless the state is unadopted."`
}

// Unclear is an attempt to declare or lift a blocker that names no usable target.
type Unclear struct {
	Source  string    `json:"source" enum:"command,settings,prose" jsonschema:"command for a malformed /regate blocked-by or unblock, settings for a malformed entry of upstream.blocked, or prose for a sentence that says the change waits but links to no other repository."`
	Text    string    `json:"text" jsonschema:"The command or the sentence, shortened."`
	Problem string    `json:"problem" jsonschema:"What is wrong with a command, and how to write it; for prose, empty unless it holds a command that does not start its line."`
	Target  string    `json:"target" jsonschema:"The issue or pull request of this repository that a sentence names, or a misplaced command's target; else empty."`
	By      string    `json:"by" jsonschema:"The login that wrote it."`
	URL     string    `json:"url" jsonschema:"The page where it was written."`
	Since   time.Time `json:"since" jsonschema:"When it was written."`
}

// Facts is all that [Find] reads.
type Facts struct {
	// Repository, Number, Branch and Opened describe the pull request.
	Repository string
	Number     int
	Branch     string
	Opened     time.Time
	Updates    []Update
	// Texts are those of writers, oldest first.
	Texts    []Text
	Settings []Setting
	// Closes are the pull requests that were closed while they waited.
	Closes []Close
	// States has what was looked up, by target in lower case.
	States map[string]State
}

// Update is a dependency update of the pull request.
type Update struct {
	Name, Ecosystem, From, To string
	Breaking                  bool
}

// Text is a comment, a review's text or the description.
type Text struct {
	Body, Author, URL string
	Written           time.Time
	// Automated text can hold commands, but its sentences do not count.
	Automated bool
	// Description can declare blockers but not lift them, since nothing shows
	// who edited it, or when.
	Description bool
	// EditedBy is set if an App or a non-writer edited it last. It can then declare blockers but not lift them.
	EditedBy string
}

// State is how far a target has come.
type State struct {
	// State is open, merged or closed.
	State      string
	ReleasedIn string
}

// The values of Source.
const (
	byCommand     = "command"
	byProse       = "prose"
	bySettings    = "settings"
	byInheritance = "inherited"
)

// Find returns the blockers that nobody has lifted, the released ones included,
// and the unclear attempts that nobody has put right. Both are in the order of
// their declaration. The links that may be meant as blockers are newest first.
func Find(facts Facts) ([]Blocker, []Unclear, []Link) {
	d := declarations{home: facts.Repository, self: target.Target{Kind: target.Issue, Repository: facts.Repository, Number: facts.Number}, lifted: map[string]bool{}}
	earlier := d.inherit(facts)
	d.applySettings(facts)
	for _, text := range facts.Texts {
		d.applyText(text)
	}
	blockers := make([]Blocker, len(d.active))
	for i, entry := range d.active {
		entry.EarlierClose = earlier
		blockers[i] = entry.resolve(facts)
	}
	return blockers, d.unclear, d.openLinks()
}

// declarations holds the state after the texts that have been applied so far.
type declarations struct {
	home    string
	self    target.Target
	active  []activeBlocker
	unclear []Unclear
	// lifted has the keys of the targets that an unblock has named.
	lifted map[string]bool
	// links has those of each comment, the oldest comment first.
	links [][]Link
	// declared has the target of every declaration, and ended each that a sentence says is no longer awaited.
	declared, ended []string
}

type activeBlocker struct {
	Blocker
	target target.Target
	key    string // keyOf(target)
}

// keyOf is the same for all spellings of a target.
func keyOf(t target.Target) string { return strings.ToLower(t.String()) }

func (d *declarations) isSelf(t target.Target) bool { return keyOf(t) == keyOf(d.self) }

// declare keeps a target's first declaration, unless a command now confirms it.
func (d *declarations) declare(t target.Target, b Blocker) {
	d.declared = append(d.declared, t.String())
	key := keyOf(t)
	i := slices.IndexFunc(d.active, func(e activeBlocker) bool { return e.key == key })
	switch {
	case d.isSelf(t):
	case i < 0:
		d.active = append(d.active, activeBlocker{b, t, key})
	case b.EditedBy != "":
		// A command must outlast a sentence that is taken back.
		if b.Source == byCommand && d.active[i].Source == byProse {
			d.active[i].Blocker = b
		}
	case b.Source == byCommand && (d.active[i].Source == byProse || d.active[i].Source == bySettings || d.active[i].EditedBy != ""):
		b.Since = d.active[i].Since
		d.active[i].Blocker = b
	case b.Source == bySettings && d.active[i].Source == bySettings:
		d.active[i].Updates = append(d.active[i].Updates, b.Updates...)
	}
}
