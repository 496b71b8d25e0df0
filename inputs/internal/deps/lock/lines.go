package lock

import (
	"cmp"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

// This file has the formats whose lines each have one fixed form.

var goSumLine = lazy.New(`^(\S+) (v\S+) (h1:[\w+/]+=*)$`)

func decodeGoSum(d *decoder, l line) {
	m := goSumLine.Groups(l.Text)
	if m == nil {
		d.reject(l)
		return
	}
	d.begin(l, m[1]+" "+m[2], m[1]).version = m[2]
	d.hashes(m[3])
	d.end()
}

var gradleLine = lazy.New(`^([\w.-]+:[\w.-]+):([\w.+-]+)(?:=[\w,.-]*)?$|^empty=[\w,.-]*$|^#`)

func decodeGradle(d *decoder, l line) {
	if m := gradleLine.Groups(l.Text); m == nil {
		d.reject(l)
	} else if m[1] != "" {
		d.begin(l, "", m[1]).version = m[2]
		d.end()
	}
}

var (
	// Mix evaluates its lock file as Elixir, so a line must be plain data.
	mixData  = lazy.New(`^(?:[\s,%{}\[\]]|"[^"\\#]*":?|:\w+\b|\w+: |true\b|false\b|nil\b)*$`)
	mixHex   = lazy.New(`^(?:%\{)?\s*"?(\w+)"?: \{:hex, :"?(\w+)"?, "([^"]+)"(?:, (?:"(\w+)"|nil), \[[:\w, ]*\], \[((?:\{:\w+, [^{}]*\},? ?)*)\](?:, "([\w:.-]+)"(?:, "(\w+)")?)?)?\}[,}]?$`)
	mixGit   = lazy.New(`^(?:%\{)?\s*"?(\w+)"?: \{:git, "([^"]+)", "(\w+)", \[[^{}]*\]\}[,}]?$`)
	mixNeeds = lazy.New(`\{:(\w+), `)
)

func decodeMix(d *decoder, l line) {
	hex, git := mixHex.Groups(l.Text), mixGit.Groups(l.Text)
	switch {
	case l.Text == "%{" || l.Text == "}":
	case !mixData.Match(l.Text) || hex == nil && git == nil:
		d.reject(l)
	case git != nil:
		d.begin(l, git[1], git[1])
		d.add(source, "", git[2]+"#"+git[3])
		d.end()
	default:
		d.begin(l, hex[1], hex[1]).sole = true
		d.setVersion(l, hex[3])
		d.add(source, "", cmp.Or(hex[6], "hexpm"))
		if hex[2] != hex[1] {
			d.add(source, "package", hex[2])
		}
		d.hashes(hex[4])
		if hex[7] != "" {
			d.add(hash, "outer", hex[7])
		}
		for _, m := range mixNeeds().FindAllStringSubmatch(hex[5], -1) {
			d.add(needs, m[1], "")
		}
		d.end()
	}
}

var terraformLine = lazy.New(`^(?:(provider) "([\w./:-]+)" \{|(version|constraints) *= "([^"\\$]*)"|"((?:h1|zh):[\w+/=]+)",|hashes = \[|\]|\}|#.*|)$`)

func scanTerraform(raw []diff.Line, _ string) (lines []line, nesting int) {
	for _, r := range raw {
		l := line{Line: r, depth: 1}
		text := strings.TrimSpace(r.Text)
		if m := terraformLine.Groups(text); m == nil {
			l.malformed = true
		} else if l.key, l.value = m[1]+m[3], m[2]+m[4]+m[5]; l.key == "provider" || text == "}" {
			l.depth = 0
		}
		l.empty = l.key == "" && l.value == ""
		lines = append(lines, l)
	}
	return lines, 0
}

func decodeTerraform(d *decoder, l line) {
	switch l.key {
	case "provider":
		registry, name, _ := strings.Cut(l.value, "/")
		d.begin(l, l.value, name).sole = true
		d.add(source, "", registry+"/"+strings.Split(name, "/")[0])
	case "version":
		d.setVersion(l, l.value)
	case "constraints":
		d.entry().wantedRange = l.value
	default:
		d.add(checksum, "", l.value)
	}
}
