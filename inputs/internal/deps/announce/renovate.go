package announce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

const renovateOpening = "This PR contains the following updates"

var renovateTypes = map[string]string{
	"major": versions.Major, "minor": versions.Minor, "patch": versions.Patch, "digest": versions.Digest,
	"pin": versions.Pin, "pinDigest": versions.Pin, "replacement": versions.Replacement, "rollback": versions.Downgrade,
	"lockFileMaintenance": versions.Lockfile, "lockfileUpdate": "", "bump": "", "": "",
}

// columns maps the headings of the description's and the commit message's tables to what they hold.
var columns = map[string]string{
	"package": "name", "dependency": "name", "name": "name", "type": "role", "update": "type", "change": "change",
	"from": "from", "current value": "from", "to": "to", "new value": "to", "datasource": "datasource",
}

var (
	arrow     = lazy.New(`\s*(?:->|→|➔|=>)\s*`)
	badge     = lazy.New(`/badges/[a-z]+/([a-z-]+)/|badges\.renovateapi\.com/packages/([a-z-]+)/`)
	devRole   = lazy.New(`(?i)^(?:dev|test|.*[-._]dev$|.*\.(?:dev|test)[-.]|dependency-groups)`)
	cutNotice = lazy.New(`^\W*(?:Note|Important|PR body was truncated to here)\W*$`)
	rowSign   = lazy.New(`->|→| (?:major|minor|patch)\b`)
	spacedRow = lazy.New(`^(\S+)(?: \([^)]*\))?(?: (?:->|→) (\S+)(?: \([^)]*\))?)? (?:([A-Za-z][\w.-]*) )??` +
		`(?:(major|minor|patch|digest|pin|pinDigest|replacement|rollback|bump|lockfileUpdate|lockFileMaintenance) )?` +
		`(All locks refreshed|(?:[^A-Za-z\s].*? |\S+ )?(?:->|→) (?:[<>=~^]+ )?\S+(?:,? (?:\|\| \S+|[<>]=? ?\S+))*)`)
)

// renovate reads the first table that has Renovate's headings.
func renovate(text Text, p page) List {
	lines := p.own[:p.head]
	opened := false
	for i, line := range lines {
		opened = opened || strings.Contains(line, renovateOpening)
		if len(line) > 2000 || !opened && !strings.ContainsAny(line, "|\t") {
			continue
		}
		spaced := !strings.ContainsAny(line, "|\t")
		headings := cells(line)
		if spaced {
			headings = strings.Fields(line)
		}
		for j, heading := range headings {
			headings[j] = columns[strings.ToLower(plain(heading))]
		}
		has := func(column string) bool { return slices.Contains(headings, column) }
		if has("change") && (has("name") || has("type")) || has("name") && has("to") && (opened || has("datasource")) {
			rows, end := tableRows(lines[i+1:], line)
			list := renovateTable(text, headings, rows, spaced)
			if len(list.Items) == 0 || endsInCut(text.Body, p, i+1+end) {
				list.Incomplete = cmp.Or(list.Incomplete, "Renovate's table of updates is cut off")
			}
			return list
		}
	}
	return List{}
}

// tableRows returns the rows under a heading, and how many lines they take. A copy
// of a rendered page can have blank lines between them, and none after the last.
func tableRows(lines []string, heading string) (rows []string, end int) {
	for i, line := range lines {
		var isRow bool
		switch {
		case strings.Contains(heading, "|"):
			isRow = strings.Contains(line, "|")
		case strings.TrimSpace(line) == "":
			continue
		case strings.Contains(heading, "\t"):
			isRow = strings.Contains(line, "\t")
		default:
			isRow = spacedRow.Match(strings.TrimSpace(line)) || i == end && rowSign.Match(line)
		}
		if !isRow {
			break
		}
		end = i + 1
		if !isRule(line) {
			rows = append(rows, line)
		}
	}
	return rows, end
}

