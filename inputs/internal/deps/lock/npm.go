package lock

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

var (
	// fetched captures the value of a key that must hold an address.
	fetched = lazy.New(`^\s*"?resolved"?:? +"([^"]*)"|\btarball: +([^\s,}]+)`)
	// resolution captures the package that Yarn resolves an entry to, and pnpmAlias one that pnpm puts in another's place.
	resolution = lazy.New(`^\s+resolution: "` + npmName + `@`)
	pnpmAlias  = lazy.New(`^ {6,}\S+: '?/?((?:@[\w.-]+/[\w.-]+|[A-Za-z][\w.-]*|\d+[A-Za-z-][\w.-]*))@\d`)

	alias = lazy.New(`^\s*"name": "([^"]+)"|@npm:((?:@[\w.-]+/)?[\w.-]+)@|^\s*"version": "npm:(@?[^@]+)@`)
)

// npmPast is what an npm, Yarn or pnpm lock file did before.
type npmPast struct {
	// aliased holds the packages that stand in for another, and folders the addresses that tarballs came from.
	aliased, folders map[string]bool
	// aliases holds each entry's name with that of the package which it declares to be.
	aliases map[[2]string]bool
}

// npmFaults finds where the package manager would install another package without a word.
func npmFaults(entries []entry) (faults []Fault) {
	past := npmPast{map[string]bool{}, map[string]bool{}, map[[2]string]bool{}}
	for _, e := range entries {
		past.note(e)
	}
	for _, e := range entries {
		if e.Op != '+' {
			continue
		}
		if why := past.fault(e); why != "" {
			faults = append(faults, Fault{e.Number, why})
		}
	}
	return faults
}

func (p npmPast) note(e entry) {
	if (e.Op != '+' || e.fresh) && (strings.Contains(e.Text, "npm:") || strings.Contains(e.Text, `"name"`)) {
		p.aliases[[2]string{e.name, alias.First(e.Text)}] = true
	}
	if e.Op == '+' {
		return
	}
	if strings.Contains(e.Text, "@") {
		p.aliased[pnpmAlias.First(e.Text)] = true
	}
	if folder, _ := tarball(e.Text); folder != "" && e.Op == '-' {
		p.folders[folder] = true
	}
}

// fault says what is wrong with an added line, if anything.
func (p npmPast) fault(e entry) string {
	if strings.Contains(e.Text, "@") {
		if name := pnpmAlias.First(e.Text); name != "" && !p.aliased[name] {
			return inPlaceOf(name, "")
		}
		if name := resolution.First(e.Text); name != "" && e.name != "" && !p.mayBe(e, name) {
			return inPlaceOf(name, e.name)
		}
	}
	if folder, file := tarball(e.Text); folder != "" {
		version, _, _ := strings.Cut(e.version[strings.LastIndex(e.version, "@")+1:], "+")
		rightPackage := p.mayBe(e, packageOf(folder)) || e.name == "" && p.folders[folder]
		if !rightPackage || version != "" && !strings.HasSuffix(file, "-"+version) {
			return inPlaceOf(file, e.name+" "+e.version)
		}
		return ""
	}
	// A new entry may resolve to a workspace's folder.
	if strings.Contains(e.Text, "resolved") && !e.fresh || strings.Contains(e.Text, "tarball") {
		if value := fetched.First(e.Text); value != "" && len(sources(value)) == 0 {
			return "the lock file starts to fetch from " + value
		}
	}
	return ""
}

func (p npmPast) mayBe(e entry, name string) bool {
	return name == e.name || p.aliases[[2]string{e.name, name}]
}

func inPlaceOf(got, want string) string {
	return "the lock file fetches " + got + " in place of " + cmp.Or(strings.TrimSpace(want), "another package")
}

// tarball splits the address on a line, if it is a registry's FOLDER/-/FILE.tgz.
func tarball(line string) (folder, file string) {
	if !strings.Contains(line, "/-/") || !strings.Contains(line, "resolved") && !strings.Contains(line, "tarball") {
		return "", ""
	}
	for _, address := range addresses(line) {
		// What follows a ? or a # does not choose the file.
		address = address[:strings.IndexAny(address+"#", "#?")]
		if folder, file, ok := strings.Cut(strings.TrimRight(address, "',}"), "/-/"); ok {
			return folder, strings.TrimSuffix(path.Base(file), ".tgz")
		}
	}
	return "", ""
}

func packageOf(folder string) string {
	if plain, err := url.PathUnescape(folder); err == nil {
		folder = plain
	}
	above, name := path.Split(folder)
	if scope := path.Base(above); strings.HasPrefix(scope, "@") {
		return scope + "/" + name
	}
	return name
}
