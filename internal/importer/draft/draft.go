// Package draft is what an importer writes into: Rego packages made of
// conditions, settings, and remarks for the user. [Draft.Files] turns it into
// formatted files with tests.
package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/text"
)

// Remark is something to tell the user about a line of their file.
type Remark struct {
	File string `json:"file"`
	Line int    `json:"line"`
	What string `json:"what"`
	Why  string `json:"why"`
	// Instead says what to do about something that is left.
	Instead string `json:"instead,omitzero"`
}

// Stricter is a built-in rule that holds what the other tool let through.
type Stricter struct {
	Rule    string `json:"rule"`
	Holds   string `json:"holds"`
	Setting string `json:"setting"`
}

// Draft is one translation, while it is being written.
type Draft struct {
	// Left is what was not translated, Notes what has only a near equivalent, and
	// Warnings what the old file allowed, probably by accident.
	Left, Notes, Warnings []Remark
	Stricter              []Stricter
	// Steps are what the user must do before the result works.
	Steps []string

	// facts is the Rego of the tool's helpers, of which only those in use are written.
	facts    string
	packages []*Package
	settings []setting
	groups   []string
	names    names
}

// New starts a draft whose rules can use the helpers of a Rego package imported.facts.
// In that text a blank line ends each helper.
func New(facts string) *Draft {
	return &Draft{facts: facts, names: names{}}
}

func remark(list *[]Remark, at *document.Node, what, why, instead string) {
	r := Remark{File: at.File, Line: at.Line, What: text.Shorten(text.Line(what), 120), Why: why, Instead: instead}
	if !slices.Contains(*list, r) {
		*list = append(*list, r)
	}
}

// Leave lists a node, with all below it, as not translated.
func (d *Draft) Leave(at *document.Node, what, why, instead string) {
	at.Skip()
	remark(&d.Left, at, what, why, instead)
}

// Note says how the translation of a node differs from the original.
func (d *Draft) Note(at *document.Node, what, why string) {
	remark(&d.Notes, at, what, why, "")
}

// Warn says what a node allows that its author may not have meant.
func (d *Draft) Warn(at *document.Node, what, why string) {
	remark(&d.Warnings, at, what, why, "")
}

// Step adds something for the user to do.
func (d *Draft) Step(step string) {
	if !slices.Contains(d.Steps, step) {
		d.Steps = append(d.Steps, step)
	}
}

// FirstStep adds something for the user to do before the other steps.
func (d *Draft) FirstStep(step string) {
	if !slices.Contains(d.Steps, step) {
		d.Steps = slices.Insert(d.Steps, 0, step)
	}
}

// Untranslated lists a condition as left, and returns what stands in its place.
func (d *Draft) Untranslated(at *document.Node, what, why string) Condition {
	d.Leave(at, what, why, "Write it in Rego in place of facts.untranslated. Until then its rule holds, or does not allow.")
	what = text.Shorten(text.Line(what), 80)
	return Condition{Expr: "facts.untranslated(" + Quote(what) + ")", Subject: "a translation of " + what, untranslated: true}
}

// UnknownKeys returns an untranslated condition for each key below a node that
// nothing has read. Any of them might have restricted the rule.
func (d *Draft) UnknownKeys(at *document.Node) Condition {
	var unknown []Condition
	for _, key := range at.Unread() {
		unknown = append(unknown, d.Untranslated(key, key.Key, "the importer does not know this key here; if it is misspelt or wrongly indented, correct it and import again"))
	}
	return All(unknown...)
}

// LeaveUnread lists the keys of a file that nothing has read.
func (d *Draft) LeaveUnread(root *document.Node) {
	for _, key := range root.Replaced() {
		d.Warn(key, key.Key, "the same key stands again further down, and only the last one counts")
	}
	for _, key := range root.Unread() {
		d.Leave(key, key.Key, "the importer does not know this key", "Check its spelling. If it matters, write a rule for it.")
	}
}

// Member returns the expression for a login's being in a team or an organisation.
func (d *Draft) Member(login, group string) string {
	return fmt.Sprintf("lib.member(%s, %s)", login, d.Group(group))
}

// Group returns a team's or an organisation's name as Rego, and has the tests know it.
func (d *Draft) Group(group string) string {
	d.Step("The rules name teams or organisations, which GITHUB_TOKEN cannot read. Give regate a token with the permission members: read.")
	d.groups = append(d.groups, groupKey(group))
	return Quote(group)
}

func groupKey(group string) string {
	return "members." + strings.ToLower(strings.TrimPrefix(group, "@"))
}

// BuiltIn lists the built-in rules that are stricter than either tool.
var BuiltIn = []Stricter{
	{"checks.failed", "any failed check, not only those that a rule names", "checks.ignore"},
	{"checks.pending", "any unfinished check, and a head that no CI has passed", "checks.ignore, checks.settle"},
	{"reviews.changes_requested", "any writer's request for changes", "rules.disable"},
	{"pr.draft", "a draft, and a title that says WIP", "rules.disable"},
	{"pr.label", "labels such as do not merge, hold and blocked", "rules.disable"},
	{"deps.breaking", "a bot's breaking update, until approved", "deps.auto_merge"},
	{"deps.unverified", "a bot's pull request with changes that its updates do not explain, until approved", "deps.bots"},
	{"pr.protected_paths", "a change to regate's own files, until approved", "rules.disable"},
	{"lint.errors", "errors in a linter's report", "lint.severity, lint.ignore_rules"},
	{"upstream.blocked", "what waits for another project; it closes a bot's breaking update that does", "upstream.close"},
}
