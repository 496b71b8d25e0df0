package lock

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

// The depths of TOML's lines.
const (
	depthTable = iota
	depthSubtable
	depthKey
	depthItem
)

var (
	tomlHeader   = lazy.New(`^\[(\[[\w."@:/ -]+\]|[\w."@:/ -]+)\]$`)
	tomlSubtable = lazy.New(`^\[?packages?\.|^tools\..+\."?(?:platforms|options)\b`)
	tomlOpener   = lazy.New(`^"?([\w.-]+)"? *= *\[$`)
	tomlString   = lazy.New(`^([\w-]+) = "([^"\\]*)"$`)
)

// scanTOML reads TOML with one key or one item of a list a line. A header's key
// is the table's name, with one pair of brackets for an array of tables. path
// starts with that key, which is empty while it is out of view.
func scanTOML(raw []diff.Line, heading string) (lines []line, nesting int) {
	// git's heading is the last key above the hunk, which opens the list that the hunk may start in.
	table, list := "", tomlOpener.First(heading)
	for _, r := range raw {
		text := strings.TrimSpace(r.Text)
		l := line{Line: r, depth: depthKey, path: []string{table}}
		switch {
		case text == "" || text[0] == '#':
			l.empty = true
		case text == "]" || text == "}]":
			l.empty, list = true, ""
			nesting--
		case tomlHeader.Match(text) && (r.Text[0] == '[' || list == ""):
			table, list = tomlHeader.First(text), ""
			l.key, l.path, l.opens, l.depth = table, nil, true, depthTable
			if tomlSubtable.Match(table) {
				l.depth = depthSubtable
			}
		case strings.HasSuffix(text, "[") && tomlOpener.Match(text):
			list = tomlOpener.First(text)
			l.key, l.opens = list, true
			nesting++
		case l.readTOML(text):
			list = ""
		default:
			l.malformed = !l.readTOML("item = [" + text + "]")
			l.key, l.depth, l.path = "", depthItem, []string{table, list}
		}
		lines = append(lines, l)
	}
	return lines, nesting
}

// readTOML reads one key and its value. A list of one item is read as that item.
func (l *line) readTOML(text string) bool {
	if m := tomlString.Groups(text); m != nil {
		l.key, l.value = m[1], m[2]
		return true
	}
	var document map[string]any
	if text[0] == '{' || toml.Unmarshal([]byte(text), &document) != nil || len(document) != 1 {
		return false
	}
	for key, value := range document {
		if list, ok := value.([]any); ok && len(list) == 1 {
			value = list[0]
		}
		l.key, l.value = key, fmt.Sprint(value)
		if table, ok := value.(map[string]any); ok {
			l.table = map[string]string{}
			for k, v := range table {
				l.table[k] = fmt.Sprint(v)
			}
		}
	}
	return true
}

// beginPackage starts an entry at [[package]], or at its name if that is the first line of it in view.
// It reports whether the line needs no more reading.
func (d *decoder) beginPackage(l line) bool {
	switch {
	case l.key == "[package]" || l.key == "[packages]":
		d.begin(l, "", "")
	case l.key != "name" || l.depth != depthKey || l.path[0] != "" && l.path[0] != "[package]" && l.path[0] != "[packages]":
		return false
	case d.headless():
		d.begin(l, "", l.value).depth = depthTable
	case d.entry().name == "":
		d.entry().name = l.value
	default:
		d.reject(l)
	}
	return true
}

// tomlField returns a line's table, and its key or that of its list.
func (l line) tomlField() (table, key string) {
	if l.depth == depthItem {
		return l.path[0], l.path[1]
	}
	if len(l.path) == 0 {
		return l.key, ""
	}
	return l.path[0], l.key
}
