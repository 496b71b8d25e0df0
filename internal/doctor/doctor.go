// Package doctor finds what in a repository's set-up would leave pull requests
// stuck. It only reads. [Examine] gathers the facts once, and each entry of
// actionChecks looks at them: a new check is one function and one entry.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/pull"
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

// namedCheck adds findings to an exam. If it adds none, it passes with the message that run returns, unless that is empty.
type namedCheck struct {
	name string
	// needsGate is set if it has nothing to look at without the gate's workflow.
	needsGate bool
	run       func(*exam) string
}

// actionChecks are those of a repository that runs the Action, in order.
var actionChecks = []namedCheck{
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
	return f.runAll(actionChecks), nil
}

func (f *facts) runAll(checks []namedCheck) (findings []Finding) {
	for _, check := range checks {
		if check.needsGate && f.gate == nil {
			continue
		}
		e := exam{facts: f, check: check.name}
		if passed := check.run(&e); len(e.findings) == 0 && passed != "" {
			e.note(Pass, "", "%s", passed)
		}
		findings = append(findings, e.findings...)
	}
	return findings
}

func failOrWarn(fails bool) Level {
	if fails {
		return Fail
	}
	return Warn
}
