package rendered

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// dyffBlock is the changes at one path.
type dyffBlock struct {
	path, resource string
	// prefix stands before each change's heading. It is empty in the human style.
	prefix string
	body   int // the index of the first heading
}

// dyffChange is a heading such as "+ one map entry added:", and the lines under it.
type dyffChange struct {
	heading string
	indent  int
	lines   []string
}

// dyff reads dyff's human, github, gitlab and gitea styles.
func (r *reader) dyff(lines []string) {
	var order []*object
	var before, after []document
	objects, blocks := map[string]*object{}, 0
	for i := 0; i < len(lines); i++ {
		if strings.Contains(lines[i], `|_| |_|   returned no differences`) {
			r.setFormat(formatDyff)
		}
		block, ok := dyffStart(lines, i)
		if !ok {
			continue
		}
		r.setFormat(formatDyff)
		blocks++
		end := block.body + 1
		for ; end < len(lines) && !isFence(lines[end]); end++ {
			if _, next := dyffStart(lines, end); next {
				break
			}
		}
		var edits []dyffChange
		for _, c := range r.dyffChanges(block, lines[block.body:end]) {
			switch {
			case !hasPrefix(c.heading, "+", "-") || !strings.Contains(c.heading, " document"):
				edits = append(edits, c)
			case c.heading[0] == '+':
				after = append(after, r.dyffDocuments(block, c)...)
			default:
				before = append(before, r.dyffDocuments(block, c)...)
			}
		}
		if len(edits) > 0 {
			if objects[block.resource] == nil {
				order = append(order, &object{identity: dyffIdentity(block.resource), change: modified})
				objects[block.resource] = order[len(order)-1]
			}
			r.dyffView(objects[block.resource], block, edits)
		}
		i = end - 1
	}
	r.dyffEnd(lines, blocks)
	for _, o := range order {
		r.add(*o)
	}
	r.recordPairs("", before, after) // a new apiVersion is one document removed and one added
}

// dyffStart reads a path line, if a change follows it.
func dyffStart(lines []string, i int) (b dyffBlock, ok bool) {
	l := strings.TrimRight(lines[i], " ")
	b.body = i + 1
	switch {
	case l == "" || hasPrefix(l, " ", "+", "- ", "!", "#", "`"):
		return b, false
	case strings.HasPrefix(l, "@@ ") && strings.HasSuffix(l[2:], " @@"):
		b.path, b.prefix = strings.TrimSpace(l[2:len(l)-2]), "! "
	case strings.HasPrefix(l, "= "):
		b.path, b.prefix = l[2:], "# "
	default:
		b.path, b.resource, _ = strings.Cut(l, "  (")
		b.resource = strings.TrimSuffix(b.resource, ")")
	}
	if next := at(lines, b.body); b.prefix != "" && hasPrefix(next, "# ", "= ") && !b.isHeading(next) {
		b.resource = strings.TrimSpace(next[2:])
		b.body++
	}
	return b, b.isHeading(at(lines, b.body))
}

func (b dyffBlock) isHeading(l string) bool {
	heading, ok := strings.CutPrefix(l, b.prefix)
	return ok && indentOf(heading) <= 2 && isDyffHeading(strings.TrimSpace(heading))
}

func isDyffHeading(s string) bool {
	s, _, _ = strings.Cut(s, "  ") // another may stand beside it
	if hasPrefix(s, "± ", "⇆ ") {
		return strings.Contains(s, " change")
	}
	if !hasPrefix(s, "+ ", "- ") || !strings.HasSuffix(s, " added:") && !strings.HasSuffix(s, " removed:") {
		return false
	}
	_, what, _ := strings.Cut(s[2:], " ")
	return hasPrefix(what, "map entr", "list entr", "document")
}

// isDyffResource tells the github style's line under a path from a Markdown heading.
func isDyffResource(l string) bool {
	return strings.HasPrefix(l, "# ") && !strings.Contains(l[2:], " ") && strings.Contains(l, "/")
}

// dyffIdentity reads [APIVERSION/]KIND/[NS/]NAME. Only the kind has a capital.
func dyffIdentity(resource string) identity {
	for rest := resource; strings.Contains(rest, "/"); {
		var part string
		if part, rest, _ = strings.Cut(rest, "/"); part != strings.ToLower(part) {
			return named(part, rest)
		}
	}
	return identity{}
}

// dyffChanges splits a block's lines at its headings.
func (r *reader) dyffChanges(b dyffBlock, lines []string) (changes []dyffChange) {
	indent := indentOf(lines[0])
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		for end < len(lines) && (!b.isHeading(lines[end]) || indentOf(lines[end]) != indent) {
			end++
		}
		changes = append(changes, columns(strings.TrimPrefix(lines[start], b.prefix), lines[start+1:end])...)
	}
	for _, c := range changes {
		if !slices.ContainsFunc(c.lines, func(l string) bool { return !isBlank(l) }) {
			r.fail("the change of %s is cut off", b.path)
		}
	}
	return changes
}

