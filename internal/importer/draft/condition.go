package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Condition is one Rego expression, or all or any of several conditions.
type Condition struct {
	// Expr is the expression, and Negated its opposite where "not" will not do.
	Expr, Negated string
	// Subject and Claim put it into words, as in "the title" to "match ^fix".
	Subject, Claim string
	// Arrange changes a test's pull request so that Expr is, or is not, true.
	Arrange func(e *Example, want bool)

	join         join
	parts        []Condition
	negated      bool
	untranslated bool
	// field and value are the sides of an equality.
	field, value string
}

type join int

const (
	single join = iota
	allOf
	anyOf
)

// All is true if every part is, and so if there is none.
func All(parts ...Condition) Condition { return joined(allOf, parts) }

// Any is true if some part is.
func Any(parts ...Condition) Condition { return joined(anyOf, parts) }

func joined(kind join, parts []Condition) Condition {
	var flat []Condition
	for _, part := range parts {
		inner := []Condition{part}
		if part.join == kind {
			inner = part.parts
		}
		for _, c := range inner {
			if !slices.ContainsFunc(flat, c.equal) {
				flat = append(flat, c)
			}
		}
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return Condition{join: kind, parts: flat}
}

func (c Condition) equal(other Condition) bool {
	return c.join == other.join && c.Expr == other.Expr && slices.EqualFunc(c.parts, other.parts, Condition.equal)
}

// Not is the opposite of a condition. An untranslated one has none, and stays as it is.
func Not(c Condition) Condition {
	switch {
	case c.join == allOf:
		return Any(convert(c.parts, Not)...)
	case c.join == anyOf:
		return All(convert(c.parts, Not)...)
	case c.untranslated:
		return c
	}
	return Condition{
		Expr: cmp.Or(c.Negated, "not "+c.Expr), Negated: c.Expr, Subject: c.Subject, Claim: c.Claim, negated: !c.negated,
		Arrange: func(e *Example, want bool) { c.Apply(e, !want) },
	}
}

// Is returns the condition, or its opposite if want is false.
func Is(want bool, c Condition) Condition {
	if want {
		return c
	}
	return Not(c)
}

// Equals compares a text field of the Input, such as pr.author, with a value.
func Equals(subject, field, value string) Condition {
	return Condition{
		Expr: fmt.Sprintf("input.%s == %s", field, Quote(value)), Negated: fmt.Sprintf("input.%s != %s", field, Quote(value)),
		Subject: subject, Claim: "be " + cmp.Or(value, "empty"), field: field, value: value,
		Arrange: func(e *Example, want bool) {
			e.Choose(field, func(s string) bool { return (s == value) == want }, value)
		},
	}
}

// Matches is true if a regular expression matches a term, which stands for a text field of the Input.
func Matches(subject, term, field, pattern string) Condition {
	return Condition{
		Expr: fmt.Sprintf("regex.match(%s, %s)", Pattern(pattern), term), Subject: subject, Claim: "match " + pattern,
		Arrange: func(e *Example, want bool) {
			matches := Matcher(pattern)
			e.Choose(field, func(s string) bool { return matches(s) == want }, e.Samples(pattern)...)
		},
	}
}

// As returns one expression, such as a helper's name, that stands for the condition.
func (c Condition) As(expr, subject, claim string) Condition {
	return Condition{Expr: expr, Subject: subject, Claim: claim, Arrange: c.Apply}
}

// Parts returns the conditions that must all be true for this one to be.
func (c Condition) Parts() []Condition {
	if c.join == allOf {
		return c.parts
	}
	return []Condition{c}
}

// Always reports whether the condition asks for nothing.
func (c Condition) Always() bool { return c.join == allOf && len(c.parts) == 0 }

// IsTranslated reports whether all of the condition was translated.
func (c Condition) IsTranslated() bool {
	return !c.untranslated && !slices.ContainsFunc(c.parts, func(part Condition) bool { return !part.IsTranslated() })
}

// UntranslatedAsTrue returns the condition with its untranslated parts, which are
// otherwise false, taken for true. That is the safe reading of when a hold applies.
func (c Condition) UntranslatedAsTrue() Condition {
	if c.untranslated && !c.negated {
		c.Expr, c.negated = "not "+c.Expr, true
	}
	c.parts = convert(c.parts, Condition.UntranslatedAsTrue)
	return c
}

// Words returns the condition as words to follow "needs".
func (c Condition) Words() string {
	switch {
	case c.join == allOf:
		return strings.Join(convert(c.parts, func(part Condition) string {
			if part.join == anyOf {
				return "(" + part.Words() + ")"
			}
			return part.Words()
		}), " and ")
	case c.join == anyOf:
		return strings.Join(convert(c.parts, Condition.Words), ", or ")
	case c.untranslated:
		return c.Subject
	case c.negated:
		return c.Subject + " not to " + c.Claim
	}
	return c.Subject + " to " + c.Claim
}

// Apply changes a test's pull request so that the condition is, or is not, true.
// It may miss, as when two parts want opposite things.
func (c Condition) Apply(e *Example, want bool) {
	switch {
	case c.join == single:
		if c.Arrange != nil {
			c.Arrange(e, want)
		}
	case (c.join == allOf) == want:
		for _, part := range c.parts {
			part.Apply(e, want)
		}
	case len(c.parts) > 0:
		c.parts[e.choice%len(c.parts)].Apply(e, want)
	}
}

// topics returns the subjects of the condition's expressions, each once.
func (c Condition) topics() (topics []string) {
	if c.untranslated {
		return nil
	}
	if c.join == single {
		return []string{strings.TrimPrefix(c.Subject, "the ")}
	}
	for _, part := range c.parts {
		for _, topic := range part.topics() {
			if !slices.Contains(topics, topic) {
				topics = append(topics, topic)
			}
		}
	}
	return topics
}

// oneOf returns alternatives that compare one field with values as one expression.
func (c Condition) oneOf() (string, bool) {
	if c.join != anyOf || len(c.parts) == 0 ||
		slices.ContainsFunc(c.parts, func(part Condition) bool { return part.field == "" || part.field != c.parts[0].field }) {
		return "", false
	}
	return fmt.Sprintf("input.%s in %s", c.parts[0].field, Set(convert(c.parts, func(part Condition) string { return part.value }))), true
}

// Contradiction returns, as words to follow "needs", two parts that want one
// field to have different values. It is empty if there are none.
func (c Condition) Contradiction() string {
	wanted := map[string]Condition{}
	for _, part := range c.Parts() {
		if other, ok := wanted[part.field]; ok && other.value != part.value {
			return All(other, part).Words()
		}
		if part.field != "" {
			wanted[part.field] = part
		}
	}
	return ""
}

// Untranslated returns the parts of the condition that were not translated.
func (c Condition) Untranslated() Condition {
	if c.untranslated {
		return c
	}
	return All(convert(c.parts, Condition.Untranslated)...)
}

// comparisons gives each operator's spelling in Rego, its opposite, its words,
// and how far from the limit a number lies that meets it, and one that does not.
var comparisons = map[string]struct {
	rego, opposite, words string
	meets, misses         int
}{
	"=": {"==", "!=", "be", 0, 1}, "!=": {"!=", "==", "differ from", 1, 0},
	"<": {"<", ">=", "be under", -1, 0}, "<=": {"<=", ">", "be at most", 0, 1},
	">": {">", "<=", "be over", 1, 0}, ">=": {">=", "<", "be at least", 0, -1},
}

// Count compares a number with a limit by =, !=, <, <=, > or >=. set gives the number a value in a test.
func Count(subject, term, operator string, limit int, set func(e *Example, n int)) Condition {
	c := comparisons[operator]
	return Condition{
		Expr: fmt.Sprint(term, " ", c.rego, " ", limit), Negated: fmt.Sprint(term, " ", c.opposite, " ", limit),
		Subject: subject, Claim: fmt.Sprint(c.words, " ", limit),
		Arrange: func(e *Example, want bool) {
			if want {
				set(e, max(limit+c.meets, 0))
			} else {
				set(e, max(limit+c.misses, 0))
			}
		},
	}
}

// Implies reports whether the condition can be true only if one of the expressions is.
func (c Condition) Implies(exprs ...string) bool {
	switch c.join {
	case allOf:
		return slices.ContainsFunc(c.parts, func(part Condition) bool { return part.Implies(exprs...) })
	case anyOf:
		return !slices.ContainsFunc(c.parts, func(part Condition) bool { return !part.Implies(exprs...) })
	}
	return slices.Contains(exprs, c.Expr)
}

// Mentions reports whether any of the condition's expressions has this text.
func (c Condition) Mentions(text string) bool {
	return strings.Contains(c.Expr, text) || slices.ContainsFunc(c.parts, func(part Condition) bool { return part.Mentions(text) })
}
