package mergify

import (
	"regexp"
	"slices"
	"strings"
)

// pattern is one of Python's regular expressions in terms of RE2, which has no
// look-around and no back-references.
type pattern struct {
	// match must match, and except must not, unless it is empty.
	match, except string
	// numbers is set if match has <A> or <B> in place of a number that repeats.
	numbers bool
	// partial is set if the original also matches some texts that this does not.
	partial bool
}

var (
	// token is an escape, a character class, the start of a group, or one character.
	token         = regexp.MustCompile(`(?s)\\u[0-9a-fA-F]{4}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?<?[=!]|\(\?(?:P<\w+>|[a-z]*:|[a-z]+\))|\{,\d+\}|.`)
	flags         = regexp.MustCompile(`^\(\?[ims]+\)`)
	digits        = regexp.MustCompile(`\\d\+|\[\\d\]\+|\[0-9\]\+`)
	reference     = regexp.MustCompile(`^\\[1-9]$`)
	notContaining = regexp.MustCompile(`^\^\((?:\?:)?\(\?!(.+)\)\.\)\*\$$`)
)

// anything has the expressions that match every name, path or title.
var anything = []string{"", ".*", ".*$", ".+", ".+$"}

func compiles(expression string) bool {
	_, err := regexp.Compile(expression)
	return err == nil
}

// parsePattern rewrites a regular expression. It fails for one that RE2 cannot express.
func parsePattern(python string) (p pattern, ok bool) {
	mode := flags.FindString(python)
	tokens := token.FindAllString(python[len(mode):], -1)
	for i, t := range tokens {
		switch {
		case t == `\Z`:
			tokens[i] = `\z`
		case strings.HasPrefix(t, `\u`) && len(t) == 6:
			tokens[i] = `\x{` + t[2:] + `}`
		case strings.HasPrefix(t, "{,"):
			tokens[i] = "{0" + t[1:]
		}
	}
	whole := strings.Join(tokens, "")
	switch match := notContaining.FindStringSubmatch(whole); {
	case slices.ContainsFunc(tokens, reference.MatchString):
		p, ok = sameNumbers(tokens)
	case compiles(whole):
		p, ok = pattern{match: whole}, true
	case match != nil:
		p, ok = pattern{match: "^.*$", except: match[1]}, true
	default:
		p, ok = lookAround(tokens)
	}
	p.match = mode + p.match
	if p.except != "" {
		// With (?m), ^ matches in several places.
		p.except, p.partial = mode+p.except, p.partial || strings.Contains(mode, "m")
	}
	return p, ok && compiles(p.match) && compiles(p.except)
}

// groupEnd returns the index of the token that closes the group which starts at an index, or -1.
func groupEnd(tokens []string, start int) int {
	depth := 0
	for i := start; i < len(tokens); i++ {
		if t := tokens[i]; t[0] == '(' && !strings.HasSuffix(t, ")") {
			depth++
		} else if t == ")" {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// alternates reports whether the tokens have a | outside every group.
func alternates(tokens []string) bool {
	for i := 0; i < len(tokens); i++ {
		if tokens[i] == "|" {
			return true
		}
		if tokens[i][0] == '(' && !strings.HasSuffix(tokens[i], ")") {
			i = max(groupEnd(tokens, i), i)
		}
	}
	return false
}

// lookAround rewrites look-aheads that stand together, or a negative look-behind at the very end.
func lookAround(tokens []string) (pattern, bool) {
	start := slices.IndexFunc(tokens, func(t string) bool { return t == "(?!" || t == "(?=" || t == "(?<!" })
	if start < 0 || alternates(tokens) {
		return pattern{}, false
	}
	prefix := strings.Join(tokens[:start], "")
	var refused, wanted []string
	next := start
	for next < len(tokens) && slices.Contains([]string{"(?!", "(?=", "(?<!"}, tokens[next]) {
		end := groupEnd(tokens, next)
		if end < 0 || (tokens[next] == "(?<!") != (tokens[start] == "(?<!") {
			return pattern{}, false
		}
		if inside := strings.Join(tokens[next+1:end], ""); tokens[next] == "(?=" {
			wanted = append(wanted, inside)
		} else {
			refused = append(refused, inside)
		}
		next = end + 1
	}
	rest, either := strings.Join(tokens[next:], ""), strings.Join(refused, "|")
	if alternates(token.FindAllString(either, -1)) {
		either = "(?:" + either + ")"
	}
	if !compiles(prefix) || !compiles(rest) {
		return pattern{}, false
	}
	if tokens[start] == "(?<!" {
		return pattern{match: prefix + rest, except: either + "$"}, rest == "$"
	}
	if len(wanted) > 0 {
		if len(wanted) > 1 || !slices.Contains(anything, rest) {
			return pattern{}, false
		}
		rest = "(?:" + wanted[0] + ")"
	}
	p := pattern{match: prefix + rest}
	if len(refused) > 0 {
		// The two are exact only if the prefix can end in just one place.
		p.except = prefix + either
		p.partial = !strings.HasPrefix(prefix, "^") || slices.ContainsFunc(tokens[:start], func(t string) bool { return strings.ContainsAny(t[:1], "*+?{|") })
	}
	return p, true
}

// sameNumbers rewrites back-references to groups that hold one or two numbers.
func sameNumbers(tokens []string) (pattern, bool) {
	var starts []int
	for i, t := range tokens {
		if t == "(" || strings.HasPrefix(t, "(?P<") {
			starts = append(starts, i)
		}
	}
	out, free, bodies := slices.Clone(tokens), []string{"<A>", "<B>"}, map[int]string{}
	for i, t := range tokens {
		if !reference.MatchString(t) {
			continue
		}
		group := int(t[1] - '1')
		if group >= len(starts) {
			return pattern{}, false
		}
		if _, done := bodies[group]; !done {
			start, end := starts[group], groupEnd(tokens, starts[group])
			if end < 0 || end > i {
				return pattern{}, false
			}
			body := strings.Join(tokens[start+1:end], "")
			if n := len(digits.FindAllString(body, -1)); n > len(free) || strings.Trim(digits.ReplaceAllString(body, ""), `\.v`) != "" {
				return pattern{}, false
			}
			bodies[group] = digits.ReplaceAllStringFunc(body, func(string) string {
				name := free[0]
				free = free[1:]
				return name
			})
			clear(out[start+1 : end])
			out[start] += bodies[group]
		}
		out[i] = "(?:" + bodies[group] + ")"
	}
	return pattern{match: strings.NewReplacer("(?:<A>)", "<A>", "(?:<B>)", "<B>", "(<A>)", "<A>", "(<B>)", "<B>").Replace(strings.Join(out, "")), numbers: true}, true
}
