//go:build !noserver

package pages

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/signin"
)

const (
	// coverageLife is how long a report is kept for paging through it.
	coverageLife    = 5 * time.Minute
	coverageTimeout = 2 * time.Minute
	// maxCovered bounds the repositories of one report, each of which takes several requests.
	maxCovered = 25
	// coverageDays is how far back a report goes unless the address says otherwise.
	coverageDays = 30
)

// coverageReport is a report as the page shows it.
type coverageReport struct {
	Scope    string
	Notes    []string
	Rewrites []coverage.Rewrite
	ReadAt   time.Time
	changes  []coverage.Change // the newest first
}

type coveragePage struct {
	coverageReport
	Repositories []string
	Since        string
	Problems     []string
	// Covered is set if there is a report, and CanDownload if the viewer may have its evidence.
	Covered, CanDownload bool
	Total, Bypasses      int
	Classes              []classCount
	Changes              paged[coverage.Change]
}

type classCount struct {
	Name  string
	Count int
}

// coverageScope is what a report is to cover.
type coverageScope struct {
	// offered are the viewer's repositories in which the gate has run.
	offered, names []string
	period         audit.Period
	problems       []string
}

func (h *Handler) coverageScope(v *visit) (scope coverageScope, err error) {
	gated, err := h.standings.Repositories(v.ctx(), v.Viewer.Names())
	if err != nil {
		return scope, err
	}
	for _, r := range gated {
		scope.offered = append(scope.offered, r.Name)
	}
	if scope.names = scope.offered; v.Param("repository") != "" {
		if scope.names, err = v.chosenRepositories(); err != nil {
			return scope, err
		}
	}
	if scope.period, scope.problems = v.period(); v.Param("since") == "" {
		end := v.Now
		if !scope.period.Before.IsZero() {
			end = scope.period.Before
		}
		scope.period.Since = end.Truncate(24*time.Hour).AddDate(0, 0, -coverageDays)
	}
	if len(scope.names) > maxCovered {
		scope.problems = append(scope.problems, fmt.Sprintf("Choose a repository: this page covers %d at once. `regate audit coverage` covers any number.", maxCovered))
	}
	return scope, nil
}

// cover reads the branches' history with the viewer's own token, and so spends nothing of the gate's budget.
func (h *Handler) cover(v *visit, scope coverageScope, use func(*coverage.Auditor) error) error {
	var targets []coverage.Target
	for _, name := range scope.names {
		repo, err := pull.ParseRepo(name)
		if err != nil {
			return err
		}
		targets = append(targets, coverage.Target{Repo: repo, Optional: true})
	}
	ctx, cancel := context.WithTimeout(v.ctx(), coverageTimeout)
	defer cancel()
	auditor := &coverage.Auditor{Client: v.Viewer.Client, Store: h.Records, Progress: func(string) {}, Report: coverage.Report{Period: scope.period}}
	defer auditor.Close()
	// The report's notes tell of a repository that failed beside others.
	if failures := auditor.Cover(ctx, targets); len(auditor.Branches) == 0 && len(failures) > 0 {
		return failures[0]
	}
	return use(auditor)
}

func (h *Handler) coverageReport(v *visit, scope coverageScope) (coverageReport, error) {
	key := fmt.Sprint(v.Viewer.Login, scope.names, scope.period)
	report, ok := h.coverages.Get(key)
	if ok {
		return report, nil
	}
	err := h.cover(v, scope, func(auditor *coverage.Auditor) error {
		report = coverageReport{view.CoverageScope(&auditor.Report), auditor.Notes, auditor.Rewrites, v.Now, coverage.Changes(auditor.Rows)}
		slices.SortStableFunc(report.changes, func(x, y coverage.Change) int { return y.MergedAt.Compare(x.MergedAt) })
		h.coverages.Add(key, report)
		return nil
	})
	return report, err
}

func (h *Handler) coverage(v *visit) error {
	scope, err := h.coverageScope(v)
	if err != nil {
		return err
	}
	page := coveragePage{Repositories: scope.offered, Problems: scope.problems, Since: scope.period.Since.Format(time.DateOnly)}
	if page.Covered = len(scope.problems) == 0 && len(scope.names) > 0; page.Covered {
		if page.coverageReport, err = h.coverageReport(v, scope); err != nil {
			return err
		}
		page.CanDownload = !slices.ContainsFunc(scope.names, func(name string) bool { return v.Viewer.Role(name) != signin.Write })
		page.setChanges(v)
	}
	return v.render(http.StatusOK, "coverage", "Coverage", page)
}

func (p *coveragePage) setChanges(v *visit) {
	// As in the report, no class stands for the exceptions: all that was not simply gated.
	ofClass := func(name string) []coverage.Change {
		return slices.DeleteFunc(slices.Clone(p.changes), func(c coverage.Change) bool {
			if name == "" {
				return c.Class == coverage.Gated
			}
			return name != "all" && name != string(c.Class)
		})
	}
	p.Total, p.Classes = len(p.changes), []classCount{{"", len(ofClass(""))}}
	for _, class := range coverage.Classes {
		n := len(ofClass(string(class)))
		if p.Classes = append(p.Classes, classCount{string(class), n}); class.IsBypass() {
			p.Bypasses += n
		}
	}
	p.Classes, p.Changes = append(p.Classes, classCount{"all", p.Total}), pageOf(v, "page", ofClass(v.Param("class")))
}

// evidence sends the bundle, which has snapshots, and so is for writers.
func (h *Handler) evidence(v *visit) error {
	scope, err := h.coverageScope(v)
	if err != nil {
		return err
	}
	if len(scope.problems) > 0 {
		return problem{http.StatusBadRequest, "There is no bundle for those filters", scope.problems[0]}
	}
	if len(scope.names) == 0 {
		return errNotFound
	}
	for _, name := range scope.names {
		if _, err := v.need(signin.Write, name); err != nil {
			return err
		}
		if err := h.checkChains(v, name); err != nil {
			return err
		}
	}
	var out bytes.Buffer
	if err := h.cover(v, scope, func(auditor *coverage.Auditor) error { return auditor.WriteBundle(&out) }); err != nil {
		return err
	}
	return v.download("regate-evidence.zip", "application/zip", out.Bytes())
}

// checkChains refuses a repository whose records share an imported chain with
// one that the viewer cannot see. A bundle has to have its chains whole.
func (h *Handler) checkChains(v *visit, name string) error {
	others, err := database.Column[string](v.ctx(), h.DB.Read, `SELECT DISTINCT repository FROM audit_records WHERE chain IN (
		SELECT name FROM audit_chains WHERE repository = '' AND EXISTS (SELECT 1 FROM audit_records WHERE chain = name AND repository = $1))`, name)
	if slices.ContainsFunc(others, func(other string) bool { return v.Viewer.Role(other) == signin.None }) {
		return problem{http.StatusForbidden, "This bundle cannot be downloaded here",
			"The records of " + name + " were imported together with others. Ask the operator to run `regate audit coverage --bundle`."}
	}
	return err
}
