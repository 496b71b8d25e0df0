package lock

import (
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

const (
	npmName     = `(?:@[\w.~-]+/)?[\w~-][\w.~-]*`
	nodeModules = "node_modules/"
)

var (
	npmAlias = lazy.New(`^(?:npm:|/)?(` + npmName + `)@(.+)$`)
	// npmRange matches what asks the registry for the package of the same name.
	npmRange = lazy.New(`^(?:npm:)?[\w\s.^~<>=|*+-]*$`)
	npmPlace = lazy.New(`^[a-z+]+:|^git@`)
	isName   = lazy.New(`^` + npmName + `$`)

	// afterScripts has keys that npm writes after "hasInstallScript".
	afterScripts = strings.Fields("libc license optional os peer dependencies bin engines funding optionalDependencies peerDependencies")

	npmKinds = kinds(map[kind]string{
		note: "dev optional peer devOptional extraneous license licenses funding deprecated engines peerDependenciesMeta " +
			"url type from workspaces requires",
		needs:    "dependencies devDependencies optionalDependencies peerDependencies",
		hash:     "integrity",
		source:   "link",
		script:   "hasInstallScript",
		platform: "os cpu libc",
		other:    "bin bundleDependencies hasShrinkwrap acceptDependencies packages",
	})
)

// decodeNPM reads package-lock.json. Its "packages" are keyed by their path. The
// older "dependencies" nest, and version 2 has both.
func decodeNPM(d *decoder, l line) {
	keys, e := d.keys(l), d.entry()
	_, isField := npmKinds[l.key]
	list := l.parent() == "packages" || l.parent() == "dependencies"
	if len(keys) == 1 && slices.Contains(afterScripts, l.key) && strings.Contains(e.key, nodeModules) {
		e.pastSourceKeys = true
	}
	switch field := keys[0]; {
	case l.opens && strings.Contains(l.key, nodeModules):
		name := l.key[strings.LastIndex(l.key, nodeModules)+len(nodeModules):]
		d.begin(l, l.key, name).sole = l.key == nodeModules+name
	case l.opens && l.key == "" && strings.Contains(l.Text, `""`):
		d.begin(l, ".", "").project = true
	case l.opens && l.key != "" && (list || len(l.path) == 0 && (!isField || l.next == "version")):
		e = d.begin(l, l.place(), l.key)
		e.variant, e.project = "nested", l.parent() == "packages" || !isName.Match(l.key) || l.next == "name"
	case l.opens:
	case len(keys) == 2 && (npmKinds[field] == needs || field == "requires"):
		d.npmNeed(l.key, l.value)
	case l.key == "lockfileVersion":
		d.set(l, formatVersion, "npm", l.value)
	case e.project && field != "resolved" && field != "link", d.headless() && l.Number <= 3 && (field == "name" || field == "version"):
	case field == "version":
		d.npmVersion(l)
	case field == "name" && !d.headless():
		e.alias, e.name = e.name, l.value
	case field == "resolved":
		d.npmAddress(l.value)
	case field == "integrity":
		d.integrity(l.value)
	case field == "inBundle" || field == "bundled":
		e.bundled = l.value == "true"
	case d.headless() && len(keys) == 1 && !isField && l.key != "" && field != "name" && (npmRange.Match(l.value) || npmPlace.Match(l.value)):
		d.npmNeed(l.key, l.value)
	case d.headless() && field == "" && len(keys) == 1 && !strings.Contains(l.value, "://"):
		d.add(platform, "", l.value)
	case d.headless() && field == "": // an item of funding
	default:
		d.field(l, npmKinds)
	}
}

// npmVersion reads a version, which the older format also uses for an alias or an address.
func (d *decoder) npmVersion(l line) {
	if m := npmAlias.Groups(l.value); m != nil && strings.HasPrefix(l.value, "npm:") && !d.headless() {
		e := d.entry()
		e.alias, e.name = e.name, m[1]
		d.setVersion(l, m[2])
	} else if npmPlace.Match(l.value) {
		d.add(source, "version", l.value)
	} else {
		d.setVersion(l, l.value)
	}
}

// npmNeed adds a dependency, and where it is sent if its value is more than a range.
func (d *decoder) npmNeed(name, value string) {
	if m := npmAlias.Groups(value); m != nil {
		d.add(redirect, name, m[1])
		value = m[2]
	} else if protocol, _, _ := strings.Cut(value, ":"); !npmRange.Match(value) && protocol != "workspace" && protocol != "catalog" {
		origin, _ := defaultOrigin(&entry{}, fact{value: value})
		origin, _, _ = strings.Cut(origin, "#")
		d.add(redirect, name, strings.TrimSuffix(versionInAddress().ReplaceAllString(origin, ""), "@"))
	}
	d.add(needs, name, strings.TrimPrefix(value, "npm:"))
}

var versionInAddress = lazy.New(`[~^]?\d+\.\d+\.\d+`)

var integrityHash = lazy.New(`^sha(?:1|256|384|512)-[\w+/]+=*$`)

// integrity adds the hashes of an integrity field. npm skips one in any other notation, and then checks nothing.
func (d *decoder) integrity(list string) {
	for value := range strings.FieldsSeq(list) {
		if integrityHash.Match(value) {
			d.add(hash, "", value)
		} else {
			d.add(other, "integrity", value)
		}
	}
}

// npmAddress adds a source. Yarn's default host serves npm's registry under another name.
func (d *decoder) npmAddress(address string) {
	if address != "" && address != "false" {
		d.add(source, "", strings.Replace(address, "://registry.yarnpkg.com/", "://registry.npmjs.org/", 1))
	}
}

var unescapeScope = strings.NewReplacer("%2f", "/", "%2F", "/", "%40", "@")

// locateNPM takes a registry's address apart: REGISTRY/NAME/-/NAME-VERSION.tgz.
func locateNPM(e *entry, f fact) (origin string, named bool) {
	plain, _, _ := strings.Cut(unescapeScope.Replace(f.value), "?")
	version, _, _ := strings.Cut(e.version, "+")
	for _, folder := range []string{"/-/", "/download/"} {
		for _, file := range []string{path.Base(e.name), e.name} {
			if registry, ok := strings.CutSuffix(plain, "/"+e.name+folder+file+"-"+version+".tgz"); ok && isName.Match(e.name) {
				return registry, true
			}
		}
	}
	if strings.Contains(plain, "/-/") && strings.HasSuffix(plain, ".tgz") {
		return f.value, false
	}
	origin, _ = defaultOrigin(e, f)
	if strings.Contains(origin, "<version>") {
		origin = strings.Replace(origin, "/"+e.name+"/", "/<name>/", 1)
	}
	return origin, true
}
