package announce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/versions"
)

// trailers reads the updated-dependencies blocks of Dependabot's commits. A YAML
// decoder would turn the version 1.10 into a number.
func trailers(messages []string) (items []Item) {
	for _, message := range messages {
		_, block, _ := strings.Cut(message, "\nupdated-dependencies:\n")
		for line := range strings.Lines(block) {
			key, value, ok := strings.Cut(strings.TrimLeft(line, "- "), ":")
			if !ok {
				break
			}
			value = strings.Trim(value, " \n\"'")
			if key == "dependency-name" {
				items = append(items, Item{Name: value})
			}
			if len(items) == 0 {
				break
			}
			switch item := &items[len(items)-1]; key {
			case "dependency-version":
				item.Version = value
			case "dependency-type":
				item.Indirect, item.Development = value == "indirect", value == "direct:development"
			case "dependency-group":
				item.Group = value
			case "update-type":
				if item.Type = strings.TrimPrefix(value, "version-update:semver-"); !slices.Contains([]string{versions.Major, versions.Minor, versions.Patch}, item.Type) {
					item.Type = ""
				}
			}
		}
	}
	return items
}

// withTrailer gives each item what the trailer says of its name, and adds the names that only the trailer has.
func withTrailer(items, trailer []Item) []Item {
	byName := map[string]Item{}
	for _, entry := range trailer {
		name := strings.ToLower(entry.Name)
		// The old text named a Maven artifact without its group.
		for _, key := range []string{name, name[strings.LastIndex(name, ":")+1:]} {
			if other, ok := byName[key]; ok {
				entry.Type = versions.Riskier(versions.Step{Type: entry.Type}, versions.Step{Type: other.Type}).Type
				entry.Indirect, entry.Development = entry.Indirect && other.Indirect, entry.Development && other.Development
			}
			byName[key] = entry
		}
	}
	used := map[string]bool{}
	for i := range items {
		item := &items[i]
		entry := byName[strings.ToLower(item.Name)]
		used[entry.Name] = true
		item.Type = cmp.Or(item.Type, entry.Type)
		item.Indirect, item.Development, item.Group = entry.Indirect, entry.Development, entry.Group
		if versions.Admits("", item.To, entry.Version) {
			item.Version = entry.Version
		}
	}
	for _, entry := range trailer {
		if !used[entry.Name] {
			entry.To = entry.Version
			items = append(items, entry)
		}
	}
	return items
}
