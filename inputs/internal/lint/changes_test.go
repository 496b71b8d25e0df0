package lint

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff"
)

var changedFiles = []diff.File{
	{Path: "api/a.go", Hunks: [][]diff.Line{{{Op: ' ', Number: 4}, {Op: '-', Number: 9}, {Op: '+', Number: 5}}}},
	{Path: "big.json", Unseen: true},
	{Path: "new.go", OldPath: "old.go", Status: "renamed"},
}

func locate(f Finding, current, whole bool) Finding {
	r := Report{Current: current, Findings: []Finding{f}}
	NewChanges(changedFiles, whole).Locate(&r)
	return r.Findings[0]
}

func TestPathsBecomeRelative(t *testing.T) {
	for written, want := range map[string]string{
		"./api//a.go": "api/a.go",
		`api\a.go`:    "api/a.go",
		"/home/runner/work/widgets/widgets/lib/b.go": "lib/b.go",
		"/srv/runner/_work/widgets/widgets/lib/b.go": "lib/b.go",
		"/__w/widgets/widgets/lib/b.go":              "lib/b.go",
		`D:\a\widgets\widgets\lib\b.go`:              "lib/b.go",
		"file:///D:/a/widgets/widgets/lib/b.go":      "lib/b.go",
		"file:///github/workspace/lib/b.go":          "lib/b.go",
		"/tmp/lint/lib/b.go":                         "lib/b.go",
		"/builds/7/api/a.go":                         "api/a.go",
		"../api/a.go":                                "api/a.go",
		"/builds/7/lib/b.go":                         "/builds/7/lib/b.go",
		"https://docs.example/api/a.go":              "",
		".":                                          "",
		"file:///github/workspace/":                  "",
	} {
		if got := locate(Finding{Path: written}, true, true).Path; got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestWhatChanged(t *testing.T) {
	for name, c := range map[string]struct {
		finding            Finding
		old, filesMissing  bool
		wantFile, wantLine bool
	}{
		"added line":             {finding: Finding{Path: "api/a.go", Line: 5}, wantFile: true, wantLine: true},
		"context line":           {finding: Finding{Path: "api/a.go", Line: 4}, wantFile: true},
		"number of a removed":    {finding: Finding{Path: "api/a.go", Line: 9}, wantFile: true},
		"range over added line":  {finding: Finding{Path: "api/a.go", Line: 1, endLine: 8}, wantFile: true, wantLine: true},
		"whole file":             {finding: Finding{Path: "api/a.go"}, wantFile: true, wantLine: true},
		"other file":             {finding: Finding{Path: "lib/a.go", Line: 5}},
		"no path":                {wantFile: true, wantLine: true},
		"no patch":               {finding: Finding{Path: "big.json", Line: 7}, wantFile: true, wantLine: true},
		"moved only":             {finding: Finding{Path: "new.go", Line: 7}, wantFile: true},
		"old name":               {finding: Finding{Path: "old.go", Line: 7}, old: true, wantFile: true, wantLine: true},
		"run in a subfolder":     {finding: Finding{Path: "a.go", Line: 5}, wantFile: true, wantLine: true},
		"same name at the root":  {finding: Finding{Path: "/github/workspace/a.go", Line: 5}},
		"lines of an old commit": {finding: Finding{Path: "api/a.go", Line: 4}, old: true, wantFile: true, wantLine: true},
		"checkout in a folder":   {finding: Finding{Path: "/home/runner/work/w/w/src/api/a.go", Line: 5}, wantFile: true, wantLine: true},
		"module's name first":    {finding: Finding{Path: "code.example/acme/w/api/a.go", Line: 4}, wantFile: true},
		"could not be parsed":    {finding: Finding{Path: "api/a.go", Line: 9, anyLine: true}, wantFile: true, wantLine: true},
		"list of files cut off":  {finding: Finding{Path: "lib/a.go", Line: 5}, filesMissing: true, wantFile: true, wantLine: true},
	} {
		if got := locate(c.finding, !c.old, !c.filesMissing); got.FileChanged != c.wantFile || got.LineChanged != c.wantLine {
			t.Errorf("%s: got file %t, line %t", name, got.FileChanged, got.LineChanged)
		}
	}
}

func TestAFolderIsTakenForTheRootOnlyIfItHoldsAllFindings(t *testing.T) {
	for other, want := range map[string]bool{"src/lib/b.go": true, "/usr/lib/b.go": true, "": true, "lib/b.go": false, "b.go": false} {
		r := Report{Current: true, Findings: []Finding{{Path: other}, {Path: "src/big.json"}}}
		NewChanges(changedFiles, true).Locate(&r)
		if got := r.Findings[1]; got.FileChanged != want || got.Path != "src/big.json" {
			t.Errorf("beside %q: got %+v", other, got)
		}
	}
}

func TestAResultIsShownWhereThePullRequestTouchesIt(t *testing.T) {
	at := func(uri string) string {
		return `{"physicalLocation":{"artifactLocation":{"uri":"` + uri + `"},"region":{"startLine":5}}}`
	}
	for others, want := range map[int]string{1: "api/a.go", 2 * maxPlaces: "lib/b.go"} {
		r, _ := ParseFile([]byte(sarifLog(`"results":[{"locations":[` + strings.Repeat(at("lib/b.go")+",", others) + at("api/a.go") + `]}]`)))
		r.Current = true
		NewChanges(changedFiles, true).Locate(&r)
		if got := r.Findings[0]; got.Path != want || !got.LineChanged {
			t.Errorf("after %d other places: got %+v", others, got)
		}
	}
}
