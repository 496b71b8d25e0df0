// Package lock reads the diff of a lock file: which packages move, and whether
// it starts to fetch or run something that it did not before. Start at [Read].
package lock

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
)

// Result is what the diff of a lock file shows.
type Result struct {
	Ecosystem string
	Moves     []Move
	Faults    []Fault
}

// Move is a package whose version changed. From is empty if it is new, and To if it is gone.
type Move struct {
	Name, From, To string
	// Direct is true if the file shows that the project itself depends on it.
	Direct bool
}

// Fault is an added line that no update calls for.
type Fault struct {
	Line int
	Why  string
}

// entry is a line, with the package that it is about where the diff shows that.
type entry struct {
	diff.Line
	name, version string
	// states is true on the line that gives the version, and fresh if the line with the name is added too.
	states, fresh bool
	// listed is true for the first key of an object in a JSON array.
	listed bool
}

// Read returns false for a file that is not a lock file.
func Read(file diff.File) (Result, bool) {
	f, ok := formatOf(file.Path)
	if !ok {
		return Result{}, false
	}
	entries := f.entries(file)
	result := Result{Ecosystem: f.ecosystem, Moves: moves(entries), Faults: append(f.sourceFaults(entries), f.scriptFaults(entries)...)}
	if f.direct != "" {
		direct := moves(slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !strings.HasPrefix(e.Text, f.direct) }))
		for _, move := range direct {
			if move.Direct = move.From != "" && move.To != ""; move.Direct { // else the manifest changes too
				result.Moves = append(result.Moves, move)
			}
		}
	}
	if f.ecosystem == "npm" {
		result.Faults = append(result.Faults, npmFaults(entries)...)
	}
	return result, true
}

// scriptFaults finds the packages that start to run code when they are installed.
func (f format) scriptFaults(entries []entry) (faults []Fault) {
	if f.script == "" {
		return nil
	}
	had := map[string]bool{}
	for _, e := range entries {
		if e.Op == '-' && strings.Contains(e.Text, f.script) {
			had[e.name] = true
		}
	}
	for _, e := range entries {
		if e.Op == '+' && strings.Contains(e.Text, f.script) && !had[e.name] {
			faults = append(faults, Fault{e.Number, "the lock file gains an install script"})
		}
	}
	return faults
}

func (f format) entries(file diff.File) (entries []entry) {
	for _, hunk := range file.Hunks {
		var sides [2]entry // the package that the old and the new file are at
		var last [2]string // the new file's two lines before this one
		for _, line := range hunk {
			name, named, version := f.read(line.Text)
			for side, other := range []byte{'+', '-'} {
				if line.Op == other {
					continue
				}
				if named {
					sides[side] = entry{name: name, fresh: line.Op == '+'}
				}
				if version != "" {
					sides[side].version = version
				}
			}
			e := sides[1]
			if line.Op == '-' {
				e = sides[0]
			}
			e.Line, e.states = line, version != ""
			if line.Op != '-' {
				e.listed = last[1] == "{" && (last[0] == `"funding": [` || last[0] == "},")
				last = [2]string{last[1], strings.TrimSpace(line.Text)}
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// read returns what a line says of a package. named is true even if the name that it starts is empty.
func (f format) read(line string) (name string, named bool, version string) {
	if !f.dense && (strings.Contains(line, "sha512-") || strings.Contains(line, `"https://`) && !strings.Contains(line, `"version"`)) {
		return "", false, ""
	}
	if m := f.name.Groups(line); m != nil {
		name, named = strings.Join(m[1:], ""), true
	}
	return name, named, f.version.First(line)
}

func moves(entries []entry) (found []Move) {
	var names []string
	versions := map[string]*[2][]string{}
	net := map[[2]string]int{}
	for _, e := range entries {
		side := strings.IndexByte("-+", e.Op)
		if side < 0 || !e.states || e.name == "" {
			continue
		}
		if versions[e.name] == nil {
			names, versions[e.name] = append(names, e.name), &[2][]string{}
		}
		key := [2]string{e.name, e.version}
		if net[key]&(1<<side) == 0 {
			versions[e.name][side] = append(versions[e.name][side], e.version)
		}
		net[key] |= 1 << side
	}
	for _, name := range names {
		stays := func(version string) bool { return net[[2]string{name, version}] == 3 }
		old, next := slices.DeleteFunc(versions[name][0], stays), slices.DeleteFunc(versions[name][1], stays)
		for i := range max(len(old), len(next)) {
			move := Move{Name: name}
			if len(old) > 0 {
				move.From = old[min(i, len(old)-1)]
			}
			if len(next) > 0 {
				move.To = next[min(i, len(next)-1)]
			}
			found = append(found, move)
		}
	}
	return found
}
