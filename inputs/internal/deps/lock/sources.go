package lock

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

var (
	address = lazy.New(`(?i)[a-z][a-z0-9+.-]*://[^\s"']+|\bgit@[\w.-]+:[^\s"']*`)
	longHex = lazy.New(`\b[0-9a-f]{40,}\b`)
	// gitRef is the part of a repository's address that says which commit was asked for.
	gitRef = lazy.New(`[?&](?:rev|tag|branch)=[^&#]*`)
	// hashForms has the notations of hashes, weakest first.
	hashForms = []lazy.Pattern{
		lazy.New(`^md5[-:].`),
		lazy.New(`^sha1[-:].|^[0-9a-f]{40}$`),
		lazy.New(`^(?:sha256|h1|zh|blake3)[-:=].|^[0-9a-fA-F]{64}$`),
		lazy.New(`^sha384[-:].`),
		lazy.New(`^sha512[-:].|^(?:\w+/)?[0-9a-f]{64,128}$|^[\w+/]{86}==$`),
	}
)

// codeHosts serve anybody's repository, so the repository is part of an origin.
var codeHosts = []string{"github.com", "codeload.github.com", "api.github.com", "raw.githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org"}

// strength orders hashes. It is 0 for text that is none, which a package manager may skip.
func strength(value string) int {
	return 1 + slices.IndexFunc(hashForms, func(form lazy.Pattern) bool { return form.Match(value) })
}

// strengths sums up an entry's hashes. A Python release can have hundreds of files, each with its own.
type strengths struct {
	strongest map[string]int // by key
	weakest   int
}

// strengths must be asked only of an entry that has been read whole.
func (e *entry) strengths() *strengths {
	if e.hashes == nil {
		e.hashes = &strengths{strongest: map[string]int{}, weakest: len(hashForms)}
		for _, f := range e.factsOf(hash) {
			n := strength(f.value)
			e.hashes.strongest[f.key], e.hashes.weakest = max(e.hashes.strongest[f.key], n), min(e.hashes.weakest, n)
		}
	}
	return e.hashes
}

func strongest(e *entry, key string) int { return e.strengths().strongest[key] }

// defaultOrigin is the default origin: the address, less the version and the commit in it.
func defaultOrigin(e *entry, f fact) (origin string, named bool) {
	origin = longHex().ReplaceAllString(gitRef().ReplaceAllString(f.value, ""), "<commit>")
	if version := versions.Bare(e.version); strings.Contains(version, ".") {
		host := hostOf(origin)
		origin = host + strings.ReplaceAll(origin[len(host):], version, "<version>")
	}
	return origin, true
}

// commitIn returns the git commit that a source names, or "".
func commitIn(f fact) string {
	if f.kind != source || len(f.value) < 40 {
		return ""
	}
	found := longHex().FindAllString(f.value, -1)
	if len(found) == 0 || len(found[len(found)-1]) != 40 || strings.Contains(f.value, "npm.pkg.github.com/") {
		return ""
	}
	return found[len(found)-1]
}

func commitOf(e *entry) string {
	for _, f := range e.facts {
		if commit := commitIn(f); commit != "" {
			return commit
		}
	}
	return ""
}

// hostOf returns an address up to its path, or "" for text that has no host.
func hostOf(address string) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		return ""
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}

// siteOf returns an address's host, with the repository if that is a code host.
func siteOf(address string) string {
	host := hostOf(address)
	_, name, _ := strings.Cut(host, "://")
	switch {
	case host == "" || strings.Contains(address, "..") || strings.ContainsAny(address, `\`) || strings.Contains(strings.ToLower(address), "%2e"):
		return address
	case !slices.Contains(codeHosts, name):
		return host
	}
	segments := strings.Split(strings.TrimPrefix(address[len(host):], "/repos"), "/")
	return host + strings.TrimSuffix(strings.Join(segments[:min(3, len(segments))], "/"), ".git")
}

func asHTTP(address string) string { return strings.Replace(address, "https://", "http://", 1) }

// originsOf returns the places that a fact shows to be in use.
func (c *checker) originsOf(e *entry, f fact) (origins []string) {
	if f.kind == source || f.kind == artifact {
		origin, _ := c.origin(e, f)
		origins = []string{origin}
		if c.repositories {
			origins = append(origins, hostOf(origin))
		}
	}
	if (f.kind == other || f.kind == data || f.kind == source || f.kind == artifact) && (strings.Contains(f.value, "://") || strings.Contains(f.value, "git@")) {
		for _, found := range address().FindAllString(f.value, -1) {
			origins = append(origins, "at "+siteOf(found))
		}
	}
	return origins
}
