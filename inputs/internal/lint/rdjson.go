package lint

import (
	"cmp"
	"encoding/json"
)

// rdDefaults is what a diagnostic inherits from its document.
type rdDefaults struct {
	Source   struct{ Name string }
	Severity scalar
}

type rdDiagnostic struct {
	rdDefaults
	Message  string
	Code     struct{ Value scalar }
	Location struct {
		Path  string
		Range struct{ Start, End struct{ Line scalar } }
	}
}

func readRDJSON(r *Report, decoder *json.Decoder) error {
	var doc struct {
		rdDefaults
		Diagnostics []rdDiagnostic
	}
	if err := decoder.Decode(&doc); err != nil {
		return err
	}
	if doc.Diagnostics == nil {
		r.fail("it has no list of diagnostics")
	}
	for _, diagnostic := range doc.Diagnostics {
		r.add(diagnostic.finding(doc.rdDefaults))
	}
	return nil
}

func readRDJSONLine(r *Report, decoder *json.Decoder) error {
	var diagnostic rdDiagnostic
	if err := decoder.Decode(&diagnostic); err != nil {
		return err
	}
	r.add(diagnostic.finding(rdDefaults{}))
	return nil
}

func (d rdDiagnostic) finding(doc rdDefaults) Finding {
	severity := cmp.Or(d.Severity, doc.Severity)
	// Protocol Buffers may write an enum as its number.
	switch severity {
	case "2":
		severity = severityWarning
	case "3":
		severity = severityNote
	}
	return Finding{
		Tool: cmp.Or(d.Source.Name, doc.Source.Name), Rule: string(d.Code.Value), Severity: string(severity), Message: d.Message,
		Path: d.Location.Path, Line: d.Location.Range.Start.Line.int(), endLine: d.Location.Range.End.Line.int(),
	}
}
