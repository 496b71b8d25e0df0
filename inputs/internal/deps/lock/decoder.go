package lock

import (
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/subset"
)

// line is a scanned line of one side of a hunk.
type line struct {
	diff.Line
	// path has the keys in view that enclose it; an item of a list has an empty key.
	path       []string
	depth      int
	key, value string
	// table has the values of an inline table.
	table map[string]string
	// opens is true if the value follows on further lines, and empty for a line that only closes or spaces.
	opens, empty bool
	// malformed is true if the line is not one key and one value in the file's syntax.
	malformed bool
	// next is the key of the line after it.
	next string
}

func (l line) parent() string {
	if len(l.path) == 0 {
		return ""
	}
	return l.path[len(l.path)-1]
}

// topKey returns the outermost key in view, which may be the line's own.
func (l line) topKey() string {
	if len(l.path) == 0 {
		return l.key
	}
	return l.path[0]
}

func (l line) indent() int { return len(l.Text) - len(strings.TrimLeft(l.Text, " ")) }

// place is a key that only an unchanged line has on both sides.
func (l line) place() string {
	if l.Op != ' ' {
		return ""
	}
	return strconv.Itoa(l.Number)
}

// setting is a value of the file as a whole, such as an override.
type setting struct {
	// what describes it for a message, and name is the package that it is about, if any.
	what, name, value string
}

// side is the old or the new file, as far as the diff shows it.
type side struct {
	entries []*entry
	hunks   []hunk
	// settings maps each to its line, in the order of settingList.
	settings    map[setting]int
	settingList []setting
	malformed   []int
}

// hunk is what one side of a hunk has beside whole entries.
type hunk struct {
	// rest holds the lines that are in no entry whose head is in view.
	rest *entry
	// last is the entry that the hunk ends in, or nil.
	last *entry
	// start and end are line numbers, and nesting is how much deeper it ends than it starts.
	start, end, nesting int
}

// decoder builds a side. A format's decode function calls it for each line.
type decoder struct {
	*side
	// open holds the entries that enclose the line, after the hunk's rest.
	open []*entry
	// remote is the source of the entries that follow, in a format that groups them by it.
	remote string
}

// lineBreaks are what some parser takes for the end of a line, and git does not.
const lineBreaks = "\r\x00\v\f\u0085\u2028\u2029"

func decode(f *format, file diff.File, op byte) *side {
	s := &side{settings: map[setting]int{}}
	for i, all := range file.Hunks {
		raw := subset.Where(all, func(l diff.Line) bool { return l.Op == ' ' || l.Op == op })
		lines, nesting := f.scan(raw, file.Heading(i))
		d := decoder{side: s, open: []*entry{{hunk: i}}}
		for n, l := range lines {
			if n+1 < len(lines) {
				l.next = lines[n+1].key
			}
			d.read(f, l)
		}
		h := hunk{rest: d.open[0], nesting: nesting}
		if len(raw) > 0 {
			h.start, h.end = raw[0].Number, raw[len(raw)-1].Number
		}
		if !file.Whole {
			h.last = d.cut()
		}
		s.hunks = append(s.hunks, h)
	}
	s.mergeParts()
	return s
}

func (d *decoder) read(f *format, l line) {
	for len(d.open) > 1 && l.depth <= d.entry().depth {
		d.open = d.open[:len(d.open)-1]
	}
	switch {
	case l.malformed || strings.ContainsAny(l.Text, lineBreaks):
		d.reject(l)
	case !l.empty:
		f.decode(d, l)
	}
	if e := d.entry(); l.Op != ' ' && !e.changed && !l.empty {
		e.changed, e.line = true, l.Number
	}
}

// cut marks the entries that are open at the end of a hunk, and returns the innermost.
func (d *decoder) cut() *entry {
	for _, e := range d.open {
		e.cut = true
	}
	if len(d.open) == 1 && len(d.entries) > 0 && d.entries[len(d.entries)-1].hunk == d.entry().hunk {
		return nil
	}
	return d.entry()
}

// entry returns the one that the current line is in.
func (d *decoder) entry() *entry { return d.open[len(d.open)-1] }

