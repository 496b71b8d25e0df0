package lock

import (
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

var (
	// gemLine captures a name, what is in its brackets, and what follows them.
	gemLine   = lazy.New(`^([\w./-]+)(?: \(([^()]*)\))?(!| sha256=\w+| - .*)?$`)
	gemOption = lazy.New(`^(\w+):(?: (.+))?$`)
	gemTool   = lazy.New(`^(?:(ruby) )?(\d+\.\d+\.\d+)(?:p-?\d+|[\w.]*)(?: \(.*\))?$`)
	// gemPlatform is for a hunk whose heading is not known.
	gemPlatform = lazy.New(`^(?:ruby|java|(?:x86|x64|x86_64|arm\w*|aarch64|universal)-[\w.-]+)$`)
)

// The depths of Bundler's lines.
const (
	gemListed = 2
	gemSpec   = 4
)

func scanGems(raw []diff.Line, heading string) (lines []line, nesting int) {
	return scanIndented(raw, heading, func(l *line, text string) { l.key, l.opens = text, true }), 0
}

// decodeGems reads Gemfile.lock, and paket.lock, which is modelled on it.
func decodeGems(d *decoder, l line) {
	section := ""
	if len(l.path) > 0 && l.path[0] == strings.ToUpper(l.path[0]) {
		section = l.path[0]
	}
	gem, option, tool := gemLine.Groups(l.key), gemOption.Groups(l.key), gemTool.Groups(l.key)
	switch {
	case l.depth == 0:
		d.remote = ""
		if l.key != "CHECKSUMS" || l.Op == '-' {
			d.set(l, "the section "+l.key, "", "")
		}
	case l.depth == gemListed && option != nil:
		d.gemOption(l, option[1], option[2])
	case l.depth < gemSpec && tool != nil:
		name := "bundler"
		if tool[1] != "" {
			name = tool[1]
		}
		e := d.begin(l, "tool "+name, name)
		e.version, e.variant, e.listed = tool[2], "tool", true
	case gem == nil:
		d.reject(l)
	case l.depth == gemListed && (section == "PLATFORMS" || section != "DEPENDENCIES" && gemPlatform.Match(l.key)):
		d.set(l, "the platform "+l.key, "", "")
	case l.depth == gemListed && (section == "CHECKSUMS" || strings.Contains(gem[3], "sha256")):
		d.beginGem(l, gem).part = true
		d.hashes(gem[3])
	case l.depth == gemListed:
		d.begin(l, "", "").project = true
		d.add(needs, gem[1], "")
	case l.depth == gemSpec:
		d.beginGem(l, gem)
		if d.remote != "" {
			d.add(source, "", d.remote)
		}
	default:
		d.add(needs, gem[1], "")
	}
}

func (d *decoder) beginGem(l line, gem []string) *entry {
	e := d.begin(l, "", gem[1])
	version, variant, _ := strings.Cut(gem[2], "-")
	if !gemPlatform.Match(variant) && strings.Contains(variant, ".") {
		version, variant = gem[2], "" // a pre-release of NuGet
	}
	e.variant, e.sole = variant, variant == ""
	d.setVersion(l, version)
	return e
}

// gemOption reads a line that says where the gems below it come from.
func (d *decoder) gemOption(l line, key, value string) {
	switch key {
	case "specs":
	case "remote":
		d.remote = strings.TrimSpace(d.remote + " " + value)
		d.set(l, "the source "+value, "", "")
	case "revision":
		if d.remote != "" {
			d.remote += "#" + value
		}
		d.set(l, "a repository's revision", "", value)
	default:
		d.set(l, "a source's "+key, "", value)
	}
}
