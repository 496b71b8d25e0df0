package lock

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// kind says what a value in an entry decides, and so when it may change.
type kind int

const (
	other    kind = iota // not known to be harmless: it changes only with the version
	note                 // no effect on what is installed
	data                 // not read, except for the addresses in it
	source               // where the package is fetched from
	artifact             // one of several files of a release, such as a wheel
	hash                 // the checksum of the package, or of the artifact with the same key
	checksum             // one of a list of hashes that may grow
	script               // the package runs code when it is installed
	platform             // where the package is installed
	needs                // a dependency: the key is its name, and the value its range
	feature              // a dependency that another package can switch on
	redirect             // a dependency's name stands for another package, or an address
)

// fact is one value of an entry.
type fact struct {
	kind       kind
	key, value string
}

// entry is one locked copy of a package, on one side of the diff.
type entry struct {
	// key is its place in the file, where the format has places.
	key string
	// name is the package that is fetched, and alias the name that others ask for, if that differs.
	name, alias, version string
	// variant separates the entries of one name that never become each other, such as a gem's platforms.
	variant string
	// wantedRange is the range that the file gives beside the version.
	wantedRange string
	facts       []fact

	// part is true for lines that belong to an entry elsewhere in the file.
	part bool
	// project is true for the project's own packages, and direct for a record of what those resolve to.
	project, direct bool
	// bundled is true if it comes inside another package, and sole is [Move.Sole].
	bundled, sole bool
	// listed is true if something other than an entry asks for it, and unhashed if it is of a kind that has no hash.
	listed, unhashed bool

	// line is its first changed line, or else its first.
	line    int
	changed bool
	hunk    int
	// cut is true if the hunk ends while the entry is still open.
	cut bool
	// pastSourceKeys is true once its lines are past the places of its source, hash and scripts.
	pastSourceKeys bool
	// depth and keys are those of the line that starts it.
	depth, keys int
	// main is the entry that a part belongs to, and copies has one entry for each further key of this one.
	main   *entry
	copies []*entry
	// hashes is nil until strengths is first called.
	hashes *strengths
}

func (e *entry) String() string {
	return strings.TrimSpace(cmp.Or(e.name, "the project") + " " + e.version)
}

func (e *entry) factsOf(kinds ...kind) (found []fact) {
	for _, f := range e.facts {
		if slices.Contains(kinds, f.kind) {
			found = append(found, f)
		}
	}
	return found
}

func (e *entry) has(kinds ...kind) bool {
	return slices.ContainsFunc(e.facts, func(f fact) bool { return slices.Contains(kinds, f.kind) })
}

// hasLike reports whether e has a fact of the same kind and key as f.
func (e *entry) hasLike(f fact) bool {
	return slices.ContainsFunc(e.facts, func(g fact) bool { return g.kind == f.kind && g.key == f.key })
}

// identity is the same for the entries that lock the same thing.
func (e *entry) identity() [3]string {
	return [3]string{text.FoldName(e.name), e.variant, e.version}
}
