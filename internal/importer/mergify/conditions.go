package mergify

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// comparison is one condition as it is written, such as -label~=^wip.
type comparison struct {
	node                       *document.Node
	attribute, operator, value string
	// counted is set for #attribute.
	counted bool
	// mayNarrow is set if it is safe to translate it as something that is true less often.
	mayNarrow bool
}

var (
	grammar   = regexp.MustCompile(`(?s)^([-¬+]?)\s*(#?)\s*([a-z][a-z_-]*(?:\[(?:\*|-?\d+)\]\.\w+)?)\s*(?:(~=|\*=|!=|>=|<=|==|[=:≠≥≤<>])\s*(.*))?$`)
	spellings = map[string]string{"==": "=", ":": "=", "≠": "!=", "≥": ">=", "≤": "<="}
)

// conditions returns the condition that a whole list is true. mayNarrow says
// whether it is safe for that to be true less often than the original.
func (t *translator) conditions(list *document.Node, mayNarrow bool) draft.Condition {
	return draft.All(t.conditionList(list, mayNarrow)...)
}

func (t *translator) conditionList(list *document.Node, mayNarrow bool) (all []draft.Condition) {
	for _, item := range list.Items() {
		all = append(all, t.condition(item, mayNarrow))
	}
	return all
}

func (t *translator) condition(node *document.Node, mayNarrow bool) draft.Condition {
	switch {
	case !node.IsSet():
		return t.Untranslated(node, "an empty condition", "YAML takes # for the start of a comment, so such a condition needs quotes")
	case node.IsList():
		return t.conditions(node, mayNarrow)
	case node.IsMap():
		return t.operator(node, mayNarrow)
	}
	match := grammar.FindStringSubmatch(strings.TrimSpace(node.Text()))
	if match == nil {
		return t.Untranslated(node, node.Text(), "a condition is written as ATTRIBUTE OPERATOR VALUE, as in base = main")
	}
	c := comparison{node: node, counted: match[2] != "", attribute: match[3], operator: match[4], value: unquote(match[5])}
	if usual, ok := spellings[c.operator]; ok {
		c.operator = usual
	}
	positive := match[1] == "" || match[1] == "+"
	// On a list != means that none is equal, so it is everywhere the opposite of =.
	if c.operator == "!=" {
		c.operator, positive = "=", !positive
	}
	c.mayNarrow = mayNarrow == positive
	if c.operator == "~=" && c.value != match[5] {
		t.Note(node, node.Text(), "Mergify reads quotes around a regular expression as part of it; regate takes the stricter reading, with or without them")
		if c.mayNarrow {
			c.value = match[5]
		}
	}
	return draft.Is(positive, t.compare(c))
}

func (t *translator) operator(node *document.Node, mayNarrow bool) draft.Condition {
	entries := node.Entries()
	if len(entries) != 1 || !slices.Contains([]string{"and", "or", "not"}, entries[0].Key) || len(entries[0].Items()) == 0 {
		return t.Untranslated(node, "a mapping among the conditions", "only and, or and not can stand here, with conditions below; a condition with a colon needs quotes")
	}
	switch entries[0].Key {
	case "or":
		return draft.Any(t.conditionList(entries[0], mayNarrow)...)
	case "not":
		return draft.Not(t.conditions(entries[0], !mayNarrow))
	}
	return t.conditions(entries[0], mayNarrow)
}

func unquote(value string) string {
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') {
		return value[1 : n-1]
	}
	return value
}

func (t *translator) leaveComparison(c comparison, why string) draft.Condition {
	return t.Untranslated(c.node, c.node.Text(), why)
}

