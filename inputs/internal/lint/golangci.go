package lint

import "encoding/json"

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
		Report *struct{ Error string }
	}
	if err := decoder.Decode(&doc); err != nil {
		return err
	}
	switch {
	case doc.Report != nil && doc.Report.Error != "":
		r.Fail("golangci-lint failed: %s", doc.Report.Error)
	case doc.Report == nil && doc.Issues == nil: // old versions write null for no issues
		r.Fail("it has no list of issues")
	}
	for _, issue := range doc.Issues {
		r.add(Finding{
			Tool: "golangci-lint", Rule: issue.FromLinter, Severity: issue.Severity, Message: issue.Text,
			Path: issue.Pos.Filename, Line: issue.Pos.Line.int(), endLine: issue.LineRange.To.int(),
		})
	}
	return nil
}
