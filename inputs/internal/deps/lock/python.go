package lock

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

var (
	// distribution captures the name and the version in the name of a wheel or a source archive.
	distribution    = lazy.New(`^(.+?)-(\d[^-]*?)(?:-.+\.(?:whl|egg)|\.(?:win|linux|macosx).*|\.tar\.\w+|\.zip|\.tgz)$`)
	requirementName = lazy.New(`^[\w.-]+`)
	inlineName      = lazy.New(`\bname:([\w.-]+)`)
	hexSegment      = lazy.New(`^[0-9a-f]+$`)

	pythonKinds = kinds(map[kind]string{
		note: "description summary optional category groups markers marker extras develop resolution-markers size upload-time " +
			"content-hash content_hash revision exclude-newer exclude-newer-span requires-dist provides-extras requires-dev",
		source:   "source index git ref url path type reference resolved_reference subdirectory editable vcs directory archive",
		platform: "python-versions requires_python requires-python",
	})
)

// decodePython reads the lock files of Poetry, uv and PDM, and pylock.toml, which share most of their shape.
func decodePython(d *decoder, l line) {
	table, key := l.tomlField()
	inPackage := table == "" || strings.HasPrefix(strings.TrimPrefix(table, "["), "package")
	k, known := pythonKinds[key]
	switch {
	case d.beginPackage(l):
	case l.opens:
		// Poetry 1.2 lists the files at the end, under each package's name.
		if d.entry().part && l.depth == depthKey && key != "wheels" && key != "files" && (table == "" || table == "metadata.files") {
			d.end()
		}
	case key == "sdist" || key == "wheels" || l.table["file"] != "" || l.table["hash"] != "" || key == "" && l.table["url"] != "" && l.table["name"] == "":
		d.pythonFile(l)
	case strings.HasSuffix(table, ".sdist") || strings.Contains(table, ".wheels") || strings.HasSuffix(table, ".hashes"):
		d.pythonFileTable(l, key)
	case d.pythonSetting(l, table, key, inPackage):
	case strings.HasPrefix(table, "package.metadata"), table == "package.extras", table == "metadata.files", key == "files":
	case table == "package.dependencies", table == "package.optional-dependencies", table == "package.dev-dependencies", key == "dependencies", !known && key != "version" && table == "":
		d.pythonNeed(l, table, key)
	case table == "package.source":
		d.add(source, key, l.value)
	case key == "version":
		d.setVersion(l, l.value)
	case key == "revision" && !d.headless():
		d.add(source, key, l.value)
	case l.table != nil && k == source:
		for _, name := range slices.Sorted(maps.Keys(l.table)) {
			d.add(source, name, strings.TrimSuffix(l.table[name], "/"))
			d.entry().project = d.entry().project || name == "editable" || name == "virtual"
		}
	default:
		d.add(k, key, l.value)
	}
}

// pythonSetting reads a value of the whole file, and reports whether the line is one.
func (d *decoder) pythonSetting(l line, table, key string, inPackage bool) bool {
	if inPackage && !d.headless() {
		return false
	}
	switch {
	case key == "lock-version" || key == "lock_version" || key == "version" && table == "" && !strings.Contains(l.value, "."):
		d.set(l, formatVersion, "uv", l.value)
	case key == "overrides" || key == "constraints" || key == "build-constraints":
		d.set(l, "the "+strings.TrimSuffix(key, "s")+" of "+cmp.Or(l.table["name"], "several packages"), l.table["name"], cmp.Or(l.table["specifier"], l.value))
	case key == "requires-python" || key == "python-versions" && !inPackage:
		d.set(l, "the range of Python", "python", l.value)
	case key == "supported-markers" || key == "required-markers" || key == "environments":
		d.set(l, "the platform "+l.value, "", "")
	case inPackage, table == "metadata.files":
		return false
	case pythonKinds[key] != note && !strings.HasPrefix(table, "options.exclude-newer") && table != "extras":
		d.set(l, table+"."+key, l.table["name"], cmp.Or(l.table["specifier"], l.value))
	}
	return true
}

func (d *decoder) pythonNeed(l line, table, key string) {
	k := needs
	if table == "package.optional-dependencies" || l.table["optional"] == "true" {
		k = feature
	}
	if !strings.Contains(l.value, "name:") {
		d.add(data, key, l.value) // Poetry and PDM fetch a dependency from the address that it gives
	}
	switch {
	case strings.Contains(l.value, "name:"): // uv
		for _, m := range inlineName().FindAllStringSubmatch(l.value, -1) {
			d.add(k, m[1], "")
		}
	case key == "dependencies" || key == "": // PDM
		d.add(k, requirementName().FindString(l.value), "")
	default:
		d.add(k, key, "")
	}
}

