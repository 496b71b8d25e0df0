package deps

import (
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/lock"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

const vendorList = "vendor/modules.txt"

// vendorFolder is a Go module's vendor folder.
type vendorFolder struct {
	// root is the folder of the go.mod, with its slash.
	root  string
	list  diff.File
	files []diff.File
}

// splitVendored takes out the files of each vendor folder whose modules.txt changes.
func splitVendored(files []diff.File) (vendors []*vendorFolder, rest []diff.File) {
	for _, file := range files {
		if strings.HasSuffix("/"+file.Path, "/"+vendorList) && wholeFileProblem(file) == "" {
			vendors = append(vendors, &vendorFolder{root: strings.TrimSuffix(file.Path, vendorList), list: file})
		}
	}
	for _, file := range files {
		i := slices.IndexFunc(vendors, func(v *vendorFolder) bool { return strings.HasPrefix(file.Path, v.root+"vendor/") })
		if i < 0 {
			rest = append(rest, file)
		} else if file.Path != vendors[i].list.Path {
			vendors[i].files = append(vendors[i].files, file)
		}
	}
	return vendors, rest
}

// addVendorFolder explains the vendored files of the modules that go.mod and modules.txt agree have moved.
// Nothing but the bot's signature vouches for their content.
func (a *analysis) addVendorFolder(v *vendorFolder, signed bool) {
	list := lock.ReadVendorList(v.list)
	for _, fault := range list.Faults {
		a.addFault(v.list.Path, fault.Line, fault.Why)
	}
	modules, anyMoved := map[string]lock.Module{}, false
	for _, m := range list.Modules {
		if !a.agreesWithGoMod(v.root, m) {
			a.addFault(v.list.Path, m.Line, "go.mod and modules.txt disagree on the version of "+m.Path)
		}
		if other, twice := modules[m.Path]; !twice || other.From == other.To {
			modules[m.Path] = m
		}
		anyMoved = anyMoved || m.From != m.To
	}
	if len(v.files) > 0 && !signed {
		a.addFault(v.files[0].Path, 0, "vendored code changes, and only signed commits can vouch for that")
		return
	}
	sure := true
	for _, file := range v.files {
		for _, touched := range pathsOf(file) {
			name, inside := strings.CutPrefix(touched.path, v.root+"vendor/")
			owner, moved := ownerOf(modules, name)
			_, listed := list.Packages[path.Dir(name)]
			// A module that moves may start or cease to import a package of one that does not.
			imported := anyMoved && goesWithPackage(list, name, touched.op)
			switch {
			case file.ModeChanged || file.Status == "changed":
				a.addFault(file.Path, 0, wholeFileProblem(file))
			case !inside || !moved && !imported:
				a.addFault(file.Path, 0, "vendored code changes, but its module does not move")
			case moved && !listed && !owner.Bounded && path.Dir(name) != owner.Path:
				sure = false // the folder may be a module of its own
			}
		}
	}
	if !sure && a.trusted {
		a.wantsWhole = append(a.wantsWhole, v.list.Path)
	}
}

// touchedPath is a path that a file's change adds ('+'), removes ('-') or edits (' ').
type touchedPath struct {
	path string
	op   byte
}

// pathsOf counts a rename as a removal and an addition: git pairs any two files that are alike.
func pathsOf(file diff.File) []touchedPath {
	switch file.Status {
	case "added", "copied":
		return []touchedPath{{file.Path, '+'}}
	case "removed":
		return []touchedPath{{file.Path, '-'}}
	case "renamed":
		return []touchedPath{{file.Path, '+'}, {file.OldPath, '-'}}
	}
	return []touchedPath{{file.Path, ' '}}
}

// legalFile matches what go copies from the folders above a package.
var legalFile = lazy.New(`^(?:AUTHORS|CONTRIBUTORS|COPYLEFT|COPYING|COPYRIGHT|LEGAL|LICENSE|NOTICE|PATENTS)[\w-]*(?:\.(?:txt|md))?$`)

// goesWithPackage reports whether a file comes or goes with a package: it is in its folder, or is a licence above it.
func goesWithPackage(list lock.VendorList, file string, op byte) bool {
	folder := path.Dir(file)
	if op == ' ' || list.Packages[folder] == op {
		return op != ' '
	}
	if legalFile.Match(path.Base(file)) {
		for name, change := range list.Packages {
			if change == op && strings.HasPrefix(name, folder+"/") {
				return true
			}
		}
	}
	return false
}

// noteRequirement records a change of a go.mod or a go.work.
func (a *analysis) noteRequirement(change manifest.Change) {
	if a.required[change.Name] == nil {
		a.required[change.Name] = map[string]string{}
	}
	folder, _ := path.Split(change.Path)
	a.required[change.Name][folder] = change.To
}

// agreesWithGoMod reports whether a vendored module moves as the go.mod in root does.
func (a *analysis) agreesWithGoMod(root string, m lock.Module) bool {
	to, changes := a.required[m.Source][root]
	if !changes && m.From != m.To {
		// `go work vendor` writes one folder for all the modules of a workspace.
		to, changes = a.requiredBelow(root, m.Source)
	}
	switch {
	case m.From == m.To:
		// A replacement keeps the code where it is, and a line of go.mod may come or go for a version that was in use.
		return !changes || m.Source != m.Path || to == m.Required || to == "" && !m.Explicit
	case changes && (to != "" || m.To == ""):
		return to == m.To
	}
	// Before Go 1.17, go.mod leaves out most indirect modules.
	return !m.Explicit && a.inGoSum[m.Source] && a.changedEcosystems["go"]
}

// requiredBelow returns the highest version of a module that a go.mod below root comes to ask for.
func (a *analysis) requiredBelow(root, module string) (to string, changes bool) {
	for folder, version := range a.required[module] {
		if strings.HasPrefix(folder, root) {
			changes = true
			if to == "" || version != "" && versions.Classify("go", version, to).Type == versions.Downgrade {
				to = version
			}
		}
	}
	return to, changes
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
