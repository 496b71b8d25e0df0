package view

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// Entry is a line of JSON for one decision: what eval prints, and its circumstances.
type Entry struct {
	Record string    `json:"record"`
	Time   time.Time `json:"time"`
	engine.Decision
	Title     string       `json:"title"`
	Author    string       `json:"author"`
	URL       string       `json:"url,omitzero"`
	CreatedAt time.Time    `json:"created_at,omitzero"`
	Regate    string       `json:"regate"`
	Run       audit.Run    `json:"run,omitzero"`
	Actions   []audit.Done `json:"actions"`
	// Unfinished are the intended actions whose outcome is unknown, and Settled
	// those with no recorded outcome that a later record accounts for.
	Unfinished  []string        `json:"unfinished,omitempty"`
	Settled     []audit.Settled `json:"settled,omitempty"`
	Trial       bool            `json:"trial,omitzero"`
	MergeCommit string          `json:"merge_commit,omitzero"`
}

// Entries describes the steps.
func Entries(steps []audit.Step) []Entry {
	entries := make([]Entry, len(steps))
	for i, s := range steps {
		merge, _ := s.Merge()
		entries[i] = Entry{
			Record: s.ID, Time: s.Time, Decision: s.Decision, Title: s.Pull.Title, Author: s.Pull.Author, URL: s.Pull.URL, CreatedAt: s.Pull.CreatedAt,
			Regate: s.Regate, Run: s.Run, Actions: append([]audit.Done{}, s.Done...), MergeCommit: merge.Commit,
			Unfinished: s.Unknown(), Settled: s.Settled, Trial: s.Trial,
		}
	}
	return entries
}

// Rows makes a table of decisions. The first row is the heading.
func Rows(entries []Entry) [][]string {
	rows := [][]string{{"RECORD", "TIME (UTC)", "PULL REQUEST", "HEAD", "VERDICT", "RULES", "ACTIONS", "TITLE"}}
	for _, e := range entries {
		rows = append(rows, []string{
			audit.ShortID(e.Record), when(e.Time), fmt.Sprintf("%s#%d", e.Repository, e.Number), shortSHA(e.HeadSHA), outcome(e.Decision).String(),
			orDash(append(e.deciding(), e.waived()...)), orDash(e.actionsWithMerger()), text.Shorten(e.Title, 60),
		})
	}
	return rows
}

func orDash(words []string) string {
	if len(words) == 0 {
		return "-"
	}
	return strings.Join(words, ",")
}

// deciding returns the rules that made the verdict.
func (e Entry) deciding() []string {
	effect := engine.Effect(e.Verdict)
	if e.Verdict == engine.VerdictMerge {
		effect = engine.EffectAllow
	}
	return rules(subset.Where(e.Findings, func(f engine.Finding) bool { return f.Effect == effect }))
}

func (e Entry) actions() (words []string) {
	if e.Trial {
		return []string{"(trial)"}
	}
	for _, done := range e.Actions {
		word := done.Kind
		if done.Error != "" {
			word += "(failed)"
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	for _, kind := range e.Unfinished {
		words = append(words, kind+"(unknown)")
	}
	for _, settled := range e.Settled {
		words = append(words, settled.Kind+"(superseded)")
	}
	return words
}

// actionsWithMerger names who made a merge that was found afterwards, so that
// a merge over a hold does not read as regate's own.
func (e Entry) actionsWithMerger() []string {
	words := e.actions()
	for _, done := range e.Actions {
		if i := slices.Index(words, done.Kind); i >= 0 && done.Kind == audit.ActionMerge && done.By != "" {
			words[i] += "(" + done.By + ")"
		}
	}
	return words
}

func (e Entry) waived() (words []string) {
	for _, f := range e.Findings {
		if f.Waiver != nil {
			words = append(words, f.Rule+"(waived)")
		}
	}
	return slices.Compact(words)
}

func (e Entry) waivers() (words []string) {
	for _, f := range e.Findings {
		if f.Waiver != nil {
			words = append(words, fmt.Sprintf("%s by %s: %s", f.Rule, f.Waiver.By, f.Waiver.Reason))
		}
	}
	return slices.Compact(words)
}

// CSV writes a heading, and a row for each decision.
func CSV(w io.Writer, entries []Entry) error {
	rows := [][]string{{"record", "time", "repository", "number", "head_sha", "verdict", "auto_merge", "rules", "waivers", "actions", "merge_commit", "author", "title", "policy", "regate", "run_url"}}
	for _, e := range entries {
		row := []string{
			e.Record, e.Time.UTC().Format(time.RFC3339), e.Repository, strconv.Itoa(e.Number), e.HeadSHA, string(e.Verdict), strconv.FormatBool(e.AutoMerge),
			strings.Join(e.deciding(), " "), strings.Join(e.waivers(), " | "), strings.Join(e.actions(), " "), e.MergeCommit, e.Author, e.Title, e.Policy, e.Regate, e.Run.URL,
		}
		rows = append(rows, row)
	}
	return writeCSV(w, rows)
}

// writeCSV writes rows that a spreadsheet will not run.
func writeCSV(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i := range row {
			row[i] = cell(row[i])
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// cell puts an apostrophe before what a spreadsheet would take for a formula.
// Where a semicolon separates cells, each one starts another.
func cell(s string) string {
	parts := strings.Split(report.Plain(s), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, " \"\ufeff\u200b"), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
