// Package owners reads a CODEOWNERS file as GitHub does. Start at [Parse].
package owners

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
)

// File is a parsed CODEOWNERS file.
type File struct {
	rules []rule
	// byWord lists each rule, in the file's order, under one word that a path must
	// have to match it. A rule whose words all have wildcards is under "".
	byWord map[string][]int
}

type rule struct {
	pattern string
	owners  []string
}

var (
	// patternField ends at a space that is not escaped. GitHub rejects a pattern
	// that starts with !, or has a bracket that is not escaped.
	patternField = lazy.New(`^((?:[^\s\\\[\]!]|\\.)(?:[^\s\\\[\]]|\\.)*)(?:\s|$)`)
	ownerField   = lazy.New(`^(?:@[\w-]+(?:/[\w-]+)?|[\w.%+-]+@[\w.-]+\.[A-Za-z]{2,})$`)
	escapeBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
)

// Parse skips each invalid line and keeps the rest.
func Parse(content string) *File {
	f := &File{byWord: map[string][]int{}}
	for line := range strings.Lines(text.Clean(content)) {
		if r, ok := parseRule(line); ok {
			word := f.rarestWord(r.pattern)
			f.byWord[word] = append(f.byWord[word], len(f.rules))
			f.rules = append(f.rules, r)
		}
	}
	return f
}

func parseRule(line string) (rule, bool) {
	line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
	r := rule{pattern: patternField.First(line)}
	for owner := range strings.FieldsSeq(line[len(r.pattern):]) {
		if !ownerField.Match(owner) {
			return rule{}, false
		}
		r.owners = append(r.owners, owner)
	}
	return r, r.pattern != "" && !strings.Contains(r.pattern, "***")
}

// rarestWord returns the pattern's literal word that has the fewest rules so far, or "".
func (f *File) rarestWord(pattern string) (rarest string) {
	for _, word := range words(pattern) {
		if !strings.ContainsAny(word, `*?\`) && (rarest == "" || len(f.byWord[word]) < len(f.byWord[rarest])) {
			rarest = word
		}
	}
	return rarest
}

func words(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return strings.ContainsRune("/._-", c) })
}

// Of returns the owners on the last line that matches a path, as they are
// written there: @login, @org/team or an address. The caller must not change them.
func (f *File) Of(path string) []string {
	last := -1
	for _, word := range append(words(path), "") {
		for _, i := range slices.Backward(f.byWord[word]) {
			if i <= last {
				break
			}
			if f.rules[i].matches(path) {
				last = i
			}
		}
	}
	if last < 0 {
		return nil
	}
	return f.rules[last].owners
}

// matches follows gitignore, except that a pattern which ends in /* covers no subfolder.
func (r rule) matches(path string) bool {
	glob, folder := strings.CutSuffix(escapeBraces.Replace(r.pattern), "/")
	if !strings.Contains(glob, "/") && glob != "" {
		glob = "**/" + glob
	}
	folder = folder || strings.HasSuffix(glob, "/**")
	childrenOnly := !folder && strings.HasSuffix(glob, "/*")
	glob = strings.TrimPrefix(glob, "/")
	return !folder && doublestar.MatchUnvalidated(glob, path) || !childrenOnly && doublestar.MatchUnvalidated(glob+"/**/*", path)
}
