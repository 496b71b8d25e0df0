package prose

import (
	"cmp"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// Ref is a mention of an issue or pull request.
type Ref struct {
	// Name is owner/repo#N.
	Name string
	// Start and End are its offsets in the text.
	Start, End int
}

const repository = `([A-Za-z0-9][\w-]*/[\w.-]+)`

var reference = lazy.New(
	`https?://(?:www\.|redirect\.)?github\.com/` + repository + `/(?:issues|pull)/([1-9]\d{0,8})\b(?:[/#?][\w/#?=&-]*)?` +
		`|(?:^|[^\w/&.-])(` + repository + `?#([1-9]\d{0,8}))\b`)

// Refs finds the URLs, owner/repo#N and #N in a text. A bare #N belongs to home.
func Refs(text, home string) (refs []Ref) {
	for _, at := range reference().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string {
			if at[2*n] < 0 {
				return ""
			}
			return text[at[2*n]:at[2*n+1]]
		}
		if group(1) != "" {
			refs = append(refs, Ref{Name: group(1) + "#" + group(2), Start: at[0], End: at[1]})
		} else {
			refs = append(refs, Ref{Name: cmp.Or(group(4), home) + "#" + group(5), Start: at[6], End: at[7]})
		}
	}
	return refs
}

// shortPath is a link whose writer left out the scheme, or the host too.
var shortPath = lazy.New(`(^|[^\w/.-])(?:(?:www\.)?github\.com/)?` + repository + `/(?:issues|pull)/(\d+)`)

var quoteMarks = lazy.New(`(?m)^(?: {0,3}> ?)+`)

// Links returns the issues and pull requests that a text names with their
// repository, outside code blocks, as owner/repo#N. Quotes count, since a reply
// often quotes the link that it agrees with.
func Links(markdown string) (names []string) {
	if !strings.Contains(markdown, "/") {
		return nil
	}
	for _, paragraph := range Paragraphs(quoteMarks().ReplaceAllString(markdown, "")) {
		for _, ref := range Refs(shortPath().ReplaceAllString(paragraph, "$1$2#$3"), "") {
			if !strings.HasPrefix(ref.Name, "#") {
				names = append(names, ref.Name)
			}
		}
	}
	return names
}