// endsInCut reports whether Renovate cut the description, and left nothing but
// its notice after so many lines. Old releases cut without a word.
func endsInCut(body string, p page, lines int) bool {
	const limit = 58000
	more := slices.ContainsFunc(p.own[lines:], func(line string) bool {
		return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, ">") && !cutNotice.Match(line)
	})
	return !more && len(p.blocks) == 0 && (strings.Contains(body, "PR body was truncated") || len(body) >= limit)
}

func renovateTable(text Text, headings, rows []string, spaced bool) List {
	list := List{Format: "renovate"}
	group := renovateGroup.First(titleSubject(text.Title))
	for _, line := range rows {
		row := rowOf(line, headings, spaced)
		item, ok := renovateRow(row)
		if !ok || strings.HasPrefix(line, "|") && !strings.HasSuffix(strings.TrimSpace(line), "|") {
			list.Incomplete = "a row of Renovate's table of updates is cut off or cannot be read"
			continue
		}
		item.Group = group
		item.Ecosystem = ecosystems[cmp.Or(row["datasource"], badge.First(line), row["role"])]
		list.Items = append(list.Items, item)
	}
	return list
}

// rowOf returns a row's cells by what they hold. Where only spaces separate them, their shape says which is which.
func rowOf(line string, headings []string, spaced bool) map[string]string {
	row := map[string]string{}
	if !spaced {
		found := cells(line)
		for i, cell := range found[:min(len(found), len(headings))] {
			column, cell := headings[i], plain(cell)
			if column == "" && renovateTypes[cell] != "" && !slices.Contains(headings, "type") {
				column = "type" // under a heading that the repository chose
			}
			row[column] = cell
		}
	} else if m := spacedRow.Groups(strings.TrimSpace(line)); m != nil {
		row = map[string]string{"name": m[1] + " → " + m[2], "role": m[3], "type": m[4], "change": m[5]}
	}
	return row
}

func renovateRow(row map[string]string) (Item, bool) {
	kind, known := renovateTypes[row["type"]]
	if !known {
		kind = versions.Unknown
	}
	if kind == versions.Lockfile || row["change"] == "All locks refreshed" {
		return Item{Type: versions.Lockfile}, true
	}
	item := Item{Type: kind, From: row["from"], To: row["to"], Development: devRole.Match(row["role"]), Indirect: row["role"] == "indirect"}
	names := arrow().Split(row["name"], 2)
	item.Name, _, _ = strings.Cut(names[0], " (")
	if len(names) == 2 && names[1] != "" {
		item.NewName, _, _ = strings.Cut(names[1], " (")
		item.Type = versions.Replacement
	}
	if sides := arrow().Split(row["change"], 2); len(sides) == 2 {
		item.From, item.To = sides[0], sides[1]
	} else if item.To == "" {
		item.To = sides[0]
	}
	if item.Type == "" && item.From == "" && versions.IsDigest(item.To) {
		item.Type = versions.Pin
	}
	return item, item.Name != "" && (item.To != "" || item.Type == versions.Replacement)
}

// ecosystems maps Renovate's datasources and roles, and Dependabot's package managers.
var ecosystems = map[string]string{
	"action": "actions", "github_actions": "actions", "galaxy": "ansible", "galaxy-collection": "ansible",
	"cargo": "cargo", "crate": "cargo", "composer": "composer", "packagist": "composer",
	"docker": "docker", "docker_compose": "docker", "final": "docker", "stage": "docker", "image": "docker", "container": "docker",
	"submodules": "git", "go": "go", "go_modules": "go", "golang": "go", "toolchain": "go",
	"helm": "helm", "chart": "helm", "hex": "hex", "maven": "maven", "gradle": "maven", "sbt-package": "maven",
	"npm": "npm", "npm_and_yarn": "npm", "bun": "npm", "nuget": "nuget", "hook": "pre-commit", "pre_commit": "pre-commit",
	"pub": "pub", "pip": "pypi", "pypi": "pypi", "uv": "pypi", "bundler": "rubygems", "rubygems": "rubygems", "swift": "swift",
	"terraform": "terraform", "terraform-provider": "terraform", "terraform-module": "terraform", "required_provider": "terraform",
}
