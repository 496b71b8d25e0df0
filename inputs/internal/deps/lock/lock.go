// Package lock reads the diff of a lock file entry by entry: which packages
// move, and what changes as no package manager would change it. Start at [Read].
//
// A scanner (json.go, yaml.go, toml.go) splits each side of a hunk into keys and
// values, and the format's decoder sorts those into entries. pair.go finds
// which old entry became which new one, and check.go applies rules.go to each pair.
package lock

import (
	"github.com/regate-dev/regate/inputs/internal/diff"
)

// Result is what the diff of a lock file shows.
type Result struct {
	Ecosystem string
	Moves     []Move
	Faults    []Fault
	// Guessed is true if a hunk without a head was taken to continue the entry
	// that the hunk before it ends in. Only the whole file can prove that.
	Guessed bool
}

// Move is an entry whose version changed. From is empty if it is new, and To if it is gone.
type Move struct {
	Name, From, To string
	// Direct is true if the file shows that the project itself depends on it.
	Direct bool
	// Sole is true if the entry is the only place from which the project can get the package.
	Sole bool
}

// Fault is a change that a package manager does not make by itself.
type Fault struct {
	Line int
	// Why names the package and what happened to it. It is the same in every file.
	Why string
	// Unless is the update that would account for it, or nil if none can.
	Unless *Cause
	// Unseen is true if the lines that the diff leaves out may clear it.
	Unseen bool
}

// Cause describes an update. It has a Name, a To, or both.
type Cause struct {
	Name string
	// To is the new version or range. If it is empty, any update of Name will do.
	To string
	// Commit is set if a package from a repository goes to another commit.
	Commit string
	// Removal is true if only the removal of Name will do.
	Removal bool
}

// Read returns false for a file that is not a lock file.
func Read(file diff.File) (Result, bool) {
	f := formatOf(file.Path)
	if f == nil {
		return Result{}, false
	}
	return check(f, decode(f, file, '-'), decode(f, file, '+'), file.Whole), true
}
