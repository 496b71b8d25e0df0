//go:build !noserver

package pages

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/signin"
	"github.com/regate-dev/regate/internal/subset"
)

const (
	// coverageLife is how long a report is kept for paging through it.
	coverageLife    = 5 * time.Minute
	coverageTimeout = 2 * time.Minute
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
	// Repositories are those to choose from, and Part says which of them the report is about.
	Repositories []string
	Part         pager
	Since        string
	Problems     []string
	// Covered is set if there is a report, and CanDownload if the viewer may have its evidence.
	Covered, CanDownload    bool
	Total, Bypasses, Waived int
	Classes                 []classCount
	Changes                 paged[coverage.Change]
}

type classCount struct {
	Name  string
	Count int
}

// coverageScope is what a report is to cover.
type coverageScope struct {
	// offered are the viewer's gated repositories.
	offered []string
	// chosen is one repository, or a page of those offered: each takes several requests.
	chosen   paged[string]
	period   audit.Period
	problems []string
}

func (h *Handler) coverageScope(v *visit) (scope coverageScope, err error) {
	if scope.offered, err = h.gated(v, v.Viewer.Names()); err != nil {
		return scope, err
	}
	names := scope.offered
	if v.Param("repository") != "" {
		if names, err = v.chosenRepositories(); err != nil {
			return scope, err
		}
		// Or anybody could have the server read the history of any public repository.
		if v.Viewer.Role(names[0]) == signin.None {
			if names, err = h.gated(v, names); err != nil || len(names) == 0 {
				return scope, cmp.Or(err, error(errNotFound))
			}
		}
	}
	scope.chosen = pageOf(v, "repositories", names)
	scope.period, scope.problems = v.period()
	if scope.period.Since.IsZero() {
		scope.period.Since = cmp.Or(scope.period.Before, v.Now).Truncate(24*time.Hour).AddDate(0, 0, -coverageDays)
	}
	return scope, nil
}

// gated returns those of the repositories that the server gates.
func (h *Handler) gated(v *visit, names []string) (gated []string, err error) {
	repositories, err := h.standings.Repositories(v.ctx(), names)
	for _, r := range repositories {
		gated = append(gated, r.Name)
	}
	return gated, err
}

// cover reads the branches' history with the viewer's own token, and so spends nothing of the gate's budget.
func (h *Handler) cover(v *visit, scope coverageScope, use func(*coverage.Auditor) error) error {
	var targets []coverage.Target
	for _, name := range scope.chosen.Items {
		repo, err := pull.ParseRepo(name)
		if err != nil {
			return err
		}
		targets = append(targets, coverage.Target{Repo: repo, Optional: true})
	}
	if !h.covering.take(v.ctx()) {
		return problem{http.StatusServiceUnavailable, "The server is busy with other coverage reports", "Reload this page in a minute."}
	}
	defer h.covering.release()
	ctx, cancel := context.WithTimeout(v.ctx(), coverageTimeout)
	defer cancel()
	auditor := &coverage.Auditor{
		Client: v.Viewer.Client, Store: h.Records, StoreName: "the server's database", Progress: func(string) {}, Report: coverage.Report{Period: scope.period},
	}
	defer auditor.Close()
	failures := auditor.Cover(ctx, targets)
	if ctx.Err() != nil {
		return problem{http.StatusGatewayTimeout, "That history takes too long to read", "Choose one repository or a shorter period, or run `regate audit coverage`."}
	}
	// The report's notes tell of a repository that failed beside others.
	if len(auditor.Branches) == 0 && len(failures) > 0 {
		return failures[0]
	}
	return use(auditor)
}

func (h *Handler) coverageReport(v *visit, scope coverageScope) (coverageReport, error) {
	key := fmt.Sprint(v.Viewer.Login, scope.chosen.Items, scope.period)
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
	page := coveragePage{Repositories: scope.offered, Part: scope.chosen.Pager, Problems: scope.problems, Since: scope.period.Since.Format(time.DateOnly)}
	if page.Covered = len(scope.problems) == 0 && len(scope.chosen.Items) > 0; page.Covered {
		if page.coverageReport, err = h.coverageReport(v, scope); err != nil {
			return err
		}
		page.CanDownload = !slices.ContainsFunc(scope.chosen.Items, func(name string) bool { return v.Viewer.Role(name) != signin.Write })
		page.setChanges(v)
	}
	return v.render(http.StatusOK, "coverage", "Coverage", page)
}

func (p *coveragePage) setChanges(v *visit) {
	// As in the report, no class stands for the exceptions: all that was not simply gated.
	ofClass := func(name string) []coverage.Change {
		return subset.Where(p.changes, func(c coverage.Change) bool {
			if name == "" {
				return c.Class != coverage.Gated
			}
			return name == "all" || name == string(c.Class)
		})
	}
	p.Waived = len(ofClass(string(coverage.Waived)))
	p.Total, p.Classes = len(p.changes), []classCount{{"", len(ofClass(""))}}
	for _, class := range coverage.Classes {
		n := len(ofClass(string(class)))
		p.Classes = append(p.Classes, classCount{string(class), n})
		if class.IsBypass() {
			p.Bypasses += n
		}
	}
	p.Classes, p.Changes = append(p.Classes, classCount{"all", p.Total}), pageOf(v, "page", ofClass(v.Param("class")))
}
