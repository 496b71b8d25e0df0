package lock

import (
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

var (
	// pnpmKey captures a package's name, and its version or address. Its peers follow in brackets, or after _.
	pnpmKey     = lazy.New(`^/?(` + npmName + `)[@/](\d+\.\d+\.\d+[A-Za-z0-9.+-]*)(?:[(_].*)?$|^(` + npmName + `)@([a-z+]+:[^(]+)(?:\(.*)?$`)
	pnpmVersion = lazy.New(`^(\d+\.\d+\.\d+[A-Za-z0-9.+-]*)(?:[(_].*)?$`)
	patchHash   = lazy.New(`patch_hash=(\w+)`)
	timestamp   = lazy.New(`^\d{4}-\d\d-\d\dT[\d:.]+Z$`)
	// overridden captures the package in an override's key, such as parent>name@<2.
	overridden = lazy.New(`(?:^|[^@ |]>)(` + npmName + `)(?:@[^>]*(?:>[=\d][^>]*)*)?$`)

	pnpmLists = []string{"importers", "packages", "snapshots", "catalogs", "dependencies", "devDependencies", "optionalDependencies", "specifiers", "time"}
	pnpmKinds = kinds(map[kind]string{
		note:     "dev optional deprecated engines peerDependenciesMeta transitivePeerDependencies id hasBin",
		script:   "requiresBuild prepare",
		platform: "os cpu libc",
	})
)

// decodePNPM reads versions 5 to 9. In 9, a package's dependencies are apart from it, under "snapshots".
func decodePNPM(d *decoder, l line) {
	keys, top := d.keys(l), l.topKey()
	rooted := l.depth == 0 || len(l.path) > 0 && (l.depth == 2*len(l.path) || slices.Contains(pnpmLists, top))
	if m := patchHash.Groups(l.key + l.value); m != nil {
		d.set(l, "the patch "+m[1], "", "")
	}
	switch field := keys[0]; {
	case l.key == "lockfileVersion":
		d.set(l, formatVersion, "pnpm", l.value)
	case rooted && !slices.Contains(pnpmLists, top), l.depth == 4 && (l.key == "hash" || l.key == "path"):
		d.pnpmSetting(l, top)
	case l.opens && l.next == "specifier":
		d.begin(l, l.place(), l.key).direct = true
	case d.entry().direct:
		d.pnpmDirect(l)
	case l.depth == 2 && l.value == "":
		d.beginPNPM(l)
	case l.opens, timestamp.Match(l.value):
	case l.depth == 2 && !rooted:
		d.pnpmSetting(l, "overrides")
	case l.key == "resolution" || field == "resolution":
		d.pnpmResolution(l)
	case (l.key == "name" || l.key == "version") && l.depth == 4:
		d.pnpmIdentity(l)
	case l.key == "": // an item of a list
		if pnpmKinds[l.parent()] != note && len(keys) > 1 && pnpmKinds[field] != note && !slices.Contains(pnpmLists, l.parent()) {
			d.add(pnpmKinds[l.parent()], l.parent(), l.value)
		}
	case l.depth == 8 && (l.key == "optional" || l.key == "specifier"):
	case l.depth == 2, l.depth == 6 && (d.headless() || pnpmKinds[field] != note):
		d.npmNeed(l.key, stripPeers(l.value))
	case d.headless() && l.depth == 4:
		d.add(pnpmKinds[l.key], l.key, l.value)
	default:
		d.field(l, pnpmKinds)
	}
}

func stripPeers(value string) string {
	if version := pnpmVersion.First(value); version != "" {
		return version
	}
	value, _, _ = strings.Cut(value, "(")
	return value
}

func (d *decoder) pnpmSetting(l line, section string) {
	switch name := overridden.First(l.key); {
	case l.opens:
	case section == "overrides":
		d.set(l, "the override of "+l.key, name, l.value)
	case strings.HasSuffix(l.key, "Checksum"):
		d.set(l, l.key, "", "checksum "+l.value)
	default:
		d.set(l, strings.Join(append(slices.Clone(l.path), l.key), "."), "", l.value)
	}
}

func (d *decoder) beginPNPM(l line) {
	m := pnpmKey.Groups(l.key)
	if m == nil { // a project of the workspace, or an older format's key for an address
		e := d.begin(l, "", longHex().ReplaceAllString(l.key, ""))
		e.part = true
		return
	}
	e := d.begin(l, "", m[1]+m[3])
	e.version, e.part = m[2], true
	if m[4] != "" && l.next == "resolution" {
		d.add(source, "key", m[4])
	}
}

// pnpmIdentity reads a name or a version below a package's key. pnpm fetches by these rather than by the key.
func (d *decoder) pnpmIdentity(l line) {
	switch e := d.entry(); {
	case d.headless():
		d.add(source, l.key, l.value)
	case e.version != "" && l.value != e.version && l.value != e.name:
		d.reject(l)
	}
}

func (d *decoder) pnpmResolution(l line) {
	d.entry().part = false
	if l.key != "resolution" {
		l.table = map[string]string{l.key: l.value}
	} else if l.table == nil && l.value != "" {
		d.reject(l)
	}
	for _, key := range slices.Sorted(maps.Keys(l.table)) {
		switch value := l.table[key]; key {
		case "integrity":
			d.integrity(value)
		case "tarball":
			d.npmAddress(value)
		default:
			d.add(source, key, value)
		}
	}
}

// pnpmDirect reads what one of the project's own dependencies resolves to.
func (d *decoder) pnpmDirect(l line) {
	e, value := d.entry(), stripPeers(l.value)
	alias := npmAlias.Groups(value)
	switch {
	case l.key == "specifier" && alias != nil:
		e.wantedRange = alias[2]
	case l.key == "specifier":
		e.wantedRange = l.value
	case l.key != "version":
		d.reject(l)
	case alias != nil && pnpmVersion.Match(alias[2]):
		e.alias, e.name = e.name, alias[1]
		d.setVersion(l, alias[2])
	case pnpmVersion.Match(value):
		d.setVersion(l, value)
	default:
		d.add(source, "", value)
	}
}
