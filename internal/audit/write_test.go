package audit

import (
	"slices"
	"testing"
)

func TestActionsJoinTheirDecision(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	e := entry(t, 7)
	e.Intents = []string{"status", ActionMerge}
	r := record(t, s, e)
	if err := s.Append(t.Context(), r, Action{Kind: "status"}); err != nil {
		t.Fatal(err)
	}
	steps := must(s.History(t.Context(), "Acme/Widgets", 7))
	if len(steps) != 1 || !slices.Equal(steps[0].Unfinished(), []string{ActionMerge}) {
		t.Fatalf("history: %+v", steps)
	}
	sound(t, s, 2)
}
