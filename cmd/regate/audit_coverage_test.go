package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/githubtest"
)

// audited is a repository whose decisions go to a directory, through `eval --audit`.
type audited struct {
	*githubtest.Server
	t     *testing.T
	repo  *githubtest.Repo
	store string
	// want has the class of each commit of the default branch.
	want map[string]coverage.Class
}

func newAudited(t *testing.T) *audited {
	t.Chdir(t.TempDir())
	srv := githubtest.New(t)
	for _, variable := range append(srv.Env(srv.AppToken("gate")), "GITHUB_ACTIONS=", "GITHUB_REPOSITORY=") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	w := &audited{Server: srv, t: t, store: "audit", want: map[string]coverage.Class{}}
	w.repo = srv.Repo("acme/app", githubtest.Files{".github/regate.yml": "checks: {settle: 0s}\n"})
	w.want[w.repo.Tip("main")] = coverage.Direct
	return w
}

func (w *audited) regate(code int, args ...string) string {
	w.t.Helper()
	var out bytes.Buffer
	if got := run(w.t.Context(), args, nil, &out, &out); got != code {
		w.t.Fatalf("regate %v exits %d, want %d:\n%s", args, got, code, &out)
	}
	return out.String()
}

func (w *audited) judge(code int, pull *githubtest.Pull) {
	w.t.Helper()
	w.regate(code, "eval", pull.Ref().String(), "--audit", w.store)
}

// prepare opens a pull request of two commits, whose merge would be of the class.
func (w *audited) prepare(class coverage.Class) (pull *githubtest.Pull, commits []string) {
	w.t.Helper()
	pull = w.repo.Open(githubtest.PR{Title: "=A " + string(class) + " change"})
	commits = []string{pull.Head()}
	pass := func(state string) {
		pull.Check("test", state)
		pull.Approve("reviewer")
	}
	if class == coverage.Unjudged {
		pass("success")
		w.judge(exitOK, pull) // on a head that will not be the merged one
	}
	commits = append(commits, pull.Push(githubtest.Commit{Files: githubtest.Files{fmt.Sprint("more-", pull.Number()): "text\n"}}))
	switch class {
	case coverage.Gated:
		w.judge(exitHold, pull)
		pass("success")
		w.judge(exitOK, pull)
	case coverage.Waived:
		pass("failure")
		pull.Check("lint", "success")
		pull.Comment("maintainer", "/regate waive checks.failed the runner is down")
		w.judge(exitOK, pull)
	case coverage.Overridden:
		pass("success")
		w.judge(exitOK, pull)
		pull.Check("test", "failure")
		w.judge(exitHold, pull)
	}
	return pull, commits
}

func (w *audited) merge(class coverage.Class, method string) *githubtest.Pull {
	w.t.Helper()
	pull, commits := w.prepare(class)
	w.push() // the base moves meanwhile
	w.want[pull.MergeBy("maintainer", method)] = class
	switch method {
	case "merge":
		w.want[commits[0]], w.want[commits[1]] = class, class
	case "rebase":
		w.want[w.repo.Log("main")[1].SHA] = class
	}
	return pull
}

func (w *audited) push() string {
	sha := w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"pushed": w.Now().String()}, At: time.Unix(1e9, 0)})
	w.want[sha] = coverage.Direct
	return sha
}

func (w *audited) rows(code int, args ...string) (rows []coverage.Row) {
	w.t.Helper()
	for line := range strings.Lines(w.regate(code, append([]string{"audit", "coverage", "--audit", w.store, "--format", "json"}, args...)...)) {
		if !strings.HasPrefix(line, "regate: ") {
			rows = append(rows, coverage.Row{})
			must(w.t, json.Unmarshal([]byte(line), &rows[len(rows)-1]))
		}
	}
	return rows
}

func (w *audited) check(code int, args ...string) {
	w.t.Helper()
	rows := w.rows(code, append(args, "acme/app")...)
	for _, row := range rows {
		if row.Class != w.want[row.Commit] {
			w.t.Errorf("want %q: %+v", w.want[row.Commit], row)
		}
	}
	if len(rows) != len(w.want) {
		w.t.Errorf("%d rows for %d commits", len(rows), len(w.want))
	}
}

