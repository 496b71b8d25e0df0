// Package announce reads the updates that a dependency bot lists in its own
// part of a pull request's text. Release notes quote other bots, so they are
// never read for updates. Start at [Read].
package announce

import (
	"cmp"
	"html"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// Text is what a bot wrote.
type Text struct {
	Author, Title, Body, Branch string
	// Messages are those of the bot's own commits.
	Messages []string
	// Signed is true if every commit has a verified signature.
	Signed bool
}

// List is what a bot announced.
type List struct {
	// Format is dependabot, renovate, pre-commit-ci, scala-steward, snyk or "".
	Format string
	Items  []Item
	// Immortal is true if Renovate will open the pull request again once it is closed.
	Immortal bool
	// Automerge is enabled, disabled, unknown or "", as the bot says of merging by itself.
	Automerge string
	// Incomplete says why Items may not be all; it is empty if they are.
	Incomplete string
}

// Item is one announced update. What the bot does not say is empty.
type Item struct {
	Name, From, To string
	// NewName is the dependency that replaces it.
	NewName string
	// Type is the bot's word, as one of the types of package versions.
	Type                       string
	Ecosystem, Group, Version  string
	Indirect, Development      bool
	Security, NotesBreaking    bool
	Advisories, InstallScripts []string
}

// Read recognises the format from the text, since a bot can run under any login.
func Read(text Text) List {
	p := split(text.Body)
	var list List
	for _, read := range []func(Text, page) List{renovate, preCommit, dependabot, byTitle} {
		if list = read(text, p); len(list.Items) > 0 || list.Incomplete != "" {
			break
		}
	}
	list.Format = cmp.Or(list.Format, guessFormat(text))
	list.Immortal = list.Format == "renovate" && immortal.Match(text.Body)
	list.Items = distinct(list.Items)
	list.Automerge = automerge(text, p)
	annotate(text, p, list)
	installScripts(text, list.Items)
	return list
}

var immortal = lazy.New(`(?m)^(?:👻|:ghost:)\S* \**Immortal\**:`)

func guessFormat(text Text) string {
	signs := strings.ToLower(text.Author + " " + text.Branch)
	for _, sign := range [][2]string{
		{"dependabot", "dependabot"}, {"renovate", "renovate"}, {"pre-commit-ci", "pre-commit-ci"}, {"steward", "scala-steward"}, {"snyk", "snyk"},
	} {
		if strings.Contains(signs, sign[0]) {
			return sign[1]
		}
	}
	for _, sign := range [][2]string{{"<!--renovate-debug:", "renovate"}, {"Scala Steward", "scala-steward"}, {"Snyk has created this PR", "snyk"}} {
		if strings.Contains(text.Body, sign[0]) {
			return sign[1]
		}
	}
	return ""
}

// distinct merges the items that a bot repeats for each directory or role.
func distinct(items []Item) (kept []Item) {
	seen := map[[4]string]int{}
	for _, item := range items {
		key := [4]string{item.Name, item.From, item.To, item.Type}
		i, ok := seen[key]
		if !ok {
			seen[key] = len(kept)
			kept = append(kept, item)
			continue
		}
		kept[i].Development = kept[i].Development && item.Development
		kept[i].Indirect = kept[i].Indirect && item.Indirect
	}
	return kept
}

var (
	image = lazy.New(`!\[[^\]]*\]\([^)]*\)`)
	link  = lazy.New(`\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:[^()\s]|\([^()\s]*\))*\)`)
)

// plain returns a line of Markdown as it reads on the page.
func plain(markdown string) string {
	if strings.Contains(markdown, "](") {
		markdown = link().ReplaceAllString(image().ReplaceAllString(markdown, ""), "$1")
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '`' || r == '\u200b' {
			return -1
		}
		return r
	}, html.UnescapeString(markdown)))
}

// cells splits a row of a Markdown table, or of one copied from a page with tabs.
func cells(row string) []string {
	if row = strings.Trim(row, " "); !strings.HasPrefix(row, "|") {
		return strings.Split(row, "\t")
	}
	const bar = "\x00"
	found := strings.Split(strings.TrimSuffix(strings.ReplaceAll(row[1:], `\|`, bar), "|"), "|")
	var joined []string
	for _, cell := range found {
		cell = strings.ReplaceAll(cell, bar, "|")
		// Older tables do not escape the bars of a range, which is then an open code span.
		if last := len(joined) - 1; last >= 0 && len(found) < 64 && strings.Count(joined[last], "`")%2 == 1 {
			joined[last] += "|" + cell
		} else {
			joined = append(joined, cell)
		}
	}
	return joined
}

func isRule(row string) bool {
	return strings.Contains(row, "-") && strings.Trim(row, "|-: ") == ""
}