// columns separates the changes that the human style sets side by side when they fit.
func columns(headings string, lines []string) (changes []dyffChange) {
	const most = 3 // a new order, a removal and an addition
	for {
		indent := indentOf(headings)
		heading, rest, _ := strings.Cut(headings[indent:], "  ")
		if rest = strings.TrimLeft(rest, " "); len(changes) == most-1 || !isDyffHeading(strings.TrimSpace(rest)) {
			return append(changes, dyffChange{strings.TrimSpace(heading), indent, lines})
		}
		width := utf8.RuneCountInString(headings[:len(headings)-len(rest)])
		var left, right []string
		for _, l := range lines {
			runes := []rune(l)
			if cut := min(width, len(runes)); hasPrefix(l, " ") {
				left, right = append(left, strings.TrimRight(string(runes[:cut]), " ")), append(right, string(runes[cut:]))
			}
		}
		changes, headings, lines = append(changes, dyffChange{heading, indent, left}), rest, right
	}
}

// yaml returns the entries that a change adds or removes, as far left as they go.
func (c dyffChange) yaml(b dyffBlock) (lines []string) {
	for _, l := range c.lines {
		if b.prefix != "" && hasPrefix(l, c.heading[:1]) {
			l = " " + l[1:]
		}
		if l == "" || l[0] == ' ' {
			lines = append(lines, strings.ReplaceAll(l, "│", " ")) // guides that come with colour
		}
	}
	indent := 0
	if first := slices.IndexFunc(lines, hasContent); first >= 0 {
		indent = indentOf(lines[first])
	}
	for i, l := range lines {
		lines[i] = l[min(indent, indentOf(l)):]
	}
	return lines
}

func (r *reader) dyffDocuments(b dyffBlock, c dyffChange) []document {
	h := hunk{first: true, last: true}
	for _, l := range c.yaml(b) {
		h.lines = append(h.lines, line{c.heading[0], l})
	}
	documents := r.documents(h, 0, c.heading[0])
	r.dyffEntries(b, c, len(documents))
	if len(documents) == 1 && r.spend(len(b.resource)) {
		documents[0].identity = documents[0].or(dyffIdentity(b.resource))
	}
	return documents
}

// dyffView adds the changes at one path to their object.
func (r *reader) dyffView(o *object, b dyffBlock, changes []dyffChange) {
	edge, steps := len(o.views)+1, dyffSteps(b.path)
	before, after := &node{open: edge}, &node{open: edge}
	for _, c := range changes {
		switch {
		case hasPrefix(c.heading, "+", "-"):
			entries, side := r.dyffValue(c.yaml(b)), after
			r.dyffEntries(b, c, len(entries.children))
			if c.heading[0] == '-' {
				side = before
			}
			before.shape, after.shape, side.children = entries.shape, entries.shape, append(side.children, entries.children...)
		case hasPrefix(c.heading, "±"):
			before, after = r.dyffValues(b, c)
		}
	}
	if !r.tooDeep(len(steps)) {
		o.views = append(o.views, view{nest(steps, before, edge), nest(steps, after, edge)})
	}
}

func (r *reader) dyffValue(lines []string) *node {
	trees := r.trees(lines, 0)
	if len(trees) != 1 {
		r.fail("a value in dyff's output cannot be read")
	}
	if len(trees) == 0 {
		return textNode("")
	}
	return trees[0].node
}

// dyffValues reads the old and the new value of a ± change. Lines after a
// value's first do not always repeat its sign.
func (r *reader) dyffValues(b dyffBlock, c dyffChange) (before, after *node) {
	column := 0
	if first := slices.IndexFunc(c.lines, func(l string) bool { return hasPrefix(strings.TrimSpace(l), "+", "-") }); first >= 0 && b.prefix == "" {
		column = indentOf(c.lines[first])
	}
	typed, multiline := strings.Contains(c.heading, "type change"), strings.Contains(c.heading, "multiline")
	sides, sign := map[byte][]string{}, byte(0)
	for _, l := range c.lines {
		l = l[min(column, indentOf(l)):]
		switch {
		case hasPrefix(l, "+ ", "- ") || l == "+" || l == "-":
			sign = l[0]
			sides[sign] = append(sides[sign], l[min(2, len(l)):])
		case typed && hasPrefix(l, "  "):
			sides[sign] = append(sides[sign], strings.ReplaceAll(l[2:], "│", " "))
		}
	}
	if !multiline && (sides['-'] == nil || sides['+'] == nil) {
		r.fail("the change of %s is cut off", b.path)
	}
	value := func(lines []string) *node {
		switch text := strings.TrimSpace(strings.Join(lines, "\n")); {
		case !typed || text == "":
			return textNode(text)
		case text == "<nil>":
			return &node{text: "null"}
		}
		return r.dyffValue(lines)
	}
	return value(sides['-']), value(sides['+'])
}