func (t *translator) compare(c comparison) draft.Condition {
	if jinja.MatchString(c.value) {
		return t.leaveComparison(c, "the importer does not fill in a template in a condition")
	}
	name := strings.NewReplacer("status-", "check-", "assignees", "assignee").Replace(c.attribute)
	if flag, ok := booleans[name]; ok && !c.counted && (c.operator == "" || c.operator == "=" && slices.Contains([]string{"true", "false"}, strings.ToLower(c.value))) {
		return draft.Is(!strings.EqualFold(c.value, "false"), flag)
	}
	if number, ok := numbers[name]; ok && (c.counted || c.operator == "" || name == "number") {
		return t.count(c, number.subject, number.term, func(e *draft.Example, n int) { e.Set(number.field, n) })
	}
	if field, ok := texts[name]; ok {
		return t.text(c, field)
	}
	if l, ok := lists[name]; ok {
		if name == "approved-reviews-by" && t.dismissesApprovals {
			l.term = "facts.current_approvers"
		}
		// Where regate is unsure of an update, it says major and production. That must not merge or close anything.
		if c.mayNarrow && name == "dependabot-update-type" && c.mayMatch(updatePrefix+"major") {
			l.term = "facts.dependabot_known_update_types"
		}
		if c.mayNarrow && name == "dependabot-dependency-type" && c.mayMatch("direct:production") != c.mayMatch("indirect") {
			return t.leaveComparison(c, "regate cannot tell a direct dependency for production from an indirect one")
		}
		return t.list(c, l)
	}
	if condition, ok := t.time(c); ok {
		return condition
	}
	switch {
	case strings.HasPrefix(name, "queue"):
		return t.leaveComparison(c, "a rule cannot see regate's merge queue")
	case strings.HasPrefix(name, "merged-"), name == "closed-at":
		return draft.All(booleans["closed"], t.leaveComparison(c, "regate judges only open pull requests"))
	}
	return t.leaveComparison(c, "regate has no such fact, or cannot compare it in this way")
}

// mayMatch reports whether the comparison may be true of a text.
func (c comparison) mayMatch(text string) bool {
	if c.operator == "~=" && compiles(c.value) {
		return draft.Matcher(c.value)(text)
	}
	return c.operator != "=" || c.value == text
}

func (t *translator) count(c comparison, subject, term string, set func(*draft.Example, int)) draft.Condition {
	if c.operator == "" {
		return draft.Count(subject, term, ">", 0, set)
	}
	limit, err := strconv.ParseInt(c.value, 10, 32)
	if err != nil || c.operator == "~=" || c.operator == "*=" {
		return t.leaveComparison(c, "it must be compared with a whole number")
	}
	return draft.Count(subject, term, c.operator, int(limit), set)
}

// pattern returns the regular expression of a ~= or a *=, or else what stands for the untranslated condition.
func (t *translator) pattern(c comparison) (pattern, *draft.Condition) {
	source := c.value
	if c.operator == "*=" {
		source = draft.GlobPattern(c.value, false)
	}
	p, ok := parsePattern(source)
	if c.operator != "~=" && c.operator != "*=" {
		return p, new(t.leaveComparison(c, "the importer does not compare texts by their order"))
	}
	if !ok || p.partial && !c.mayNarrow {
		return p, new(t.leaveComparison(c, "regate's regular expressions are RE2's, and this one has no equal there"))
	}
	if p.partial {
		t.Note(c.node, c.node.Text(), "the look-ahead became a second pattern, which refuses a text if it matches anywhere")
	}
	return p, nil
}

func (t *translator) text(c comparison, f textField) draft.Condition {
	switch {
	case c.counted:
		return t.count(c, "the length of "+f.subject, "count("+f.term()+")", func(e *draft.Example, n int) { e.Set(f.field, strings.Repeat("x", min(n, 500))) })
	case c.operator == "":
		return draft.Not(f.equals(""))
	case c.operator == "=" && f.field == "pr.author" && strings.HasPrefix(c.value, "@"):
		team := t.team(c.node, c.value)
		return draft.Condition{Expr: t.Member("input.pr.author", team), Subject: f.subject, Claim: "be in " + team, Arrange: func(e *draft.Example, want bool) {
			e.SetMember(team, e.Text("pr.author"), want)
		}}
	case c.operator == "=" && f.field == "pr.review_decision":
		if !slices.Contains([]string{"approved", "changes_requested", "review_required"}, strings.ToLower(c.value)) {
			return t.leaveComparison(c, "GitHub has no such review decision")
		}
		return f.equals(strings.ToLower(c.value))
	case c.operator == "=":
		return f.equals(c.value)
	case f.field == "pr.review_decision":
		return t.leaveComparison(c, "the importer compares this only with = and !=")
	}
	p, untranslated := t.pattern(c)
	if untranslated != nil {
		return *untranslated
	}
	if p.numbers {
		t.Note(c.node, c.node.Text(), "the back-reference became a comparison of whole numbers")
		sample := draft.Matches(f.subject, f.term(), f.field, strings.NewReplacer("<A>", "1", "<B>", "2").Replace(p.match))
		return sample.As(fmt.Sprintf("facts.matches_same_numbers(%s, %s)", draft.Pattern(p.match), f.term()), f.subject, "match "+c.value)
	}
	var all []draft.Condition
	if p.except == "" || !p.matchesAnything() || f.field == "pr.body" || f.field == "pr.milestone" {
		all = append(all, draft.Matches(f.subject, f.term(), f.field, p.match))
	}
	if p.except != "" {
		all = append(all, draft.Not(draft.Matches(f.subject, f.term(), f.field, p.except)))
	}
	return draft.All(all...)
}

