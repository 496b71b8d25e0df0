// Package prose finds what the writer of a Markdown text says in their own
// voice, as opposed to what they quote, paste or hide.
package prose

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var (
	blocks = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	// Within a paragraph, where the block parser does not see them.
	hidden   = regexp.MustCompile(`(?s)<!--.*?-->`)
	codeSpan = regexp.MustCompile("(?s)``.*?``|`[^`]*`")
)

// Paragraphs returns the source of each paragraph, heading and list item that
// is outside quotes, code blocks, HTML blocks and HTML comments.
func Paragraphs(markdown string) (found []string) {
	source := []byte(markdown)
	_ = ast.Walk(blocks.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := node.Kind(); {
		case !entering:
		case kind == ast.KindBlockquote:
			return ast.WalkSkipChildren, nil
		case kind == ast.KindParagraph, kind == ast.KindTextBlock, kind == ast.KindHeading:
			found = append(found, hidden.ReplaceAllString(string(node.Lines().Value(source)), ""))
		}
		return ast.WalkContinue, nil
	})
	return found
}

// WithoutCode removes a paragraph's code spans.
func WithoutCode(paragraph string) string {
	return codeSpan.ReplaceAllString(paragraph, " ")
}

// Commands returns the words after /regate of each line that starts with it.
// A bare /regate has the one word "".
func Commands(markdown string) (commands [][]string) {
	const prefix = "/regate"
	if !strings.Contains(strings.ToLower(markdown), prefix) {
		return nil
	}
	// A paragraph has lost its list and heading marks, so the raw line must start with it too.
	starts := map[string]bool{}
	for line := range strings.Lines(markdown) {
		starts[strings.TrimSpace(hidden.ReplaceAllString(line, ""))] = true
	}
	for _, paragraph := range Paragraphs(markdown) {
		for line := range strings.Lines(paragraph) {
			words := strings.Fields(line)
			if len(words) == 0 || !strings.EqualFold(words[0], prefix) || !starts[strings.TrimSpace(line)] {
				continue
			}
			if len(words) == 1 {
				words = append(words, "")
			}
			commands = append(commands, words[1:])
		}
	}
	return commands
}
