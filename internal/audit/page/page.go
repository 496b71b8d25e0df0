// Package page renders an audit store as one HTML file that needs no other.
package page

import (
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/coverage"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed dom.js
	domScript string
	//go:embed charts.js
	chartsScript string
	//go:embed filters.js
	filtersScript string
	//go:embed detail.js
	detailScript string
	//go:embed coverage.js
	coverageScript string
	//go:embed page.js
	pageScript string
)

// Style returns the report's style sheet, on which the server's pages build.
func Style() string { return style }

// perRule keeps a report with thousands of errors from swelling the page.
const perRule = 20

type entry struct {
	view.Entry
	// Omitted counts the findings past perRule.
	Omitted int `json:"omitted,omitzero"`
}

// pageData is what the page's script shows.
type pageData struct {
	Decisions []entry `json:"decisions"`
	// Coverage is set only in the page of a coverage report.
	Coverage *coverageData `json:"coverage,omitzero"`
}

type coverageData struct {
	Scope    string             `json:"scope"`
	Changes  []coverage.Change  `json:"changes"`
	Rewrites []coverage.Rewrite `json:"rewrites,omitempty"`
}

// Write renders the decisions, under notes on what was left out.
func Write(w io.Writer, steps []audit.Step, notes ...string) error {
	return write(w, pageData{Decisions: entriesOf(steps)}, notes)
}

// WriteCoverage renders a coverage report, above the decisions on its pull requests.
func WriteCoverage(w io.Writer, report *coverage.Report, steps []audit.Step) error {
	return write(w, pageData{entriesOf(steps), &coverageData{view.CoverageScope(report), coverage.Changes(report.Rows), report.Rewrites}}, report.Notes)
}

func entriesOf(steps []audit.Step) []entry {
	entries := make([]entry, len(steps))
	for i, e := range view.Entries(steps) {
		seen, all := map[string]int{}, len(e.Findings)
		e.Findings = slices.DeleteFunc(append([]engine.Finding{}, e.Findings...), func(f engine.Finding) bool {
			seen[f.Rule+" "+string(f.Effect)]++
			return seen[f.Rule+" "+string(f.Effect)] > perRule
		})
		entries[i] = entry{e, all - len(e.Findings)}
	}
	return entries
}

// write puts the data in the page only as JSON, with every < escaped, which the
// script shows as text. The content security policy allows that one script and no request.
func write(w io.Writer, content pageData, notes []string) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	var notices strings.Builder
	for _, note := range notes {
		notices.WriteString(`<p class="card" role="note">` + html.EscapeString(note) + "</p>")
	}
	script := domScript + chartsScript + filtersScript + detailScript + coverageScript + pageScript
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'; script-src '%s'", digest(style), digest(script))
	_, err = strings.NewReplacer("{{notes}}", notices.String(), "{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", string(data)).WriteString(w, markup)
	return err
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
