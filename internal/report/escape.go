// Package report renders decisions for people: as text, as Markdown and as JSON
// lines. Much of what it shows was written by strangers, and stays text.
package report

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// Plain makes text safe within a line of a terminal or an Actions log, where
// ##[ starts a command wherever it stands. The line must start with our own words.
func Plain(s string) string {
	return strings.ReplaceAll(text.Line(s), "##[", "## [")
}

// JSONLine writes a value as one line.
func JSONLine(w io.Writer, value any) error {
	return writeJSON(w, value, "")
}

// JSONFile writes a value with indents, for people to read and edit.
func JSONFile(w io.Writer, value any) error {
	return writeJSON(w, value, "  ")
}

func writeJSON(w io.Writer, value any, indent string) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(bytes.ReplaceAll(line.Bytes(), []byte("##["), []byte(`#\u0023[`)))
	return err
}

// GitHub finds mentions and references after it has undone Markdown's
// escapes, so those are broken with a zero-width space.
var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

// issueShorthand is GH-2, which GitHub links as it does #2.
var issueShorthand = regexp.MustCompile(`(?i)(gh-)(\d)`)

func escapeMarkdown(s string) string {
	return issueShorthand.ReplaceAllString(markdownEscaper.Replace(s), "$1&#8203;$2")
}

// Escape makes text safe within a line of Markdown on GitHub.
func Escape(s string) string {
	return escapeMarkdown(text.Line(s))
}

var codeSpan = regexp.MustCompile("`[^`<]+`")

// escapeAroundCode is Escape for a policy's remedy, whose code spans it keeps.
func escapeAroundCode(s string) string {
	s = text.Line(s)
	var out strings.Builder
	end := 0
	for _, span := range codeSpan.FindAllStringIndex(s, -1) {
		// Two spans that touch would make a longer run of backticks.
		if end == 0 || span[0] > end {
			out.WriteString(escapeMarkdown(s[end:span[0]]) + s[span[0]:span[1]])
			end = span[1]
		}
	}
	return out.String() + escapeMarkdown(s[end:])
}

// Link returns a Markdown link, or just the label if the address is not a web page's.
func Link(label, address string) string {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" {
		return label
	}
	return "[" + label + "](" + urlEscaper.Replace(u.String()) + ")"
}

var urlEscaper = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60", "[", "%5B", "]", "%5D")
