package project

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/longtest"
)

func TestMain(m *testing.M) { longtest.Main(m) }

// trial draws pull requests and decides them.
type trial struct {
	policy   *engine.Engine
	examples [][]byte
	// texts are what a comment may say: commands, blockers, and the examples' reports.
	texts    []string
	verdicts map[engine.Verdict]int
}

// checkPromise runs a property on seeded pull requests, among which must be some of each verdict.
func checkPromise(t *testing.T, property func(*rapid.T, *trial, *inputs.Snapshot)) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(longtest.Size(100, 300)), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	policy, err := engine.Load(engine.Source{Settings: []engine.File{{Name: "regate.yml", Text: "reviews: {labels: [lgtm, approved]}"}}})
	if err != nil {
		t.Fatal(err)
	}
	tr := &trial{policy: policy, verdicts: map[engine.Verdict]int{}, texts: []string{
		"/regate waive reviews.required fine", "/regate waive checks.failed flaky", "/regate waive pr.incomplete big", "/regate waive lint.errors old",
		"/regate blocked-by example/operator-kit#412", "/regate unblock", "<!-- regate -->\nAll is well.", "/lgtm",
	}}
	names, _ := filepath.Glob("../../testdata/examples/*.json")
	for _, name := range names {
		data, _ := os.ReadFile(name)
		snapshot, err := inputs.ParseSnapshot(name, data)
		if err != nil {
			t.Fatal(err)
		}
		tr.examples = append(tr.examples, data)
		for _, comment := range snapshot.Comments {
			tr.texts = append(tr.texts, comment.Body)
		}
	}
	rapid.Check(t, func(t *rapid.T) { property(t, tr, tr.draw(t)) })
	if len(tr.verdicts) != 3 {
		t.Errorf("the pull requests had only the verdicts %v", tr.verdicts)
	}
}

func pick[T any](t *rapid.T, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, "choice")
}

// moment is one of few, so that things often happen at the same time.
func moment(t *rapid.T, s *inputs.Snapshot) time.Time {
	return s.Now.Add(-time.Duration(pick(t, 10, 60, 150, 500)) * time.Minute)
}

// draw takes an example, and lets some things happen to it.
func (tr *trial) draw(t *rapid.T) *inputs.Snapshot {
	s, _ := inputs.ParseSnapshot("example", pick(t, tr.examples...))
	s.Upstream = map[string]inputs.RawUpstream{"example/operator-kit#412": {State: "open"}}
	for id := range int64(rapid.IntRange(0, 6).Draw(t, "events")) {
		id, at := id+100, moment(t, s)
		user := inputs.RawUser{Login: pick(t, "maintainer", "developer", "stranger", "github-actions[bot]")}
		switch pick(t, "review", "comment", "check", "status", "label", "push") {
		case "review":
			state, sha := pick(t, "APPROVED", "CHANGES_REQUESTED", "COMMENTED"), pick(t, s.PullRequest.Head.SHA, "older")
			s.Reviews = append(s.Reviews, inputs.RawReview{ID: id, User: user, State: state, CommitID: sha, SubmittedAt: at})
		case "comment":
			s.Comments = append(s.Comments, inputs.RawComment{ID: id, User: user, Body: pick(t, tr.texts...), CreatedAt: at})
		case "check":
			run := s.CheckRuns[0]
			run.ID, run.Name, run.StartedAt = id, pick(t, "test", "e2e"), pick(t, at, time.Time{})
			run.Status, run.Conclusion = pick(t, "completed", "completed", "queued"), pick(t, "success", "failure", "skipped")
			s.CheckRuns = append(s.CheckRuns, run)
		case "status":
			s.Statuses = append(s.Statuses, inputs.RawStatus{ID: id, Context: "ci", State: pick(t, "success", "failure", "pending"), CreatedAt: at})
		case "label":
			label := inputs.RawLabel{Name: pick(t, "hold", "automerge", "lgtm")}
			s.PullRequest.Labels = append(s.PullRequest.Labels, label)
			s.Timeline = append(s.Timeline, inputs.RawEvent{Event: "labeled", Label: label, Actor: user, CreatedAt: at})
		case "push":
			s.Timeline = append(s.Timeline, inputs.RawEvent{Event: "head_ref_force_pushed", Actor: user, CreatedAt: at})
		}
	}
	return s
}

