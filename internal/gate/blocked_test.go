package gate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/regate-dev/regate/internal/revive"
)

func TestBlockedListsWhatWaitsUnderAnyToken(t *testing.T) {
	w := newWait(t, renovateLogin, "")
	w.parked()
	w.change().Comment("reviewer", "/regate blocked-by github:example/plugin>=4")
	w.change().Comment("stranger", "/regate blocked-by example/plugin#1")
	expect := func(want ...string) {
		t.Helper()
		w.token = w.UserToken("maintainer")
		w.ClearLog()
		waits, err := revive.Blocked(t.Context(), w.gate().NewSession(), w.repo.Name())
		var got []string
		for _, wait := range waits {
			got = append(got, fmt.Sprint(wait.Number, " ", wait.State, " ", wait.Blocker.Target, " ", wait.Blocker.State))
		}
		if err != nil || !slices.Equal(got, want) || len(w.Writes()) > 0 {
			t.Errorf("%v: got %q, want %q; writes %v", err, got, want, w.Writes())
		}
		w.token = w.ActionsToken()
	}
	const held = "3 held github:example/plugin>=4 open"
	expect("1 closed example/plugin#1 open", "2 parked example/plugin#1 open", held)
	w.release()
	expect("1 due example/plugin#1 released", held)
	w.sweep(400)
	expect(held)
}
