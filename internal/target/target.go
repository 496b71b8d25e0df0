// Package target reads what a pull request can wait for: an issue, a pull
// request or a release. Start at [Parse].
package target

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// Kind says where a target is looked up.
type Kind string

// The kinds of target.
const (
	Issue   Kind = "issue"   // owner/repo#N, an issue or a pull request
	Tag     Kind = "tag"     // github:owner/repo>=1.4
	Package Kind = "package" // npm:name>=2.31
)

// Target is what a blocker waits for.
type Target struct {
	Kind Kind
	// Repository is owner/repo, of an Issue or a Tag.
	Repository string
	// Number is an Issue's.
	Number int
	// Ecosystem and Name are a Package's.
	Ecosystem, Name string
	// Operator is >= or >, and with Version says which releases will do.
	Operator, Version string
}

// Ecosystems lists those whose releases can be looked up.
func Ecosystems() []string {
	return []string{"cargo", "go", "maven", "npm", "nuget", "pypi", "rubygems"}
}

const (
	repository = `[A-Za-z0-9][\w-]*/\.*[\w-][\w.-]*`
	forms      = "write owner/repo#N, its URL, or a release such as npm:NAME>=1.2 or github:owner/repo>=1.2"
)

var (
	issueForm   = lazy.New(`^(` + repository + `)?#([1-9]\d{0,8})$`)
	issueURL    = lazy.New(`^(?i:(?:https?://)?(?:www\.|redirect\.)?github\.com)/(` + repository + `)/(?:issues|pull)/([1-9]\d{0,8})(?:[/#?]\S*)?$`)
	releaseURL  = lazy.New(`github\.com/(` + repository + `)/releases(?:/tag/v?(\d[\d.]*)$)?`)
	releaseForm = lazy.New(`^([A-Za-z.]+): ?(@?[^\s<>=@~^!]*) ?@?([<>=~^!]*) ?(\S*)$`)
	repoName    = lazy.New(`^` + repository + `$`)
	packageName = lazy.New(`^@?\w[\w.+/:-]*$`)
	plainNumber = lazy.New(`^v?\d{1,14}(?:\.\d{1,14})*$`)
)

// Parse reads a target. A bare #N belongs to the repository home, and is an
// error if home is empty. An error says how to write the target instead.
func Parse(s, home string) (Target, error) {
	s = strings.Join(strings.Fields(strings.ReplaceAll(s, "≥", ">=")), " ")
	if s == "" {
		return Target{}, errors.New("the target is missing; " + forms)
	}
	for _, form := range []lazy.Pattern{issueForm, issueURL} {
		if m := form.Groups(s); m != nil && cmp.Or(m[1], home) != "" {
			number, _ := strconv.Atoi(m[2])
			return Target{Kind: Issue, Repository: cmp.Or(m[1], home), Number: number}, nil
		}
	}
	if m := releaseURL.Groups(s); m != nil {
		return Target{}, fmt.Errorf("a release's page is not a target; write github:%s>=%s", m[1], cmp.Or(m[2], "VERSION"))
	}
	if m := releaseForm.Groups(s); m != nil && !strings.Contains(s, "://") {
		return parseRelease(strings.ToLower(m[1]), m[2], m[3], m[4])
	}
	if repoName.Match(s) {
		return Target{}, fmt.Errorf("%s is a whole repository; write %[1]s#N or github:%[1]s>=VERSION", s)
	}
	return Target{}, fmt.Errorf("%q is not a target; %s", text.Shorten(s, 80), forms)
}

func parseRelease(ecosystem, name, operator, version string) (Target, error) {
	known := append(Ecosystems(), "github")
	switch {
	case !slices.Contains(known, ecosystem):
		aliases := map[string]string{"pip": "pypi", "python": "pypi", "golang": "go", "gomod": "go", "gem": "rubygems", "crate": "cargo", "gh": "github"}
		if meant := cmp.Or(aliases[ecosystem], text.Closest(ecosystem, known)); meant != "" {
			return Target{}, fmt.Errorf("%q is not an ecosystem; did you mean %s?", ecosystem, meant)
		}
		return Target{}, fmt.Errorf("releases of %q cannot be looked up; use one of %s", ecosystem, strings.Join(known, ", "))
	case ecosystem == "github" && !repoName.Match(name):
		return Target{}, fmt.Errorf("%q is not a repository; write github:owner/repo>=VERSION", name)
	case ecosystem == "maven" && strings.Count(name, ":") != 1:
		return Target{}, fmt.Errorf("%q is not a Maven name; write maven:GROUP:ARTIFACT>=VERSION", name)
	case !packageName.Match(name):
		return Target{}, fmt.Errorf("%q is not a package name; write %s:NAME>=VERSION", name, ecosystem)
	case !plainNumber.Match(version):
		return Target{}, fmt.Errorf("a release needs a stable version of numbers and dots, such as %s:%s>=1.2", ecosystem, name)
	case operator != ">=" && operator != ">":
		return Target{}, fmt.Errorf("a release takes >= or >; write %s:%s>=%s", ecosystem, name, version)
	}
	t := Target{Kind: Package, Ecosystem: ecosystem, Name: name, Operator: operator, Version: strings.TrimPrefix(version, "v")}
	if ecosystem == "github" {
		t.Kind, t.Repository, t.Ecosystem, t.Name = Tag, name, "", ""
	}
	return t, nil
}

// String returns the form that Parse reads back, which is also the target's key
// in a snapshot's upstream.
func (t Target) String() string {
	switch t.Kind {
	case Issue:
		return t.Repository + "#" + strconv.Itoa(t.Number)
	case Tag:
		return "github:" + t.Repository + t.Operator + t.Version
	}
	return t.Ecosystem + ":" + t.Name + t.Operator + t.Version
}

// First returns the lowest stable release that satisfies a Tag or a Package,
// among a repository's tag names or a package's versions. The tags of a
// monorepo's other parts, such as tools/v2.0.0, never satisfy it.
func (t Target) First(releases []string) (first string, ok bool) {
	bound, _ := versions.Parse(t.Version)
	var lowest versions.Version
	for _, release := range releases {
		v, readable := versions.ParseTag(release)
		// Only Maven gives stable releases a suffix: 33.0.0-jre, 6.4.0.Final.
		if !readable || v.Prerelease() || v.Suffix != "" && t.Ecosystem != "maven" || !v.OfWhole(t.Repository) {
			continue
		}
		if order := v.Compare(bound); order < 0 || order == 0 && t.Operator == ">" {
			continue
		}
		if !ok || cmp.Or(v.Compare(lowest), strings.Compare(release, first)) < 0 {
			first, lowest, ok = release, v, true
		}
	}
	return first, ok
}
