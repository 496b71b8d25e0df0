package lock

import (
	"net/url"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/lazy"
)

var (
	address = lazy.New(`(?i)[a-z][a-z0-9+.-]*://[^\s"',)}\]]*` + // a URL
		`|\b(?:https?|file|link|portal|exec|github|gitlab|bitbucket|gist):[^\s"',)}\]]+` + // a scheme without slashes
		`|\bgit@[\w.-]+:[^\s"',)}\]]*|["']//[^\s"']+|^\s*remote: [^:]+$`)
	// escaped matches a printable character that is written so as not to be seen.
	escaped = lazy.New(`\\(?:u00|x|U000000)(?:2[0-57-9a-fA-F]|3[0-9abdfABDF]|[4-7][0-9a-fA-F])`)
	// fetched captures the value of a key that must hold an address.
	fetched = lazy.New(`^\s*"?(?:resolved)"?:? +"([^"]*)"|\btarball: +([^\s,}]+)`)
	tarball = lazy.New(`([^"\s]+)/-/(?:@[\w.-]+/)?([^/"#?\s]+)\.tgz(?:[#?][^"\s]*)?["}\s,]`)
	alias   = lazy.New(`^\s*"name": "([^"]+)"|@npm:((?:@[\w.-]+/)?[\w.-]+)@|^\s*"version": "npm:(@?[^@]+)@`)
)

// codeHosts serve anybody's repository, so the repository is part of the source.
var codeHosts = []string{"github.com", "codeload.github.com", "api.github.com", "raw.githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org"}

// source is where an address fetches from.
type source struct{ host, repository string }

func sources(line string) (found []source) {
	if !strings.Contains(line, "/") && !strings.Contains(line, "remote:") && !strings.Contains(line, "http") && !strings.Contains(line, "git") {
		return nil
	}
	for _, text := range address().FindAllString(strings.ReplaceAll(line, `\/`, "/"), -1) {
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || strings.Contains(text, `\`) || strings.Contains(u.Path, "..") {
			text, _, _ = strings.Cut(strings.Trim(text, ` "'`), "#")
			found = append(found, source{host: text})
			continue
		}
		s := source{host: strings.ToLower(u.Scheme + "://" + u.Host)}
		if slices.Contains(codeHosts, strings.ToLower(u.Hostname())) {
			segments := strings.Split(strings.TrimPrefix(strings.ToLower(u.Path), "/repos"), "/")
			s.repository = strings.TrimSuffix(strings.Join(segments[:min(3, len(segments))], "/"), ".git")
		}
		found = append(found, s)
	}
	return found
}

// sourceFaults finds the added lines that fetch from where no other line of the diff did.
func (f format) sourceFaults(entries []entry) (faults []Fault) {
	known := map[source]bool{}
	for _, e := range entries {
		if e.Op == '+' {
			continue
		}
		if found := sources(e.Text); len(found) > 0 && !f.prose.Match(e.Text) {
			for _, s := range found {
				known[s], known[source{host: s.host}] = true, true
			}
		}
	}
	for _, e := range entries {
		if e.Op != '+' {
			continue
		}
		found := sources(e.Text)
		hidden := strings.Contains(e.Text, `\`) && escaped.Match(e.Text) || strings.Contains(e.Text, "\r")
		if f.shape != nil && !f.shape.Match(e.Text) || hidden && !f.prose.Match(e.Text) {
			faults = append(faults, Fault{e.Number, "the lock file has a line that its package manager would not write"})
		}
		if len(found) == 0 || f.prose.Match(e.Text) {
			continue
		}
		for _, s := range found {
			if !known[s] && !(f.repositories && e.fresh && known[source{host: s.host}]) {
				faults = append(faults, Fault{e.Number, "the lock file starts to fetch from " + s.host + s.repository})
				known[s] = true
			}
		}
	}
	return faults
}

// npmFaults finds what npm and Yarn would install without a word: another
// package's tarball, and an install script where there was none.
func npmFaults(entries []entry) (faults []Fault) {
	const script = `"hasInstallScript": true`
	scripted, aliases := map[string]bool{}, map[[2]string]bool{}
	for _, e := range entries {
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
		if !strings.Contains(e.Text, "resolved") && !strings.Contains(e.Text, "tarball") {
			continue
		}
		if value := fetched.First(e.Text); value != "" && len(sources(e.Text)) == 0 && !e.fresh {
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
