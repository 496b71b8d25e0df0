package rendered

import (
	"slices"
	"strconv"
)

// leaf is a scalar, or an empty list or mapping.
type leaf struct {
	place  string // the same on both sides for the same field
	path   []string
	rooted bool
	hunk   int
	item   string
	// items holds the places of the named list items that it is in, outermost first.
	items  []string
	listed bool // it is itself a list item
	text   string
}

// within enters a named list item.
func (l leaf) within(name string) leaf {
	l.place, l.item = l.place+"\x01"+name, name
	l.items = append(slices.Clip(l.items), l.place)
	return l
}

func (l leaf) field(change, before, after string) Field {
	f := Field{Path: append([]string{}, l.path...), Rooted: l.rooted, Item: l.item, Hunk: l.hunk, Change: change, Before: before, After: after}
	if len(l.path) > 0 {
		f.Key = l.path[len(l.path)-1]
	}
	return f
}

func (r *reader) leaves(trees []tree, hunk int) (found []leaf) {
	var walk func(n *node, l leaf)
	walk = func(n *node, l leaf) {
		if !r.spend(len(l.place) + 16) {
			return
		}
		if len(n.children) == 0 && (n.open == 0 || n.value != nil) {
			switch n.shape {
			case scalar:
				l.text = n.text
			case list:
				l.text = "[]"
			case mapping:
				l.text = "{}"
			}
			found = append(found, l)
		}
		for _, kid := range n.children {
			next := l
			next.listed = n.shape == list
			switch name := kid.str("name"); {
			case n.shape == mapping:
				next.place, next.path = l.place+"\x00"+kid.key, append(slices.Clip(l.path), kid.key)
			case name != "":
				next = next.within(name)
			default:
				next.place += "\x01"
			}
			walk(kid, next)
		}
	}
	for _, t := range trees {
		start := leaf{place: strconv.Itoa(t.indent), rooted: t.rooted, hunk: hunk}
		// A container has the same place whether or not its dash is in view.
		if name := t.str("name"); t.shape == list {
			start.place = strconv.Itoa(t.indent + len("- "))
		} else if !t.rooted && name != "" && t.get("image") != nil {
			start = start.within(name)
		}
		walk(t.node, start)
	}
	return found
}

// compare adds a view's fields and images to the resource. It goes by place and
// not by the diff's signs: a line that stays can come under another key.
func (r *reader) compare(resource *Resource, v view, hunk int) {
	before, after := r.leaves(v.before, hunk), r.leaves(v.after, hunk)
	gone, _ := subtract(before, after)
	fresh, same := subtract(after, before)
	for _, l := range same {
		resource.Unchanged = append(resource.Unchanged, l.field(unchanged, l.text, l.text))
	}
	waiting, replaced := map[string][]int{}, map[int]bool{}
	for i, l := range gone {
		waiting[l.place] = append(waiting[l.place], i)
	}
	for _, l := range fresh {
		f := l.field(added, "", l.text)
		if old := waiting[l.place]; len(old) > 0 && !l.listed {
			f.Change, f.Before = modified, gone[old[0]].text
			waiting[l.place], replaced[old[0]] = old[1:], true
		}
		resource.addField(f, true)
	}
	remains := map[string]bool{}
	for _, l := range after {
		for _, item := range l.items {
			remains[item] = true
		}
	}
	for i, l := range gone {
		if !replaced[i] {
			lost := slices.IndexFunc(l.items, func(item string) bool { return !remains[item] })
			resource.addField(l.field(removed, l.text, ""), resource.Change != removed && (lost < 0 || l.place == l.items[lost]+"\x00name"))
		}
	}
}

// addField records a change if it is an image's, and as a field if asked to.
func (resource *Resource) addField(f Field, asField bool) {
	if f.Key == "image" {
		resource.Images = append(resource.Images, Image{f.Item, f.Before, f.After})
	}
	if asField {
		resource.Fields = append(resource.Fields, f)
	}
}

// subtract splits a into the leaves that b lacks and those that it has too.
func subtract(a, b []leaf) (only, both []leaf) {
	count := make(map[[2]string]int, len(b))
	for _, l := range b {
		count[[2]string{l.place, l.text}]++
	}
	for _, l := range a {
		if key := [2]string{l.place, l.text}; count[key] > 0 {
			count[key]--
			both = append(both, l)
		} else {
			only = append(only, l)
		}
	}
	return only, both
}
