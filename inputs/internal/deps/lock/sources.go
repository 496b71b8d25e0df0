package lock

import (
	"net/url"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/lazy"
)

var (
	address = lazy.New(`(?i)[a-z][a-z0-9+.-]*://[^/"]*(?:/[^\s"]*)?` + // a URL, whose user part may hold anything
		`|\b(?:https?|file|link|portal|exec|github|gitlab|bitbucket|gist):[^\s"',)}\]]+` + // a scheme without slashes
		`|\bgit@[\w.-]+:[^\s"',)}\]]*|["']//[^\s"']+|^\s*remote: [^:]+$`)
	// escaped matches a printable character that is written so as not to be seen.
	escaped = lazy.New(`\\(?:u00|x|U000000)(?:2[0-57-9a-fA-F]|3[0-9abdfABDF]|[4-7][0-9a-fA-F])`)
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
		text = strings.TrimRight(text, `',)}] `)
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || strings.Contains(text, `\`) || strings.Contains(u.Path, "..") {
			text, _, _ = strings.Cut(strings.Trim(text, ` "'`), "#")
			found = append(found, source{host: text})
			continue
		}
		s := source{host: strings.ToLower(u.Scheme + "://" + u.Host)}
		if slices.Contains(codeHosts, strings.ToLower(u.Hostname())) {
			s.host = strings.NewReplacer("//api.", "//", "//codeload.", "//").Replace(s.host)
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
	for _, s := range sources(f.home) {
		known[s] = true
	}
	for _, e := range entries {
		if e.Op == '+' {
			continue
		}
		if found := sources(e.Text); len(found) > 0 && !f.inProse(e) {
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
		if f.shape != nil && !f.shape.Match(e.Text) || hidden && !f.inProse(e) || f.repositories && strings.Contains(e.Text, `"mirrors"`) {
			faults = append(faults, Fault{e.Number, "the lock file has a line that its package manager would not write"})
		}
		if len(found) == 0 || f.inProse(e) {
			continue
		}
		for _, s := range found {
			newPackage := f.repositories && e.fresh && known[source{host: s.host}]
			if !known[s] && !newPackage {
				faults = append(faults, Fault{e.Number, "the lock file starts to fetch from " + s.host + s.repository})
				known[s] = true
			}
		}
	}
	return faults
}

// inProse reports whether a line's addresses are only for people to read. Composer lists those for funding.
func (f format) inProse(e entry) bool {
	return f.prose.Match(e.Text) || f.repositories && e.listed
}
