package announce

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

var (
	automergeLine = lazy.New(`^\W*(?::vertical_traffic_light:)?\W*Automerge\W*: *\**(Enabled|Disabled)|^Dependabot will (?:\*\*)?(not)(?:\*\*)? automatically merge`)
	scriptHeading = lazy.New(`(?i)^(?:<details>)?(?:<summary>|#+ )?Install script changes(?:</summary>|$)`)
	scriptName    = lazy.New("<code>([^<]+)</code>|`([^`]+)`|\\b((?:pre|post)(?:install|prepare|publish|pack)|prepare)\\b|\\b(install),? (?:and|script)")
)

// automerge reads what the bot says of merging by itself. Release notes can
// speak in the bot's voice, so any refusal wins.
func automerge(text Text, p page) string {
	said := ""
	for line := range strings.Lines(text.Body) {
		if !strings.Contains(line, "utom") {
			continue
		}
		switch word := automergeLine.First(line); {
		case word == "Enabled" && slices.Contains(p.own, strings.TrimRight(line, "\r\n")):
			said = "enabled"
		case word != "" && word != "Enabled":
			return "disabled"
		}
	}
	if said == "" && strings.Contains(text.Body, "PR body was truncated") {
		return "unknown"
	}
	return said
}

// installScripts gives each of Dependabot's notices of install scripts to the update that it
// follows, or to all of them if that cannot be told.
func installScripts(text Text, items []Item) {
	if !strings.Contains(strings.ToLower(text.Body), "install script changes") {
		return
	}
	listed := map[string]bool{}
	for _, item := range items {
		listed[item.Name] = true
	}
	subject, byName := "", map[string][]string{}
	var ofAll []string
	lines := strings.Split(text.Body, "\n")
	for n, line := range lines {
		line = strings.TrimSpace(line)
		if item, ok := updateLine(line); ok {
			subject = item.Name
		}
		if !scriptHeading.Match(line) {
			continue
		}
		if names := scriptsIn(strings.Join(lines[n:min(len(lines), n+8)], "\n")); listed[subject] {
			byName[subject] = append(byName[subject], names...)
		} else {
			ofAll = append(ofAll, names...)
		}
	}
	ofAll = sortedSet(ofAll)
	for i, item := range items {
		items[i].InstallScripts = sortedSet(slices.Concat(ofAll, byName[item.Name]))
	}
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func scriptsIn(notice string) (names []string) {
	notice, _, _ = strings.Cut(notice, "</details>")
	for _, m := range scriptName().FindAllStringSubmatch(notice, 20) {
		names = append(names, strings.Join(m[1:], ""))
	}
	if names == nil {
		return []string{"unknown"}
	}
	return names
}
