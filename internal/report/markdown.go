package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// A comment holds 65,536 characters, and escaping makes text longer.
const (
	maxMarkdown = 50_000
	maxMessage  = 600
)

// Markdown renders a decision for a job summary or a page.
func Markdown(d engine.Decision, title string) string {
	return fmt.Sprintf("### %s: %s\n\n%s", verdictWords(d), Escape(fmt.Sprintf("%s#%d %s", d.Repository, d.Number, title)), Findings(d.Findings))
}

// Findings renders a list that is short enough for a comment.
func Findings(findings []engine.Finding) string {
	var out strings.Builder
	for i, f := range findings {
		if out.Len() > maxMarkdown {
			fmt.Fprintf(&out, "- and %d more, which `regate eval` lists\n", len(findings)-i)
			break
		}
		fmt.Fprintf(&out, "- **%s** %s: %s", f.Effect, escapeAroundCode("`"+f.Rule+"`"), Escape(text.Shorten(f.Message, maxMessage)))
		if where := location(f); where != "" {
			fmt.Fprintf(&out, " (%s)", Escape(text.Shorten(where, maxMessage)))
		}
		if link := Link("details", f.URL); link != "details" && len(link) < maxMessage {
			fmt.Fprintf(&out, " (%s)", link)
		}
		if f.Waiver != nil {
			fmt.Fprintf(&out, "<br>%s", Escape(text.Shorten(waiverWords(f.Waiver), maxMessage)))
		}
		if endsRemedy(findings, i) {
			fmt.Fprintf(&out, "<br>→ %s", escapeAroundCode(text.Shorten(f.Remedy, maxMessage)))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Comment renders regate's comment: the findings that need a person, and what
// keeps regate itself from acting. obstacle may have code spans.
func Comment(verdict engine.Verdict, findings []engine.Finding, obstacle string) string {
	heading := "**regate** has nothing left to ask of you here. Its status shows where this pull request stands."
	switch {
	case verdict == engine.VerdictClose:
		heading = "**regate** is closing this pull request."
	case slices.ContainsFunc(findings, engine.Finding.Blocks):
		heading = "**regate** holds this pull request."
	case obstacle != "":
		heading = "**regate** cannot go on by itself."
	case len(findings) > 0:
		heading = "**regate** does not hold this pull request for these, but has noted them."
	}
	out := heading + "\n\n" + Findings(findings)
	if obstacle != "" {
		out += "\n" + Obstacle(obstacle)
	}
	return out
}

// Obstacle renders why regate cannot act. That may quote GitHub, and have code spans.
func Obstacle(obstacle string) string {
	return "⚠️ " + escapeAroundCode(text.Shorten(obstacle, maxMessage)) + "\n"
}

// Approval renders the text of regate's approval.
func Approval(findings []engine.Finding) string {
	allows := subset.Where(findings, func(f engine.Finding) bool { return f.Effect == engine.EffectAllow })
	return "**regate** approves this commit.\n\n" + Findings(allows)
}

// RuleComment renders a rule's own comment. It may quote the pull request, so
// only its line ends and code spans count as Markdown.
func RuleComment(comment string) string {
	var lines []string
	for line := range strings.Lines(text.Shorten(comment, maxMarkdown/10)) {
		lines = append(lines, escapeAroundCode(line))
	}
	return strings.Join(lines, "\n")
}
