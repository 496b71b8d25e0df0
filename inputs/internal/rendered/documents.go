package rendered

import (
	"slices"
	"strings"
)

// document is one side of a manifest in a stream of them.
type document struct {
	identity
	hunk    int
	lines   []string
	trees   []tree
	changed bool
	whole   bool
}

// recordStream records the objects in hunks that run across manifests with no header
// between them. Each side is split on its own, since a diff may line up the
// start of one manifest with the start of another.
func (r *reader) recordStream(parent string, hunks []hunk) {
	var before, after []document
	for i, h := range hunks {
		before, after = append(before, r.documents(h, i, '-')...), append(after, r.documents(h, i, '+')...)
	}
	r.recordPairs(parent, before, after)
}

// documents splits one side of the nth hunk at its --- lines.
func (r *reader) documents(h hunk, n int, sign byte) (found []document) {
	d, first := document{hunk: n}, h.first
	finish := func(last bool) {
		if d.trees = r.excerpt(d.lines, n, last); len(d.trees) > 0 {
			d.identity, d.whole = identify(d.trees).or(cutMetadata(d.trees)), first && last
			found = append(found, d)
		}
		d, first = document{hunk: n}, true
	}
	for _, l := range h.lines {
		switch {
		case l.sign != sign && l.sign != ' ':
		case strings.TrimRight(l.text, " ") == "---":
			finish(true)
		default:
			d.lines, d.changed = append(d.lines, l.text), d.changed || l.sign == sign
		}
	}
	finish(h.last)
	return found
}

// cutMetadata finds the name in a hunk that starts below the key metadata.
func cutMetadata(trees []tree) identity {
	for i, t := range trees[1:] {
		if above := trees[i]; t.rooted && above.indent == 2 && t.get("subjects") == nil && above.get("kind") == nil {
			return identity{"", above.str("namespace"), above.str("name")}
		}
	}
	return identity{}
}

// recordPairs matches the manifests of the two sides, and records those that differ.
func (r *reader) recordPairs(parent string, before, after []document) {
	type key struct {
		identity
		hunk int
	}
	keyOf := func(d document) key {
		if d.kind != "" && d.name != "" {
			return key{d.identity, -1}
		}
		return key{d.identity, d.hunk}
	}
	waiting, paired := map[key][]int{}, map[int]bool{}
	for i, d := range before {
		waiting[keyOf(d)] = append(waiting[keyOf(d)], i)
	}
	for _, d := range after {
		o := object{d.identity, parent, added, []view{{after: d.trees}}, d.whole}
		if old := waiting[keyOf(d)]; len(old) > 0 {
			waiting[keyOf(d)], paired[old[0]] = old[1:], true
			o.change, o.views[0].before = modified, before[old[0]].trees
			d.changed = !slices.Equal(d.lines, before[old[0]].lines)
		}
		if d.changed {
			r.record(o)
		}
	}
	for i, d := range before {
		if !paired[i] && d.changed {
			r.record(object{d.identity, parent, removed, []view{{before: d.trees}}, d.whole})
		}
	}
}
