package rendered

import (
	"cmp"
	"slices"
	"strings"
)

// line is a line of a diff.
type line struct {
	sign byte // '+', '-' or ' '
	text string
}

// hunk is a run of consecutive lines.
type hunk struct {
	lines []line
	// first and last say that it is known to reach that end of the manifest.
	first, last bool
}

// side returns the lines before ('-') or after ('+') the change.
func (h hunk) side(sign byte) (lines []string) {
	for _, l := range h.lines {
		if l.sign == sign || l.sign == ' ' {
			lines = append(lines, l.text)
		}
	}
	return lines
}

// change tells from the signs alone what happens to the hunks' object.
func change(hunks []hunk) string {
	signs := map[byte]bool{}
	for _, h := range hunks {
		for _, l := range h.lines {
			signs[l.sign] = signs[l.sign] || !isBlank(l.text)
		}
	}
	switch {
	case signs[' '] || signs['+'] == signs['-']:
		return modified
	case signs['+']:
		return added
	}
	return removed
}

// view is one stretch of a manifest, before and after the change.
type view struct{ before, after []tree }

type identity struct{ kind, namespace, name string }

// named makes an identity from a kind and "namespace/name" or "name".
func named(kind, name string) identity {
	if namespace, name, ok := strings.Cut(name, "/"); ok {
		return identity{kind, namespace, name}
	}
	return identity{kind, "", name}
}

// or fills in what id lacks.
func (id identity) or(other identity) identity {
	return identity{cmp.Or(id.kind, other.kind), cmp.Or(id.namespace, other.namespace), cmp.Or(id.name, other.name)}
}

// identify returns what the trees show of their manifest's identity.
func identify(trees []tree) (id identity) {
	for _, t := range trees {
		if metadata := t.get("metadata"); t.rooted {
			id = id.or(identity{t.str("kind"), metadata.str("namespace"), metadata.str("name")})
		}
	}
	return id
}

// object is what a format's reader finds out about one manifest.
type object struct {
	identity
	parent, change string
	views          []view
	whole          bool
}

// read parses the object's hunks.
func (r *reader) read(o object, hunks []hunk) object {
	for _, h := range hunks {
		if len(h.lines) > 0 {
			n := len(o.views)
			o.views = append(o.views, view{r.excerpt(h.side('-'), n, h.last), r.excerpt(h.side('+'), n, h.last)})
		}
	}
	o.whole = len(hunks) == 1 && hunks[0].first && hunks[0].last
	return o
}

// excerpt reads one side of an object's nth hunk, and marks what its edges cut.
func (r *reader) excerpt(lines []string, n int, last bool) []tree {
	top, bottom := 2*n+1, 2*n+2
	trees := r.trees(lines, 0)
	if len(trees) > 0 && !last {
		for end := trees[len(trees)-1].node; !end.flow; end = end.children[len(end.children)-1] {
			end.open = bottom
			if len(end.children) == 0 {
				break
			}
		}
	}
	for _, t := range trees {
		if !t.rooted {
			t.open = top
		}
	}
	return trees
}

// add records an object. One that changes its name or kind is two.
func (r *reader) add(o object) {
	var was, now identity
	for _, v := range o.views {
		was, now = was.or(identify(v.before)), now.or(identify(v.after))
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if o.change == modified && (differ(was.kind, now.kind) || differ(was.namespace, now.namespace) || differ(was.name, now.name)) {
		r.replace(o, was.or(o.identity), now.or(o.identity))
		return
	}
	o.identity = o.or(now).or(was)
	r.record(o)
}

// replace records that the object was one thing and is now another.
func (r *reader) replace(o object, was, now identity) {
	o.identity, o.change = was, removed
	r.record(o)
	o.identity, o.change = now, added
	r.record(o)
}

func (r *reader) record(o object) {
	if !r.spend(256 + len(o.parent)) {
		return
	}
	resource := Resource{
		Kind: o.kind, Namespace: o.namespace, Name: o.name, Parent: o.parent, Change: o.change, Shown: "none",
		Object: map[string]any{}, Fields: []Field{}, Unchanged: []Field{}, Images: []Image{},
	}
	if isClusterWide(o.kind) {
		resource.Namespace = "" // flux-local and helm diff print the parent's
	}
	resource.Title = resource.title()
	views := slices.Clone(o.views)
	for i := range views {
		v := &views[i]
		shown := v.after
		switch o.change {
		case added:
			v.before = nil
		case removed:
			shown, v.after = v.before, nil
		}
		r.compare(&resource, *v, i)
		resource.Shown = "part"
		if o.whole && len(shown) == 1 && shown[0].rooted {
			resource.Shown, resource.Object = "whole", shown[0].plain().(map[string]any)
		}
	}
	resource.Grants = r.grants(o.kind, views)
	if o.kind == "Secret" {
		hideValues(&resource)
	}
	r.Resources = append(r.Resources, resource)
}

// hideValues keeps a Secret's data out of the Input, which is stored for good.
func hideValues(secret *Resource) {
	delete(secret.Object, "data")
	delete(secret.Object, "stringData")
	secret.Images = []Image{}
	for _, fields := range [][]Field{secret.Fields, secret.Unchanged} {
		for i, f := range fields {
			if top := at(f.Path, 0); !f.Rooted || top == "data" || top == "stringData" {
				fields[i].Before, fields[i].After, fields[i].Item = "", "", ""
			}
		}
	}
}

func isClusterWide(kind string) bool {
	switch kind {
	case "APIService", "ClusterRole", "ClusterRoleBinding", "CSIDriver", "CustomResourceDefinition", "FlowSchema",
		"IngressClass", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"Namespace", "Node", "PersistentVolume", "PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration",
		"RuntimeClass", "StorageClass", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
		"ValidatingWebhookConfiguration":
		return true
	}
	return false
}
