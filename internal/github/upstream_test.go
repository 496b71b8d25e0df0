package github_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

type release = githubtest.Release

func (w *world) upstream(ref pull.Ref) string {
	w.t.Helper()
	u, err := w.client.Upstream(w.t.Context(), ref)
	ok(w.t, err)
	if u.ReleasedIn == nil {
		return u.State
	}
	return u.State + " in " + *u.ReleasedIn
}

func TestUpstreamStepByStep(t *testing.T) {
	w := newWorld(t)
	lib, fix := w.repo, w.pr
	lib.Release(release{Tag: "v1.0.0"})
	lib.Commit("1.0.x", commit{})
	equal(t, "open", w.upstream(fix.Ref()), "open")
	fix.Close("maintainer")
	equal(t, "closed", w.upstream(fix.Ref()), "closed")
	fix.Reopen("maintainer")
	fix.Merge("maintainer")
	lib.Release(release{Tag: "v1.1.0-next", Prerelease: true})
	lib.Release(release{Tag: "v1.1.0-rc.1"})
	lib.Release(release{Tag: "v1.1.0", Draft: true})
	lib.Tag("v1.1.0-pending", "main")
	for i := range 25 {
		lib.Release(release{Tag: fmt.Sprint("v1.0.", i+1), At: lib.Commit("1.0.x", commit{})})
	}
	equal(t, "only backports and pre-releases", w.upstream(fix.Ref()), "merged")
	lib.Release(release{Tag: "v1.2.0", At: lib.Commit("main", commit{})})
	lib.Release(release{Tag: "v1.3.0", At: lib.Commit("main", commit{})})
	equal(t, "released", w.upstream(fix.Ref()), "merged in v1.2.0")
}

func TestUpstreamIssues(t *testing.T) {
	w := newWorld(t)
	issue := w.Repo("acme/tracker", nil).Issue()
	equal(t, "open", w.upstream(issue.Ref()), "open")
	issue.Close()
	equal(t, "closed by hand", w.upstream(issue.Ref()), "closed")
	w.pr.Merge("maintainer")
	w.repo.Release(release{Tag: "v2.0.0"})
	issue.CloseByPull(w.pr)
	equal(t, "closed from another repository", w.upstream(issue.Ref()), "merged in v2.0.0")
	issue.Reopen()
	equal(t, "reopened", w.upstream(issue.Ref()), "open")

	issue = w.repo.Issue()
	issue.CloseByCommit(w.repo.Commit("main", commit{}))
	equal(t, "closed by a commit", w.upstream(issue.Ref()), "merged")
}

func TestWhichTagsAreStable(t *testing.T) {
	t.Parallel()
	for tag, stable := range map[string]bool{
		"v1.2.3": true, "2026.03": true, "api/v0.4.0": true, "@acme/dev-server@1.2.3": true, "chart-1.2.3": true, "5.1.Final": true,
		"v1.2.3+k3s1": true, "go1.26": true, "curl-8_5_0": true, "v4": true, "20260303": true, "s3-dev-kit-1.2.0": true,
		"v1.2.3-rc.1": false, "1.0rc1": false, "1.0b2": false, "v2.0.0-beta.1.2": false, "2.0.0-M1": false, "v1.2.3-0.1": false,
		"nightly-2026.03.03": false, "latest": false, "before-refactor": false,
	} {
		w := worldOn(t, githubtest.New(t))
		w.repo.Tag(tag, w.pr.Merge("maintainer"))
		equal(t, tag, w.upstream(w.pr.Ref()) == "merged in "+tag, stable)
	}
}

func TestUpstreamCostIgnoresOldTags(t *testing.T) {
	w := newWorld(t)
	for i := range 600 {
		w.repo.Tag(fmt.Sprint("v1.0.", i), w.repo.Commit("main", commit{}))
	}
	w.Advance(48 * time.Hour)
	w.pr.Merge("maintainer")
	for i := range 50 {
		w.repo.Tag(fmt.Sprint("v2.0.", i), w.repo.Commit("main", commit{}))
	}
	equal(t, "first tag, and requests", []any{w.upstream(w.pr.Ref()), len(w.Requests())}, []any{"merged in v2.0.0", 4})
}

