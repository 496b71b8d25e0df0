package view

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

var classMeanings = map[coverage.Class]string{
	coverage.Gated:      "merged on a decision to merge",
	coverage.Waived:     "the same, with a rule waived",
	coverage.Overridden: "merged over a hold or a close",
	coverage.Unjudged:   "merged with no decision on its head",
	coverage.Direct:     "pushed with no pull request",
}

// ClassMeaning explains a class in a few words.
func ClassMeaning(class coverage.Class) string { return classMeanings[class] }

// Coverage writes a report's totals, then each change that was not simply gated.
func Coverage(w io.Writer, r *coverage.Report) {
	changes := coverage.Changes(r.Rows)
	changeCount, commitCount, bypasses := map[coverage.Class]int{}, map[coverage.Class]int{}, 0
	for _, c := range changes {
		changeCount[c.Class]++
		commitCount[c.Class] += c.Commits
		if c.Class.IsBypass() {
			bypasses++
		}
	}
	line(w, "", "%d of %s went around the gate: %s", bypasses, Count(len(changes), "change"), CoverageScope(r))
	totals := [][]string{{"CLASS", "CHANGES", "COMMITS", "MEANS"}}
	for _, class := range coverage.Classes {
		totals = append(totals, []string{string(class), strconv.Itoa(changeCount[class]), strconv.Itoa(commitCount[class]), classMeanings[class]})
	}
	fmt.Fprintln(w)
	report.NewText(w).Table(totals)
	for _, rewrite := range r.Rewrites {
		fmt.Fprintln(w)
		line(w, "", "rewritten   %s  %s", rewrite.Repository, when(rewrite.Time))
		line(w, "  ", "%s", rewrite.What)
	}
	for _, class := range []coverage.Class{coverage.Overridden, coverage.Unjudged, coverage.Direct, coverage.Waived} {
		for _, c := range changes {
			if c.Class == class {
				fmt.Fprintln(w)
				writeChange(w, c)
			}
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w)
		line(w, "", "note: %s", note)
	}
}

// CoverageScope names a report's branches and period.
func CoverageScope(r *coverage.Report) string {
	scope := fmt.Sprint(len(r.Branches), " repositories")
	if len(r.Branches) == 1 {
		scope = r.Branches[0].Branch + " of " + r.Branches[0].Repository
	}
	if r.Period == (audit.Period{}) {
		return scope + ", all of the history"
	}
	if !r.Period.Since.IsZero() {
		scope += " from " + when(r.Period.Since)
	}
	if !r.Period.Before.IsZero() {
		scope += " until " + when(r.Period.Before.Add(-time.Nanosecond))
	}
	return scope + " UTC"
}

func writeChange(w io.Writer, c coverage.Change) {
	subject, verb := c.Repository, "pushed"
	if c.Number > 0 {
		subject, verb = fmt.Sprintf("%s#%d", c.Repository, c.Number), "merged"
	}
	line(w, "", "%-10s  %s  %s", c.Class, subject, text.Shorten(c.Title, 80))
	if c.MergedBy != "" {
		verb += " by " + c.MergedBy
	}
	commits := shortSHA(c.Commit)
	if c.Commits > 1 {
		commits = fmt.Sprintf("%d commits up to %s", c.Commits, commits)
	}
	line(w, "  ", "%s on %s as %s; written by %s", verb, when(c.MergedAt), commits, cmp.Or(c.Author, "a deleted account"))
	if c.Number > 0 {
		line(w, "  ", "approved by %s", cmp.Or(strings.Join(c.Approvers, ", "), "nobody"))
	}
	if len(c.Rules) > 0 {
		line(w, "  ", "stopped by %s", strings.Join(c.Rules, ", "))
	}
	for _, waiver := range waiverTexts(c.Waivers) {
		line(w, "  ", "waived %s", waiver)
	}
	if c.Record != "" {
		line(w, "  ", "record %s, policy %s", audit.ShortID(c.Record), audit.ShortID(strings.TrimPrefix(c.Policy, "sha256:")))
	}
}

func waiverTexts(waivers []coverage.Waiver) (texts []string) {
	for _, w := range waivers {
		texts = append(texts, fmt.Sprintf("%s by %s: %s", w.Rule, w.By, w.Reason))
	}
	return texts
}

// CoverageCSV writes a heading, and a row for each commit.
func CoverageCSV(w io.Writer, commits []coverage.Row) error {
	rows := [][]string{{
		"repository", "commit", "class", "branch", "change", "merged_at", "merged_by", "number", "title", "author", "approvers",
		"base", "head_sha", "rules", "waivers", "policy", "record", "url",
	}}
	for _, c := range commits {
		number := ""
		if c.Number > 0 {
			number = strconv.Itoa(c.Number)
		}
		rows = append(rows, []string{
			c.Repository, c.Commit, string(c.Class), c.Branch, c.Change, c.MergedAt.UTC().Format(time.RFC3339), c.MergedBy, number, c.Title, c.Author,
			strings.Join(c.Approvers, " "), c.Base, c.HeadSHA, strings.Join(c.Rules, " "), strings.Join(waiverTexts(c.Waivers), " | "), c.Policy, c.Record, c.URL,
		})
	}
	return writeCSV(w, rows)
}

// BundleVerification writes each problem of an evidence bundle, then the result.
func BundleVerification(w io.Writer, v coverage.Verification, keys bool) {
	Verification(w, v.Verification, keys)
	if len(v.Problems) > 0 {
		return
	}
	line(w, "", "commits: %d, each with the class that the records give it", v.Commits)
	for _, note := range v.Notes {
		line(w, "", "note: %s", note)
	}
	line(w, "", "sha256: %s", v.SHA256)
}
