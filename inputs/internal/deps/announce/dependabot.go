package announce

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

var (
	bumps       = lazy.New(`^Bumps (\S+) from (\S+) to (\S+?)\.?(?:\s|$)`)
	updates     = lazy.New(`^(?:Updates|Updated|Pinned) (\S+)(?: from (.+?))? (?:to|at) (.+?)(?: indirectly via \S+?)?\.?$`)
	removes     = lazy.New(`^Remove[sd] (\S+?)\.?$`)
	directory   = lazy.New(`^- /\S*: (\S+) → (\S+)$`)
	across      = lazy.New(`^Bumps (\S+) across \d+ director`)
	groupLine   = lazy.New(`^Bumps the (\S+) group.*? with \d+ updates?(?: in the .+? director\w+)?:(.*?)\.?$`)
	groupTitle  = lazy.New(`(?i)\bthe (\S+) group\b`)
	countTitle  = lazy.New(`(?i) with (\d{1,6}) updates?\b| and (\d{1,6}) others?\b`)
	coupled     = lazy.New(`(?i)^bump ((?:\S+, )*\S+ and \S+)(?: in \S+)?$`)
	listSep     = lazy.New(`,? and |, `)
	managerHint = lazy.New(`[?&]package-manager=(\w+)`)
)

// dependabot takes the union of the opening, the table, the Updates lines and
// the commit trailer: each of them can be cut off, or can undercount.
func dependabot(text Text, p page) List {
	opening, listed, named := dependabotBody(p)
	trailer := trailers(text.Messages)
	title := titleSubject(text.Title)
	if len(listed) == 0 {
		listed = opening
	}
	if len(listed) == 0 && len(trailer) > 0 {
		listed = titleItems(title)
	}
	counted := groupTitle.Match(title) && countTitle.Match(title)
	if len(listed)+len(trailer)+len(named) == 0 && !counted {
		return List{}
	}
	list := List{Format: "dependabot", Items: withTrailer(listed, trailer)}
	if len(trailer) == 0 {
		list.Format = cmp.Or(guessFormat(text), list.Format)
	}
	branch := append(strings.Split(text.Branch, "/"), "")
	ecosystem := ecosystems[branch[1]]
	names := map[string]bool{}
	for i := range list.Items {
		item := &list.Items[i]
		item.Ecosystem, item.Group = ecosystem, cmp.Or(item.Group, groupTitle.First(title))
		if len(list.Items) == 1 && ecosystem == "" {
			item.Ecosystem = ecosystems[managerHint.First(text.Body)]
		}
		names[strings.ToLower(item.Name)] = true
	}
	if both := coupled.First(title); both != "" && !countTitle.Match(title) {
		named = append(named, listSep().Split(both, -1)...)
	}
	list.Incomplete = cmp.Or(missingUpdates(title, names, named), overcounted(p, len(names)))
	if strings.HasSuffix(strings.TrimSpace(text.Body), "_Description has been truncated_") && len(names) > 1 && len(trailer) == 0 && !countTitle.Match(title) {
		list.Incomplete = "Dependabot's description is cut off, and nothing else says how many updates there are"
	}
	return list
}

// missingUpdates checks the names that have an update against the title's count, and the names that are only mentioned.
func missingUpdates(title string, names map[string]bool, named []string) string {
	if m := countTitle.Groups(title); m != nil {
		want, _ := strconv.Atoi(m[1] + m[2])
		if m[2] != "" {
			want++
		}
		if len(names) != want {
			return fmt.Sprintf("the title counts %d updates, but Dependabot lists %d", want, len(names))
		}
	}
	for _, name := range named {
		if !names[strings.ToLower(name)] {
			return "Dependabot names " + name + ", but not its versions"
		}
	}
	return ""
}

// overcounted checks a group's opening sentences, which may count too few but never too many.
func overcounted(p page, listed int) string {
	for _, line := range p.own[:p.head] {
		if !strings.HasPrefix(line, "Bumps the ") {
			continue
		}
		if want, _ := strconv.Atoi(countTitle.First(line)); want > listed {
			return fmt.Sprintf("the description counts %d updates, but Dependabot lists %d", want, listed)
		}
	}
	return ""
}

// dependabotBody returns the update of a single opening sentence, those that are
// listed one by one, and the names that a group's opening mentions.
func dependabotBody(p page) (opening, listed []Item, named []string) {
	var subject string
	var table []Item
	inTable, detailed := false, map[string]bool{}
	for i, raw := range p.own {
		// In a copy of a rendered page, what follows the head may be release notes.
		unsure := i >= p.head && len(p.blocks) == 0
		if item, ok := updateLine(raw); ok && (!unsure || detailed[item.Name]) {
			listed = append(listed, item)
			continue
		}
		if i >= p.head || len(raw) > 20000 {
			continue
		}
		line, row := plain(raw), cells(raw)
		if m := bumps.Groups(line); m != nil && opening == nil {
			opening = []Item{{Name: m[1], From: m[2], To: m[3]}}
		} else if m := groupLine.Groups(line); m != nil && m[2] != "" {
			for _, name := range listSep().Split(strings.TrimSpace(m[2]), -1) {
				named, detailed[name] = append(named, name), true
			}
		} else if m := directory.Groups(line); m != nil && subject != "" {
			listed = append(listed, Item{Name: subject, From: m[1], To: m[2]})
		}
		subject = cmp.Or(subject, across.First(line))
		if inTable = len(row) == 3 && (inTable || plain(row[0]) == "Package" && plain(row[1]) == "From"); inTable && !isRule(raw) && plain(row[1]) != "From" {
			table, detailed[plain(row[0])] = append(table, Item{Name: plain(row[0]), From: plain(row[1]), To: plain(row[2])}), true
		}
	}
	return opening, withTable(listed, table), named
}

// withTable adds the rows that no Updates line repeats, and the old versions that those lines leave out.
func withTable(listed, table []Item) []Item {
	from, seen := map[[2]string]string{}, map[[3]string]bool{}
	for _, row := range table {
		from[[2]string{row.Name, row.To}] = row.From
	}
	for i, item := range listed {
		listed[i].From = cmp.Or(item.From, from[[2]string{item.Name, item.To}])
		seen[[3]string{item.Name, listed[i].From, item.To}] = true
		seen[[3]string{item.Name, item.Type}] = true
	}
	return append(listed, slices.DeleteFunc(table, func(row Item) bool {
		return seen[[3]string{row.Name, row.From, row.To}] || seen[[3]string{row.Name, versions.Removal}]
	})...)
}

// updateLine reads "Updates `N` from A to B" and its like.
func updateLine(raw string) (Item, bool) {
	raw = strings.TrimPrefix(raw, "📦 ")
	if strings.HasPrefix(raw, "- Updated ") || strings.HasPrefix(raw, "- Pinned ") { // NuGet
		raw = raw[2:]
	}
	if !strings.HasPrefix(raw, "Update") && !strings.HasPrefix(raw, "Remove") && !strings.HasPrefix(raw, "Pinned ") {
		return Item{}, false
	}
	line := strings.TrimRight(plain(raw), " ⚠\ufe0f")
	if m := updates.Groups(line); m != nil && strings.ContainsAny(m[3], "0123456789") {
		return Item{Name: m[1], From: m[2], To: m[3]}, true
	}
	name := removes.First(line)
	return Item{Name: name, Type: versions.Removal}, name != ""
}