// headless reports whether the current line is in no entry whose head is in view.
func (d *decoder) headless() bool { return len(d.open) == 1 }

// begin starts an entry that holds the deeper lines after l.
func (d *decoder) begin(l line, key, name string) *entry {
	e := &entry{key: key, name: name, line: l.Number, changed: l.Op != ' ', hunk: d.entry().hunk, depth: l.depth, keys: len(l.path) + 1}
	d.entries, d.open = append(d.entries, e), append(d.open, e)
	return e
}

// beginAtSibling starts an entry that holds l, its siblings after it, and what is below them.
func (d *decoder) beginAtSibling(l line, key, name string) *entry {
	d.open = d.open[:1]
	e := d.begin(l, key, name)
	e.depth, e.keys = l.depth-1, len(l.path)
	return e
}

// end closes the current entry, which is all on one line.
func (d *decoder) end() { d.open = d.open[:max(1, len(d.open)-1)] }

// keys returns the keys from the current entry down to the line's own.
func (d *decoder) keys(l line) []string {
	return append(slices.Clone(l.path[min(d.entry().keys, len(l.path)):]), l.key)
}

func (d *decoder) add(k kind, key, value string) {
	if e := d.entry(); k != note {
		e.facts = append(e.facts, fact{k, key, value})
	}
}

// field adds a line's value under the kind that its first key has in a table.
func (d *decoder) field(l line, kinds map[string]kind) {
	keys := d.keys(l)
	switch k := kinds[keys[0]]; {
	case l.opens, k == script && l.value == "false":
	case k == needs:
		d.add(k, l.key, l.value)
	case k == hash:
		d.hashes(l.value)
	default:
		d.add(k, strings.TrimSuffix(strings.Join(keys, "."), "."), l.value)
	}
}

// hashes adds each hash of a list that spaces separate.
func (d *decoder) hashes(list string) {
	for value := range strings.FieldsSeq(list) {
		d.add(hash, "", value)
	}
}

var plainVersion = lazy.New(`^\w[\w.+!-]*$|^dev-[\w./#-]+$`)

// setVersion rejects a second version, and one that could change the meaning of an address.
func (d *decoder) setVersion(l line, version string) {
	switch e := d.entry(); {
	case d.headless():
		d.add(source, "version", version)
	case e.version != "" && e.version != version, !plainVersion.Match(version):
		d.reject(l)
	default:
		e.version = version
	}
}

func (d *decoder) set(l line, what, name, value string) {
	s := setting{what, name, value}
	if _, seen := d.settings[s]; !seen {
		d.settings[s], d.settingList = l.Number, append(d.settingList, s)
	}
}

// reject notes a line that the package manager would not write, unless it was there already.
func (d *decoder) reject(l line) {
	if l.Op != ' ' {
		d.malformed = append(d.malformed, l.Number)
	}
}

// mergeParts gives each part to its entry, and makes one entry of each key.
func (s *side) mergeParts() {
	mains := map[[3]string]*entry{}
	for _, e := range s.entries {
		id := e.identity()
		if e.part || e.direct || mains[id] != nil {
			continue
		}
		mains[id] = e
		id[2] = "" // for the parts that give no version
		if mains[id] == nil || e.changed {
			mains[id] = e
		}
	}
	for _, e := range s.entries {
		if !e.part || e.direct {
			continue
		}
		if e.main = mains[e.identity()]; e.main == nil {
			mains[e.identity()] = e
			continue
		}
		e.main.facts = append(e.main.facts, e.facts...)
		e.main.changed = e.main.changed || e.changed
	}
	var all []*entry
	for _, e := range s.entries {
		if e.main != nil || e.name == "" && !e.project && len(e.facts) == 0 {
			continue
		}
		all = append(all, e)
		for i, further := range e.copies {
			clone := *e
			clone.key, clone.alias, clone.wantedRange, clone.copies = further.key, further.alias, further.wantedRange, nil
			e.copies[i], all = &clone, append(all, &clone)
		}
	}
	s.entries = all
}
