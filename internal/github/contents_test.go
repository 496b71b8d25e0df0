package github_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

// npmLock has two packages. The end of each is too far from its head for one hunk to show both.
func npmLock(version, endOfA, endOfB string) string {
	entry := func(name, version, end string) string {
		far := strings.Repeat("        \"https://donate.example\",\n", 12)
		return fmt.Sprintf("    \"node_modules/%s\": {\n      \"version\": %q,\n      \"funding\": [\n%s      ],\n      %s\n    },\n", name, version, far, end)
	}
	return "{\n  \"packages\": {\n" + entry("a", version, endOfA) + entry("b", "2.0.0", endOfB) + "  }\n}\n"
}

func TestALockFileIsReadWholeOnlyWhereAHeadIsOutOfView(t *testing.T) {
	const plain, script, linux = `"dev": true`, `"hasInstallScript": true`, `"os": "linux"`
	options := inputs.Options{Bots: []string{"dependabot[bot]"}}
	for name, c := range map[string]struct {
		head     string
		requests int
		want     string
	}{
		"an ordinary update":          {npmLock("1.0.1", plain, plain), 0, ""},
		"the end of the moved entry":  {npmLock("1.0.1", linux, plain), 1, ""},
		"the end of another entry":    {npmLock("1.0.1", plain, linux), 1, "b 2.0.0 keeps its version, but its platforms change"},
		"a script far below its head": {npmLock("1.0.1", script, plain), 1, "a 1.0.1 gains an install script"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.Commit("main", commit{Files: files{"package-lock.json": npmLock("1.0.0", plain, plain)}})
			w.pr = w.repo.Open(githubtest.PR{Author: "dependabot[bot]", Title: "Bump a from 1.0.0 to 1.0.1", Files: files{"package-lock.json": c.head}})
			p := w.gather()
			before := w.count("Files")
			ok(t, w.client.AddContents(t.Context(), p, inputs.WantedFiles(&p.Snapshot, options)))
			in := inputs.Build(&p.Snapshot, options)
			why := strings.Join(pluck(in.Unexplained, func(u inputs.Unexplained) string { return u.Why }), "; ")
			equal(t, "requests, faults and unknowns", []any{w.count("Files") - before, why, len(in.Unknown)}, []any{c.requests, c.want, 0})
		})
	}
}

func TestTooManyLockFilesAreUnknown(t *testing.T) {
	w := newWorld(t)
	p := w.gather()
	ok(t, w.client.AddContents(t.Context(), p, strings.Fields(strings.Repeat("yarn.lock ", 21))))
	unknown(t, p.Snapshot, "21 lock files must be read whole, and regate reads at most 20", "files")
}

func TestALockFileThatCannotBeReadIsUnknown(t *testing.T) {
	w := newWorld(t)
	p := w.gather()
	w.Fail(fault{Match: "Files", Times: githubtest.Always})
	fails(t, w.client.AddContents(t.Context(), p, []string{"VERSION"}), pull.ErrTransient, "read the lock files")
	w.Heal()
	w.without("contents: read")
	ok(t, w.client.AddContents(t.Context(), p, []string{"VERSION"}))
	equal(t, "unknown", pluck(p.Snapshot.Unknown, func(u inputs.Unknown) string { return u.What }), []string{"files"})
}
