package inputs

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/prose"
	"github.com/regate-dev/regate/internal/lazy"
)

var (
	// The two forms that Prow reads, and the space that people put before the word.
	releaseNote = lazy.New("(?s)(?:Release note\\*\\*:\\s*```(?:[ \t]*release-notes?)?|```[ \t]*release-notes?)(.*?)```")
	noNote      = lazy.New(`(?i)^\W*(none|no)\W*$`)
	closingWord = lazy.New(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+$`)
)

// description reads the release notes and linked issues. In a bot's description
// the links, and all from the first <details> on, are another project's.
func (b *builder) description() {
	body := b.in.PR.Body
	if b.in.PR.TrustedBot {
		body, _, _ = strings.Cut(body, "<details>")
	}
	if strings.Contains(body, "```") {
		for _, match := range releaseNote().FindAllStringSubmatch(prose.WithoutComments(body), -1) {
			note := strings.TrimSpace(match[1])
			b.in.ReleaseNotes = append(b.in.ReleaseNotes, ReleaseNote{
				Text: note, None: noNote.Match(note),
				ActionRequired: strings.Contains(strings.ToLower(note), "action required"),
			})
		}
	}
	if b.in.PR.TrustedBot {
		return
	}
	closes := map[string]bool{}
	for _, paragraph := range prose.Paragraphs(body) {
		plain := prose.WithoutCode(paragraph)
		for _, ref := range prose.Refs(plain, b.in.Repository) {
			closes[ref.Name] = closes[ref.Name] || closingWord.Match(plain[max(0, ref.Start-16):ref.Start])
		}
	}
	for ref, closing := range closes {
		b.in.LinkedIssues = append(b.in.LinkedIssues, LinkedIssue{Ref: ref, Closes: closing})
	}
	slices.SortFunc(b.in.LinkedIssues, func(x, y LinkedIssue) int { return strings.Compare(x.Ref, y.Ref) })
}
