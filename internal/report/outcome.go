package report

import (
	"cmp"
	"fmt"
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
	if len(lines) == 0 && o.Error == "" {
		return []string{"nothing to write"}
	}
	return lines
}

// Outcome writes the decision, then what was done about it.
func (t Text) Outcome(o Outcome) {
	if o.Decision != nil {
		t.Decision(*o.Decision, o.Title)
	} else {
		t.printf("%s  %s#%d  %s\n", o.verdict(), Plain(o.Repository), o.Number, Plain(cmp.Or(o.Skipped, o.Title)))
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
	case o.Error != "":
		return "error"
	}
	return "skipped"
}

// Markdown renders the outcome for a job summary.
func (o Outcome) Markdown() string {
	out := fmt.Sprintf("### %s: %s\n\n", o.verdict(), Escape(fmt.Sprintf("%s#%d %s", o.Repository, o.Number, o.Skipped)))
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
			kinds = append(kinds, a.Kind+map[bool]string{true: " (failed)"}[a.Error != ""])
		}
		done := strings.Join(kinds, ", ")
		if o.DryRun && done != "" {
			done = "would: " + done
		}
		rows = append(rows, []string{
			fmt.Sprint(o.Number), text.Shorten(text.Line(o.Title), 40), cmp.Or(o.Status, "none"),
			text.Shorten(text.Line(cmp.Or(o.Error, o.Obstacle, o.Description)), 70), cmp.Or(done, o.Skipped, "nothing to write"),
		})
	}
	return rows
}
