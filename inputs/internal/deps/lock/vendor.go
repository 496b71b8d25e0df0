package lock

import (
	"cmp"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

// VendorList is what the diff of Go's vendor/modules.txt shows.
type VendorList struct {
	// Modules holds every module in view, in the file's order.
	Modules []Module
	// Packages maps each package in view to '+' if it is new, '-' if it is gone, and else ' '.
	Packages map[string]byte
	Faults   []Fault
}

// Module is a vendored module. From is empty if it is new, and To if it is gone.
type Module struct {
	Path string
	// Source is the module that replaces it, whose versions From and To then are. Else it is Path.
	Source, From, To string
	Line             int
	// Required is the version that go.mod asks for. It differs from To only if the module is replaced.
	Required string
	// Explicit is true if go.mod lists it, or did until the module left.
	Explicit bool
	// Bounded is true if the diff shows every module whose path lies below this one's.
	Bounded bool
}

var (
	vendorModule  = lazy.New(`^# (\S+)(?: (v\S+))?(?: => (\S+)(?: (v\S+))?)?$`)
	vendorMarks   = lazy.New(`^## [\w;. ]+$`)
	vendorPackage = lazy.New(`^[\w.~+/-]+$`)
)

// ReadVendorList reads the diff of a vendor/modules.txt.
func ReadVendorList(file diff.File) VendorList {
	list := VendorList{Packages: map[string]byte{}}
	index := map[[2]string]int{}
	explicit := map[int]string{} // the operators of each module's "## explicit" lines
	for _, hunk := range file.Hunks {
		first, current := len(list.Modules), -1
		for _, l := range hunk {
			m := vendorModule.Groups(l.Text)
			switch {
			case m != nil:
				current = list.add(l, m, index)
			case vendorMarks.Match(l.Text):
				if current >= 0 && strings.Contains(l.Text, "explicit") {
					explicit[current] += string(l.Op)
				}
			case vendorPackage.Match(l.Text):
				if was, seen := list.Packages[l.Text]; seen && was != l.Op {
					l.Op = ' '
				}
				list.Packages[l.Text] = l.Op
			case l.Op != ' ':
				list.Faults = append(list.Faults, Fault{Line: l.Number, Why: "the list of vendored modules has a line that go would not write"})
			}
		}
		// The list is sorted, and "0" is the character after the slash.
		for i := first; i < len(list.Modules); i++ {
			list.Modules[i].Bounded = file.Whole || list.Modules[len(list.Modules)-1].Path >= list.Modules[i].Path+"0"
		}
	}
	for i, ops := range explicit {
		list.Modules[i].Explicit = ops != "-" || list.Modules[i].To == ""
	}
	return list
}

func (v *VendorList) add(l diff.Line, m []string, index map[[2]string]int) int {
	source, version := m[1], m[2]
	if m[3] != "" {
		source, version = m[3], m[4]
	}
	key := [2]string{m[1], source}
	i, seen := index[key]
	if !seen {
		i, index[key] = len(v.Modules), len(v.Modules)
		v.Modules = append(v.Modules, Module{Path: m[1], Source: source, Line: l.Number})
	}
	if version == "" {
		version = "local"
	}
	if l.Op != '+' {
		v.Modules[i].From = version
	}
	if l.Op != '-' {
		v.Modules[i].To = version
		v.Modules[i].Required = cmp.Or(m[2], v.Modules[i].Required)
	}
	return i
}
