package github_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

type artifact = githubtest.Artifact

func lockFile(version int) string {
	var lock strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&lock, "package-%d:\n  version: %d.%d\n", i, version, i)
	}
	return lock.String()
}

func TestFillPatches(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("main", commit{Files: files{"a.lock": lockFile(1), "binary.lock": "\x00a"}})
	w.pr.ForcePush(commit{Files: files{
		"a.lock": lockFile(2), "binary.lock": "\x00b", "new.lock": lockFile(3), "huge.lock": strings.Repeat("x", 21<<20),
	}})
	w.repo.Commit("main", commit{Files: files{"a.lock": "the base moved on"}})
	p := w.gather()
	patched := func() []string {
		return pluck(p.Snapshot.Files, func(f inputs.RawFile) string {
			return fmt.Sprint(f.Filename, " ", f.Patch != "", " ", f.Additions, f.Deletions)
		})
	}
	omitted := []string{"a.lock false 1500 1500", "binary.lock false 0 0", "huge.lock false 1 0", "new.lock false 3000 0"}
	equal(t, "as GitHub gives them", patched(), omitted)
	fill := func() error { return w.client.FillPatches(t.Context(), p) }
	w.Fail(fault{Match: "/blobs/", Times: 3})
	fails(t, fill(), pull.ErrTransient, "502")
	equal(t, "after a failure", patched(), omitted)

	ok(t, fill())
	equal(t, "filled", patched(), []string{"a.lock true 1500 1500", "binary.lock false 0 0", "huge.lock false 1 0", "new.lock true 3000 0"})
	const start = "@@ -1,3000 +1,3000 @@\n package-0:\n-  version: 1.0\n+  version: 2.0\n"
	equal(t, "against the merge base", p.Snapshot.Files[0].Patch[:len(start)], start)
}

func (w *world) artifacts(globs ...string) inputs.Snapshot {
	w.t.Helper()
	p := w.gather()
	ok(w.t, w.client.AddArtifacts(w.t.Context(), p, globs))
	return p.Snapshot
}

func TestArtifacts(t *testing.T) {
	w := newWorld(t)
	w.repo.Artifact(w.pr.Head(), artifact{Name: "lint-old-head", Files: files{"a": "stale"}})
	head := w.pr.Push(commit{Files: files{"a": "1"}})
	for range 100 {
		w.repo.Artifact(head, artifact{Name: "binaries", Files: files{"a": "1"}})
	}
	w.repo.Artifact(head, artifact{Name: "lint-go", Files: files{"first.sarif": "first attempt"}, Expired: true})
	w.repo.Artifact(head, artifact{Name: "lint-go", Files: files{
		"out/": "", "out/go.sarif": "\xff\xfe{\x00}\x00", "../../other/x": "outside", "logo.png": "\x89PNG\x00", "inner.zip": string(githubtest.Zip(files{"b": "nested"})),
	}})
	w.repo.Artifact(head, artifact{Name: "lint.xml", Workflow: "Other", Raw: []byte("<checkstyle/>")})
	w.Fail(fault{Match: "/download", Status: 503})
	s := w.artifacts("lint*")
	unknown(t, s, "")
	equal(t, "reports", s.Reports, []inputs.RawReport{
		{Name: "lint-go/other/x", SHA: head, Content: "outside"},
		{Name: "lint-go/inner.zip/b", SHA: head, Content: "nested"},
		{Name: "lint-go/logo.png", SHA: head},
		{Name: "lint-go/out/go.sarif", SHA: head, Content: "{}"},
		{Name: "lint.xml", SHA: head, Content: "<checkstyle/>"},
	})
}

func TestRefusedArtifactsAreUnknown(t *testing.T) {
	t.Parallel()
	zip := func(content []byte) []byte { return githubtest.Zip(files{"a": string(content)}) }
	for phrase, a := range map[string]artifact{
		"expired":          {Files: files{"a": "1"}, Expired: true},
		"damaged":          {Raw: zip([]byte("report"))[:40]},
		"no file":          {Files: files{}},
		"too deeply":       {Raw: zip(zip(zip([]byte("report"))))},
		"1000 files":       {Files: manyFiles(1001)},
		"larger than 64":   {Raw: make([]byte, 65<<20)},
		"more than 128 MB": {Raw: zip(make([]byte, 129<<20))},
	} {
		w := worldOn(t, githubtest.New(t))
		a.Name = "lint"
		w.repo.Artifact(w.pr.Head(), a)
		s := w.artifacts("lint")
		unknown(t, s, phrase, "reports")
		equal(t, "reports", s.Reports, nil)
	}

	w := worldOn(t, githubtest.New(t))
	w.repo.Artifact(w.pr.Head(), artifact{Name: "lint", Raw: []byte("clean so far, but then an error")})
	for phrase, f := range map[string]fault{
		"download failed": {Match: "/download", Drop: true},
		"expired":         {Match: "/zip", Status: 410},
		"`actions: read`": {Match: "/artifacts", Status: 403},
	} {
		w.Fail(f)
		unknown(t, w.artifacts("lint"), phrase, "reports")
	}
}

func TestAnnotations(t *testing.T) {
	w := newWorld(t)
	head := w.pr.Head()
	type note = githubtest.Annotation
	w.repo.Check(head, githubtest.Check{Name: "lint / go", State: "failure", Annotations: []note{{Path: "old.go", Level: "failure"}}})
	w.repo.Check(head, githubtest.Check{Name: "lint / go", State: "success", NewRun: true, Annotations: []note{
		{Path: "a.go", Line: 3, Level: "warning", Title: "unused", Message: "x is unused"},
	}})
	many := make([]note, 150)
	for i := range many {
		many[i] = note{Path: "a.js", Line: i + 1, Level: "failure", Message: "bad"}
	}
	w.repo.Check(head, githubtest.Check{Name: "lint / js", State: "failure", Annotations: many})
	w.pr.Check("lint / docs", "skipped")
	w.pr.Check("lint / css", "in_progress")
	w.pr.Check("test", "success")

	p := w.gather()
	ok(t, w.client.AddAnnotations(t.Context(), p, []string{"lint*"}))
	reports := p.Snapshot.Reports
	equal(t, "names", pluck(reports, func(r inputs.RawReport) string { return r.Name }), []string{"lint / go", "lint / js"})
	equal(t, "rdjson", reports[0].Content, `{"diagnostics":[{"code":{"value":"unused"},"location":{"path":"a.go","range":{"end":{"line":3},"start":{"line":3}}},`+
		`"message":"x is unused","severity":"WARNING"}],"source":{"name":"lint / go"}}`)
	equal(t, "errors on both pages", strings.Count(reports[1].Content, `"ERROR"`), 150)

	p = w.gather()
	w.Fail(fault{Match: "/annotations", Status: 403})
	ok(t, w.client.AddAnnotations(t.Context(), p, []string{"test"}))
	unknown(t, p.Snapshot, "`checks: read`", "reports")
}
