package lock

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff/difftest"
)

// npmEntry returns the first lines of an entry of package-lock.json, and the lines given, each after op.
func npmEntry(op, place, version string, more ...string) string {
	name := place[strings.LastIndexByte(place, '/')+1:]
	head := fill(`"node_modules/`+place+`": {|"version": "VER",|"resolved": "https://r.example/NAME/-/NAME-VER.tgz",|"integrity": "sha512-HASH",`, name, version, "")
	return op + strings.Join(append(strings.Split(head, "|"), more...), "\n"+op) + "\n"
}

func TestWhatPackageManagersAndGitDo(t *testing.T) {
	needs := func(name string) []string { return []string{`"dependencies": {`, `"` + name + `": "*"`, "}", "},"} }
	var (
		moved   = "package-lock.json\n" + npmEntry("-", "a", "1.0.0", "},") + npmEntry("+", "a", "1.1.0", needs("b")...)
		copied  = npmEntry("+", "a/node_modules/b", "2.0.0", needs("c")...) + npmEntry("+", "a/node_modules/c", "1.0.0", "},")
		twin    = npmEntry(" ", "d/node_modules/b", "2.0.0", needs("c")...)
		swapped = npmEntry("-", "c", "1.0.0") + npmEntry("+", "b", "1.0.0")
		crate   = func(op, name, version string) string {
			return op + strings.ReplaceAll(strings.TrimSpace(fill("name = \"NAME\"\nversion = \"VER\"\nchecksum = \"HASH\"", name, version, "")), "\n", "\n"+op) + "\n"
		}
	)
	for name, c := range map[string][2]string{
		"a further copy brings a package":      {"", moved + copied + twin},
		"a copy that nothing needs does not":   {"c 1.0.0 is new", strings.Replace(moved, `"b": `, `"e": `, 1) + copied + twin},
		"two entries end alike":                {"", moved + swapped + ` "license": "MIT",`},
		"an install script may be out of view": {"end is not in view", moved + swapped + ` "dev": true,`},
		"an entry that stays loses its end": {
			"end is not in view", moved + npmEntry(" ", "c", "1.0.0", `"license": "MIT",`) + "+},\n" + npmEntry("+", "b", "1.0.0", `"license": "MIT",`) + ` "optional": true,`,
		},
		"two crates end alike": {
			"", "Cargo.lock\n [[package]]\n" + crate("-", "a", "1.0.0") + crate("+", "a", "1.1.0") + " dependencies = [\n- \"c\",\n+ \"b\",\n ]\n [[package]]\n" +
				crate("-", "c", "1.0.0") + crate("+", "b", "1.0.0") + " dependencies = [",
		},
	} {
		lines := strings.Split(strings.TrimSpace(c[1]), "\n")
		got, _ := Read(difftest.File(lines[0], lines[1:]...))
		if (c[0] == "") != (got.Faults == nil) || !strings.Contains(fmt.Sprint(got.Faults), c[0]) {
			t.Errorf("%s: got %v, want %q", name, got.Faults, c[0])
		}
	}
}
