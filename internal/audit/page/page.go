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
	//go:embed page.js
	pageScript string
)

// perRule keeps a report with thousands of errors from swelling the page.
const perRule = 20

type entry struct {
	view.Entry
	// Omitted counts the findings past perRule.
	Omitted int `json:"omitted,omitzero"`
}

// Write renders the decisions, under notes on what was left out. Decisions reach the page only as JSON, with every <
// escaped, which its script shows as text. Its content security policy allows
// that one script and no request.
func Write(w io.Writer, steps []audit.Step, notes ...string) error {
	entries := make([]entry, len(steps))
	for i, e := range view.Entries(steps) {
		seen, all := map[string]int{}, len(e.Findings)
		e.Findings = slices.DeleteFunc(append([]engine.Finding{}, e.Findings...), func(f engine.Finding) bool {
			seen[f.Rule+" "+string(f.Effect)]++
			return seen[f.Rule+" "+string(f.Effect)] > perRule
		})
		entries[i] = entry{e, all - len(e.Findings)}
	}
	data, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	var notices strings.Builder
	for _, note := range notes {
		notices.WriteString(`<p class="card" role="note">` + html.EscapeString(note) + "</p>")
	}
	script := domScript + chartsScript + pageScript
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'; script-src '%s'", digest(style), digest(script))
	_, err = strings.NewReplacer("{{notes}}", notices.String(), "{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", string(data)).WriteString(w, markup)
	return err
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
