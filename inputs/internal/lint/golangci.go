package lint

import (
	"bytes"
	"encoding/json"
	"strings"
)

func readGolangCI(r *Report, decoder *json.Decoder) error {
	var doc struct {
		Issues []struct {
			FromLinter, Text, Severity string
			Pos                        struct {
				Filename string
				Line     scalar
			}
			LineRange struct{ To scalar }
		}
		Report *struct {
			Error    string
			Warnings []struct{ Text string }
		}
	}
	if err := decoder.Decode(&doc); err != nil {
		return err
	}
	switch {
	case doc.Report == nil:
		if doc.Issues == nil { // beside a Report, old versions write null for no issues
			r.fail("it has no list of issues")
		}
	case doc.Report.Error != "":
		r.fail("golangci-lint failed: %s", doc.Report.Error)
	default:
		for _, warning := range doc.Report.Warnings {
			if strings.HasPrefix(warning.Text, "Can't run linter") {
				r.fail("golangci-lint failed: %s", warning.Text)
			}
		}
	}
	for _, issue := range doc.Issues {
		r.add(Finding{
			Tool: "golangci-lint", Rule: issue.FromLinter, Severity: issue.Severity, Message: issue.Text,
			Path: issue.Pos.Filename, Line: issue.Pos.Line.int(), endLine: issue.LineRange.To.int(),
		})
	}
	return nil
}

// readGolangCILog reads what follows the JSON: statistics, and the log if that
// went to the same file.
func readGolangCILog(r *Report, log []byte) {
	for line := range bytes.Lines(log) {
		switch {
		case bytes.Contains(line, []byte(`"Issues"`)):
			r.fail("it holds several runs with text between them")
		case bytes.Contains(line, []byte("level=error")), bytes.Contains(line, []byte("level=fatal")), bytes.HasPrefix(line, []byte("ERRO ")):
			r.fail("golangci-lint failed: %s", line)
		}
	}
}
