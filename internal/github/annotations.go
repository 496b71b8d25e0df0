package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
)

const maxAnnotations = 5000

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
		return noteUnknown(&p.Snapshot, errors.New("read the annotations: the check runs are unknown"), "reports")
	}
	for _, run := range runs {
		if !matchesAny(globs, run.Name) {
			continue
		}
		superseded := slices.ContainsFunc(runs, func(other inputs.RawCheckRun) bool {
			return other.ID > run.ID && other.Name == run.Name && other.App == run.App && other.CheckSuite == run.CheckSuite &&
				other.Workflow == run.Workflow && other.Event == run.Event
		})
		if superseded || !slices.Contains([]string{"success", "failure", "neutral", "action_required"}, run.Conclusion) {
			continue
		}
		annotations, err := listAll(maxAnnotations, func(page gh.ListOptions) ([]*gh.CheckRunAnnotation, *gh.Response, error) {
			return c.api.Checks.ListCheckRunAnnotations(ctx, p.Ref.Repo.Owner, p.Ref.Repo.Name, run.ID, &page)
		})
		if err == nil {
			p.Snapshot.Reports = append(p.Snapshot.Reports, inputs.RawReport{Name: run.Name, SHA: run.HeadSHA, Content: rdjson(run.Name, annotations)})
		} else if err := noteUnknown(&p.Snapshot, failed(err, fmt.Sprintf("read the annotations of %q", run.Name), "checks: read"), "reports"); err != nil {
			return err
		}
	}
	return nil
}

func rdjson(tool string, annotations []*gh.CheckRunAnnotation) string {
	severities := map[string]string{"notice": "INFO", "warning": "WARNING"}
	diagnostics := []vars{}
	for _, a := range annotations {
		d := vars{
			"message":  cmp.Or(a.GetMessage(), a.GetTitle()),
			"severity": cmp.Or(severities[a.GetAnnotationLevel()], "ERROR"),
			"location": vars{"path": a.GetPath(), "range": vars{"start": vars{"line": a.GetStartLine()}, "end": vars{"line": a.GetEndLine()}}},
		}
		if a.GetTitle() != "" {
			d["code"] = vars{"value": a.GetTitle()}
		}
		diagnostics = append(diagnostics, d)
	}
	document, _ := json.Marshal(vars{"source": vars{"name": tool}, "diagnostics": diagnostics})
	return string(document)
}
