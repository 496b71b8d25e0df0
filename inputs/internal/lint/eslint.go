package lint

import "encoding/json"

type eslintFile struct {
	FilePath string
	Messages []struct {
		RuleID, Message         string
		Severity, Line, EndLine scalar
		Fatal                   bool
	}
}

func readESLint(r *Report, decoder *json.Decoder) error {
	var files []eslintFile
	err := decoder.Decode(&files)
	addESLint(r, files)
	return err
}

func readESLintWithMetadata(r *Report, decoder *json.Decoder) error {
	var doc struct{ Results []eslintFile }
	if err := decoder.Decode(&doc); err != nil {
		return err
	}
	if doc.Results == nil {
		r.fail("it has no list of results")
	}
	addESLint(r, doc.Results)
	return nil
}

func addESLint(r *Report, files []eslintFile) {
	for _, file := range files {
		if file.Messages == nil {
			r.fail("a file has no list of messages")
		}
		for _, m := range file.Messages {
			f := Finding{Rule: m.RuleID, Message: m.Message, Path: file.FilePath, Line: m.Line.int(), endLine: m.EndLine.int(), anyLine: m.Fatal}
			if m.Severity == "1" {
				f.Severity = severityWarning
			}
			r.add(f)
		}
	}
}
