package github_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
)

const stateBranch = "regate/audit"

func TestStateBranchKeepsEveryByte(t *testing.T) {
	w := newWorld(t)
	ctx, repo := t.Context(), w.repo.Name()
	w.OnPush(func(p githubtest.Push) { equal(t, "starts a build", p.StartsCI || p.StartsVercel, false) })
	w.use(w.AppToken("gate"))
	want, paths := map[string][]byte{}, []string{"absent", "first"}
	tip, err := w.client.Tip(ctx, repo, stateBranch)
	equal(t, "no branch yet", []any{tip, err == nil}, []any{"", true})

	for _, dir := range []string{"first", "second"} {
		batch := map[string][]byte{}
		for name, content := range map[string]string{
			`te"xt`: "é\r\n", "empty": "", "binary": "\x1f\x8b\x00\xff", "latin1": "caf\xe9", "sub/large": strings.Repeat("0123456789\n", 60000),
		} {
			path := dir + "/" + name
			batch[path], want[path], paths = []byte(content), []byte(content), append(paths, path)
		}
		w.ClearLog()
		tip, err = w.client.CommitFiles(ctx, repo, stateBranch, tip, "Record\n\nWhy", batch)
		ok(t, err)
	}
	equal(t, "requests for a commit", len(w.Requests()), 1)
	equal(t, "an orphan's history", pluck(w.repo.Log(stateBranch), func(c github.Commit) string { return c.Message }),
		[]string{"Record [skip ci]\n\nWhy", "Record [skip ci]\n\nWhy"})

	got, err := w.client.ReadFiles(ctx, repo, tip, paths...)
	ok(t, err)
	equal(t, "files", got, want)
	got = map[string][]byte{}
	ok(t, w.client.ReadAll(ctx, repo, tip, func(path string, data []byte) error {
		got[path] = data
		return nil
	}))
	want[own.VercelFile] = []byte(own.VercelSettings)
	equal(t, "archive", got, want)

	tip, err = w.client.CommitFiles(ctx, repo, stateBranch, tip, "Drop", map[string][]byte{"first/binary": nil})
	ok(t, err)
	for dir, want := range map[string][]string{"": {"first/", "second/", own.VercelFile}, "first/": {"empty", "latin1", "sub/", `te"xt`}, "absent": nil} {
		names, err := w.client.ListDir(ctx, repo, tip, dir)
		ok(t, err)
		equal(t, "folder "+dir, names, want)
	}
}

func TestStateFailuresAreNotEmptiness(t *testing.T) {
	w := newWorld(t)
	ctx, repo, absent := t.Context(), w.repo.Name(), strings.Repeat("0", 40)
	_, err := w.client.ReadFiles(ctx, repo, absent, "VERSION")
	fails(t, err, pull.ErrNotFound, absent)
	_, err = w.client.ListDir(ctx, repo, absent, "")
	fails(t, err, pull.ErrNotFound, absent)
	_, err = w.client.Tip(ctx, pull.Repo{Owner: "acme", Name: "absent"}, stateBranch)
	fails(t, err, pull.ErrNotFound, "")

	w.Fail(fault{Match: "/download", Drop: true})
	err = w.client.ReadAll(ctx, repo, w.pr.Head(), func(string, []byte) error { return nil })
	fails(t, err, pull.ErrTransient, "download failed")
	stop := errors.New("enough")
	fails(t, w.client.ReadAll(ctx, repo, w.pr.Head(), func(string, []byte) error { return stop }), stop, "")

	_, err = w.client.CommitFiles(ctx, repo, "deleted", w.pr.Head(), "Record", map[string][]byte{"a": {}})
	fails(t, err, pull.ErrMoved, "")
	w.without("")
	_, err = w.client.CommitFiles(ctx, repo, w.pr.Branch(), w.pr.Head(), "Record", map[string][]byte{"a": {}})
	fails(t, err, pull.ErrRefused, "`contents: write`")
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	w := newWorld(t)
	const writers = 20
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			client, err := w.Client(w.token), pull.ErrMoved
			for errors.Is(err, pull.ErrMoved) {
				var tip string
				if tip, err = client.Tip(t.Context(), w.repo.Name(), stateBranch); err == nil {
					_, err = client.CommitFiles(t.Context(), w.repo.Name(), stateBranch, tip, "Record", map[string][]byte{fmt.Sprint(i): []byte("x")})
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, "files and commits", []int{len(w.repo.Files(stateBranch)), len(w.repo.Log(stateBranch))}, []int{writers + 1, writers})
}

func TestReadConfig(t *testing.T) {
	w := newWorld(t)
	const deep, utf16 = "go/regate/a/b/c/d/e/f/g/h/i/rule.rego", "\xff\xfea\x00:\x00"
	large := strings.Repeat("# comment\n", 60000)
	shared := w.Repo("acme/policy", files{
		"go/regate.yml": utf16, "go/regate.yaml": "b", deep: "deep", "go/regate/large.rego": large, "go/regate/notes.md": "x", "regate.yml": "root",
	})
	tagged := shared.Tip("main")
	shared.Tag("v1", "main")
	shared.Commit("main", commit{Files: files{"regate.yml": "later"}})

	config, err := w.client.ReadConfig(t.Context(), shared.Name(), "v1", "/go/")
	ok(t, err)
	equal(t, "config", config, github.Config{
		Commit:   tagged,
		Settings: []github.File{{Name: "go/regate.yml", Text: utf16}, {Name: "go/regate.yaml", Text: "b"}},
		Policies: []github.File{{Name: deep, Text: "deep"}, {Name: "go/regate/large.rego", Text: large}},
	})
	config, err = w.client.ReadConfig(t.Context(), shared.Name(), "", ".")
	ok(t, err)
	equal(t, "at the root", config.Settings, []github.File{{Name: "regate.yml", Text: "later"}})

	_, err = w.client.ReadConfig(t.Context(), shared.Name(), "v2", "")
	fails(t, err, pull.ErrNotFound, `no branch, tag or commit "v2"`)
	shared.Configure(func(s *githubtest.Settings) { s.Hidden = true })
	_, err = w.client.ReadConfig(t.Context(), shared.Name(), "v1", "")
	fails(t, err, pull.ErrNotFound, "`contents: read`")
}

// The pull request that repairs the folder must still be gathered.
func TestPolicyFolderThatIsNoFolder(t *testing.T) {
	w := newWorld(t)
	for _, link := range []string{".github/regate", ".github/regate/team"} {
		w.repo.Commit("main", commit{Files: files{link: githubtest.LinkTo + "../policies"}})
		unknown(t, w.gather().Snapshot, link+" is a file, a link", "policy")
		_, err := w.client.ReadConfig(t.Context(), w.repo.Name(), "", "")
		fails(t, err, pull.ErrRefused, "plain folders")
	}
}