func TestFailedLookUpIsNeverUnreleased(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("1.x", commit{})
	w.repo.Tag("v2.0.0", w.pr.Merge("maintainer"))
	for request := range 4 {
		w.Fail(fault{Skip: request, Times: githubtest.Always})
		_, err := w.client.Upstream(t.Context(), w.pr.Ref())
		fails(t, err, pull.ErrTransient, "look up acme/app#1")
		w.Heal()
	}
	for _, field := range []string{"mergeCommit", "releases", "target", "compare"} {
		w.Fail(fault{Field: field, Times: githubtest.Always})
		_, err := w.client.Upstream(t.Context(), w.pr.Ref())
		fails(t, err, pull.ErrTransient, "")
		w.Heal()
	}
	_, err := w.client.Upstream(t.Context(), pull.Ref{Repo: w.repo.Name(), Number: 9})
	fails(t, err, pull.ErrNotFound, "")

	for i := range 500 {
		w.repo.Tag(fmt.Sprint("v1.0.", i), w.repo.Commit("1.x", commit{}))
	}
	_, err = w.client.Upstream(t.Context(), w.pr.Ref())
	fails(t, err, pull.ErrCutOff, "not searched")
}

func TestTagsCountOnlyWhereReleasesHaveStopped(t *testing.T) {
	const month = 30 * 24 * time.Hour
	for stopped, want := range map[bool]string{true: "merged in v1.2.0", false: "merged"} {
		w := worldOn(t, githubtest.New(t))
		w.repo.Release(release{Tag: "v1.0.0"})
		w.Advance(month)
		if stopped {
			w.repo.Tag("v1.1.0", w.repo.Commit("main", commit{}))
		}
		w.Advance(month)
		w.repo.Tag("v1.2.0", w.pr.Merge("maintainer"))
		equal(t, fmt.Sprint("stopped: ", stopped), w.upstream(w.pr.Ref()), want)
	}
}

func TestTheTagOfAPreReleaseIsNotStable(t *testing.T) {
	w := newWorld(t)
	w.repo.Release(release{Tag: "v0.5.0", At: w.pr.Merge("maintainer"), Prerelease: true})
	equal(t, "state", w.upstream(w.pr.Ref()), "merged")
}

func TestAPartsReleaseCountsOnlyWithoutASeriesForTheWhole(t *testing.T) {
	for days, want := range map[time.Duration]string{30: "merged", 400: "merged in docs@1.0.1"} {
		w := worldOn(t, githubtest.New(t))
		w.repo.Release(release{Tag: "v1.0.0"})
		w.Advance(days * 24 * time.Hour)
		w.repo.Release(release{Tag: "docs@1.0.1", At: w.pr.Merge("maintainer")})
		equal(t, "state", w.upstream(w.pr.Ref()), want)
	}
}

// nightlies tags, and if asked also releases, more nightly builds than are searched.
func (w *world) nightlies(released bool) {
	for i := range 520 {
		tag, at := fmt.Sprint("nightly-", i), w.repo.Commit("main", commit{})
		if w.repo.Tag(tag, at); released {
			w.repo.Release(release{Tag: tag, At: at, Prerelease: true})
		}
	}
}

func TestACutOffListOfTagsIsUnknown(t *testing.T) {
	w := newWorld(t)
	find := func(want string) (string, error) {
		return w.client.FindTag(t.Context(), w.repo.Name(), func(tags []string) (string, bool) {
			if slices.Contains(tags, want) {
				return want, true
			}
			return "", false
		})
	}
	w.repo.Tag("v3.1.0", "main")
	tag, err := find("v4.0.0")
	equal(t, "absent from a whole list", []any{tag, err}, []any{"", nil})

	w.nightlies(true)
	_, err = find("v3.1.0")
	fails(t, err, pull.ErrCutOff, "newest 500 tags")
	w.repo.Tag("v4.0.0", "main")
	tag, err = find("v4.0.0")
	equal(t, "found in the part that was read", []any{tag, err}, []any{"v4.0.0", nil})
}

func TestAFixBehindNightlyBuildsIsNotUnreleased(t *testing.T) {
	for _, released := range []bool{false, true} {
		w := worldOn(t, githubtest.New(t))
		w.repo.Release(release{Tag: "v1.0.0"})
		w.Advance(30 * 24 * time.Hour)
		w.repo.Tag("v2.0.0", w.repo.Commit("main", commit{}))
		w.Advance(30 * 24 * time.Hour)
		w.repo.Tag("v3.1.0", w.pr.Merge("maintainer"))
		w.nightlies(released)
		_, err := w.client.Upstream(t.Context(), w.pr.Ref())
		fails(t, err, pull.ErrCutOff, "not searched")
	}
}

func TestLaterListsEveryPullRequest(t *testing.T) {
	w := newWorld(t)
	successor := w.repo.Open(githubtest.PR{Author: "dependabot[bot]", Files: manyFiles(120)})
	for range 510 {
		w.repo.Open(githubtest.PR{Head: w.pr.Head()})
	}
	later, err := w.client.PullsAfter(t.Context(), w.pr.Ref())
	ok(t, err)
	oldest := later[len(later)-1]
	equal(t, "count, the oldest and its files", []int{len(later), oldest.PullRequest.Number, len(oldest.Files)}, []int{511, successor.Number(), 120})
}
