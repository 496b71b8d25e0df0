package audit

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
)

func TestALaterRecordSettlesAKilledDecision(t *testing.T) {
	trial := entry(t, 7, later, draft)
	trial.Trial = true
	for name, c := range map[string]struct {
		next Entry
		want string
	}{
		"still open":  {entry(t, 7, later, draft), "was open on"},
		"merged":      {entry(t, 7, later, func(s *inputs.Snapshot) { s.PullRequest.State, s.PullRequest.Merged = "closed", true }), "was merged on"},
		"closed":      {entry(t, 7, later, func(s *inputs.Snapshot) { s.PullRequest.State = "closed" }), "decided again on"},
		"older facts": {entry(t, 7, draft, func(s *inputs.Snapshot) { s.Now = s.Now.Add(-time.Minute) }), ""},
		"another":     {entry(t, 8, later), ""},
		"a trial":     {trial, ""},
	} {
		s, killed := must(Open(t.TempDir(), Options{})), entry(t, 7)
		killed.Intents = []string{ActionMerge}
		record(t, s, killed)
		next := record(t, s, c.next)
		for _, filter := range []Filter{{Number: 7}, {}} {
			step := must(s.Select(t.Context(), filter, nil))[0]
			settled := len(step.Unknown()) == 0 && step.Settled[0].Record == next.ID && strings.Contains(step.Settled[0].Reason, c.want)
			if settled != (c.want != "") || !slices.Equal(step.Unfinished(), killed.Intents) {
				t.Errorf("%s: settled %+v, unknown %v", name, step.Settled, step.Unknown())
			}
		}
	}
}