// pythonFile reads a wheel or a source archive. Its name tells whose it is where the entry's head is out of view.
func (d *decoder) pythonFile(l line) {
	if l.table == nil {
		d.add(source, "files", l.value)
		return
	}
	address := cmp.Or(l.table["url"], l.table["path"], l.table["file"], l.table["filename"])
	name := fileName(address)
	if m := distribution.Groups(name); m != nil && d.headless() {
		e := d.begin(l, "", m[1])
		e.version, e.part, e.depth = m[2], true, depthTable
	}
	if address != "" {
		d.add(artifact, name, address)
	}
	if sum := cmp.Or(l.table["hash"], strings.TrimSuffix(strings.TrimPrefix(l.table["hashes"], "map["), "]")); sum != "" {
		d.add(hash, name, sum)
	}
}

// pythonFileTable reads a file that pylock.toml spreads over the keys of a table.
func (d *decoder) pythonFileTable(l line, key string) {
	file, hasFile := d.entry().lastFile()
	switch {
	case key == "url" || key == "path":
		d.add(artifact, fileName(l.value), l.value)
	case (key == "sha256" || key == "hashes") && hasFile:
		d.add(hash, file, cmp.Or(l.table["sha256"], l.value))
	case key != "name":
		d.add(pythonKinds[key], key, l.value)
	}
}

// lastFile returns the name of the file that was added last.
func (e *entry) lastFile() (name string, ok bool) {
	for _, f := range slices.Backward(e.facts) {
		if f.kind == artifact {
			return f.key, true
		}
	}
	return "", false
}

func fileName(address string) string {
	address = address[:strings.IndexAny(address+"#", "#?")]
	name, _ := url.PathUnescape(path.Base("/" + address))
	return strings.TrimPrefix(name, "/")
}

// locatePython takes an index's host and first folders for the origin of a file, whose name must be the entry's.
func locatePython(e *entry, f fact) (origin string, named bool) {
	if f.kind != artifact {
		return defaultOrigin(e, f)
	}
	origin = hostOf(f.value)
	folders := strings.Split(strings.Trim(path.Dir(f.value[len(origin):]), "/."), "/")
	for _, folder := range folders[:min(2, len(folders))] {
		if !hexSegment.Match(folder) && text.FoldName(folder) != text.FoldName(e.name) && folder != "" {
			origin += "/" + folder
		}
	}
	if len(f.key) <= len(e.name) || text.FoldName(f.key[:len(e.name)]) != text.FoldName(e.name) || strings.Contains(f.value, "..") {
		return origin, false
	}
	m := distribution.Groups("name" + f.key[len(e.name):])
	return origin, m != nil && m[1] == "name" && sameRelease(m[2], e.version)
}

var dropSeparators = strings.NewReplacer(".", "", "-", "", "_", "")

// sameRelease allows for the spellings of one version, such as 1.0 and 1.0.0.
func sameRelease(a, b string) bool {
	x, okX := versions.Parse(a)
	y, okY := versions.Parse(b)
	return a == b || okX && okY && x.Compare(y) == 0 && dropSeparators.Replace(x.Suffix) == dropSeparators.Replace(y.Suffix)
}

var pipfileKinds = kinds(map[kind]string{
	note: "markers extras editable sha256 hash", checksum: "hashes", source: "index git ref file path subdirectory",
})

func decodePipfile(d *decoder, l line) {
	keys := d.keys(l)
	_, isField := pipfileKinds[l.key]
	meta := slices.ContainsFunc(keys, func(key string) bool { return slices.Contains([]string{"_meta", "sources", "requires"}, key) })
	switch {
	case l.opens && !isField && !meta && l.key != "" && l.key != "default" && l.key != "develop" && d.headless() && (l.next == "" || pipfileKinds[l.next] != other || l.next == "version"):
		d.begin(l, l.place(), l.key)
	case l.opens, l.key == "sha256", l.key == "index" && l.value == "pypi":
	case l.key == "pipfile-spec":
		d.set(l, formatVersion, "pipenv", l.value)
	case strings.HasPrefix(l.key, "python_"):
		d.set(l, "the version of Python", "python", l.value)
	case meta:
		d.set(l, "the index's "+l.key, "", l.value)
	case l.key == "version":
		d.setVersion(l, strings.TrimLeft(l.value, "="))
	case l.key == "" && strength(l.value) > 0:
		d.add(checksum, "", l.value)
	default:
		d.field(l, pipfileKinds)
	}
}
