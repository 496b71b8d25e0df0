//go:build !noserver

package pages

import (
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/server/standing"
)

// findingGroup is the findings of one rule that have the same effect and remedy,
// so that a linter's hundred errors do not bury the other holds.
type findingGroup struct {
	// Finding is the first of Findings.
	engine.Finding
	Findings []finding
	// Omitted counts those past maxPerGroup.
	Omitted int
	// RulePath is the address of the rule's Rego, or "" if no record has that.
	RulePath string
}

// finding is a finding with the address of its file on GitHub.
type finding struct {
	engine.Finding
	FileURL string
}

// FileLabel names the finding's file and line, without repeating a path that the message has.
func (f finding) FileLabel() string {
	switch named := strings.Contains(f.Message, f.File); {
	case f.File == "":
		return ""
	case !named && f.Line > 0:
		return fmt.Sprint(f.File, ":", f.Line)
	case !named:
		return f.File
	case f.Line > 0:
		return fmt.Sprint("line ", f.Line)
	case f.FileURL != "":
		return "see the file"
	}
	return ""
}

const (
	maxGroups   = 50
	maxPerGroup = 10
)

// Stage says who or what can release the group's holds.
func (g findingGroup) Stage() standing.Stage { return standing.StageOf(g.Finding) }

func (g findingGroup) takes(f engine.Finding) bool {
	return g.Rule == f.Rule && g.Effect == f.Effect && g.Remedy == f.Remedy && (g.Waiver == nil) == (f.Waiver == nil) && g.Stage() == standing.StageOf(f)
}

// findingLinks has what the links of one decision's findings are made of.
type findingLinks struct {
	pullPath, record string
	// pullURL is the pull request on GitHub, and head its commit.
	pullURL, head string
}

// group keeps the order of each group's first finding.
func (l findingLinks) group(findings []engine.Finding) (groups []findingGroup) {
	for _, f := range findings {
		i := slices.IndexFunc(groups, func(g findingGroup) bool { return g.takes(f) })
		switch {
		case i < 0 && len(groups) < maxGroups:
			groups = append(groups, findingGroup{Finding: f, Findings: []finding{{f, l.file(f)}}, RulePath: l.rule(f)})
		case i < 0:
			groups[len(groups)-1].Omitted++
		case len(groups[i].Findings) < maxPerGroup:
			groups[i].Findings = append(groups[i].Findings, finding{f, l.file(f)})
		default:
			groups[i].Omitted++
		}
	}
	return groups
}

func (l findingLinks) rule(f engine.Finding) string {
	if l.record == "" {
		return ""
	}
	return l.pullPath + "/rules/" + url.PathEscape(f.Rule) + "?record=" + audit.ShortID(l.record)
}

// file returns "" unless the finding names a path inside the repository.
func (l findingLinks) file(f engine.Finding) string {
	end := strings.LastIndex(webLink(l.pullURL), "/pull/")
	if end < 0 || !fs.ValidPath(f.File) {
		return ""
	}
	page := url.URL{Path: "/blob/" + l.head + "/" + f.File}
	if f.Line > 0 {
		page.Fragment = fmt.Sprint("L", f.Line)
	}
	return l.pullURL[:end] + page.String()
}
