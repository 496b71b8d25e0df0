package lock

import (
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/lazy"
)

var (
	// fetched captures the value of a key that must hold an address.
	fetched = lazy.New(`^\s*"?resolved"?:? +"([^"]*)"|\btarball: +([^\s,}]+)`)
	// resolution captures the package that Yarn resolves an entry to, and pnpmAlias one that pnpm puts in another's place.
	resolution = lazy.New(`^\s+resolution: "` + npmName + `@`)
	pnpmAlias  = lazy.New(`^ {6,}\S+: '?/?` + npmName + `@\d`)
	tarball    = lazy.New(`([^"\s]+)/-/(?:@[\w.-]+/)?([^/"#?\s]+)\.tgz(?:[#?][^"\s]*)?["}\s,]`)
	alias      = lazy.New(`^\s*"name": "([^"]+)"|@npm:((?:@[\w.-]+/)?[\w.-]+)@|^\s*"version": "npm:(@?[^@]+)@`)
)

// npmFaults finds what npm and Yarn would install without a word: another
// package's tarball, and an install script where there was none.
func npmFaults(entries []entry) (faults []Fault) {
	const script = `"hasInstallScript": true`
	scripted, aliased, aliases := map[string]bool{}, map[string]bool{}, map[[2]string]bool{}
	for _, e := range entries {
		if e.Op != '+' && strings.Contains(e.Text, "@") {
			aliased[pnpmAlias.First(e.Text)] = true
		}
		if e.Op == '-' && strings.Contains(e.Text, script) {
			scripted[e.name] = true
		}
		if (e.Op != '+' || e.fresh) && (strings.Contains(e.Text, "npm:") || strings.Contains(e.Text, `"name"`)) {
			aliases[[2]string{e.name, alias.First(e.Text)}] = true
		}
	}
	for _, e := range entries {
		if e.Op != '+' {
			continue
		}
		if strings.Contains(e.Text, script) && !scripted[e.name] {
			faults = append(faults, Fault{e.Number, "the lock file gains an install script"})
		}
		if strings.Contains(e.Text, "@") {
			if name := pnpmAlias.First(e.Text); name != "" && !aliased[name] {
				faults = append(faults, Fault{e.Number, "the lock file fetches " + name + " in place of another package"})
			}
			if name := resolution.First(e.Text); name != "" && e.name != "" && name != e.name && !aliases[[2]string{e.name, name}] {
				faults = append(faults, Fault{e.Number, "the lock file fetches " + name + " in place of " + e.name})
			}
		}
		if !strings.Contains(e.Text, "resolved") && !strings.Contains(e.Text, "tarball") {
			continue
		}
		if value := fetched.First(e.Text); value != "" && len(sources(value)) == 0 && (!e.fresh || strings.Contains(e.Text, "tarball")) {
			faults = append(faults, Fault{e.Number, "the lock file starts to fetch from " + value})
		}
		if m := tarball.Groups(e.Text); m != nil && e.name != "" && !isTarballOf(e, m[1], m[2], aliases) {
			faults = append(faults, Fault{e.Number, "the lock file fetches " + m[2] + " in place of " + strings.TrimSpace(e.name+" "+e.version)})
		}
	}
	return faults
}

func isTarballOf(e entry, folder, file string, aliases map[[2]string]bool) bool {
	segments := strings.Split(strings.NewReplacer("%2f", "/", "%2F", "/", "%40", "@").Replace(folder), "/")
	name := segments[len(segments)-1]
	if scope := segments[max(0, len(segments)-2)]; strings.HasPrefix(scope, "@") {
		name = scope + "/" + name
	}
	version, _, _ := strings.Cut(e.version[strings.LastIndex(e.version, "@")+1:], "+")
	return (name == e.name || aliases[[2]string{e.name, name}]) && (version == "" || strings.HasSuffix(file, "-"+version))
}
