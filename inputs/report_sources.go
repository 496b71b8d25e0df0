package inputs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/lint"
	"github.com/regate-dev/regate/inputs/internal/rendered"
	"github.com/regate-dev/regate/internal/text"
)

// Each reader bounds the memory for one file, and maxReportMemory that for all of them.
// findingSize is roughly what one finding takes.
const (
	maxReportMemory = 200 << 20
	findingSize     = 1 << 10
)

// fileReports reads the snapshot's report files. A file's source is its name,
// and its recency is its commit's place in the pull request.
func (b *builder) fileReports() (all []parsedReport) {
	places := map[string]int64{}
	for i, commit := range b.snap.Commits {
		places[strings.ToLower(commit.SHA)] = int64(i + 1)
	}
	room := maxReportMemory
	for _, raw := range slices.SortedFunc(slices.Values(b.snap.Reports), func(x, y RawReport) int {
		return cmp.Or(strings.Compare(x.Name, y.Name), strings.Compare(x.SHA, y.SHA), strings.Compare(x.Content, y.Content))
	}) {
		r := parsedReport{
			Report: Report{Name: raw.Name, Source: "file", SHA: raw.SHA, Current: strings.EqualFold(raw.SHA, b.in.PR.HeadSHA)},
			source: reportSource{file: raw.Name}, recency: places[strings.ToLower(raw.SHA)], content: raw.Content,
		}
		if room > 0 {
			room -= r.readFile()
		} else {
			r.setLint(LintReport{Format: "unknown", Problem: "it was not read, since the report files before it hold too much"})
		}
		r.Complete = r.Problem == ""
		name := strings.ReplaceAll(raw.Name, `\`, "/")
		artifact, _, _ := strings.Cut(name, "/")
		r.setNames(raw.Name, path.Base(name), artifact, r.Format)
		all = append(all, r)
	}
	return all
}

// readFile returns roughly how much memory it took.
func (r *parsedReport) readFile() int {
	data := text.Decode([]byte(r.content))
	// A diff past its limit is refused before anything reads all of it.
	if len(data) > rendered.MaxSize {
		if diff, ok := rendered.Parse(string(data)); ok {
			r.setRendered(diff)
			return diff.Work
		}
	}
	// A linter's report is known by its outermost structure, and may quote a diff.
	found, known := lint.ParseFile(data)
	if !known {
		if diff, ok := rendered.Parse(string(data)); ok {
			r.setRendered(diff)
			return diff.Work
		}
	}
	r.setLint(found)
	return findingSize * len(found.Findings)
}

// commentReports reads the reports among the comments of those who may report.
// A comment's recency is its last edit, since most tools update theirs in place.
func (b *builder) commentReports() (all []parsedReport) {
	for _, p := range b.posts {
		if !b.mayReport(p.poster) && !b.mayReport(p.author) {
			continue
		}
		comment := lint.NewComment(p.Body)
		r := parsedReport{
			Report:  Report{Source: "comment", Author: p.poster.login(), URL: p.URL},
			source:  reportSource{poster: strings.ToLower(p.poster.login()), marker: comment.Marker()},
			recency: p.UpdatedAt.UnixMilli(), content: p.Body,
		}
		if found, ok := lint.ParseComment(comment); ok {
			r.setLint(found)
		} else if tests, problem, ok := lint.ParseProw(comment); ok {
			r.Kind, r.Format, r.Problem, r.checks = "checks", "prow", problem, b.failedOnHead(p, tests)
		} else if diff, ok := rendered.Parse(p.Body); ok {
			r.setRendered(diff)
			r.source.variant = diff.Variant
			if r.source.marker == "" {
				r.caption = diff.Caption
			}
		} else {
			continue
		}
		// Prow's comment is about every commit, and each row names its own.
		r.Current = len(r.checks) > 0 || p.Current && (r.Kind == "checks" || !b.aboutAnotherCommit(comment))
		if p.author != p.poster {
			r.EditedBy = p.author.login()
			r.Problem = fmt.Sprintf("%s edited the comment of %s", r.EditedBy, r.Author)
		}
		r.Name, r.source.format, r.Complete = r.Format, r.Format, r.Problem == ""
		r.setNames(r.Name)
		all = append(all, r)
	}
	return all
}

func (b *builder) failedOnHead(p post, tests []lint.FailedTest) (rows []Check) {
	for _, test := range tests {
		if strings.HasPrefix(b.in.PR.HeadSHA, strings.ToLower(test.SHA)) {
			rows = append(rows, Check{
				Name: test.Name, Kind: "comment", App: p.poster.login(), State: "failure", Conclusion: "failure",
				URL: test.URL, Rerun: test.Rerun, StartedAt: p.UpdatedAt,
			})
		}
	}
	return rows
}

// aboutAnotherCommit catches the run for an earlier commit that ends after the
// next push. Its comment names that commit and not the head, or links to a run
// that is not among those of its workflow for the head.
func (b *builder) aboutAnotherCommit(comment lint.Comment) bool {
	if id, workflow, ok := comment.Run(); ok {
		var ranOnHead, thisRun bool
		for _, run := range b.snap.WorkflowRuns {
			if run.Name == workflow && run.ID != 0 && b.onHead(run.HeadSHA) {
				ranOnHead, thisRun = true, thisRun || run.ID == id
			}
		}
		if ranOnHead && !thisRun {
			return true
		}
	}
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(comment.OwnText(), func(c rune) bool { return !strings.ContainsRune("0123456789abcdef", c) }) {
		words[word] = true
	}
	return !words[b.in.PR.HeadSHA] && slices.ContainsFunc(b.snap.Commits, func(c RawCommit) bool { return words[c.SHA] })
}
