// Package doctor finds what in a repository's set-up would leave pull requests
// stuck. It only reads. [Examine] gathers the facts once, and each entry of
// checks looks at them: a new check is one function and one entry.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/regate-dev/regate/internal/pull"

	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/report"
)

// Level says how much a finding matters.
type Level string

const (
	// Pass says what was found in order.
	Pass Level = "pass"
	// Unknown says what could not be verified, and how it can be.
	Unknown Level = "unknown"
	// Warn is a surprise that leaves nothing stuck.
	Warn Level = "warn"
	// Fail leaves pull requests stuck, or lets them past the gate.
	Fail Level = "fail"
)

// Finding is one result of a check.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// checks run in this order. One that finds nothing says what it returns, if anything.
var checks = []struct {
	name string
	// needsGate checks have nothing to look at without the gate's workflow.
	needsGate bool
	run       func(*exam) string
}{
	{"token", false, (*exam).token},
	{"settings", false, (*exam).policy},
	{"workflow", false, (*exam).workflow},
	{"actions", true, (*exam).actions},
	{"permissions", true, (*exam).permissions},
	{"triggers", true, (*exam).triggers},
	{"status", false, (*exam).status},
	{"checks", false, (*exam).requiredChecks},
	{"reviews", true, (*exam).reviews},
	{"members", false, (*exam).members},
	{"merging", true, (*exam).merging},
	{"queue", true, (*exam).queue},
	{"audit", true, (*exam).audit},
}

// exam is one check at work.
type exam struct {
	*facts
	check    string
	findings []Finding
}

// note adds a finding. The remedy may be empty.
func (e *exam) note(level Level, remedy, format string, args ...any) {
	finding := Finding{Check: e.check, Level: level, Message: fmt.Sprintf(format, args...), Remedy: remedy}
	if !slices.Contains(e.findings, finding) {
		e.findings = append(e.findings, finding)
	}
}

// Examine runs every check on the repository's default branch.
func Examine(ctx context.Context, session *gather.Session, repo pull.Repo) ([]Finding, error) {
	f, err := readFacts(ctx, session, repo)
	if err != nil {
		return nil, err
	}
	return f.examine(), nil
}

func (f *facts) examine() (findings []Finding) {
	for _, check := range checks {
		if !check.needsGate || f.gate != nil {
			findings = append(findings, f.runAll([]namedCheck{{check.name, check.run}})...)
		}
	}
	return findings
}

type namedCheck struct {
	name string
	run  func(*exam) string
}

func (f *facts) runAll(checks []namedCheck) (findings []Finding) {
	for _, check := range checks {
		e := exam{facts: f, check: check.name}
		if sound := check.run(&e); len(e.findings) == 0 && sound != "" {
			e.note(Pass, "", "%s", sound)
		}
		findings = append(findings, e.findings...)
	}
	return findings
}

// Count returns how many of the findings have the level.
func Count(findings []Finding, level Level) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Level != level }))
}

// Print writes the findings for a person to read, and then their sum.
func Print(w io.Writer, findings []Finding) {
	for _, f := range findings {
		fmt.Fprintf(w, "%-7s  %s: %s\n", f.Level, f.Check, report.Plain(f.Message))
		if f.Remedy != "" {
			fmt.Fprintf(w, "         → %s\n", report.Plain(f.Remedy))
		}
	}
	fmt.Fprintf(w, "\n%d to fix, %d to consider, %d not verified\n", Count(findings, Fail), Count(findings, Warn), Count(findings, Unknown))
}
