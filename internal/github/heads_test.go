package github_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/githubtest"
)

func TestDiffDigestsIgnoreOnlyLineNumbers(t *testing.T) {
	const list, changed = "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "1\n2\n3\n4\n5\n6\n7\n8\nnine\n"
	change := files{"list": changed, "logo": "\x00new", "target": "list"}
	for name, c := range map[string]struct {
		base, head   files
		patch, lines bool
	}{
		"lines above":        {files{"list": "0\n" + list}, files{"list": "0\n" + changed}, true, true},
		"a line beside":      {files{"list": "1\n2\n3\n4\n5\n6\n(7)\n8\n9\n"}, files{"list": "1\n2\n3\n4\n5\n6\n(7)\n8\nnine\n"}, false, true},
		"white space":        {nil, files{"list": "1\n2\n3\n4\n5\n6\n7\n8\n nine\n"}, false, false},
		"a line end":         {nil, files{"list": "1\n2\n3\n4\n5\n6\n7\n8\nnine\r\n"}, false, false},
		"another binary":     {nil, files{"logo": "\x00other"}, false, false},
		"over a new binary":  {files{"logo": "\x00newer"}, nil, false, false},
		"a link for a file":  {nil, files{"target": githubtest.LinkTo + "list"}, false, false},
		"another empty file": {nil, files{"empty": ""}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.Commit("main", commit{Files: files{"list": list, "logo": "\x00old"}})
			before := w.pr.ForcePush(commit{Files: change})
			base, head := files{"unrelated": "text\n"}, maps.Clone(change)
			maps.Copy(base, c.base)
			maps.Copy(head, c.head)
			w.repo.Commit("main", commit{Files: base})
			after := w.pr.ForcePush(commit{Files: head})

			p := w.gather()
			ok(t, w.client.AddDiffDigests(t.Context(), p, []string{before, after}))
			x, y := p.Snapshot.DiffDigests[before], p.Snapshot.DiffDigests[after]
			equal(t, "read, the same patch, the same lines", []bool{x.Patch != "", x.Patch == y.Patch, x.Lines == y.Lines}, []bool{true, c.patch, c.lines})
		})
	}
}

func TestADiffThatCannotBeReadIsNoEvidence(t *testing.T) {
	w := newWorld(t)
	p, head := w.gather(), w.pr.Head()
	w.Fail(fault{Match: "/compare/", Status: http.StatusNotAcceptable})
	ok(t, w.client.AddDiffDigests(t.Context(), p, []string{head}))
	unknown(t, p.Snapshot, "")
	equal(t, "refused", p.Snapshot.DiffDigests, map[string]inputs.RawDiffDigest{head: {}})

	w.Fail(fault{Times: githubtest.Always})
	ok(t, w.client.AddDiffDigests(t.Context(), p, []string{head}))
	ok(t, w.client.AddPushes(t.Context(), p))
	unknown(t, p.Snapshot, "502", "diff_digests", "pushes")
}
