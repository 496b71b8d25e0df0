package versions

import (
	"math"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

const unbounded = math.MaxInt64

var (
	clause   = lazy.New(`^[\s,]*(~>|~=|===?|>=|<=|!=|[\^~=<>]|)\s*([\w*][\w.+*!/-]*)(?:@\w+)?[\s,]*`)
	interval = lazy.New(`^([\[(])\s*([\w.-]*)\s*,\s*([\w.-]*)\s*([\])])$`)
	wildcard = lazy.New(`(?:(?:^|\.)[*xX+](?:\.[*xX])*|\*)$`)
)

// span is what a range admits, less any holes in it.
type span struct {
	floor Version
	// ceiling is the highest version admitted: 1.∞ for ^1.2.
	ceiling []int64
	// last is the floor of the last alternative: 2.1 for ^1 || ^2.1.
	last  []int64
	exact bool
	// capped is true if a clause with < gives the ceiling.
	capped bool
}

func (s span) admits(r Version) bool {
	low, _ := compareNumbers(s.floor.Numbers, r.Numbers)
	high, _ := compareNumbers(r.Numbers, s.ceiling)
	return low <= 0 && high <= 0
}

// parseRange reads a version, or a range in the notation of any package manager.
func parseRange(ecosystem, text string) (whole span, ok bool) {
	if numbers, ok := parseDotted(text); ok {
		return span{floor: Version{text: text, Numbers: numbers}, ceiling: numbers, exact: true}, true
	}
	alternatives, ok := parseAlternatives(ecosystem, text)
	for i, one := range alternatives {
		if i == 0 {
			whole = one
			continue
		}
		whole.exact, whole.last = false, one.floor.Numbers
		if order, _ := compareNumbers(one.floor.Numbers, whole.floor.Numbers); order < 0 {
			whole.floor = one.floor
		}
		if order, _ := compareNumbers(one.ceiling, whole.ceiling); order > 0 {
			whole.ceiling = one.ceiling
		}
		if one.floor.prereleaseIn(ecosystem) {
			whole.floor.Suffix = one.floor.Suffix
		}
	}
	return whole, ok
}

func parseAlternatives(ecosystem, text string) (spans []span, ok bool) {
	for alternative := range strings.FieldsFuncSeq(strings.ReplaceAll(rewriteIntervals(text), " or ", "|"), func(r rune) bool { return r == '|' }) {
		one, ok := parseClauses(ecosystem, strings.ReplaceAll(alternative, " and ", ","))
		if !ok {
			return nil, false
		}
		spans = append(spans, one)
	}
	return spans, len(spans) > 0
}

// rewriteIntervals rewrites Maven's and NuGet's intervals, and npm's hyphen ranges.
func rewriteIntervals(text string) string {
	if low, high, ok := strings.Cut(text, " - "); ok {
		return ">=" + low + ",<=" + high
	}
	m := interval.Groups(text)
	if m == nil {
		return strings.Trim(text, "[]")
	}
	text = ">=0"
	if m[2] != "" {
		text = ">=" + m[2]
	}
	switch {
	case m[3] == "":
	case m[4] == "]":
		text += ",<=" + m[3]
	default:
		text += ",<" + m[3]
	}
	return text
}

func parseClauses(ecosystem, text string) (span, bool) {
	s := span{ceiling: []int64{unbounded}}
	for n := 0; n == 0 || text != ""; n++ {
		m := clause.Groups(text)
		if m == nil {
			return span{}, false
		}
		text = text[len(m[0]):]
		op, written := m[1], wildcard().ReplaceAllString(m[2], "")
		if written == "" || op == "!=" {
			continue
		}
		r, ok := Parse(written)
		if !ok {
			return span{}, false
		}
		if written != m[2] && strings.Trim(op, "=") == "" {
			op = "*"
		}
		if ecosystem == npmRange {
			op, r = completePartial(op, r)
		}
		s.capped = s.capped || strings.HasPrefix(op, "<")
		s.exact = n == 0 && strings.Trim(op, "=") == ""
		if order, _ := compareNumbers(r.Numbers, s.floor.Numbers); order >= 0 && !strings.HasPrefix(op, "<") {
			s.floor = r
		}
		top := ceiling(ecosystem, op, r.Numbers)
		if order, _ := compareNumbers(top, s.ceiling); order < 0 {
			s.ceiling = top
		}
	}
	return s, true
}

// completePartial applies npm's reading of a version that leaves numbers out: 9 is all of 9.x.
func completePartial(op string, r Version) (string, Version) {
	partial := len(r.Numbers) < 3
	switch {
	case op == "~>":
		op = "~"
	case op == ">" && r.Suffix == "":
		op, r.Numbers[len(r.Numbers)-1] = ">=", r.Numbers[len(r.Numbers)-1]+1
	case partial && op == "<=":
		op = "<=*"
	case partial && strings.Trim(op, "=") == "":
		op = "*"
	}
	return op, r
}

func ceiling(ecosystem, op string, numbers []int64) []int64 {
	keep := func(n int) []int64 { return append(slices.Clone(numbers[:min(n, len(numbers))]), unbounded) }
	switch {
	case op == ">", op == ">=":
		return keep(0)
	case op == "*", op == "<=*":
		return keep(len(numbers))
	case op == "~>", op == "~=", op == "~" && ecosystem == "composer":
		return keep(max(len(numbers)-1, 1))
	case op == "~":
		return keep(2)
	case op == "^":
		if first := slices.IndexFunc(numbers, func(n int64) bool { return n != 0 }); first >= 0 {
			return keep(first + 1)
		}
		return keep(len(numbers))
	case op == "<":
		for i, n := range slices.Backward(numbers) {
			if n > 0 {
				below := keep(i + 1)
				below[i]--
				return below
			}
		}
	}
	return numbers
}

// rangeStep takes the riskier of how the floor and the ceiling move.
func rangeStep(floor Step, old, next span) Step {
	top := numericStep(old.ceiling, next.ceiling)
	if top.Type == Downgrade {
		top.Type = Patch // the range narrows: only its floor can make it a downgrade
	}
	if old.last != nil && next.last != nil {
		if last := numericStep(old.last, next.last); last.Type == Minor {
			top = Riskier(top, last)
		}
	}
	return Riskier(floor, top)
}

// Admits reports whether a requirement allows a release.
func Admits(ecosystem, requirement, version string) bool {
	s, okRange := parseRange(ecosystem, withDefaultOperator(ecosystem, requirement))
	r, ok := Parse(version)
	return ok && okRange && !s.exact && s.admits(r) && (!r.prereleaseIn(ecosystem) || s.floor.prereleaseIn(ecosystem))
}

// withDefaultOperator adds the operator that an ecosystem takes a bare version to have.
func withDefaultOperator(ecosystem, requirement string) string {
	if (ecosystem == "cargo" || ecosystem == "swift") && requirement == Bare(requirement) && !strings.ContainsAny(requirement, "<>*") {
		return "^" + requirement
	}
	return requirement
}

// Fits reports whether a locked version lies in a range. It is true if either cannot be read.
func Fits(ecosystem, requirement, version string) bool {
	if ecosystem == "npm" {
		ecosystem = npmRange
	}
	spans, okRange := parseAlternatives(ecosystem, requirement)
	v, ok := Parse(version)
	return !ok || !okRange || slices.ContainsFunc(spans, func(s span) bool { return s.floor.Prefix != "" || s.admits(v) })
}

// RaisesFloor reports whether a range that admitted the locked version changes
// only so as to start later, and no later than the version that is locked now.
func RaisesFloor(ecosystem, from, to, locked, nowLocked string) bool {
	old, okOld := parseRange(ecosystem, withDefaultOperator(ecosystem, from))
	next, okNext := parseRange(ecosystem, withDefaultOperator(ecosystem, to))
	floor, _ := compareNumbers(old.floor.Numbers, next.floor.Numbers)
	top, _ := compareNumbers(next.ceiling, old.ceiling)
	return okOld && okNext && floor <= 0 && top <= 0 && Admits(ecosystem, from, locked) && Admits(ecosystem, to, nowLocked)
}

// Bare strips what leaves a single version the same release: its operator, its
// v and its build metadata. It also puts the clauses of a range in one order.
func Bare(text string) string {
	if strings.ContainsAny(text, ",|") || strings.ContainsAny(strings.TrimLeft(text, "^~=<> "), "<>") {
		clauses := strings.FieldsFunc(strings.NewReplacer(" ", "", "<", ",<", ">", ",>").Replace(text), func(r rune) bool { return r == ',' })
		slices.Sort(clauses)
		return strings.Join(clauses, ",")
	}
	text, _, _ = strings.Cut(strings.Trim(text, "^~=<>[] "), "+")
	if len(text) > 1 && (text[0] == 'v' || text[0] == 'V') && text[1] >= '0' && text[1] <= '9' {
		return text[1:]
	}
	return text
}

// Exact returns the one release that text names, or "". A caret or tilde range
// with all three numbers names the release that a bot raised it to.
func Exact(ecosystem, text string) string {
	s, ok := parseRange(ecosystem, text)
	raised := len(s.floor.Numbers) >= 3 && strings.HasSuffix(text, s.floor.text) && strings.Trim(strings.TrimSuffix(text, s.floor.text), "^~>= ") == ""
	switch {
	case !ok, IsHash(text), !s.exact && !raised:
		return ""
	case ecosystem == "go" && s.floor.Prefix == "" && len(s.floor.Numbers) == 3:
		return "v" + strings.TrimPrefix(s.floor.text, "v")
	}
	return s.floor.text
}
