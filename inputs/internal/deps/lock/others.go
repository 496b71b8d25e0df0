package lock

import (
	"path"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

// This file has the formats whose decoder is little more than a table.

var nugetKinds = kinds(map[kind]string{note: "type", hash: "contentHash", needs: "dependencies"})

func decodeNuGet(d *decoder, l line) {
	e := d.entry()
	switch field := d.keys(l)[0]; {
	case l.opens && l.next == "type":
		d.begin(l, l.place(), l.key)
	case l.opens:
	case field == "version":
		d.set(l, formatVersion, "dotnet-sdk", l.value)
	case field == "resolved":
		d.setVersion(l, l.value)
	case field == "requested":
		e.wantedRange = l.value
	case field == "type":
		// The SDK adds packages of its own.
		e.project, e.listed = l.value == "Project", l.value == "Direct" && strings.HasPrefix(e.name, "Microsoft.")
	case d.headless() && nugetKinds[field] == other:
		d.add(needs, l.key, "")
	default:
		d.field(l, nugetKinds)
	}
}

var chartKinds = kinds(map[kind]string{note: "digest generated", source: "repository"})

func decodeChart(d *decoder, l line) {
	switch {
	case l.key == "name":
		d.beginAtSibling(l, l.place(), l.value)
	case l.key == "version":
		d.setVersion(l, l.value)
	case !l.opens:
		d.add(chartKinds[l.key], l.key, l.value)
	}
}

var pubKinds = kinds(map[kind]string{note: "dependency dart flutter ref", source: "url source path relative resolved-ref description"})

func decodePub(d *decoder, l line) {
	const packageDepth = 2
	switch {
	case l.opens && l.depth == packageDepth:
		d.begin(l, l.key, l.key)
	case l.key == "name" && d.headless(): // a change of the hash leaves the package's key just out of view
		d.begin(l, l.value, l.value).depth = packageDepth
	case l.key == "name":
		d.entry().name = l.value
	case l.key == "version":
		d.setVersion(l, l.value)
	case l.key == "sha256":
		d.hashes(l.value)
	case !l.opens:
		d.add(pubKinds[l.key], l.key, strings.Replace(l.value, "pub.dartlang.org", "pub.dev", 1))
	}
}

func decodeSwift(d *decoder, l line) {
	switch {
	case l.opens, l.key == "originHash", l.key == "kind", l.key == "identity", l.key == "package", l.value == "null":
	case l.key == "location" || l.key == "repositoryURL":
		address := strings.TrimSuffix(l.value, ".git")
		d.beginAtSibling(l, "", strings.ToLower(path.Base(address))).sole = true
		d.add(source, "", address)
	case l.key == "version" && !strings.Contains(l.value, "."):
		d.set(l, formatVersion, "swift", l.value)
	case l.key == "version":
		d.setVersion(l, l.value)
	case l.key == "revision" && !d.headless() && d.entry().has(source):
		d.entry().facts[0].value += "#" + l.value
	default:
		d.add(source, l.key, l.value)
	}
}

var pod = lazy.New(`^([^\s/]+)(/\S+)?(?: \((.+)\))?$`)

func decodePods(d *decoder, l line) {
	const podDepth = 4 // of an item in a top-level list
	section := l.topKey()
	item, listed := pod.Groups(l.key+l.value), strings.HasPrefix(strings.TrimSpace(l.Text), "- ")
	switch {
	case l.depth == 0 && (l.opens || l.key == "PODFILE CHECKSUM" || l.key == "COCOAPODS"):
	case section == "PODS" && l.depth == podDepth && item != nil:
		d.begin(l, "", item[1]).variant = item[2]
		d.setVersion(l, item[3])
	case listed: // a dependency, or a pod of a repository
	case section == "SPEC CHECKSUMS":
		d.begin(l, "", l.key).part = true
		d.hashes(l.value)
	default:
		d.set(l, strings.ToLower(section)+" "+strings.TrimSpace(l.parent()+" "+l.key), l.parent(), l.value)
	}
}

// decodeFlake starts an entry at "locked", since the input's own name is seldom in view.
func decodeFlake(d *decoder, l line) {
	switch e := d.entry(); {
	case l.opens && l.key == "locked":
		d.begin(l, l.place(), "an input")
	case l.opens, l.key == "lastModified", l.key == "revCount":
	case l.key == "version":
		d.set(l, formatVersion, "nix", l.value)
	case d.headless() && flakeAddress.Match(l.key):
		d.set(l, "an input's "+l.key, "", l.value)
	case d.headless(): // which input follows which
	case l.key == "narHash":
		d.hashes(l.value)
	default:
		if l.key == "repo" {
			e.name = l.value
		}
		d.add(source, l.key, l.value)
	}
}

var flakeAddress = lazy.New(`^(?:owner|repo|host|url|path|ref|rev|type|id|dir|narHash)$`)

// decodeBazel reads the hashes of the registry's files. Of what module extensions generate, only the addresses are read.
func decodeBazel(d *decoder, l line) {
	switch {
	case l.opens:
	case l.key == "lockFileVersion":
		d.set(l, formatVersion, "bazel", l.value)
	case hostOf(l.key) != "":
		d.begin(l, l.key, l.key).unhashed = true
		d.add(source, "", siteOf(l.key))
		d.add(hash, "", l.value)
		d.end()
	default:
		d.add(data, l.key, l.value)
	}
}

var miseTool = lazy.New(`^\[?tools\.(?:"([^"]+)"|([\w-]+))\]?$`)

func decodeMise(d *decoder, l line) {
	table, key := l.tomlField()
	_, system, _ := strings.Cut(strings.ReplaceAll(table, `"`, ""), ".platforms.")
	switch name := miseTool.First(l.key); {
	case l.opens && name != "":
		d.begin(l, "", name)
	case l.opens, key == "size", key == "name", key == "specifiers":
	case key == "version":
		d.setVersion(l, l.value)
	case key == "checksum":
		d.add(hash, system, l.value)
	case key == "url":
		d.add(artifact, system, l.value)
	case key == "url_api":
		d.add(data, key, strings.Replace(l.value, "//api.github.com/repos/", "//github.com/", 1))
	case key == "backend":
		d.add(source, key, l.value)
	default:
		d.add(other, strings.TrimSpace(system+" "+key), l.value)
	}
}

func locateMise(e *entry, f fact) (origin string, named bool) {
	if f.kind != artifact {
		return defaultOrigin(e, f)
	}
	// Java's builds are named 21.0.2+13, and their files 21.0.2_13.
	v, _ := versions.Parse(e.version)
	release := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(e.version, v.Prefix), v.Suffix), "v")
	// On a host such as a cloud's storage, the first folder is the owner.
	origin = siteOf(f.value)
	if folder, _, ok := strings.Cut(strings.TrimPrefix(f.value, origin+"/"), "/"); ok && origin == hostOf(f.value) {
		origin += "/" + strings.Replace(folder, release, "<version>", 1)
	}
	return origin, strings.Contains(f.value, release)
}

var devcontainerKinds = kinds(map[kind]string{note: "dependsOn", source: "resolved", hash: "integrity"})

func decodeDevcontainer(d *decoder, l line) {
	switch {
	case l.opens && strings.Contains(l.key, "/"):
		name, _, _ := strings.Cut(l.key, ":")
		d.begin(l, "", name)
	case l.key == "version":
		d.setVersion(l, l.value)
	default:
		d.field(l, devcontainerKinds)
	}
}
