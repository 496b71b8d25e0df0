package upstream

import (
	"strings"

	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// Setting is an entry of upstream.blocked.
type Setting struct {
	// Match is a glob of package names.
	Match string
	// Ecosystem and Versions narrow it, unless they are empty.
	Ecosystem, Versions string
	// By is the target.
	By, Reason string
}

func (d *declarations) applySettings(facts Facts) {
	for _, s := range facts.Settings {
		names := s.covered(facts.Updates)
		if len(names) == 0 {
			continue
		}
		// The settings are checked when they load, but Build has other callers.
		named, err := target.Parse(s.By, d.home)
		if err == nil && s.Versions != "" {
			_, err = versions.ParseRange(s.Versions)
		}
		if err != nil {
			d.unclear = append(d.unclear, Unclear{Source: bySettings, Text: shortLine("upstream.blocked: " + s.Match), Problem: err.Error(), Since: facts.Opened})
			continue
		}
		d.declare(named, Blocker{Source: bySettings, Since: facts.Opened, Reason: shortLine(s.Reason), Updates: names})
	}
}

// covered returns the names of the updates that the setting blocks.
func (s Setting) covered(updates []Update) (names []string) {
	blocked, err := versions.ParseRange(s.Versions)
	glob, pythonGlob := text.NewNameGlob(s.Match), text.NewNameGlob(text.FoldName(s.Match))
	for _, u := range updates {
		// An update whose ecosystem is not known may be of the one that is meant.
		if sameEcosystem(s.Ecosystem, u.Ecosystem) && matchesName(glob, pythonGlob, u) && (err != nil || blocked.Admits(u.To)) {
			names = append(names, u.Name)
		}
	}
	return names
}

// matchesName allows for the spellings that an ecosystem takes for one name.
func matchesName(glob, pythonGlob text.NameGlob, u Update) bool {
	switch {
	case u.Name == "":
		return false
	case glob.Match(u.Name):
		return true
	case u.Ecosystem == "pypi":
		name, _, _ := strings.Cut(u.Name, "[")
		return pythonGlob.Match(text.FoldName(name))
	}
	return u.Ecosystem == "docker" && glob.Match(strings.TrimPrefix(strings.TrimPrefix(u.Name, "docker.io/"), "library/"))
}

func sameEcosystem(ecosystem, other string) bool {
	return ecosystem == "" || other == "" || strings.EqualFold(ecosystem, other)
}
