package rendered

import (
	"slices"
	"strconv"
	"strings"
)

// What is out of view takes part in the comparison as an entry of its own, named
// after the edge that hides it. It is equal to itself on the other side, and to
// nothing else.
const (
	hiddenEntries = "\x00entries"
	hiddenKey     = "\x00key"
	everyName     = "\x00every"
	urlGroup      = "\x00urls" // the API group of nonResourceURLs
)

// rule is an RBAC rule.
type rule struct {
	groups, resources, verbs, names []string
	// unlimited is the entry of names that stands for having no resourceNames.
	unlimited string
}

// right is one thing that a rule allows.
type right struct{ group, resource, verb, name string }

// grants returns what the rules allow after the change and did not before.
func (r *reader) grants(kind string, views []view) []Grant {
	grants := []Grant{}
	if kind != "Role" && kind != "ClusterRole" && kind != "" {
		return grants
	}
	had := map[right]bool{}
	for _, v := range views {
		if kind != "" && slices.ContainsFunc(v.after, func(t tree) bool { return t.guessed || t.shape == scalar && t.value != nil }) {
			r.fail("a hunk of a %s starts or ends inside a value, so its rules cannot be read", kind)
		}
		for _, old := range rules(v.before, kind != "") {
			r.expand(old, func(x right) { had[x] = true })
		}
	}
	for _, v := range views {
		for _, now := range rules(v.after, kind != "") {
			var gained []right
			r.expand(now, func(x right) {
				if !covered(had, x, now.unlimited) {
					gained = append(gained, x)
				}
			})
			grants = append(grants, groupRights(gained)...)
		}
	}
	return grants
}

func (r *reader) expand(ru rule, visit func(right)) {
	if len(ru.verbs) == 0 {
		return
	}
	for _, resource := range ru.resources {
		for _, group := range ru.groups {
			for _, verb := range ru.verbs {
				for _, name := range ru.names {
					if !r.spend(64 + len(group) + len(resource) + len(verb) + len(name)) {
						return
					}
					visit(right{group, resource, verb, name})
				}
			}
		}
	}
}

func covered(had map[right]bool, x right, unlimited string) bool {
	groups := []string{x.group, "*"}
	if x.group == urlGroup {
		groups = groups[:1]
	}
	for _, group := range groups {
		for _, resource := range []string{x.resource, "*"} {
			for _, verb := range []string{x.verb, "*"} {
				for _, name := range []string{x.name, everyName, unlimited} {
					if had[right{group, resource, verb, name}] {
						return true
					}
				}
			}
		}
	}
	return false
}

// groupRights turns one rule's rights, which are in order of resource, back into
// rules: one for each set of resources that gain the same.
func groupRights(rights []right) (grants []Grant) {
	var merged []rule
	index := map[string]int{}
	for len(rights) > 0 {
		var ru rule
		resource := rights[0].resource
		for ; len(rights) > 0 && rights[0].resource == resource; rights = rights[1:] {
			ru.groups, ru.verbs, ru.names = append(ru.groups, rights[0].group), append(ru.verbs, rights[0].verb), append(ru.names, rights[0].name)
		}
		ru.groups, ru.verbs, ru.names = distinct(ru.groups), distinct(ru.verbs), distinct(ru.names)
		key := strings.Join(slices.Concat(ru.groups, []string{"\x01"}, ru.verbs, []string{"\x01"}, ru.names), "\x02")
		if _, ok := index[key]; !ok {
			index[key], merged = len(merged), append(merged, ru)
		}
		merged[index[key]].resources = append(merged[index[key]].resources, resource)
	}
	for _, ru := range merged {
		grants = append(grants, ru.grant())
	}
	return grants
}

func (ru rule) grant() Grant {
	g := Grant{NonResourceURLs: []string{}, Unseen: []string{}}
	seen := func(field string, entries []string) []string {
		if field != "" && slices.ContainsFunc(entries, func(s string) bool { return hasPrefix(s, hiddenEntries, hiddenKey) }) {
			g.Unseen = append(g.Unseen, field)
		}
		return slices.DeleteFunc(append([]string{}, entries...), func(s string) bool { return hasPrefix(s, "\x00") })
	}
	if slices.Contains(ru.groups, urlGroup) {
		g.NonResourceURLs, ru.resources = seen("", ru.resources), nil
	}
	g.APIGroups, g.Resources = seen("api_groups", ru.groups), seen("resources", ru.resources)
	g.Verbs, g.ResourceNames = seen("verbs", ru.verbs), seen("", ru.names)
	return g
}

func distinct(entries []string) []string {
	slices.Sort(entries)
	return slices.Compact(entries)
}

