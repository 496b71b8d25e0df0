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
	return strings.ContainsAny(name, `:\`) && absolutePath.Match(name) || strings.HasPrefix(name, "/")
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
	// sameNameAtRoot is the file at the repository's root that has the same base name.
	sameNameAtRoot *changedFile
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
	folder := c.sharedFolder(r.Findings)
	for i := range r.Findings {
		f := &r.Findings[i]
		anyLine := f.anyLine || !r.Current
		f.Path, f.FileChanged, f.LineChanged = c.touches(span{f.Path, f.Line, f.endLine}, folder, anyLine)
		for _, s := range f.elsewhere {
			if name, file, line := c.touches(s, folder, anyLine); file && !f.FileChanged || line && !f.LineChanged {
				f.FileChanged, f.LineChanged = file, line
				if name != "" {
					f.Path, f.Line = name, s.first
				}
			}
		}
	}
}

// sharedFolder returns the folder that holds all of the findings, with a slash
// at its end, or "". It may be the repository's root under another name.
func (c *Changes) sharedFolder(findings []Finding) (folder string) {
	first := true
	for i := range findings {
		name := c.placement(findings[i].Path).path
		if name == "" || absolute(name) {
			continue
		}
		if first {
			folder, _ = path.Split(name)
			first = false
		}
		for !strings.HasPrefix(name, folder) {
			folder, _ = path.Split(folder[:len(folder)-1])
		}
		if folder == "" {
			break
		}
	}
	return folder
}

// touches returns the span's path from the repository's root, and whether the
// pull request may change its file and its lines.
func (c *Changes) touches(s span, sharedFolder string, anyLine bool) (name string, file, line bool) {
	at := c.placement(s.path)
	if folder, _ := path.Split(at.path); at.sameNameAtRoot != nil && folder == sharedFolder {
		at.files = append(slices.Clip(at.files), at.sameNameAtRoot)
	}
	if at.path == "" || !c.whole && c.byPath[at.path] == nil {
		return at.path, true, true
	}
	return at.path, len(at.files) > 0, slices.ContainsFunc(at.files, func(file *changedFile) bool {
		next, _ := slices.BinarySearch(file.added, s.first)
		return anyLine || file.anyLine || s.first == 0 || next < len(file.added) && file.added[next] <= max(s.first, s.last)
	})
}

func (c *Changes) placement(written string) placement {
	at, known := c.placed[written]
	if !known {
		at = c.place(written)
		c.placed[written] = at
	}
	return at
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
		return placement{path: name, files: []*changedFile{file}}
	}
	at := placement{path: name}
	// A tool that ran in a subfolder leaves that folder out of its paths.
	if file := c.byTail[name]; file != nil && !rooted {
		at.files = append(at.files, file)
	}
	// Another puts the checkout's folder or the module's name before them.
	for _, tail := range tails(name) {
		if file := c.byPath[tail]; !strings.Contains(tail, "/") {
			at.sameNameAtRoot = file
		} else if file != nil {
			at.files = append(at.files, file)
		}
	}
	return at
}
