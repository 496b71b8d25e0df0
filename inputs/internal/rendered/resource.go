package rendered

import (
	"cmp"
	"strings"
)

// The values of Resource.Change and Field.Change.
const (
	added     = "added"
	removed   = "removed"
	modified  = "modified"
	unchanged = "unchanged"
)

// Resource is a changed Kubernetes object.
type Resource struct {
	Report    string         `json:"report" jsonschema:"The name of the report that shows it."`
	Kind      string         `json:"kind" jsonschema:"Its kind; empty if the diff does not show it."`
	Namespace string         `json:"namespace" jsonschema:"Its namespace; empty for a built-in cluster-wide kind, or if the diff does not show it."`
	Name      string         `json:"name" jsonschema:"Its name; empty if the diff does not show it."`
	Title     string         `json:"title" jsonschema:"What to call it in a message, such as Deployment apps/web."`
	Parent    string         `json:"parent" jsonschema:"What renders it, such as HelmRelease apps/web, Kustomization flux-system/apps, Release web or Application web; empty if the diff does not say."`
	Change    string         `json:"change" enum:"added,removed,modified" jsonschema:"added, removed or modified. A new name or kind is one object removed and one added."`
	Shown     string         `json:"shown" enum:"whole,part,none" jsonschema:"How much of it the diff shows: whole, part, or none if it is only named."`
	Object    map[string]any `json:"object" jsonschema:"The manifest after the change, or before it for a removed object. Empty unless shown is whole. A Secret's values are left out."`
	Fields    []Field        `json:"fields" jsonschema:"The values that change: all that are shown of an added object, none of a removed one. A list item that is removed whole appears as its name alone."`
	Unchanged []Field        `json:"unchanged" jsonschema:"The values of a modified object that are shown and stay the same."`
	Images    []Image        `json:"images" jsonschema:"The container images that change."`
	Grants    []Grant        `json:"grants" jsonschema:"The rights that a Role or ClusterRole gains: what its rules allow now, less what the rules shown allowed before."`
}

func (resource *Resource) title() string {
	if resource.Name != "" {
		return cmp.Or(resource.Kind, "the object") + " " + strings.TrimPrefix(resource.Namespace+"/"+resource.Name, "/")
	}
	return strings.TrimSuffix("an unnamed "+cmp.Or(resource.Kind, "object")+" of "+resource.Parent, " of ")
}

// Field is one value in a manifest.
type Field struct {
	Path   []string `json:"path" jsonschema:"The keys that lead to it, without positions in lists. Unless rooted, it starts at the first key in view."`
	Key    string   `json:"key" jsonschema:"The last key of path; empty for an item of a list whose key is out of view."`
	Rooted bool     `json:"rooted" jsonschema:"Whether path starts at the top of the manifest."`
	Item   string   `json:"item" jsonschema:"The name of the innermost named list item that holds it, such as a container or a volume; empty if none is in view."`
	Hunk   int      `json:"hunk" jsonschema:"Which of the object's hunks shows it, from 0. Equal paths that are not rooted may lie far apart, unless their hunk is the same."`
	Change string   `json:"change" enum:"added,removed,modified,unchanged" jsonschema:"added, removed, modified or unchanged."`
	Before string   `json:"before" jsonschema:"The old value as text, such as true, 0, null or {}; empty if it is added."`
	After  string   `json:"after" jsonschema:"The new value as text; empty if it is removed."`
}

// Image is a change of a container's image.
type Image struct {
	Container string `json:"container" jsonschema:"The container's name; empty if it is out of view."`
	Before    string `json:"before" jsonschema:"The old image; empty for a new container."`
	After     string `json:"after" jsonschema:"The new image; empty for a removed container."`
}

// Grant is the part of an RBAC rule that is new.
type Grant struct {
	APIGroups       []string `json:"api_groups" jsonschema:"The API groups; the core group is the empty string."`
	Resources       []string `json:"resources" jsonschema:"The resources."`
	ResourceNames   []string `json:"resource_names" jsonschema:"The names that it is limited to; empty if no limit is shown."`
	NonResourceURLs []string `json:"non_resource_urls" jsonschema:"The URL paths, for a rule that is not about resources."`
	Verbs           []string `json:"verbs" jsonschema:"The verbs."`
	Unseen          []string `json:"unseen" jsonschema:"Which of api_groups, resources and verbs may have more entries, out of view."`
}
