package github_test

import (
	"testing"

	"github.com/regate-dev/regate/inputs"
)

func TestAWritersTextIsReadFromBeforeAStrangersEdit(t *testing.T) {
	w := newWorld(t)
	id := w.pr.Comment("maintainer", "first")
	w.pr.EditComment(id, "maintainer", "second")
	w.pr.EditComment(id, "stranger", "third")
	w.pr.EditComment(w.pr.Comment("maintainer", "a"), "reviewer", "b")
	w.pr.EditComment(w.pr.Review("maintainer", "COMMENTED", "reviewed"), "tidy[bot]", "tidied")
	s := w.gather().Snapshot
	equal(t, "comments", pluck(s.Comments, func(c inputs.RawComment) string { return c.AuthorBody }), []string{"second", ""})
	equal(t, "review", s.Reviews[0].AuthorBody, "reviewed")
	equal(t, "unknown", len(s.Unknown), 0)

	w.Fail(fault{Match: "More", Field: "userContentEdits"})
	equal(t, "with no history", w.gather().Snapshot.Unknown[0].What, "edits")
}

func TestGitHubsOwnChangeOfBaseIsRead(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("release", commit{Files: files{"a": "1"}})
	w.pr.RetargetAutomatically("release")
	equal(t, "event", w.gather().Snapshot.Timeline[0].Event, "automatic_base_change_succeeded")
}
