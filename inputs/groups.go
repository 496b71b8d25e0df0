package inputs

import (
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// Group is a team or an organisation.
type Group struct {
	Name    string   `json:"name" jsonschema:"The team as org/team, or the organisation, in lower case."`
	Members []string `json:"members" jsonschema:"Its members who take part in the pull request, those of nested teams included."`
}

// groups lists the snapshot's teams and organisations, and notes those that the
// policy names and the snapshot lacks.
func (b *builder) groups() {
	for _, groups := range []map[string][]string{b.snap.Teams, b.snap.Organizations} {
		for name, members := range groups {
			name = groupName(name)
			if members != nil {
				b.members[name] = append(b.members[name], members...)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.members)) {
		b.in.Groups = append(b.in.Groups, Group{Name: name, Members: slices.Compact(slices.Sorted(slices.Values(b.members[name])))})
	}
	for _, name := range b.opts.Groups {
		if members, ok := b.members[groupName(name)]; ok {
			for _, login := range members {
				b.inNamedGroup[strings.ToLower(login)] = true
			}
			continue
		}
		key := "organizations"
		if strings.Contains(name, "/") {
			key = "teams"
		}
		b.addUnknown(key, "the members of %s are not known: the snapshot's %q lacks it", name, key)
	}
}

func groupName(name string) string {
	return strings.ToLower(strings.TrimPrefix(name, "@"))
}

// isNamedByPolicy reports whether the policy names a person, by login, permission or group.
func (b *builder) isNamedByPolicy(login string) bool {
	return text.ContainsFold(b.opts.People, login) || slices.Contains(b.opts.People, b.permission(login)) || b.inNamedGroup[strings.ToLower(login)]
}

// teamName returns a team of the repository's owner as org/team.
func (b *builder) teamName(team RawTeam) string {
	owner, _, _ := strings.Cut(b.in.Repository, "/")
	return owner + "/" + team.Slug
}
