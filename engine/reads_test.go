package engine

import (
	"strings"
	"testing"
)

func TestReads(t *testing.T) {
	t.Parallel()
	asked := []string{"now", "files", "files.path", "files.old_path", "files.added", "files.added.text", "pr.title"}
	all, file := strings.Join(asked, " "), "files files.path files.old_path files.added files.added.text"
	for body, want := range map[string]string{
		"# input.now, lib.age(x), f.added\nhold contains \"input.now\"":                          "",
		`hold contains input["now"]`:                                                             "now",
		"import input as doc\nhold contains doc.now":                                             "now",
		`hold contains 1 if lib.age(input.pr.created_at) > 1`:                                    "now",
		`hold contains 1 if lib.touches(["a"])`:                                                  "files files.path files.old_path",
		`hold contains 1 if lib.approved`:                                                        "",
		`hold contains 1 if count(input.files) > 1`:                                              "files",
		`hold contains 1 if count({f | some f in input.files}) > 1`:                              file,
		`hold contains input.files[0].added[_].text`:                                             "files files.added files.added.text",
		`hold contains 1 if every f in input.files { f.path == "a" }`:                            "files files.path",
		"hold contains name(input.files[_])\nname(f) := f.path if f.binary\nelse := f.old_path":  "files files.path files.old_path",
		"hold contains f.path if some f in big\nbig contains f if some f in input.files":         "files files.path",
		"hold contains f.path if big[f]\nbig contains f if some f in input.files":                "files files.path",
		"hold contains w.file.path if some w in ws\nws := [{\"file\": f} | f := input.files[_]]": "files files.path",
		"hold contains 1\nunused := input.now":                                                   "",
		`hold contains object.get(input, ["pr", "title"], input.now)`:                            "now pr.title",
		`hold contains 1 if { k := ["pr", "title"]; object.get(input, k, 1) }`:                   all,
		`hold contains json.marshal(input.files[0])`:                                             file,
		`hold contains 1 if input.files[0] == input.files[1]`:                                    file,
		`hold contains 1 if { a := input.files[0]; b := input.files[1]; a = b }`:                 file,
		`hold contains p.title if { [p, _] := [input.pr, 1] }`:                                   "pr.title",
		`hold contains 1 if { some k in ["title"]; input.pr[k] }`:                                "pr.title",
		`hold contains {"message": "x", "pr": input.pr}`:                                         "pr.title",
		`hold contains $"at {input.now}"`:                                                        "now",
		`hold contains 1 if walk(input, [_, "x"])`:                                               all,
		"hold contains by[_].path\nby[f.path] := f if some f in input.files":                     file,
		"hold contains 1 if a with input.pr.body as input.now\na if input.pr.body == \"\"":       "now",
		`hold contains 1 if data.regate.rules.pr.freeze.hold[_]`:                                 "now",
	} {
		policy := header + body
		if strings.Contains(body, "if lib.") {
			policy = header + "import data.regate.lib\n" + body
		}
		e := load(t, "", policy)
		var got []string
		for _, path := range asked {
			if e.Reads(path) {
				got = append(got, path)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s:\n got %v\nwant %s", body, got, want)
		}
	}
}

func TestReadsFollowsAHelperPackage(t *testing.T) {
	t.Parallel()
	e, err := Load(Source{Policies: []File{
		{"rule.rego", header + `hold contains 1 if data.helpers[_]`},
		{"helpers.rego", "package helpers\nlate if input.now > \"2030\""},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if !e.Reads("now") || e.Reads("files") || !e.Reads("files.no_such_field") {
		t.Error(e.Reads("now"), e.Reads("files"), e.Reads("files.no_such_field"))
	}
	if load(t, "", "").Reads("now") {
		t.Error("the built-in rules count")
	}
}
