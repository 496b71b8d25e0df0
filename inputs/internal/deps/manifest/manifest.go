// Package manifest finds the versions that a diff changes outside lock files.
//
// One mechanism serves every format: a removed and an added line are a pair if
// they are the same but for their versions and digests. A table, in formats.go,
// then says which dependency a version belongs to. Start at [Read].
package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/versions"
)

// Change is one version or digest that changed on a line.
type Change struct {
	diff.Line
	Path string
	Hunk int
	// Name is empty if the file's format does not say whose version it is.
	Name, Ecosystem string
	// From is empty for an added dependency, and To for a removed one. They are
	// equal if only the digest changed.
	From, To string
	// Digest is the new digest, if the line pins one and it changed.
	OldDigest, Digest string
	// Shape is, for an added or removed dependency, its line without name and version.
	Shape    string
	Indirect bool
	// Both are false where the diff does not show what it is for.
	Development, Production bool
	// Tidied marks an addition or removal that the package manager makes by itself.
	Tidied bool
	// Via holds the packages that need an added or removed requirement, if nothing else does.
	Via []string
	// Doubtful marks a named version that is more than a plain dependency, or
	// may be none: a replace directive, an engine, a key in another section.
	Doubtful bool
	// Closed is true where the format writes the name of every dependency in full, on its line.
	Closed bool
	// InComment is true if nothing but a comment changes on the line.
	InComment bool
	// Nearby holds the lines around it, itself included.
	Nearby []diff.Line
}

// Removed reports whether the dependency's line is gone.
func (c Change) Removed() bool { return c.Op == '-' }

// Added reports whether the dependency's line is new.
func (c Change) Added() bool { return c.From == "" && c.Digest == "" }

// Result accounts for every changed line of a file that has an effect.
type Result struct {
	Changes []Change
	// Strays are the lines that differ in more than versions, and those that move.
	Strays []diff.Line
}

// contextLines is how many lines git shows around a change.
const contextLines = 3

const submodulePrefix = "Subproject commit "

// Declares reports whether Read can name any dependency in a file.
func Declares(file diff.File) bool {
	submodule := len(file.Hunks) == 1 && len(file.Hunks[0]) > 0 && strings.HasPrefix(file.Hunks[0][0].Text, submodulePrefix)
	return submodule || isGoMod(file) || formatOf(file.Path).rules != nil
}

// Read explains the changed lines of a file.
func Read(file diff.File) Result {
	if isGoMod(file) {
		return readGoMod(file)
	}
	r := reader{path: file.Path, format: formatOf(file.Path)}
	for i, hunk := range file.Hunks {
		r.readHunk(i, hunk)
	}
	r.joinMoved()
	return r.Result
}

// joinMoved makes one change of a dependency that is removed in one place and added
// in another. Its line has moved or changed in other ways, and so is a stray.
func (r *Result) joinMoved() {
	removed := map[string][]int{}
	for i, change := range r.Changes {
		if change.Removed() {
			removed[change.Name] = append(removed[change.Name], i)
		}
	}
	for i, change := range r.Changes {
		if queue := removed[change.Name]; change.Added() && len(queue) > 0 {
			old := &r.Changes[queue[0]]
			r.Changes[i].From, old.To, removed[change.Name] = old.From, old.From, queue[1:]
			r.Strays = append(r.Strays, change.Line)
		}
	}
	r.Changes = slices.DeleteFunc(r.Changes, func(c Change) bool { return c.From == c.To && c.Digest == "" })
}

type reader struct {
	Result
	path   string
	format format
	hunk   int
	// sides are the hunk as it was, and as it will be.
	sides [2][]diff.Line
	// section is the heading that the current line is under, if the hunk shows it.
	section string
}

// changedLine is a changed line: its side, its place there, and its parts.
type changedLine struct {
	side, at int
	section  string
	parsed
}

func (r *reader) readHunk(number int, hunk []diff.Line) {
	r.hunk, r.section, r.sides = number, "", [2][]diff.Line{}
	for _, line := range hunk {
		for side, other := range []byte{'+', '-'} {
			if line.Op != other {
				r.sides[side] = append(r.sides[side], line)
			}
		}
	}
	var block [2][]changedLine
	var next [2]int
	updating := false // whether the last line with a dependency changed
	for _, line := range hunk {
		if heading := r.format.section.First(line.Text); heading != "" {
			r.section = heading
		} else if strings.HasPrefix(strings.TrimSpace(line.Text), "}") && r.format.closed {
			r.section = ""
		}
		side := strings.IndexByte("-+", line.Op)
		// A comment can declare the file's encoding.
		hash, inert := r.format.hash.Match(line.Text), r.format.inert.Match(line.Text) && !strings.Contains(line.Text, "coding")
		if !hash && !inert {
			updating = side >= 0
		}
		if side < 0 {
			r.pair(block)
			block, next = [2][]changedLine{}, [2]int{next[0] + 1, next[1] + 1}
			continue
		}
		if hash && !updating {
			r.Strays = append(r.Strays, line)
		} else if !hash && !inert {
			block[side] = append(block[side], changedLine{side, next[side], r.section, parseLine(line.Text, r.format)})
		}
		next[side]++
	}
	r.pair(block)
}

