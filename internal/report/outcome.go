package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/text"
)

// Outcome is what a run or a sweep made of one pull request. As JSON it is a
// decision with more keys.
type Outcome struct {
	// Decision is nil if the pull request was not judged.
	*engine.Decision
	Repository string `json:"repository"`
	Number     int    `json:"number"`
	Title      string `json:"title"`
	// Status and Description are those of the commit status.
	Status      string   `json:"status,omitzero"`
	Description string   `json:"description,omitzero"`
	Actions     []Action `json:"actions"`
	// DryRun means that the actions were not taken.
	DryRun   bool   `json:"dry_run,omitzero"`
	Obstacle string `json:"obstacle,omitzero"`
	Skipped  string `json:"skipped,omitzero"`
	Error    string `json:"error,omitzero"`
	// Bypass is overridden or unjudged, the one time that a merge around the gate is found.
	Bypass   string `json:"bypass,omitzero"`
	MergedBy string `json:"merged_by,omitzero"`
}

// bypassWords is empty unless there is a bypass.
func (o Outcome) bypassWords() string {
	by := cmp.Or(o.MergedBy, "somebody")
	switch o.Bypass {
	case "":
		return ""
	case "overridden":
		return by + " merged it over a hold"
	}
	return by + " merged it with no decision on its head"
}

// Action is a write to GitHub.
type Action struct {
	Kind   string `json:"kind"`
	Error  string `json:"error,omitzero"`
	Commit string `json:"commit,omitzero"`
	Detail string `json:"detail,omitzero"`
}

func (o Outcome) actionLines() (lines []string) {
	for _, a := range o.Actions {
		line := strings.TrimSpace(a.Kind + " " + a.Detail)
		switch {
		case o.DryRun:
			line = "would: " + line
		case a.Error != "":
			line = "failed: " + a.Kind + ": " + a.Error
		case a.Commit != "":
			line = fmt.Sprintf("done: %s, as %.7s", line, a.Commit)
		default:
			line = "done: " + line
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 && o.Error == "" && o.Bypass == "" {
		return []string{"nothing to write"}
	}
	return lines
}

// Outcome writes the decision, then what was done about it.
func (t Text) Outcome(o Outcome) {
	if o.Decision != nil {
		t.Decision(*o.Decision, o.Title)
	} else {
		t.printf("%s  %s#%d  %s\n", o.verdict(), Plain(o.Repository), o.Number, Plain(cmp.Or(o.bypassWords(), o.Skipped, o.Title)))
	}
	for _, line := range o.actionLines() {
		t.printf("  %s\n", Plain(line))
	}
	if o.Obstacle != "" {
		t.printf("  stuck: %s\n", Plain(o.Obstacle))
	}
}

func (o Outcome) verdict() string {
	switch {
	case o.Decision != nil:
		return verdictWords(*o.Decision)
	case o.Bypass != "":
		return "bypass"
	case o.Error != "":
		return "error"
	}
	return "skipped"
}

// Markdown renders the outcome for a job summary.
func (o Outcome) Markdown() string {
	out := fmt.Sprintf("### %s: %s\n\n", o.verdict(), Escape(fmt.Sprintf("%s#%d %s", o.Repository, o.Number, cmp.Or(o.bypassWords(), o.Skipped))))
	if o.Decision != nil {
		out = Markdown(*o.Decision, o.Title)
	}
	for _, obstacle := range []string{o.Obstacle, o.Error} {
		if obstacle != "" {
			out += "\n" + Obstacle(obstacle)
		}
	}
	for _, line := range o.actionLines() {
		out += "\n" + Escape(line) + "\n"
	}
	return out
}

// OutcomeRows makes the table that ends a sweep.
func OutcomeRows(outcomes []Outcome) [][]string {
	rows := [][]string{{"PR", "TITLE", "STATUS", "WHY", "THIS SWEEP"}}
	for _, o := range outcomes {
		var kinds []string
		for _, a := range o.Actions {
			kind := a.Kind
			if a.Error != "" {
				kind += " (failed)"
			}
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
		done := strings.Join(kinds, ", ")
		if o.DryRun && done != "" {
			done = "would: " + done
		}
		if o.Bypass != "" {
			done = "bypass: " + o.Bypass
		}
		rows = append(rows, []string{
			fmt.Sprint(o.Number), text.Shorten(text.Line(o.Title), 40), cmp.Or(o.Status, "none"),
			text.Shorten(text.Line(cmp.Or(o.Error, o.bypassWords(), o.Obstacle, o.Description)), 70), cmp.Or(done, o.Skipped, "nothing to write"),
		})
	}
	return rows
}
