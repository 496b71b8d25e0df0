package lock

import (
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

// berryRegistry is the origin of what Yarn 2 and later take from the configured registry.
const berryRegistry = "npm:"

var (
	classicLine = lazy.New(`^("[^"\\]+"|[^\s":,#]+) ("[^"\\]*"|[^\s",#]+)$`)
	yarnHead    = lazy.New(`^(?:"[^"\\]+"|[^\s",#]+)(?:, (?:"[^"\\]+"|[^\s",#]+))*:$`)
	descriptor  = lazy.New(`^(` + npmName + `)(?:@(.*))?$`)
	// berryPatch captures the package, its version and the patch.
	berryPatch  = lazy.New(`^patch:(` + npmName + `)@npm(?:%3A|:)([\w.+-]+)#([^:]+)(?:::[\w=&.%+-]*)?$`)
	tarballHash = lazy.New(`^(https?://[^#]+\.tgz(?:\?[^#]*)?)#([0-9a-f]{40})$`)

	yarnKinds = kinds(map[kind]string{
		note:     "languageName linkType peerDependenciesMeta optional uid",
		hash:     "checksum",
		platform: "conditions",
		script:   "built",
	})
)

// scanYarn reads Yarn 1's own syntax and the YAML of later releases. git's
// heading skips a quoted key, so it does not tell which entry a hunk starts in.
func scanYarn(raw []diff.Line, _ string) (lines []line, nesting int) {
	return scanIndented(raw, "", func(l *line, text string) {
		if m := classicLine.Groups(text); m != nil && l.depth > 0 {
			l.key, l.value = strings.Trim(m[1], `"`), strings.Trim(m[2], `"`)
		} else if l.depth == 0 && yarnHead.Match(text) {
			l.key, l.opens = strings.ReplaceAll(strings.TrimSuffix(text, ":"), `"`, ""), true
		} else {
			splitYAML(l, text)
		}
		l.malformed = l.malformed || l.depth%2 == 1
	}), 0
}

func decodeYarn(d *decoder, l line) {
	keys := d.keys(l)
	switch field := keys[0]; {
	case l.key == "__metadata":
	case field == "__metadata", l.key == "cacheKey", l.key == "version" && d.headless() && !strings.Contains(l.value, "."):
		d.set(l, formatVersion, "yarn", l.key+" "+l.value)
	case l.depth == 0:
		d.beginYarn(l)
	case l.opens:
	case l.depth == 4 && (npmKinds[field] == needs || len(keys) == 1 && (npmRange.Match(l.value) || npmPlace.Match(l.value))):
		d.npmNeed(l.key, l.value)
	case l.depth == 6 && (l.key == "optional" || l.key == "built" && l.value == "false"):
	case d.entry().project && field != "resolution":
	case field == "version":
		d.setVersion(l, l.value)
	case field == "resolved":
		if m := tarballHash.Groups(l.value); m != nil {
			l.value = m[1]
			d.hashes(m[2])
		}
		d.npmAddress(l.value)
	case field == "integrity":
		d.integrity(l.value)
	case field == "resolution":
		d.add(source, "resolution", l.value)
	default:
		d.field(l, yarnKinds)
	}
	if l.depth == 2 && yarnKinds[l.key] == hash {
		d.entry().pastSourceKeys = true
	}
	// Yarn records no checksum for a package that it fetches only on some platforms.
	if l.key == "conditions" {
		d.entry().unhashed = true
	}
}

// beginYarn starts an entry with a copy for each range that it is locked for.
func (d *decoder) beginYarn(l line) {
	var first *entry
	for key := range strings.SplitSeq(l.key, ", ") {
		m := descriptor.Groups(key)
		if m == nil || !l.opens {
			d.reject(l)
			return
		}
		e := &entry{key: key, name: m[1], wantedRange: strings.TrimPrefix(m[2], "npm:")}
		if alias := npmAlias.Groups(m[2]); alias != nil && strings.HasPrefix(m[2], "npm:") {
			e.alias, e.name, e.wantedRange = e.name, alias[1], alias[2]
		}
		if first == nil {
			first = d.begin(l, key, e.name)
			first.alias, first.wantedRange = e.alias, e.wantedRange
		} else if first.copies = append(first.copies, e); e.name != first.name {
			d.reject(l)
		}
		first.project = first.project || strings.HasPrefix(m[2], "workspace:")
		if strings.HasPrefix(m[2], "patch:") {
			first.variant = "patched"
		}
	}
}

func locateYarn(e *entry, f fact) (origin string, named bool) {
	m := descriptor.Groups(f.value)
	if f.key != "resolution" || m == nil {
		return locateNPM(e, f)
	}
	named = m[1] == e.name
	if patch := berryPatch.Groups(m[2]); patch != nil {
		if origin = "patch:" + patch[3]; strings.HasSuffix(origin, "builtin<compat/"+e.name+">") {
			origin = berryRegistry
		}
		return origin, named && patch[1] == e.name && patch[2] == e.version
	}
	version, isRegistry := strings.CutPrefix(m[2], berryRegistry)
	if !isRegistry {
		origin, _ = defaultOrigin(e, fact{value: m[2]})
		return origin, named
	}
	version, archive, _ := strings.Cut(version, "::")
	origin = berryRegistry
	if archive != "" {
		archive = strings.NewReplacer("%3A", ":", "%2F", "/", "%40", "@").Replace(archive)
		origin, named = locateNPM(e, fact{value: archive})
	}
	return origin, named && m[1] == e.name && version == e.version
}
