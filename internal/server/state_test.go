//go:build !noserver

package server

import "testing"

func TestAPullRequestsRowFollowsWhatPeopleDo(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		repo := w.repo("app", merges)
		w.start()
		pr := open(repo)
		becomes := func(state string) {
			t.Helper()
			w.until("the row is "+state, func() bool { return w.count("audit_pulls WHERE state = $1", state) == 1 })
		}
		becomes("open")
		pr.Close("maintainer")
		becomes("closed")
		pr.Reopen("maintainer")
		becomes("open")
		pr.Approve("reviewer")
		becomes("merged")
	})
}
