package lock

import (
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

const cratesIO = "registry+https://github.com/rust-lang/crates.io-index"

// oldChecksum is the key under which the first format kept a hash, at the end of the file.
var oldChecksum = lazy.New(`^checksum (\S+) (\S+) \(`)

func decodeCargo(d *decoder, l line) {
	table, key := l.tomlField()
	switch m := oldChecksum.Groups(l.key); {
	case d.beginPackage(l), l.opens:
	case m != nil:
		e := d.begin(l, "", m[1])
		e.version, e.part = m[2], true
		d.hashes(strings.TrimPrefix(l.value, "<none>"))
		d.end()
	case table != "" && table != "[package]":
		d.set(l, strings.Trim(table, "[]")+"."+key, "", l.value)
	case key == "version" && d.headless() && !strings.Contains(l.value, "."):
		d.set(l, formatVersion, "rust", l.value)
	case key == "version":
		d.setVersion(l, l.value)
	case key == "source":
		d.add(source, "", l.value)
	case key == "checksum":
		d.entry().pastSourceKeys = true
		d.hashes(l.value)
	case l.depth == depthItem || key == "dependencies":
		// Any crate can switch on an optional dependency of any other.
		name, _, _ := strings.Cut(l.value, " ")
		d.add(feature, name, "")
	default:
		d.add(source, key, l.value) // such as replace
	}
}

func locateCargo(e *entry, f fact) (origin string, named bool) {
	if f.value == "sparse+https://index.crates.io/" {
		return cratesIO, true
	}
	return defaultOrigin(e, f)
}