func (tr *trial) decide(t *rapid.T, s *inputs.Snapshot) engine.Decision {
	decision, err := tr.policy.Decide(t.Context(), inputs.Build(s, tr.policy.InputOptions()))
	if err != nil {
		t.Fatal(err)
	}
	tr.verdicts[decision.Verdict]++
	return decision
}

// neverBolder checks that a change brings no merge, auto-merge or close that was not there before.
func (tr *trial) neverBolder(t *rapid.T, s *inputs.Snapshot, change func()) {
	before := tr.decide(t, s)
	change()
	after := tr.decide(t, s)
	if (after.Verdict != engine.VerdictHold && after.Verdict != before.Verdict) || (after.AutoMerge && !before.AutoMerge) {
		t.Fatalf("before: %+v\nafter: %+v", before, after)
	}
}

func lists(s *inputs.Snapshot) []any {
	return []any{&s.Files, &s.Reviews, &s.Comments, &s.CheckRuns, &s.Statuses, &s.Timeline, &s.PullRequest.Labels}
}

func TestDroppingAListAlwaysHolds(t *testing.T) {
	checkPromise(t, func(t *rapid.T, tr *trial, s *inputs.Snapshot) {
		tr.decide(t, s)
		reflect.ValueOf(pick(t, append(lists(s), &s.Commits, &s.Permissions)...)).Elem().SetZero()
		if decision := tr.decide(t, s); decision.Verdict != engine.VerdictHold {
			t.Fatalf("%+v", decision)
		}
	})
}

func TestAFailedCheckOrLookUpNeverMergesOrCloses(t *testing.T) {
	checkPromise(t, func(t *rapid.T, tr *trial, s *inputs.Snapshot) {
		tr.neverBolder(t, s, func() {
			if pick(t, true, false) {
				s.Upstream = nil
			} else if run := &s.CheckRuns[rapid.IntRange(0, len(s.CheckRuns)-1).Draw(t, "check")]; run.Status == "completed" {
				run.Conclusion = pick(t, "failure", "timed_out", "cancelled")
			}
		})
	})
}

func TestAStrangersCommentChangesNothing(t *testing.T) {
	checkPromise(t, func(t *rapid.T, tr *trial, s *inputs.Snapshot) {
		before := tr.decide(t, s)
		body := rapid.OneOf(rapid.SampledFrom(tr.texts), rapid.String()).Draw(t, "body")
		s.Comments = append(s.Comments, inputs.RawComment{ID: 999, User: inputs.RawUser{Login: "stranger"}, Body: body, CreatedAt: moment(t, s)})
		if after := tr.decide(t, s); !reflect.DeepEqual(before, after) {
			t.Fatalf("before: %+v\nafter: %+v", before, after)
		}
	})
}

func TestTheOrderOfListsDoesNotMatter(t *testing.T) {
	checkPromise(t, func(t *rapid.T, tr *trial, s *inputs.Snapshot) {
		encode := func() string {
			data, _ := json.Marshal([]any{inputs.Build(s, tr.policy.InputOptions()), tr.decide(t, s)})
			return string(data)
		}
		before := encode()
		for _, list := range lists(s) {
			items := reflect.ValueOf(list).Elem()
			for i := range items.Len() {
				reflect.Swapper(items.Interface())(i, rapid.IntRange(0, i).Draw(t, "place"))
			}
		}
		if after := encode(); before != after {
			t.Fatalf("before: %s\nafter: %s", before, after)
		}
	})
}
