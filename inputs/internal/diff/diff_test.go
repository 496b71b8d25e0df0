package diff

import (
	"reflect"
	"strings"
	"testing"
)

const edit = "diff --git a/go.mod b/go.mod\nindex 1111111..2222222 100644\n--- a/go.mod\n+++ b/go.mod\n" +
	"@@ -4,3 +4,3 @@ require (\n a\n-b\n+c\n\n@@ -20 +20,2 @@\n--- x\n+++ y\n+z\n\\ No newline at end of file\n"

func TestParseNumbersLines(t *testing.T) {
	want := []File{{
		Path: "go.mod", Status: "modified", Additions: 3, Deletions: 2, Headings: []string{"require (", ""},
		Hunks: [][]Line{
			{{' ', 4, "a"}, {'-', 5, "b"}, {'+', 5, "c"}, {' ', 6, ""}},
			{{'-', 20, "-- x"}, {'+', 20, "++ y"}, {'+', 21, "z"}},
		},
	}}
	for name, text := range map[string]string{"LF": edit, "CRLF": strings.ReplaceAll(edit, "\n", "\r\n")} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, want)
		}
	}
}

func TestParseHeaders(t *testing.T) {
	for header, want := range map[string]File{
		"a/x b/x\nnew file mode 100644\nindex 0000000..e69de29":                     {Path: "x", Status: "added", Unseen: true},
		"a/x b/x\ndeleted file mode 100644\nindex e69de29..0000000":                 {Path: "x", Status: "removed", Unseen: true},
		"a/x b/y\nsimilarity index 100%\nrename from x\nrename to y":                {Path: "y", OldPath: "x", Status: "renamed"},
		"a/x b/y\nsimilarity index 100%\ncopy from x\ncopy to y":                    {Path: "y", OldPath: "x", Status: "copied"},
		"a/x b/x\nold mode 100644\nnew mode 100755":                                 {Path: "x", Status: "changed", ModeChanged: true},
		"a/x b/x\nindex 1111111..2222222 100644\nBinary files a/x and b/x differ":   {Path: "x", Status: "modified", Binary: true, Unseen: true},
		"a/x b/x\nindex 1111111..2222222 100644\nGIT binary patch\nliteral 1\nIcmZ": {Path: "x", Status: "modified", Binary: true, Unseen: true},
		`"a/caf\303\251" "b/caf\303\251"` + "\nindex 1111111..2222222 100644":       {Path: "café", Status: "modified", Unseen: true},
	} {
		if got, err := Parse("diff --git " + header + "\n"); err != nil || !reflect.DeepEqual(got, []File{want}) {
			t.Errorf("%q: got %+v, %v; want %+v", header, got, err, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"--- a/x\n+++ b/x\n":           `no "diff --git" line`,
		strings.Split(edit, "+c\n")[0]: "go.mod is cut off",
		edit + "+one line too many\n":  "go.mod is cut off or damaged",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWithPatchKnowsWhatItHasNotSeen(t *testing.T) {
	const patch = "@@ -1 +1 @@\n-a\n+b"
	for name, c := range map[string]struct {
		file           File
		patch          string
		unseen, binary bool
	}{
		"whole":        {File{Status: "modified", Additions: 1, Deletions: 1}, patch, false, false},
		"left out":     {File{Status: "modified", Additions: 4000}, "", true, false},
		"a hunk short": {File{Status: "modified", Additions: 2, Deletions: 1}, patch, true, false},
		"cut off":      {File{Status: "modified"}, "@@ -1,2 +1,2 @@\n-a\n+b", true, false},
		"binary":       {File{Status: "modified"}, "", true, true},
		"only renamed": {File{Status: "renamed"}, "", false, false},
	} {
		if got := WithPatch(c.file, c.patch); got.Unseen != c.unseen || got.Binary != c.binary {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// FuzzParse checks that a file which counts as seen shows every line that it counts.
func FuzzParse(f *testing.F) {
	f.Add(edit)
	f.Add("diff --git a/x b/y\nrename from x\nrename to y\n@@ -0,0 +1 @@\n+a\n")
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := Parse(text)
		for _, file := range append(files, WithPatch(File{Status: "modified"}, text)) {
			count := map[byte]int{}
			for _, hunk := range file.Hunks {
				for _, line := range hunk {
					count[line.Op]++
				}
			}
			if !file.Unseen && (count['+'] != file.Additions || count['-'] != file.Deletions || len(file.Headings) != len(file.Hunks)) {
				t.Errorf("the counts of %+v are not those of its hunks", file)
			}
		}
	})
}