func (p pattern) matchesAnything() bool {
	return slices.Contains(anything, strings.TrimPrefix(flags.ReplaceAllString(p.match, ""), "^"))
}

func (t *translator) list(c comparison, l list) draft.Condition {
	if l.note != "" {
		t.Note(c.node, c.attribute, l.note)
	}
	switch {
	case c.counted || c.operator == "":
		if l.field == "pr.labels" {
			t.testedLabels = append(t.testedLabels, func(string) bool { return true })
		}
		term := "count(" + l.term + ")"
		if l.term == "lib.paths" {
			term = "count(input.files)" // a rename is one file with two paths
		}
		return t.count(c, "the number of "+l.noun, term, l.resize)
	case l.key == "" && !strings.HasPrefix(l.field, "pr."):
		return t.leaveComparison(c, "regate can only count these")
	case c.operator == "=":
		return t.contains(c, l)
	}
	p, untranslated := t.pattern(c)
	if untranslated != nil {
		return *untranslated
	}
	if p.numbers || l.field == "checks" && strings.HasPrefix(strings.TrimPrefix(p.match, "^"), "@") {
		return t.leaveComparison(c, "the importer cannot match such a pattern against a list")
	}
	matches := draft.Matcher(p.match)
	condition := draft.Condition{Expr: fmt.Sprintf("facts.any_match(%s, %s)", draft.Pattern(p.match), l.term), Subject: "the " + l.noun, Claim: "have a match for " + c.value}
	if p.except != "" {
		matches = func(s string) bool { return draft.Matcher(p.match)(s) && !draft.Matcher(p.except)(s) }
		condition.Expr = fmt.Sprintf("facts.any_match_except(%s, %s, %s)", draft.Pattern(p.match), draft.Pattern(p.except), l.term)
		if p.matchesAnything() && l.field != "commits" {
			condition.Negated = fmt.Sprintf("facts.all_match(%s, %s)", draft.Pattern(p.except), l.term)
			condition.Expr, condition.Claim = "not "+condition.Negated, "have one that does not match "+p.except
		}
	}
	if l.field == "pr.labels" {
		t.testedLabels = append(t.testedLabels, matches)
	}
	condition.Arrange = func(e *draft.Example, want bool) { l.arrange(e, want, matches, e.Samples(p.match)...) }
	return condition
}

var mergifyCheck = regexp.MustCompile(`^(Summary$|Mergify |Queue: |Rule: |@mergify/)`)

func (t *translator) contains(c comparison, l list) draft.Condition {
	value, term := c.value, l.term
	if l.logins && strings.HasPrefix(value, "@") {
		team := t.team(c.node, value)
		expr := fmt.Sprintf("facts.any_member(%s, %s)", term, t.Group(team))
		if l.field == "pr.requested_reviewers" {
			t.Note(c.node, c.node.Text(), "regate sees that a team is requested, but not the teams of a person who is; it takes the stricter reading")
			if !c.mayNarrow {
				expr = "facts.may_be_requested(" + t.Group(team) + ")"
			}
		}
		return draft.Condition{
			Expr: expr, Subject: "the " + l.noun, Claim: "include one of " + team,
			Arrange: func(e *draft.Example, want bool) {
				login := "member-of-" + team[strings.LastIndex(team, "/")+1:]
				e.SetMember(team, login, want)
				l.arrange(e, want, func(s string) bool { return s == login }, login)
			},
		}
	}
	if l.field == "checks" {
		if mergifyCheck.MatchString(value) {
			t.Note(c.node, c.node.Text(), "this check is Mergify's own, and will not be reported once Mergify is gone")
		}
		if app, name, ok := strings.Cut(value, "/"); ok && strings.HasPrefix(app, "@") {
			value, term = name, fmt.Sprintf("(%s & facts.checks_by(%s))", term, draft.Quote(app[1:]))
			l = l.with("app", app[1:])
		}
	}
	equal := func(s string) bool { return s == value }
	if l.field == "pr.labels" {
		t.testedLabels = append(t.testedLabels, equal)
	}
	return draft.Condition{
		Expr: draft.Quote(value) + " in " + term, Subject: "the " + l.noun, Claim: "include " + value,
		Arrange: func(e *draft.Example, want bool) { l.arrange(e, want, equal, value) },
	}
}
