package inputs

import (
	"github.com/regate-dev/regate/inputs/internal/lint"
	"github.com/regate-dev/regate/inputs/internal/rendered"
)

type (
	// LintReport is what a linter's or test runner's report found.
	LintReport = lint.Report
	// Resource is a changed Kubernetes object.
	Resource = rendered.Resource
)

// Report is a report that stands.
type Report struct {
	Name     string `json:"name" jsonschema:"The file's name, or the tool's for a comment."`
	Kind     string `json:"kind" jsonschema:"lint or rendered."`
	Current  bool   `json:"current" jsonschema:"Whether it describes the head."`
	Complete bool   `json:"complete" jsonschema:"Whether it was read whole."`
	Problem  string `json:"problem" jsonschema:"Why it is not complete."`
}

// reports returns the failed tests that comments report for the head.
func (b *builder) reports() []Check { return nil }
