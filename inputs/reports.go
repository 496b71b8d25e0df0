package inputs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/lint"
	"github.com/regate-dev/regate/inputs/internal/rendered"
)

type (
	// LintReport is what a linter's or test runner's report found.
	LintReport = lint.Report
	// LintFinding is one finding of a LintReport.
	LintFinding = lint.Finding
	// Resource is a changed Kubernetes object.
	Resource = rendered.Resource
	// ResourceField is one value in a Resource's manifest.
	ResourceField = rendered.Field
	// ResourceImage is a change of a container's image in a Resource.
	ResourceImage = rendered.Image
	// ResourceGrant is the part of a Resource's RBAC rule that is new.
	ResourceGrant = rendered.Grant
)

// Report is a report that stands: nothing newer from its source has replaced it.
type Report struct {
	Name     string   `json:"name" jsonschema:"The file's name, as ARTIFACT/PATH if it is from an artifact. For a comment, its format."`
	Names    []string `json:"names" jsonschema:"What it answers to in reports.required, sorted: its name and format, and a file's base name and artifact."`
	Kind     string   `json:"kind" enum:"lint,rendered,checks" jsonschema:"lint, with its findings in lint; rendered, with its objects in resources; or checks, with its rows in checks. A file in no known format is lint."`
	Format   string   `json:"format" enum:"sarif,checkstyle,junit,eslint,golangci,codeclimate,rdjson,rdjsonl,megalinter,super-linter,unknown,flux-local,dyff,helm-diff,argocd-diff-preview,prow" jsonschema:"A format of lint; flux-local, dyff, helm-diff or argocd-diff-preview; or prow."`
	Source   string   `json:"source" enum:"file,comment" jsonschema:"file or comment."`
	Author   string   `json:"author" jsonschema:"The login that posted the comment; empty for a file."`
	EditedBy string   `json:"edited_by" jsonschema:"The login that last edited the comment, if that is not its author; else empty. Such a report is never complete."`
	URL      string   `json:"url" jsonschema:"The comment's page; empty for a file."`
	SHA      string   `json:"sha" jsonschema:"The commit that a file describes; empty for a comment."`
	Current  bool     `json:"current" jsonschema:"Whether it describes the head."`
	Complete bool     `json:"complete" jsonschema:"Whether it is whole and as its tool wrote it."`
	Problem  string   `json:"problem" jsonschema:"Why it is not complete, as a phrase that stands alone; else empty."`
}

// evidence is a report with what it found, and its place among the others.
type evidence struct {
	Report
	lint      LintReport
	resources []Resource
	checks    []Check

	// source is the same for the reports that can replace each other, and of
	// those the newer has the higher age.
	source source
	age    int64
	// caption is the heading of a diff that has no marker.
	caption string
	// content orders the reports that nothing else tells apart.
	content string
}

type source struct{ file, poster, format, marker, variant, caption string }

// reports returns the failed tests that comments report for the head.
func (b *builder) reports() (rows []Check) {
	all := standing(append(b.fileReports(), b.commentReports()...))
	if len(all) == 0 {
		return nil
	}
	filesKnown := !slices.ContainsFunc(b.in.Unknown, func(u Unknown) bool { return u.What == "files" })
	changes := lint.NewChanges(b.changes, filesKnown)
	for _, e := range all {
		b.in.Reports = append(b.in.Reports, e.Report)
		if !e.Complete {
			b.unknown("report_content", "the report %s is not whole: %s", e.Name, e.Problem)
		}
		if e.Kind == "lint" {
			found := e.lint
			found.Name, found.URL, found.Current, found.Complete, found.Problem = e.Name, e.URL, e.Current, e.Complete, e.Problem
			changes.Locate(&found)
			b.in.Lint = append(b.in.Lint, found)
		}
		for _, resource := range e.resources {
			resource.Report = e.Name
			b.in.Resources = append(b.in.Resources, resource)
		}
		rows = append(rows, e.checks...)
	}
	return rows
}

// standing drops each report that a newer one from the same source replaces,
// and sorts the rest. A report of the head is newer than any that is not, and
// reports of the same age all stand.
func standing(all []evidence) (kept []evidence) {
	slices.SortFunc(all, func(x, y evidence) int { return compareAge(y, x) })
	// The newest report of each source, and the newest complete one.
	newest, newestComplete := map[source]evidence{}, map[source]evidence{}
	for _, e := range all {
		rivals := newest
		if e.Complete && e.hasNews() {
			rivals = newestComplete // what is cut off cannot show that the news is over
		}
		// One commit renders one way, so its diffs under different headings show
		// different things. Across commits a heading may change for other reasons.
		narrow := e.source
		if e.Current {
			narrow.caption = e.caption
		}
		if rival, ok := rivals[narrow]; !ok || compareAge(rival, e) == 0 {
			kept = append(kept, e)
		}
		for _, from := range []source{e.source, narrow} {
			if _, ok := newest[from]; !ok && e.EditedBy == "" {
				newest[from] = e
			}
			if _, ok := newestComplete[from]; !ok && e.Complete {
				newestComplete[from] = e
			}
		}
	}
	slices.SortFunc(kept, func(x, y evidence) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), compareAge(x, y), slices.Compare(
			[]string{x.SHA, x.Author, x.EditedBy, x.URL, x.content}, []string{y.SHA, y.Author, y.EditedBy, y.URL, y.content}))
	})
	return kept
}

func compareAge(x, y evidence) int {
	switch {
	case x.Current == y.Current:
		return cmp.Compare(x.age, y.age)
	case x.Current:
		return 1
	}
	return -1
}

func (e *evidence) hasNews() bool {
	return len(e.lint.Findings)+len(e.resources)+len(e.checks) > 0
}

func (e *evidence) setLint(found LintReport) {
	e.Kind, e.Format, e.Problem, e.lint = "lint", found.Format, found.Problem, found
}

func (e *evidence) setRendered(diff rendered.Diff) {
	e.Kind, e.Format, e.Problem, e.resources = "rendered", diff.Format, diff.Problem, diff.Resources
}

func (e *evidence) answerTo(names ...string) {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "./") == "" })
	slices.Sort(names)
	e.Names = slices.Compact(names)
}
