package coverage

import (
	"strconv"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
)

func TestClassify(t *testing.T) {
	step := func(verdict engine.Verdict, edits ...func(*audit.Step)) audit.Step {
		s := audit.Step{Record: audit.Record{
			Time: time.Unix(100, 0), Pull: audit.Pull{HeadSHA: "head", Base: "main", State: "open"}, Decision: engine.Decision{Verdict: verdict},
		}}
		for _, edit := range edits {
			edit(&s)
		}
		return s
	}
	did := func(action audit.Action) func(*audit.Step) {
		return func(s *audit.Step) { s.Done = append(s.Done, audit.Done{Action: action}) }
	}
	waiver := func(s *audit.Step) { s.Decision.Findings = []engine.Finding{{Waiver: &engine.Waiver{}}} }
	const merge, hold = engine.VerdictMerge, engine.VerdictHold
	for name, c := range map[string]struct {
		steps    []audit.Step
		class    Class
		standing string
	}{
		"no records":                  {nil, Unjudged, ""},
		"released":                    {[]audit.Step{step(hold), step(merge)}, Gated, "1"},
		"waived":                      {[]audit.Step{step(merge, waiver)}, Waived, "0"},
		"waived, and still held":      {[]audit.Step{step(hold, waiver)}, Overridden, "0"},
		"to be closed":                {[]audit.Step{step(engine.VerdictClose)}, Overridden, "0"},
		"another head":                {[]audit.Step{step(merge, func(s *audit.Step) { s.Pull.HeadSHA = "older" })}, Unjudged, ""},
		"another base":                {[]audit.Step{step(merge, func(s *audit.Step) { s.Pull.Base = "sandbox" })}, Unjudged, ""},
		"a trial":                     {[]audit.Step{step(merge, func(s *audit.Step) { s.Trial = true })}, Unjudged, ""},
		"decided after the merge":     {[]audit.Step{step(hold), step(merge, func(s *audit.Step) { s.Pull.State = "merged" })}, Overridden, "0"},
		"older facts, recorded later": {[]audit.Step{step(hold), step(merge, func(s *audit.Step) { s.Time = time.Unix(99, 0) })}, Overridden, "0"},
		"merged by regate":            {[]audit.Step{step(merge, did(audit.Action{Kind: audit.ActionMerge})), step(hold)}, Gated, "0"},
		"regate's merge refused":      {[]audit.Step{step(merge, did(audit.Action{Kind: audit.ActionMerge, Error: "no"})), step(hold)}, Overridden, "1"},
		"found merged":                {[]audit.Step{step(merge, did(audit.FoundMerge(inputs.RawPull{}))), step(hold)}, Overridden, "1"},
	} {
		for i := range c.steps {
			c.steps[i].ID = strconv.Itoa(i)
		}
		if class, standing := Classify(c.steps, "head", "main"); class != c.class || standing.ID != c.standing {
			t.Errorf("%s: %s by step %q", name, class, standing.ID)
		}
	}
}
