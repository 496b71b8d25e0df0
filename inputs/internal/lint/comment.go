package lint

import (
	"slices"
	"strings"
)

// Comment is a Markdown text, taken apart into lines.
type Comment struct {
	// lines has every line that is not blank, trimmed. own has those that the
	// comment says itself: outside quotes, code blocks and HTML comments.
	lines, own []string
	markers    []string
}

// NewComment reads Markdown with LF line ends.
func NewComment(body string) Comment {
	var c Comment
	var fence string
	var hidden bool
	var exposed []string // lines that are not in a quote or an indented block
	for raw := range strings.Lines(body) {
		line := strings.TrimSpace(raw)
		if line == "" {
			continue
		}
		c.lines = append(c.lines, line)
		quoted := line[0] == '>' || strings.HasPrefix(raw, "    ") || raw[0] == '\t'
		if quoted {
			exposed = append(exposed, "")
		} else {
			exposed = append(exposed, line)
		}
		switch {
		case hidden:
			hidden = !strings.Contains(line, "-->")
		case quoted:
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "<!--"):
			hidden = !strings.Contains(line, "-->")
		default:
			if fence = openingFence(line); fence == "" {
				c.own = append(c.own, line)
			}
		}
	}
	c.markers = outerComments(exposed)
	return c
}

// openingFence returns what closes the code block that line opens, or "".
func openingFence(line string) string {
	rest := strings.TrimLeft(line, line[:1])
	fence := line[:len(line)-len(rest)]
	if strings.HasPrefix(fence, "~~~") || strings.HasPrefix(fence, "```") && !strings.Contains(rest, "`") {
		return fence
	}
	return ""
}

// outerComments returns the HTML comments that open and close a text. A log
// in the middle cannot add to them, nor hide them by leaving a fence open.
func outerComments(lines []string) []string {
	isComment := func(line string) bool { return strings.HasPrefix(line, "<!--") && strings.HasSuffix(line, "-->") }
	first, last := 0, len(lines)
	for first < last && isComment(lines[first]) {
		first++
	}
	for first < last && isComment(lines[last-1]) {
		last--
	}
	return slices.Concat(lines[:first], lines[last:])
}

// Marker returns the hidden markers by which a poster finds its comment again.
func (c Comment) Marker() string {
	return strings.Join(c.markers, "\n")
}

// OwnText returns what the comment says outside quotes, code and HTML comments.
func (c Comment) OwnText() string {
	return strings.Join(c.own, "\n")
}

func (c Comment) marked(prefix string) bool {
	return anyStartsWith(c.markers, prefix)
}

// summary reads a tool's summary from its heading on. A summary that follows
// other text and lacks the tool's marker may be a repeat of an earlier one, so
// only its errors count.
func (c Comment) summary(format, marker string, isHeading func(string) bool, read func(r *Report, own []string)) (Report, bool) {
	r := Report{Name: format, Format: format, Complete: true}
	start, marked := slices.IndexFunc(c.own, isHeading), c.marked(marker)
	if start < 0 {
		r.fail("the comment has %s's marker but no summary", format)
		return r, marked
	}
	if before := strings.Join(c.own[:start], "\n"); leavesOpen(before, "blockquote") || leavesOpen(before, "pre") {
		return Report{}, false
	}
	read(&r, c.own[start:])
	return r, start == 0 || marked || r.Errors > 0
}

func leavesOpen(html, tag string) bool {
	return strings.LastIndex(html, "<"+tag) > strings.LastIndex(html, "</"+tag)
}

func anyStartsWith(lines []string, prefixes ...string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	})
}

// table calls row for each row of the first table whose first column has that
// name, until the rows end or a section starts. cell takes a column's name.
func table(lines []string, firstColumn string, row func(cell func(column string) string)) {
	start := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "<details") || strings.Contains(line, "|") && cells(line)[0] == firstColumn
	})
	if start < 0 || strings.HasPrefix(lines[start], "<details") {
		return
	}
	columns := map[string]int{}
	for i, name := range cells(lines[start]) {
		columns[name] = i
	}
	for _, line := range lines[start+1:] {
		if !strings.Contains(line, "|") {
			return
		}
		if strings.Trim(line, "|-: ") == "" {
			continue
		}
		values := cells(line)
		row(func(column string) string {
			if i, ok := columns[column]; ok && i < len(values) {
				return values[i]
			}
			return ""
		})
	}
}

func cells(line string) []string {
	values := strings.Split(strings.TrimPrefix(line, "|"), "|")
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
	}
	return values
}

// link takes a cell apart that may be a link, bold or code.
func link(cell string) (label, target string) {
	label, target, _ = strings.Cut(cell, "](")
	return strings.Trim(label, "[*` "), strings.TrimSuffix(target, ")")
}
