package deps

import (
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/lock"
	"github.com/regate-dev/regate/inputs/internal/diff"
)

const vendorList = "vendor/modules.txt"

// vendored is a Go module's vendor folder.
type vendored struct {
	// root is the folder of the go.mod, with its slash.
	root  string
	list  diff.File
	files []diff.File
}

// splitVendored takes out the files of each vendor folder whose modules.txt changes.
func splitVendored(files []diff.File) (vendors []*vendored, rest []diff.File) {
	for _, file := range files {
		if strings.HasSuffix("/"+file.Path, "/"+vendorList) && wholeFile(file) == "" {
			vendors = append(vendors, &vendored{root: strings.TrimSuffix(file.Path, vendorList), list: file})
		}
	}
	for _, file := range files {
		i := slices.IndexFunc(vendors, func(v *vendored) bool { return strings.HasPrefix(file.Path, v.root+"vendor/") })
		if i < 0 {
			rest = append(rest, file)
		} else if file.Path != vendors[i].list.Path {
			vendors[i].files = append(vendors[i].files, file)
		}
	}
	return vendors, rest
}

// vendor explains the vendored files of the modules that go.mod and modules.txt agree have moved.
// Nothing but the bot's signature vouches for their content.
func (l *ledger) vendor(v *vendored, signed bool) {
	list := lock.ReadVendorList(v.list)
	for _, fault := range list.Faults {
		l.fault(v.list.Path, fault.Line, fault.Why)
	}
	modules, anyMoved := map[string]lock.Module{}, false
	for _, m := range list.Modules {
		if !l.agreesWithGoMod(v.root, m) {
			l.fault(v.list.Path, m.Line, "go.mod and modules.txt disagree on the version of "+m.Path)
		}
		if other, twice := modules[m.Path]; !twice || other.From == other.To {
			modules[m.Path] = m
		}
		anyMoved = anyMoved || m.From != m.To
	}
	if len(v.files) > 0 && !signed {
		l.fault(v.files[0].Path, 0, "vendored code changes, and only signed commits can vouch for that")
		return
	}
	sure := true
	for _, file := range v.files {
		for _, name := range slices.DeleteFunc([]string{file.Path, file.OldPath}, func(name string) bool { return name == "" }) {
			name, inside := strings.CutPrefix(name, v.root+"vendor/")
			owner, moved := ownerOf(modules, name)
			op, listed := list.Packages[path.Dir(name)]
			// A module that moves may start or cease to import a package of one that does not.
			imported := anyMoved && (op == '+' && file.Status == "added" || op == '-' && file.Status == "removed")
			switch {
			case file.ModeChanged || file.Status == "changed":
				l.fault(file.Path, 0, wholeFile(file))
			case !inside || !moved && !imported:
				l.fault(file.Path, 0, "vendored code changes, but its module does not move")
			case moved && !listed && !owner.Bounded && path.Dir(name) != owner.Path:
				sure = false // the folder may be a module of its own
			}
		}
	}
	if !sure && l.trusted {
		l.wantsWhole = append(l.wantsWhole, v.list.Path)
	}
}

// agreesWithGoMod reports whether a vendored module moves as the go.mod in root does.
func (l *ledger) agreesWithGoMod(root string, m lock.Module) bool {
	to, changes := l.required[[2]string{root, m.Source}]
	switch {
	case m.From == m.To:
		return !changes || m.Source != m.Path
	case changes:
		return to == m.To
	}
	// Before Go 1.17, go.mod leaves out most indirect modules.
	return !m.Explicit && l.summed[m.Source] && l.touched["go"]
}

// ownerOf returns the innermost module that holds a file, and whether it moves.
func ownerOf(modules map[string]lock.Module, file string) (owner lock.Module, moved bool) {
	for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if m, ok := modules[folder]; ok {
			return m, m.From != m.To
		}
	}
	return owner, false
}
