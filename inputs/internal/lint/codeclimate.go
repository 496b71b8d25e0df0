package lint

import (
	"cmp"
	"encoding/json"
	"strings"
)

func readCodeClimate(r *Report, decoder *json.Decoder) error {
	type position struct{ Line scalar }
	var issues []struct {
		Type, Description, Severity string
		CheckName                   string `json:"check_name"`
		EngineName                  string `json:"engine_name"`
		Location                    struct {
			Path      string
			Lines     struct{ Begin, End scalar }
			Positions struct{ Begin, End position }
		}
	}
	if err := decoder.Decode(&issues); err != nil {
		return err
	}
	for _, issue := range issues {
		if strings.EqualFold(issue.Type, "measurement") {
			continue
		}
		at := issue.Location
		f := Finding{
			Tool: issue.EngineName, Rule: issue.CheckName, Severity: issue.Severity, Message: issue.Description, Path: at.Path,
			Line: cmp.Or(at.Lines.Begin, at.Positions.Begin.Line).int(), endLine: cmp.Or(at.Lines.End, at.Positions.End.Line).int(),
		}
		if strings.EqualFold(issue.Severity, "minor") {
			f.Severity = severityWarning
		}
		r.add(f)
	}
	return nil
}
