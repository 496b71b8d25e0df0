package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

var (
	absolutePath = lazy.New(`^(?:[/\\]|[A-Za-z][A-Za-z0-9+.-]*:[/\\])`)
	fileScheme   = lazy.New(`^(?i:file):(?://[^/:]*/|/+)`)
	// Where Actions on each system, container jobs and actions, MegaLinter and
	// Super-Linter check a repository out.
	workspace = lazy.New(`^(?:/github/workspace|/tmp/lint|(?:/(?:home|Users)/runner/work|/__w|/?[A-Za-z]:/a|.*?/_work)/[^/]+/[^/]+)(?:/|$)`)
)

func absolute(name string) bool {
	return strings.ContainsAny(name, `:\`) && absolutePath().MatchString(name) || strings.HasPrefix(name, "/")
}

// Changes places findings in a pull request's change.
type Changes struct {
	// whole is false if the pull request may change files that are not listed.
	whole  bool
	byPath map[string]*changedFile
	// byTail has each file under every shorter ending of its path.
	byTail map[string]*changedFile
	placed map[string]placement
}

type changedFile struct {
	// added has the numbers of the added lines, sorted, unless anyLine is set.
	added   []int
	anyLine bool
}

type placement struct {
	path string
	// files are those that the path may mean.
	files []*changedFile
}

// NewChanges indexes the changed files. whole says that they are all of them.
func NewChanges(files []diff.File, whole bool) *Changes {
	c := &Changes{whole: whole, byPath: map[string]*changedFile{}, byTail: map[string]*changedFile{}, placed: map[string]placement{}}
	for _, file := range files {
		changed := &changedFile{anyLine: file.Unseen}
		for _, hunk := range file.Hunks {
			for _, line := range hunk {
				if line.Op == '+' {
					changed.added = append(changed.added, line.Number)
				}
			}
		}
		slices.Sort(changed.added)
		c.byPath[file.Path] = changed
		// A report of an earlier commit may know a file by its old name.
		if file.Status == "renamed" && c.byPath[file.OldPath] == nil {
			c.byPath[file.OldPath] = &changedFile{anyLine: true}
		}
		for _, tail := range tails(file.Path) {
			if c.byTail[tail] == nil {
				c.byTail[tail] = changed
			} else {
				c.byTail[tail] = &changedFile{anyLine: true}
			}
		}
	}
	return c
}

// tails returns what follows each slash, longest first.
func tails(name string) (found []string) {
	for i := range len(name) {
		if name[i] == '/' {
			found = append(found, name[i+1:])
		}
	}
	return found
}

// Locate makes the report's paths relative to the repository, and marks each
// finding that the pull request touches or may touch. Set Current first.
func (c *Changes) Locate(r *Report) {
	for i := range r.Findings {
		f := &r.Findings[i]
		at, known := c.placed[f.Path]
		if !known {
			at = c.place(f.Path)
			c.placed[f.Path] = at
		}
		f.Path = at.path
		unsure := at.path == "" || !c.whole && len(at.files) == 0
		f.FileChanged = unsure || len(at.files) > 0
		f.LineChanged = unsure || slices.ContainsFunc(at.files, func(file *changedFile) bool {
			next, _ := slices.BinarySearch(file.added, f.Line)
			return file.anyLine || f.Line == 0 || !r.Current || next < len(file.added) && file.added[next] <= max(f.Line, f.endLine)
		})
	}
}

func (c *Changes) place(written string) placement {
	name := fileScheme().ReplaceAllString(strings.ReplaceAll(strings.TrimSpace(written), `\`, "/"), "/")
	if strings.Contains(name, "://") {
		return placement{} // a URL is not a file
	}
	name = path.Clean(name)
	rooted := false
	if root := workspace().FindString(name); root != "" && absolute(name) {
		name, rooted = name[len(root):], true
	}
	if name == "" || name == "." || name == "/" {
		return placement{}
	}
	if absolute(name) || strings.HasPrefix(name, "../") {
		// The root is not known, so the longest ending that is a changed file names it.
		at := placement{path: name}
		for _, tail := range slices.Backward(tails(name)) {
			if file := c.byPath[tail]; file != nil {
				at.path, at.files = tail, append(at.files, file)
			}
		}
		if file := c.byTail[strings.TrimLeft(name, "./")]; file != nil {
			at.files = append(at.files, file)
		}
		return at
	}
	if file := c.byPath[name]; file != nil {
		return placement{name, []*changedFile{file}}
	}
	// A tool that ran in a subfolder leaves that folder out of its paths.
	if file := c.byTail[name]; file != nil && !rooted {
		return placement{name, []*changedFile{file}}
	}
	return placement{path: name}
}
