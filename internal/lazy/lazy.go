// Package lazy compiles regular expressions on first use, so that a run pays
// only for the formats that it meets.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern returns its compiled expression.
type Pattern func() *regexp.Regexp

// New defers regexp.MustCompile.
func New(expr string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Match reports whether s holds a match. A nil Pattern matches nothing.
func (p Pattern) Match(s string) bool {
	return p != nil && p().MatchString(s)
}

// Groups returns the first match in s and its groups, or nil.
func (p Pattern) Groups(s string) []string {
	if p == nil {
		return nil
	}
	return p().FindStringSubmatch(s)
}

// First returns the first group that is not empty in the first match, or "".
func (p Pattern) First(s string) string {
	for i, group := range p.Groups(s) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}