// rules finds the RBAC rules in one side of a view. Unless the object is known
// to be a role, only what looks like a rule counts.
func rules(trees []tree, role bool) (found []rule) {
	var nodes []*node
	if cut := cutRule(trees, role); cut != nil {
		nodes = append(nodes, cut)
	}
	for _, t := range trees {
		items := t.node
		if t.rooted || role && t.shape == mapping {
			items = t.get("rules")
		}
		if items != nil && items.shape == list {
			for _, item := range items.children {
				if t.rooted && role || isRule(item) {
					nodes = append(nodes, item)
				}
			}
		}
	}
	for _, n := range nodes {
		ru := rule{entries(n, "apiGroups"), entries(n, "resources"), entries(n, "verbs"), entries(n, "resourceNames"), everyName}
		if n.open != 0 {
			ru.unlimited = hiddenKey + strconv.Itoa(n.open)
		}
		if len(ru.names) == 0 {
			ru.names = []string{everyName}
		}
		if n.get("nonResourceURLs") != nil {
			found = append(found, rule{[]string{urlGroup}, entries(n, "nonResourceURLs"), ru.verbs, []string{everyName}, everyName})
			if n.get("resources") == nil {
				continue
			}
		}
		found = append(found, ru)
	}
	return found
}

func isRule(n *node) bool {
	// An admission webhook's rules have operations in the place of verbs.
	return n.get("operations") == nil && n.get("apiVersions") == nil && slices.ContainsFunc(n.children, func(kid *node) bool {
		return kid.shape != mapping && slices.Contains([]string{"apiGroups", "resources", "verbs", "resourceNames", "nonResourceURLs"}, kid.key) &&
			(kid.shape == list || kid.key != "resources")
	})
}

// entries returns one of a rule's lists.
func entries(ru *node, key string) (found []string) {
	n := ru.get(key)
	switch {
	case n == nil && ru.open != 0:
		return []string{hiddenKey + strconv.Itoa(ru.open)}
	case n == nil:
		return nil
	case n.open != 0, key == "verbs" && n.shape == scalar: // a rule must have verbs, so the diff ends here
		found = append(found, hiddenEntries+strconv.Itoa(n.open))
	}
	for _, kid := range n.children {
		if kid.value != nil {
			found = append(found, kid.text)
		} else if kid.open == 0 {
			found = append(found, "") // Kubernetes reads null so
		}
	}
	return distinct(found)
}

// cutRule puts together the rule that a hunk starts in: the end of a list whose
// key is out of view, then the keys that follow it.
func cutRule(trees []tree, role bool) *node {
	if len(trees) == 0 || trees[0].rooted {
		return nil
	}
	first, cut := trees[0], &node{shape: mapping, open: trees[0].open}
	keyless := first.shape == list && len(first.children) > 0 && first.children[0].shape == scalar
	if keyless {
		trees = trees[1:]
	}
	if len(trees) > 0 && !trees[0].rooted && trees[0].shape == mapping {
		if !isRule(trees[0].node) && (!role || trees[0].get("resources") == nil) {
			return nil
		}
		cut.children = slices.Clone(trees[0].children)
	}
	if len(cut.children) == 0 && (!keyless || !role && first.indent > 4) {
		return nil // in other kinds, lists of words lie deeper
	}
	if keyless {
		start := *first.node
		start.key = guessKey(&start, cut)
		cut.children = append(cut.children, &start)
	}
	return cut
}

// guessKey names a rule's list from its entries and from the keys after it.
func guessKey(items, rest *node) string {
	hasEntry := func(test func(string) bool) bool {
		return slices.ContainsFunc(items.children, func(kid *node) bool { return test(kid.text) })
	}
	switch {
	case rest.get("verbs") == nil && hasEntry(isVerb):
		return "verbs"
	case hasEntry(func(s string) bool { return hasPrefix(s, "/") }):
		return "nonResourceURLs"
	case rest.get("resources") == nil && !hasEntry(isNoResource):
		return "resources"
	case rest.get("apiGroups") == nil && hasEntry(func(s string) bool { return s == "" || s == "*" || s == "apps" || strings.Contains(s, ".") }):
		return "apiGroups"
	}
	return "resourceNames"
}

// isNoResource tells names and API groups from resources, which are plural words.
func isNoResource(s string) bool {
	resource, _, _ := strings.Cut(s, "/")
	return resource != "*" && (!strings.HasSuffix(resource, "s") || strings.ContainsAny(resource, "-.:"))
}

func isVerb(s string) bool {
	switch s {
	case "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "escalate", "bind", "impersonate":
		return true
	}
	return false
}