func (w *audited) wantText(text string, wants ...string) {
	w.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			w.t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestCoverageFindsEachClassByEachMethod(t *testing.T) {
	w := newAudited(t)
	for _, method := range []string{"squash", "merge", "rebase"} {
		for _, class := range []coverage.Class{coverage.Gated, coverage.Waived, coverage.Overridden, coverage.Unjudged} {
			w.merge(class, method)
		}
	}
	w.check(exitHold)
	text := w.regate(exitHold, "audit", "coverage", "acme/app", "--audit", w.store)
	w.wantText(text, "19 of 25 changes went around the gate: main of acme/app", "overridden  acme/app#7", "merged by maintainer", "approved by reviewer",
		"stopped by checks.failed", "waived checks.failed by maintainer: the runner is down")
	w.wantText(w.regate(exitHold, "audit", "coverage", "acme/app", "--audit", w.store, "--format", "csv"), ",maintainer,1,'=A gated change,contributor,reviewer,main,")
	w.wantText(w.regate(exitHold, "audit", "coverage", "acme/app", "--audit", w.store, "--format", "html"), `"class":"overridden"`)
}

func TestCoverageOfMergesMadeByHand(t *testing.T) {
	w := newAudited(t)
	// The pull request's commits were judged, and the merge commit around them was not.
	pull, commits := w.prepare(coverage.Gated)
	w.want[w.repo.PushMerge("maintainer", "main", w.push(), pull.Head())] = coverage.Direct
	w.want[commits[0]], w.want[commits[1]] = coverage.Gated, coverage.Gated

	// A fast-forward over a hold.
	pull, commits = w.prepare(coverage.Overridden)
	w.repo.SetBranch("main", pull.Head())
	w.want[commits[0]], w.want[commits[1]] = coverage.Overridden, coverage.Overridden

	// A pull that puts the branch's own history on the second parent.
	local := w.repo.Commit("local", githubtest.Commit{Files: githubtest.Files{"local": "text\n"}})
	w.merge(coverage.Gated, "squash")
	w.want[local], w.want[w.repo.PushMerge("maintainer", "main", local, w.repo.Tip("main"))] = coverage.Direct, coverage.Direct

	// What was gated into another branch is not gated into this one by a push.
	w.repo.SetBranch("develop", w.repo.Tip("main"))
	inner := w.repo.Open(githubtest.PR{Base: "develop"})
	inner.Check("test", "success")
	inner.Approve("reviewer")
	w.judge(exitOK, inner)
	w.repo.SetBranch("main", inner.Merge("maintainer"))
	w.want[w.repo.Tip("main")] = coverage.Direct

	// By a pull request, it has that pull request's class.
	unjudged := w.repo.Open(githubtest.PR{Base: "develop"}).Merge("maintainer")
	outer := w.repo.Open(githubtest.PR{Head: unjudged, Branch: "develop"})
	outer.Check("test", "success")
	outer.Approve("reviewer")
	w.judge(exitOK, outer)
	w.want[unjudged], w.want[outer.MergeBy("maintainer", "merge")] = coverage.Gated, coverage.Gated
	w.check(exitHold)

	// A branch cut from this one has what was gated into this one.
	w.merge(coverage.Gated, "rebase")
	w.repo.SetBranch("release", w.repo.Tip("main"))
	if rows := w.rows(exitHold, "acme/app", "--branch", "release"); rows[len(rows)-2].Class != coverage.Gated || rows[len(rows)-2].Base != "main" {
		t.Errorf("on the release branch: %+v", rows[len(rows)-2])
	}
}

func TestCoverageGoesByWhenACommitLanded(t *testing.T) {
	w := newAudited(t)
	old, commits := w.prepare(coverage.Gated)
	w.merge(coverage.Overridden, "squash")
	w.SetNow(time.Date(2026, time.April, 1, 0, 0, 0, 0, time.UTC))
	w.repo.Protect("main", githubtest.Rules{MergeQueue: true})
	w.want = map[string]coverage.Class{old.MergeBy("maintainer", "merge"): coverage.Gated, commits[0]: coverage.Gated, commits[1]: coverage.Gated}
	w.check(exitOK, "--since", "2026-04")

	w.SetNow(time.Date(2026, time.May, 1, 0, 0, 0, 0, time.UTC))
	backdated := w.push()
	delete(w.want, backdated)
	w.check(exitOK, "--since", "2026-04", "--until", "2026-04")
	w.want = map[string]coverage.Class{backdated: coverage.Direct}
	w.check(exitHold, "--since", "2026-05")

	w.Fail(githubtest.Fault{Match: "/activity", Status: 404})
	w.wantText(w.regate(exitHold, "audit", "coverage", "acme/app", "--audit", w.store, "--since", "2026-04"), "1 of 2 changes", "GitHub lists no pushes")
}

func TestCoverageReportsARewrittenHistory(t *testing.T) {
	w := newAudited(t)
	w.Advance(48 * time.Hour)
	kept, _ := w.prepare(coverage.Gated)
	tip := kept.Merge("maintainer")
	lost, _ := w.prepare(coverage.Gated)
	lost.Merge("maintainer")
	run(t.Context(), []string{"eval", lost.Ref().String(), "--audit", w.store}, nil, new(bytes.Buffer), new(bytes.Buffer)) // records the merge
	w.repo.SetBranch("main", tip)
	for _, format := range []string{"text", "json"} {
		w.wantText(w.regate(exitHold, "audit", "coverage", "acme/app", "--audit", w.store, "--since", "2026-03-04", "--format", format),
			"maintainer force-pushed main from", "#2 was merged as", "which main no longer has")
	}
	w.wantText(w.regate(exitOK, "audit", "list", w.store, "--repo", "Acme/App", "--merged-since", "2026-03-05", "--merged-until", "2026-03-05"), "acme/app#2")
	for _, filter := range [][]string{{"--merged-until", "2026-03-04"}, {"--repo", "acme/lib"}, {"--pr", "1", "--merged-since", "2026-01"}} {
		w.wantText(w.regate(exitOK, append([]string{"audit", "list", w.store}, filter...)...), "no decision matches")
	}
}

func TestCoverageOfAnOrganisation(t *testing.T) {
	w := newAudited(t)
	w.store = "github:acme/app"
	w.Advance(48 * time.Hour)
	pull, _ := w.prepare(coverage.Gated)
	pull.Merge("maintainer")
	w.Repo("acme/lib", nil).Open(githubtest.PR{}).Merge("maintainer")
	w.Repo("acme/empty", nil).SetBranch("main", "")
	w.Repo("other/app", nil)
	w.wantText(w.regate(exitHold, "audit", "coverage", "acme", "acme/APP", "--since", "2026-03-04"),
		"2 of 3 changes went around the gate: 2 repositories", "unjudged    acme/lib#1", "acme/lib has no branch regate/audit", "acme/empty is left out")
	w.wantText(w.regate(exitError, "audit", "coverage", "acme/gone", "acme/app"), "The account of acme/gone is incomplete", "main of acme/app")
	w.wantText(w.regate(exitError, "audit", "coverage", "acme/app", "--branch", "typo"), "acme/app has no branch typo")
	w.wantText(w.regate(exitError, "audit", "coverage", "acme", "--audit", "nowhere"), "there is no audit store at nowhere")
	w.wantText(w.regate(exitError, "audit", "coverage", "nobody"), "there is no such organisation or user")
	w.wantText(w.regate(exitUsage, "audit", "coverage", "acme", "--since", "2026-04", "--until", "2026-03"), "--since is later than --until")
}

func TestCoverageOfAThousandCommits(t *testing.T) {
	w := newAudited(t)
	w.store = "github:acme/app"
	w.merge(coverage.Gated, "squash")
	for i := len(w.want); i < 1000; i++ {
		if i%20 == 0 {
			w.want[w.repo.Open(githubtest.PR{}).Merge("maintainer")] = coverage.Unjudged
		} else {
			w.push()
		}
	}
	w.ClearLog()
	w.check(exitHold)
	if t.Logf("%d requests", len(w.Requests())); len(w.Requests()) > 30 {
		t.Errorf("too many: %v", w.Requests())
	}
	w.Fail(githubtest.Fault{Match: "query History"}) // as when the query takes too long
	w.check(exitHold)

	w.Advance(48 * time.Hour)
	w.want = map[string]coverage.Class{}
	w.push()
	w.ClearLog()
	if w.check(exitHold, "--since", "2026-03-05"); len(w.Requests()) > 6 {
		t.Errorf("a short period took %v", w.Requests())
	}
}

// rezip copies a bundle through edit, which returns nil to drop a file.
func rezip(t *testing.T, name string, edit func(name string, data []byte) []byte) string {
	from, err := zip.OpenReader(name)
	must(t, err)
	defer from.Close()
	var out bytes.Buffer
	to := zip.NewWriter(&out)
	for _, file := range from.File {
		data, err := fs.ReadFile(from, file.Name)
		must(t, err)
		if data = edit(file.Name, data); data != nil {
			entry, err := to.Create(file.Name)
			must(t, err)
			_, err = entry.Write(data)
			must(t, err)
		}
	}
	must(t, to.Close())
	edited := filepath.Join(t.TempDir(), "edited.zip")
	must(t, os.WriteFile(edited, out.Bytes(), 0o600))
	return edited
}

func TestAnEvidenceBundleIsCheckedOffline(t *testing.T) {
	w := newAudited(t)
	w.regate(exitOK, "audit", "keygen", "ours")
	w.regate(exitOK, "audit", "keygen", "theirs")
	key, err := os.ReadFile("ours.key")
	must(t, err)
	t.Setenv("REGATE_SIGNING_KEY", string(key))
	w.merge(coverage.Gated, "squash") // records 1 and 2, before the period
	w.Advance(48 * time.Hour)
	w.merge(coverage.Overridden, "merge") // records 3 and 4
	w.merge(coverage.Waived, "rebase")
	w.merge(coverage.Unjudged, "squash")
	args := []string{"audit", "coverage", "acme/app", "--audit", w.store, "--since", "2026-03-04", "--bundle", "evidence.zip"}
	written := w.regate(exitHold, args...)
	w.ClearLog()
	w.wantText(w.regate(exitError, args...), "evidence.zip exists")
	if requests := w.Requests(); len(requests) > 0 {
		t.Errorf("a bundle that cannot be written cost %d requests", len(requests))
	}

	must(t, os.RemoveAll(w.store))
	w.ClearLog()
	w.wantText(w.regate(exitOK, "audit", "verify", "evidence.zip", "--key", "ours.pub"),
		"ok: 4 records", "signatures: 4 of 4 checked", "commits: 9,", "sha256: "+written[len(written)-65:])
	w.wantText(w.regate(exitOK, "audit", "replay", "evidence.zip"), "ok: 2 decisions replayed")
	w.wantText(w.regate(exitError, "audit", "verify", "evidence.zip", "--key", "theirs.pub"), "signed by another key")
	w.wantText(w.regate(exitError, "audit", "verify", "ours.pub"), "not a valid zip file")
	w.wantText(w.regate(exitUsage, "audit", "list", "evidence.zip"), "only `audit verify` and `audit replay`")
	if len(w.Requests()) > 0 {
		t.Errorf("offline: %v", w.Requests())
	}

	replace := func(from, to string) func(string, []byte) []byte {
		return func(_ string, data []byte) []byte { return bytes.ReplaceAll(data, []byte(from), []byte(to)) }
	}
	drop := func(part string) func(string, []byte) []byte {
		return func(name string, data []byte) []byte {
			if strings.Contains(name, part) {
				return nil
			}
			return data
		}
	}
	for want, edit := range map[string]func(string, []byte) []byte{
		"is given as gated, and the records make it overridden": replace(`"class":"overridden"`, `"class":"gated"`),
		"another record, policy, rule or waiver":                replace(`"reason":"the runner is down"`, `"reason":"agreed"`),
		"it has 9 rows":                                         replace(`"commits": 9`, `"commits": 10`),
		"upgrade regate":                                        replace(`"version": 1`, `"version": 2`),
		"it needs policies/":                                    drop("policies/"),
		"00000003-decision":                                     drop("00000003-decision"),
		"00000004-decision":                                     drop("00000004-decision"),
		"00000006-decision":                                     drop("00000006-decision"),
	} {
		w.wantText(w.regate(exitError, "audit", "verify", rezip(t, "evidence.zip", edit)), want)
	}
}

func TestABundleOfVersion1StillOpens(t *testing.T) {
	w, bundle := &audited{t: t}, filepath.Join(root, "testdata", "audit", "evidence-v1.zip")
	w.wantText(w.regate(exitOK, "audit", "verify", bundle), "ok: 4 records", "commits: 9,")
	w.wantText(w.regate(exitOK, "audit", "replay", bundle), "ok: 2 decisions replayed")
}
