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

// parsedReport is a report with what it found, and its place among the others.
type parsedReport struct {
	Report
	lint      LintReport
	resources []Resource
	checks    []Check

	// source is the same for the reports that can replace each other, and of
	// those the newer has the higher recency.
	source  reportSource
	recency int64
	// caption is the heading of a diff that has no marker.
	caption string
	// content orders the reports that nothing else tells apart.
	content string
}

type reportSource struct{ file, poster, format, marker, variant, caption string }

// reports adds the reports and what they found. It returns the failed tests that comments report for the head.
func (b *builder) reports() (rows []Check) {
	all := dropReplaced(append(b.fileReports(), b.commentReports()...))
	if len(all) == 0 {
		return nil
	}
	filesKnown := !slices.ContainsFunc(b.in.Unknown, func(u Unknown) bool { return u.What == "files" })
	changes := lint.NewChanges(b.changes, filesKnown)
	for _, r := range all {
		b.in.Reports = append(b.in.Reports, r.Report)
		if !r.Complete {
			b.addUnknown("report_content", "the report %s is not whole: %s", r.Name, r.Problem)
		}
		if r.Kind == "lint" {
			found := r.lint
			found.Name, found.URL, found.Current, found.Complete, found.Problem = r.Name, r.URL, r.Current, r.Complete, r.Problem
			changes.Locate(&found)
			b.in.Lint = append(b.in.Lint, found)
		}
		for _, resource := range r.resources {
			resource.Report = r.Name
			b.in.Resources = append(b.in.Resources, resource)
		}
		rows = append(rows, r.checks...)
	}
	return rows
}

// dropReplaced drops each report that a newer one from the same source replaces,
// and sorts the rest. A report of the head is newer than any that is not, and
// reports that are equally recent all stand.
func dropReplaced(all []parsedReport) (kept []parsedReport) {
	slices.SortFunc(all, func(x, y parsedReport) int { return compareRecency(y, x) })
	// The newest report of each source, and the newest complete one.
	newest, newestComplete := map[reportSource]parsedReport{}, map[reportSource]parsedReport{}
	for _, r := range all {
		replacers := newest
		if r.Complete && r.hasFindings() {
			replacers = newestComplete // a report that is cut off cannot show that the findings are gone
		}
		// Two diffs of the head under different headings are of different things, such as two
		// clusters. An earlier commit's is replaced under any heading, since that may have changed.
		captioned := r.source
		if r.Current {
			captioned.caption = r.caption
		}
		if newer, ok := replacers[captioned]; !ok || compareRecency(newer, r) == 0 {
			kept = append(kept, r)
		}
		for _, from := range []reportSource{r.source, captioned} {
			if _, ok := newest[from]; !ok && r.EditedBy == "" {
				newest[from] = r
			}
			if _, ok := newestComplete[from]; !ok && r.Complete {
				newestComplete[from] = r
			}
		}
	}
	slices.SortFunc(kept, func(x, y parsedReport) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), compareRecency(x, y), slices.Compare(
			[]string{x.SHA, x.Author, x.EditedBy, x.URL, x.content}, []string{y.SHA, y.Author, y.EditedBy, y.URL, y.content}))
	})
	return kept
}

func compareRecency(x, y parsedReport) int {
	switch {
	case x.Current == y.Current:
		return cmp.Compare(x.recency, y.recency)
	case x.Current:
		return 1
	}
	return -1
}

func (r *parsedReport) hasFindings() bool {
	return len(r.lint.Findings)+len(r.resources)+len(r.checks) > 0
}

func (r *parsedReport) setLint(found LintReport) {
	r.Kind, r.Format, r.Problem, r.lint = "lint", found.Format, found.Problem, found
}

func (r *parsedReport) setRendered(diff rendered.Diff) {
	r.Kind, r.Format, r.Problem, r.resources = "rendered", diff.Format, diff.Problem, diff.Resources
}

func (r *parsedReport) setNames(names ...string) {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "./") == "" })
	slices.Sort(names)
	r.Names = slices.Compact(names)
}
