package github

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/regate-dev/regate/inputs"
)

// A patch that hid a changed line would hide it from every rule.
func FuzzPatchLeadsFromOldToNew(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nB\nc")
	f.Add("", "+a\r\n@@ -1 +1 @@\n")
	f.Add("}\n}\n}\n", "")
	f.Fuzz(func(t *testing.T, before, after string) {
		var file inputs.RawFile
		if setPatch(&file, []byte(before), []byte(after)); before == after || strings.Contains(before+after, "\x00") {
			return
		}
		parsed, _, err := gitdiff.Parse(strings.NewReader("--- a/f\n+++ b/f\n" + file.Patch + "\n"))
		if err != nil || len(parsed) != 1 {
			t.Fatalf("%q is no patch: %v", file.Patch, err)
		}
		var got bytes.Buffer
		if err := gitdiff.Apply(&got, strings.NewReader(before), parsed[0]); err != nil || got.String() != after {
			t.Errorf("%q gives %q, %v", file.Patch, &got, err)
		}
	})
}

func FuzzUnpackKeepsToItsLimits(f *testing.F) {
	var seed bytes.Buffer
	archive := zip.NewWriter(&seed)
	w, _ := archive.Create("../a")
	_, _ = w.Write([]byte("report"))
	archive.Close()
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		u := unpacker{bytesLeft: 1000, entriesLeft: 5}
		reports, err := u.unpack("lint", data, 0)
		if err == nil && (len(reports) == 0 || len(reports) > 5 || u.bytesLeft < 0) {
			t.Errorf("%d reports, %d bytes left", len(reports), u.bytesLeft)
		}
		for _, report := range reports {
			if !strings.HasPrefix(report.Name+"/", "lint/") || strings.Contains(report.Name+"/", "/../") {
				t.Errorf("%q is outside the artifact", report.Name)
			}
		}
	})
}

// A line of a file that passed for a header would escape the digest.
func FuzzEveryAddedLineIsInTheDigest(f *testing.F) {
	f.Add("a\n", "index 1..2\n")
	f.Add("@@ -1 +1 @@\n", "@@ -2 +2 @@\n")
	f.Add("a\n", "a\r\n")
	f.Add("a\n", "a")
	f.Fuzz(func(t *testing.T, x, y string) {
		digest := func(content string) string {
			var file inputs.RawFile
			setPatch(&file, nil, []byte(content))
			return digestDiff("diff --git a/f b/f\n" + file.Patch + "\n").Patch
		}
		if !strings.Contains(x+y, "\x00") && (x == y) != (digest(x) == digest(y)) {
			t.Errorf("%q and %q", x, y)
		}
	})
}
