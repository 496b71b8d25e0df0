package lock

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
)

// scanBun lets through the inline objects of a package's line, which decodeBun reads. That tells
// the sections apart by indentation, so a line must be indented as the unchanged ones around it.
func scanBun(raw []diff.Line, heading string) (lines []line, nesting int) {
	lines, nesting = scanJSON(raw, heading)
	margin := func(l line) int { return l.indent() - 2*l.depth }
	kept := slices.IndexFunc(lines, func(l line) bool { return l.Op == ' ' && !l.empty })
	for i, l := range lines {
		lines[i].malformed = l.malformed && !isBunPackage(l) || kept >= 0 && !l.empty && margin(l) != margin(lines[kept])
	}
	return lines, nesting
}

func isBunPackage(l line) bool {
	return l.key != "" && strings.HasPrefix(l.value, `["`) && strings.Contains(l.value, "@")
}

func decodeBun(d *decoder, l line) {
	const workspaceIndent = 6
	switch {
	case l.opens:
	case isBunPackage(l):
		d.bunPackage(l)
	case l.key == "lockfileVersion":
		d.set(l, formatVersion, "bun", l.value)
	case l.key == "configVersion":
	case l.indent() < workspaceIndent: // an override, a patch, a catalog or a trusted package
		d.set(l, strings.TrimSpace(l.parent()+" "+l.key), l.key, l.value)
	case l.indent() > workspaceIndent && l.key != "" && l.parent() != "bin":
		d.npmNeed(l.key, l.value)
	}
}

// bunPackage reads "path": ["name@version", "address", {...}, "hash"].
func (d *decoder) bunPackage(l line) {
	var items []any
	if json.Unmarshal([]byte(l.value), &items) != nil {
		d.reject(l)
		return
	}
	m := npmAlias.Groups(fmt.Sprint(items[0]))
	if m == nil {
		d.reject(l)
		return
	}
	e := d.begin(l, l.key, m[1])
	defer d.end()
	if e.sole = l.key == e.name; !e.sole && !strings.HasSuffix(l.key, "/"+e.name) {
		e.alias = l.key[strings.LastIndexByte(l.key, '/')+1:]
	}
	e.project = strings.HasPrefix(m[2], "workspace:")
	if plainVersion.Match(m[2]) {
		e.version = m[2]
	} else {
		d.add(source, "key", m[2])
	}
	for i, item := range items[1:] {
		switch item := item.(type) {
		case map[string]any:
			d.bunDetails(item)
		case string:
			if i == 0 {
				d.npmAddress(item)
			} else if e.version != "" {
				d.integrity(item)
			}
		default:
			d.reject(l)
		}
	}
}

func (d *decoder) bunDetails(details map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(details)) {
		switch list, _ := details[key].(map[string]any); {
		case npmKinds[key] == needs:
			for _, name := range slices.Sorted(maps.Keys(list)) {
				d.npmNeed(name, fmt.Sprint(list[name]))
			}
		case key != "optionalPeers":
			d.add(npmKinds[key], key, fmt.Sprint(details[key]))
		}
	}
}

var denoKinds = kinds(map[kind]string{
	note: "dependencies optionalDependencies optionalPeers deprecated bin", hash: "integrity", script: "scripts", platform: "os cpu", source: "tarball",
})

// decodeDeno reads the packages of JSR and npm, what each range resolves to, and the hashes of modules by their address.
func decodeDeno(d *decoder, l line) {
	registry, requirement, _ := strings.Cut(l.key, ":")
	switch key, wanted := pnpmKey.Groups(l.key), descriptor.Groups(requirement); {
	case l.opens && key != nil:
		d.begin(l, "", key[1]).version = key[2]
	case l.opens, l.key == "" && (d.headless() || denoKinds[l.parent()] == note):
	case l.key == "version" && d.headless():
		d.set(l, formatVersion, "deno", l.value)
	case (registry == "npm" || registry == "jsr") && wanted != nil:
		e := d.begin(l, l.key, wanted[1])
		e.direct, e.wantedRange = true, wanted[2]
		d.setVersion(l, stripPeers(strings.TrimPrefix(l.value, registry+":"+e.name+"@")))
		d.end()
	case hostOf(l.key) != "" && strength(l.value) > 0:
		d.begin(l, l.key, l.key).variant = "module"
		d.add(source, "module", l.key)
		d.hashes(l.value)
		d.end()
	case hostOf(l.key) != "":
		d.add(redirect, l.key, siteOf(l.value))
	default:
		d.field(l, denoKinds)
	}
}

func locateDeno(e *entry, f fact) (origin string, named bool) {
	if f.key != "module" {
		return locateNPM(e, f)
	}
	// An address such as https://deno.land/x/name@1.0.0/mod.ts names its package before the version.
	if at := strings.LastIndexByte(f.value, '@'); at > len(hostOf(f.value)) && !strings.Contains(f.value, "..") {
		return f.value[:at], true
	}
	return f.value, true
}