// pair matches the lines of one run of changes, keeping their order.
func (r *reader) pair(block [2][]changedLine) {
	if len(block[0])+len(block[1]) == 0 {
		return
	}
	waiting := map[string][]int{}
	for i, old := range block[0] {
		waiting[old.skeleton] = append(waiting[old.skeleton], i)
	}
	done := 0
	for _, added := range block[1] {
		queue := waiting[added.skeleton]
		for len(queue) > 0 && queue[0] < done {
			queue = queue[1:]
		}
		waiting[added.skeleton] = queue
		if len(queue) == 0 {
			r.unpaired(added)
			continue
		}
		for _, old := range block[0][done:queue[0]] {
			r.unpaired(old)
		}
		done = queue[0] + 1
		r.compare(block[0][queue[0]], added)
	}
	for _, old := range block[0][done:] {
		r.unpaired(old)
	}
}

func (r *reader) compare(old, added changedLine) {
	if old.digest != "" && added.digest == "" || r.format.yaml && becomesNumber(old.text, added.text) {
		r.Strays = append(r.Strays, r.sides[1][added.at])
		return
	}
	var changes []Change
	repinned, nameless := old.digest != added.digest, false
	for i, value := range added.values {
		pins := repinned && value.start <= added.pinned && added.pinned <= value.end
		if old.value(i) == added.value(i) && !pins {
			continue
		}
		change := r.change(added, value.start)
		change.From, change.To = old.value(i), added.value(i)
		if pins {
			change.OldDigest, change.Digest, repinned = old.digest, added.digest, false
		}
		if pins && len(change.From) == len(change.Digest) && versions.IsHash(change.From) { // a commit gains its comment
			change.OldDigest, change.From = change.From, change.To
		}
		changes, nameless = append(changes, change), nameless || change.Name == ""
	}
	if repinned { // the tag has no number, as in latest
		change := r.change(added, added.pinned)
		change.OldDigest, change.Digest = old.digest, added.digest
		changes = append(changes, change)
	}
	if nameless && r.renamed(old, added) {
		r.unpaired(old)
		r.unpaired(added)
		return
	}
	before, after := r.sides[0][old.at].Text, r.sides[1][added.at].Text
	for i := range changes {
		changes[i].InComment = withoutComment(r.path, before) == withoutComment(r.path, after)
	}
	r.Changes = append(r.Changes, changes...)
}

// renamed reports whether a number that changed is part of a dependency's name.
func (r *reader) renamed(old, added changedLine) bool {
	for i := 1; i < len(added.values); i++ {
		if r.change(old, old.values[i].start).Name != r.change(added, added.values[i].start).Name {
			return true
		}
	}
	return false
}

// unpaired reads a line as an added or removed dependency, if it declares one.
func (r *reader) unpaired(s changedLine) {
	for i, value := range s.values {
		change := r.change(s, value.start)
		if change.Name == "" || change.Doubtful || !strings.Contains(s.text, change.Name) {
			continue
		}
		change.Shape = strings.TrimSuffix(strings.Replace(s.text[:value.start], change.Name, "", 1)+s.text[value.end:], ",")
		if r.format.compiled {
			change.Via = via(r.sides[s.side][s.at:], r.format)
		}
		if s.side == 0 {
			change.From = s.value(i)
		} else {
			change.To = s.value(i)
		}
		r.Changes = append(r.Changes, change)
		return
	}
	r.Strays = append(r.Strays, r.sides[s.side][s.at])
}

// change describes the version that starts at an offset of a line.
func (r *reader) change(s changedLine, offset int) Change {
	lines := r.sides[s.side]
	first := max(0, s.at-contextLines)
	change := Change{
		Line: lines[s.at], Path: r.path, Hunk: r.hunk, Ecosystem: r.format.ecosystem, Closed: r.format.closed,
		Nearby:      lines[first:min(len(lines), s.at+contextLines+1)],
		Production:  production.Match(s.section),
		Development: development.Match(s.section) || r.format.devPath.Match(r.path) || r.format.devLine.Match(s.text),
	}
	if s.text[:offset] == submodulePrefix {
		change.Name, change.Ecosystem = r.path, "git"
	}
	elsewhere := s.section != "" && !r.format.dependencies.Match(s.section)
	change.Closed = change.Closed || elsewhere && ownSection.Match(s.section)
	for _, rule := range r.format.rules {
		if name := rule.name(s.text[:offset], s.text[offset:], lines[first:s.at]); name != "" {
			change.Name, change.Ecosystem = name, cmp.Or(rule.ecosystem, change.Ecosystem)
			change.Doubtful = elsewhere || r.format.platforms.Match(name)
			break
		}
	}
	return change
}
