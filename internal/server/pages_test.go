//go:build !noserver

package server

import (
	"testing"
)

func TestDelayHasTheProblemsOfThePullRequestAndOfItsQueue(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		pr := open(w.repo("app", merges))
		w.start()
		w.shows(pr, "pending", "approval")
		ctx, backend := t.Context(), pagesBackend{w.server}
		repo := must(w.server.holderOf(ctx, pr.Ref().Repo.String()))
		if delay := must(backend.Delay(ctx, pr.Ref())); delay.Problem != "" || delay.QueueProblem != "" {
			t.Errorf("got %+v", delay)
		}
		if err := w.server.wake(ctx, queueOf(repo.id)); err != nil {
			t.Fatal(err)
		}
		w.settle()
		if err := w.server.db.Exec(ctx, `UPDATE server_subjects SET problem = key`); err != nil {
			t.Fatal(err)
		}
		if delay := must(backend.Delay(ctx, pr.Ref())); delay.Problem != pullKey(repo.id, pr.Number()).String() || delay.QueueProblem != queueOf(repo.id).Key {
			t.Errorf("got %+v", delay)
		}
	})
}
