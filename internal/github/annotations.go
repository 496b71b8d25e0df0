package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/inputs"
)

const maxAnnotations = 5000

type annotation struct {
	Path, Title, Message string
	Level                string `json:"annotation_level"`
	StartLine            int    `json:"start_line"`
	EndLine              int    `json:"end_line"`
}

// AddAnnotations adds to the snapshot's reports, for each check whose name
// matches a glob, the annotations of its latest run as an rdjson document named
// after the check. A run that did not finish its work gives no report.
//
// Failures are treated as in AddArtifacts.
func (c *Client) AddAnnotations(ctx context.Context, p *Pull, globs []string) error {
	if len(globs) == 0 {
		return nil
	}
	runs := p.Snapshot.CheckRuns
	if runs == nil {
		return p.unknownReports(errors.New("read the annotations: the check runs are unknown"))
	}
	for _, run := range runs {
		if !matchesAny(globs, run.Name) {
			continue
		}
		superseded := slices.ContainsFunc(runs, func(other inputs.RawCheckRun) bool {
			return other.ID > run.ID && other.Name == run.Name && other.App == run.App && other.Workflow == run.Workflow && other.Event == run.Event
		})
		if superseded || !slices.Contains([]string{"success", "failure", "neutral", "action_required"}, run.Conclusion) {
			continue
		}
		annotations, err := getAll[annotation](ctx, c, p.Ref.Repo.path("check-runs/%d/annotations", run.ID), maxAnnotations)
		if err == nil {
			p.Snapshot.Reports = append(p.Snapshot.Reports, inputs.RawReport{Name: run.Name, SHA: run.HeadSHA, Content: rdjson(run.Name, annotations)})
		} else if err := p.unknownReports(failed(err, fmt.Sprintf("read the annotations of %q", run.Name), "checks: read")); err != nil {
			return err
		}
	}
	return nil
}

func rdjson(tool string, annotations []annotation) string {
	severities := map[string]string{"notice": "INFO", "warning": "WARNING"}
	diagnostics := []vars{}
	for _, a := range annotations {
		d := vars{
			"message":  cmp.Or(a.Message, a.Title),
			"severity": cmp.Or(severities[a.Level], "ERROR"),
			"location": vars{"path": a.Path, "range": vars{"start": vars{"line": a.StartLine}, "end": vars{"line": a.EndLine}}},
		}
		if a.Title != "" {
			d["code"] = vars{"value": a.Title}
		}
		diagnostics = append(diagnostics, d)
	}
	document, _ := json.Marshal(vars{"source": vars{"name": tool}, "diagnostics": diagnostics})
	return string(document)
}
