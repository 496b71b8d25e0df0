package draft

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Matcher returns a test of whether any of some valid regular expressions matches.
func Matcher(patterns ...string) func(string) bool {
	compiled := convert(patterns, regexp.MustCompile)
	return func(s string) bool {
		return slices.ContainsFunc(compiled, func(re *regexp.Regexp) bool { return re.MatchString(s) })
	}
}

// Samples returns short texts that valid regular expressions match, for a test.
func (e *Example) Samples(patterns ...string) (samples []string) {
	for _, pattern := range patterns {
		parsed, _ := syntax.Parse(pattern, syntax.Perl)
		for choice := range 4 {
			s := sample(parsed, e.choice+choice)
			if strings.HasSuffix(s, "/") || s == "" {
				samples = append(samples, s+"x")
			}
			samples = append(samples, s)
		}
	}
	matches := Matcher(patterns...)
	return slices.Compact(slices.DeleteFunc(samples, func(s string) bool { return !matches(s) }))
}

func sample(re *syntax.Regexp, choice int) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		return classSample(re.Rune)
	case syntax.OpStar, syntax.OpPlus:
		if op := re.Sub[0].Op; op == syntax.OpAnyChar || op == syntax.OpAnyCharNotNL {
			return "x"
		}
		if re.Op == syntax.OpPlus {
			return sample(re.Sub[0], choice)
		}
	case syntax.OpRepeat:
		return strings.Repeat(sample(re.Sub[0], choice), re.Min)
	case syntax.OpAlternate:
		return sample(re.Sub[choice%len(re.Sub)], choice)
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(convert(re.Sub, func(sub *syntax.Regexp) string { return sample(sub, choice) }), "")
	}
	return ""
}

// classSample picks a character from a class, which is given as pairs of bounds.
func classSample(bounds []rune) string {
	for _, r := range append([]rune("a1A "), bounds...) {
		for pair := range slices.Chunk(bounds, 2) {
			if pair[0] <= r && r <= pair[1] && unicode.IsGraphic(r) {
				return string(r)
			}
		}
	}
	return ""
}

var globPart = regexp.MustCompile(`(?s)\*\*/|\*+|\[[!^]?[^\]]+\]|\\.|.`)

// GlobPattern returns the regular expression for a glob in which * stays within
// a folder and ** does not. With braces, {a,b} is either. A malformed glob gives
// an expression that does not compile.
func GlobPattern(glob string, braces bool) string {
	depth, previous, rest, end := 0, "/", glob, "$"
	pattern := globPart.ReplaceAllStringFunc(glob, func(part string) string {
		// ** crosses folders only as a whole part of the path. A dot would miss a line end in a file's name.
		startsName := strings.HasSuffix(previous, "/") || depth > 0 && (previous == "{" || previous == ",")
		previous, rest = part, rest[len(part):]
		switch {
		case part == "**/" && startsName:
			return "(?:[^/]*/)*"
		case part == "**/":
			return "[^/]*/"
		case part == "**" && startsName && rest == "":
			end = ""
			return ""
		case part == "**" && startsName && depth > 0 && (rest[0] == ',' || rest[0] == '}'):
			return "(?s:.*)"
		case part[0] == '*':
			return "[^/]*"
		case part == "?":
			return "[^/]"
		case strings.HasPrefix(part, "[!"):
			return "[^" + part[2:]
		case part[0] == '[' && len(part) > 1:
			return part
		case braces && part == "{":
			depth++
			return "(?:"
		case depth > 0 && part == ",":
			return "|"
		case depth > 0 && part == "}":
			depth--
			return ")"
		case part[0] == '\\' && len(part) > 1:
			return regexp.QuoteMeta(part[1:])
		}
		return regexp.QuoteMeta(part)
	})
	return "^" + pattern + end
}
