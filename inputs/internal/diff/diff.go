// Package diff reads a pull request's change, from GitHub's patches or from one
// unified git diff, into numbered lines.
package diff

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/regate-dev/regate/internal/lazy"
)

// File is one changed file.
type File struct {
	// OldPath is set for a renamed or copied file.
	Path, OldPath string
	// Status is added, removed, modified, renamed, copied, or changed when only
	// the mode or the type differs.
	Status               string
	Additions, Deletions int
	// ModeChanged is known only from a git diff: GitHub's file list has no modes.
	ModeChanged bool
	// Unseen is true when the content may have changed in ways that Hunks do
	// not show: the file is binary, or its patch is left out or cut off.
	Unseen bool
	// Binary is true when git says so, or GitHub gives neither patch nor counts.
	Binary bool
	Hunks  [][]Line
	// Headings has, for each hunk, the text after its header's second @@: the
	// nearest line above it that starts with a letter.
	Headings []string
	// Whole is true when the one hunk has every line of the file.
	Whole bool
}

// Line is one line of a hunk.
type Line struct {
	// Op is '+', '-' or ' '.
	Op byte
	// Number counts in the old file for a removed line, else in the new one.
	Number int
	// Text has no line end, and no carriage return before it.
	Text string
}

// WithPatch completes a file of GitHub's list with the lines of its patch.
func WithPatch(file File, patch string) File {
	hunks, added, removed, whole := parseHunks(patch)
	file.Hunks, file.Headings = hunks, headings(patch)
	counted := file.Additions+file.Deletions > 0
	moved := file.Status == "renamed" || file.Status == "copied" || file.Status == "changed"
	file.Binary = patch == "" && !counted && !moved
	file.Unseen = file.Binary || !whole || added < file.Additions || removed < file.Deletions
	file.Additions, file.Deletions = max(added, file.Additions), max(removed, file.Deletions)
	return file
}

// Parse reads a unified git diff. With an error it also returns the files that
// it could read.
func Parse(text string) ([]File, error) {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	const start = "\ndiff --git "
	parts := strings.Split("\n"+text, start)
	if len(parts) == 1 && strings.TrimSpace(text) != "" {
		return nil, errors.New(`it has no "diff --git" line`)
	}
	var files []File
	var failed error
	for _, part := range parts[1:] {
		file, err := parseFile(start[1:] + part)
		if err != nil && failed == nil {
			failed = err
		}
		if file.Path != "" {
			files = append(files, file)
		}
	}
	return files, failed
}

func parseFile(text string) (File, error) {
	header, _, _ := strings.Cut(text, "\n@@ ")
	patch := strings.TrimPrefix(text[len(header):], "\n")
	header, _, packed := strings.Cut(header, "\nGIT binary patch")
	parsed, _, err := gitdiff.Parse(strings.NewReader(strings.TrimRight(header, "\n") + "\n"))
	if err != nil || len(parsed) != 1 {
		first, _, _ := strings.Cut(header, "\n")
		return File{}, fmt.Errorf("the header %q is not git's", first)
	}
	git := parsed[0]
	file := File{Path: git.NewName, Status: "modified", Binary: git.IsBinary || packed}
	file.ModeChanged = git.OldMode != 0 && git.NewMode != 0 && git.OldMode != git.NewMode
	// Only a change of content gives git a reason to write an index line.
	edited := git.OldOIDPrefix != "" || strings.Contains(header, "\n+++ ")
	switch {
	case git.IsNew:
		file.Status = "added"
	case git.IsDelete:
		file.Status, file.Path = "removed", git.OldName
	case git.IsRename:
		file.Status, file.OldPath = "renamed", git.OldName
	case git.IsCopy:
		file.Status, file.OldPath = "copied", git.OldName
	case file.ModeChanged && !edited:
		file.Status = "changed"
	default:
		edited = true
	}
	var whole bool
	file.Hunks, file.Additions, file.Deletions, whole = parseHunks(patch)
	file.Headings = headings(patch)
	file.Unseen = !whole || file.Binary || (patch == "" && edited)
	if !whole {
		return file, fmt.Errorf("the patch of %s is cut off or damaged", file.Path)
	}
	return file, nil
}

var hunkHeader = lazy.New(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// parseHunks reports whole when each hunk has just the lines that its header promises.
func parseHunks(patch string) (hunks [][]Line, added, removed int, whole bool) {
	var before, after, beforeLeft, afterLeft int
	whole = true
	for text := range strings.Lines(patch) {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
		open := beforeLeft > 0 || afterLeft > 0
		if strings.HasPrefix(text, "@@") {
			m := hunkHeader.Groups(text)
			if m == nil {
				return hunks, added, removed, false
			}
			whole = whole && beforeLeft == 0 && afterLeft == 0
			before, beforeLeft, after, afterLeft = number(m[1]), number(m[2]), number(m[3]), number(m[4])
			hunks = append(hunks, nil)
			continue
		}
		if text == "" && open {
			text = " " // editors strip the space from an empty context line
		}
		if text == "" || text[0] == '\\' {
			continue
		}
		if len(hunks) == 0 || !strings.ContainsAny(text[:1], "+- ") {
			return hunks, added, removed, false
		}
		line := Line{Op: text[0], Number: after, Text: text[1:]}
		switch line.Op {
		case '+':
			added, after, afterLeft = added+1, after+1, afterLeft-1
		case '-':
			line.Number = before
			removed, before, beforeLeft = removed+1, before+1, beforeLeft-1
		default:
			before, after, beforeLeft, afterLeft = before+1, after+1, beforeLeft-1, afterLeft-1
		}
		hunks[len(hunks)-1] = append(hunks[len(hunks)-1], line)
	}
	return hunks, added, removed, whole && beforeLeft == 0 && afterLeft == 0
}

func headings(patch string) (found []string) {
	for line := range strings.Lines(patch) {
		if rest, ok := strings.CutPrefix(line, "@@"); ok {
			_, heading, _ := strings.Cut(rest, "@@")
			found = append(found, strings.TrimSpace(heading))
		}
	}
	return found
}

// Heading returns the heading of a hunk, or "".
func (f File) Heading(hunk int) string {
	if hunk < len(f.Headings) {
		return f.Headings[hunk]
	}
	return ""
}

// number reads a field of a hunk header, where an absent length is 1.
func number(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return 1
}
