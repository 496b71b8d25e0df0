package lock

import (
	"net/url"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

var (
	address = lazy.New(`(?i)[a-z][a-z0-9+.-]*://[^/"]*(?:/[^\s"]*)?` + // a URL, whose user part may hold anything
		`|\b(?:https?|file|link|portal|exec|github|gitlab|bitbucket|gist):[^\s"',)}\]]+` + // a scheme without slashes
		`|(?-i:\bgit@[\w.-]+:[^\s"',)}\]]*|["']//[^\s"'./]*\.[^\s"']+|^\s*remote: [^:]+$)`)
	// escaped matches a printable character that is written so as not to be seen.
	escaped = lazy.New(`\\(?:u00|x|U000000)(?:2[0-57-9a-fA-F]|3[0-9abdfABDF]|[4-7][0-9a-fA-F])`)
)

// codeHosts serve anybody's repository, so the repository is part of the source.
var codeHosts = []string{"github.com", "codeload.github.com", "api.github.com", "raw.githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org"}

// source is where an address fetches from.
type source struct{ host, repository string }

// addresses is the expression address, with short cuts for the commonest lines.
func addresses(line string) []string {
	line = strings.ReplaceAll(line, `\/`, "/")
	if before, rest, ok := strings.Cut(line, `"https://`); ok && addressless(before) {
		if target, after, closed := strings.Cut(rest, `"`); closed && !strings.ContainsAny(target, " \t") && addressless(after) {
			return []string{"https://" + target}
		}
	}
	if addressless(line) {
		return nil
	}
	return address().FindAllString(line, -1)
}

// addressless is true only of text in which the expression address finds nothing.
func addressless(text string) bool {
	return strings.Count(text, ":") == strings.Count(text, ": ") && !strings.Contains(text, "remote:") && !strings.Contains(text, "git@") &&
		!strings.Contains(text, `"//`) && !strings.Contains(text, "'//")
}

func sources(line string) (found []source) {
	for _, text := range addresses(line) {
		if strings.HasPrefix(text, "h1:") { // a hash in base64 can start with two slashes
			continue
		}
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

func (f format) sources(line string) []source {
	if part := f.origin.First(line); part != "" {
		return append(sources(line), source{host: part})
	}
	return sources(line)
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
		for _, s := range f.sources(e.Text) {
			if !known[s] && !f.inProse(e) {
				known[s], known[source{host: s.host}] = true, true
			}
		}
	}
	for _, e := range entries {
		if e.Op != '+' {
			continue
		}
		hidden := strings.Contains(e.Text, `\`) && escaped.Match(e.Text) || strings.Contains(e.Text, "\r")
		if f.shape != nil && !f.shape(e.Text) || hidden && !f.inProse(e) || f.repositories && strings.Contains(e.Text, `"mirrors"`) {
			faults = append(faults, Fault{e.Number, "the lock file has a line that its package manager would not write"})
		}
		for _, s := range f.sources(e.Text) {
			newPackage := f.repositories && e.fresh && known[source{host: s.host}]
			if !known[s] && !newPackage && !f.inProse(e) {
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
