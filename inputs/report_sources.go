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

// Each reader bounds the memory for one file, and filesRoom that for all of them.
const (
	filesRoom   = 200 << 20
	findingSize = 1 << 10
)

// fileReports reads the snapshot's report files. A file's source is its name,
// and its age is its commit's place in the pull request.
func (b *builder) fileReports() (all []evidence) {
	places := map[string]int64{}
	for i, commit := range b.snap.Commits {
		places[strings.ToLower(commit.SHA)] = int64(i + 1)
	}
	room := filesRoom
	for _, raw := range slices.SortedFunc(slices.Values(b.snap.Reports), func(x, y RawReport) int {
		return cmp.Or(strings.Compare(x.Name, y.Name), strings.Compare(x.SHA, y.SHA), strings.Compare(x.Content, y.Content))
	}) {
		e := evidence{
			Report: Report{Name: raw.Name, Source: "file", SHA: raw.SHA, Current: strings.EqualFold(raw.SHA, b.in.PR.HeadSHA)},
			source: source{file: raw.Name}, age: places[strings.ToLower(raw.SHA)], content: raw.Content,
		}
		if room > 0 {
			room -= e.readFile()
		} else {
			e.setLint(LintReport{Format: "unknown", Problem: "it was not read, since the report files before it hold too much"})
		}
		e.Complete = e.Problem == ""
		name := strings.ReplaceAll(raw.Name, `\`, "/")
		artifact, _, _ := strings.Cut(name, "/")
		e.answerTo(raw.Name, path.Base(name), artifact, e.Format)
		all = append(all, e)
	}
	return all
}

// readFile returns roughly how much memory it took.
func (e *evidence) readFile() int {
	data := text.Decode([]byte(e.content))
	// A diff past its limit is refused before anything reads all of it.
	if len(data) > rendered.MaxSize {
		if diff, ok := rendered.Parse(string(data)); ok {
			e.setRendered(diff)
			return 0
		}
	}
	// A linter's report is known by its outermost structure, and may quote a diff.
	found, known := lint.ParseFile(data)
	if !known {
		if diff, ok := rendered.Parse(string(data)); ok {
			e.setRendered(diff)
			return diff.Work
		}
	}
	e.setLint(found)
	return findingSize * len(found.Findings)
}

// commentReports reads the reports among the comments of those who may report.
// A comment's age is its last edit, since most tools update theirs in place.
func (b *builder) commentReports() (all []evidence) {
	for _, p := range b.posts {
		if !b.reporter(p.poster) && !b.reporter(p.author) {
			continue
		}
		comment := lint.NewComment(p.Body)
		e := evidence{
			Report: Report{Source: "comment", Author: p.poster.login(), URL: p.URL},
			source: source{poster: strings.ToLower(p.poster.login()), marker: comment.Marker()},
			age:    p.UpdatedAt.UnixMilli(), content: p.Body,
		}
		if found, ok := lint.ParseComment(comment); ok {
			e.setLint(found)
		} else if tests, problem, ok := lint.ParseProw(comment); ok {
			e.Kind, e.Format, e.Problem, e.checks = "checks", "prow", problem, b.failedOnHead(p, tests)
		} else if diff, ok := rendered.Parse(p.Body); ok {
			e.setRendered(diff)
			if e.source.variant = diff.Variant; e.source.marker == "" {
				e.caption = diff.Caption
			}
		} else {
			continue
		}
		// Prow's comment is about every commit, and each row names its own.
		e.Current = len(e.checks) > 0 || p.Current && (e.Kind == "checks" || !b.aboutAnotherCommit(comment))
		if p.author != p.poster {
			e.EditedBy = p.author.login()
			e.Problem = fmt.Sprintf("%s edited the comment of %s", e.EditedBy, e.Author)
		}
		e.Name, e.source.format, e.Complete = e.Format, e.Format, e.Problem == ""
		e.answerTo(e.Name)
		all = append(all, e)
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
