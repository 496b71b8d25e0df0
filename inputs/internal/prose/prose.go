// Package prose finds what the writer of a Markdown text says in their own
// voice, as opposed to what they quote, paste or hide.
package prose

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/regate-dev/regate/internal/lazy"
)

var (
	blockParser = sync.OnceValue(func() parser.Parser {
		parsers := parser.DefaultBlockParsers()
		for i, p := range parsers {
			// The parser of paragraphs has no trigger, and must take whatever is left.
			if block := p.Value.(parser.BlockParser); block.Trigger() != nil {
				parsers[i].Value = depthLimited{block}
			}
		}
		return parser.NewParser(parser.WithBlockParsers(parsers...))
	})
	// Within a paragraph, where the block parser does not see them.
	htmlComment = lazy.New(`(?s)<!--.*?-->`)
	codeSpan    = lazy.New("(?s)``.*?``|`[^`]*`")
	// Markdown between these tags is parsed as if they were not there.
	enclosingTag = lazy.New(`(?i)<(/?)(blockquote|details)\b`)
	ticked       = lazy.New(`^\s*(?:[-*+]\s*)?(?:\[[xX]\]|✅|✔|☑|:white_check_mark:|:heavy_check_mark:)`)
)

// maxDepth bounds the nesting of quotes and lists, which goldmark reads in quadratic time.
const maxDepth = 100

// depthLimited leaves what is nested deeper than maxDepth as text.
type depthLimited struct{ parser.BlockParser }

func (p depthLimited) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	// A list that is open needs its items.
	if depth > maxDepth && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

// block is a paragraph, a heading or the text of a list item.
type block struct {
	source string
	item   bool // it is in a list
	// ignored is true inside <details>, where people paste other projects' text,
	// and in or below a ticked list item.
	ignored bool
}

func blocks(markdown string) (found []block) {
	source := []byte(markdown)
	open := map[string]int{}
	var items []bool // for each enclosing list item, whether it is ticked
	_ = ast.Walk(blockParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := node.Kind(); {
		case kind == ast.KindListItem && entering:
			first := node.FirstChild()
			items = append(items, first != nil && ticked().Match(first.Lines().Value(source)))
		case kind == ast.KindListItem:
			items = items[:len(items)-1]
		case !entering:
		case kind == ast.KindBlockquote:
			return ast.WalkSkipChildren, nil
		case kind == ast.KindHTMLBlock:
			for _, tag := range enclosingTag().FindAllStringSubmatch(WithoutComments(string(node.Lines().Value(source))), -1) {
				name := strings.ToLower(tag[2])
				if tag[1] == "" {
					open[name]++
				} else if open[name] > 0 {
					open[name]--
				}
			}
		case open["blockquote"] > 0:
		case kind == ast.KindParagraph, kind == ast.KindTextBlock, kind == ast.KindHeading:
			found = append(found, block{
				source: WithoutComments(string(node.Lines().Value(source))),
				item:   len(items) > 0, ignored: open["details"] > 0 || slices.Contains(items, true),
			})
		}
		return ast.WalkContinue, nil
	})
	return found
}

// WithoutComments removes HTML comments, in which templates keep their examples.
func WithoutComments(s string) string {
	if !strings.Contains(s, "<!--") {
		return s
	}
	return htmlComment().ReplaceAllString(s, "")
}

// Paragraphs returns the source of each paragraph, heading and list item that
// is outside quotes, code blocks, HTML blocks and HTML comments.
func Paragraphs(markdown string) (found []string) {
	for _, b := range blocks(markdown) {
		found = append(found, b.source)
	}
	return found
}

// WithoutCode removes a paragraph's code spans.
func WithoutCode(paragraph string) string {
	return codeSpan().ReplaceAllString(paragraph, " ")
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
		starts[strings.TrimSpace(WithoutComments(line))] = true
	}
	for _, paragraph := range Paragraphs(markdown) {
		// A line that starts inside a code span is code.
		paragraph = codeSpan().ReplaceAllStringFunc(paragraph, func(span string) string { return strings.ReplaceAll(span, "\n", " ") })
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
