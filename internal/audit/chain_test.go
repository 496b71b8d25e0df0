package audit

import "testing"

// Were the last hold left out, the decision with the newest facts would be the merge.
func TestARecordOfOlderFactsStandsForNoLaterDecision(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	record(t, s, entry(t, 7, later))
	record(t, s, entry(t, 7, draft))
	record(t, s, entry(t, 7, draft, later, later))
	if _, added, err := s.Record(t.Context(), entry(t, 7, draft, later, later, later)); added || err != nil {
		t.Errorf("the same hold again: added %t, error %v", added, err)
	}
}
