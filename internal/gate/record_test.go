package gate_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/proposal"
)

// refusing returns a world whose token cannot merge.
func refusing(t *testing.T, settings string) *world {
	w := newWorld(t, settings)
	w.store, w.token = t.TempDir(), w.ActionsToken("contents: read", "pull-requests: write", "statuses: write", "checks: read", "actions: read")
	return w
}

func TestALastingRefusalAddsNoRecords(t *testing.T) {
	w := refusing(t, "")
	pull := w.update("1.2.1")
	for range 4 {
		w.sweep(100)
		w.Advance(time.Hour)
	}
	if steps := w.history(pull); len(steps) != 1 || len(steps[0].Done) != 3 {
		t.Errorf("%d decisions, and the first has %+v", len(steps), steps[0].Done)
	}
}

func TestAMergeAfterARefusalRestsOnItsOwnFacts(t *testing.T) {
	w := refusing(t, "merge: {auto: approved}")
	pull := w.change()
	pull.Approve("reviewer")
	w.run(pull)
	pull.Approve("maintainer")
	w.token = w.ActionsToken()
	w.run(pull)
	steps := w.history(pull)
	last := steps[len(steps)-1]
	if _, merged := last.Merge(); !merged || !strings.Contains(last.Decision.Findings[0].Message, "maintainer") {
		t.Errorf("merged %t on %+v", merged, last.Decision.Findings)
	}
}

func TestADamagedRecordStopsNoMerge(t *testing.T) {
	w := refusing(t, "")
	pull := w.update("1.2.1")
	w.run(pull)
	if err := os.WriteFile(filepath.Join(w.store, w.history(pull)[0].File), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	w.token = w.ActionsToken()
	if w.run(pull); !pull.Merged() {
		t.Error("not merged")
	}
}

func TestAMergeFoundLaterHasItsOwnTimeAndAuthor(t *testing.T) {
	w := newWorld(t, "")
	w.store = t.TempDir()
	pull := w.change()
	pull.Approve("reviewer")
	w.run(pull)
	w.Advance(time.Hour)
	at := w.Now()
	pull.Merge("maintainer")
	w.Advance(time.Hour)
	w.sweep(100)
	if merge, _ := w.history(pull)[0].Merge(); merge.Time.Sub(at).Abs() > time.Second || merge.By != "maintainer" {
		t.Errorf("merged at %v, recorded as %+v", at, merge)
	}
}

// Each record would move its base, and so call for another.
func TestAPullRequestIntoTheRecordsIsNotJudged(t *testing.T) {
	w := newWorld(t, "merge: {auto: approved}")
	w.store = "github:acme/app"
	w.run(w.change())
	tip := w.repo.Tip(audit.Branch)
	pull := w.open(githubtest.PR{Title: "Tidy", Base: audit.Branch, Files: githubtest.Files{"LATEST": "x"}})
	pull.Approve("reviewer")
	w.settle(pull, "status")
	w.expectStatus(pull, "failure", "holds regate's records")
	if pull.Merged() || w.repo.Tip(audit.Branch) != tip {
		t.Error("the branch has moved")
	}
}

func TestAJobTriesFewProposals(t *testing.T) {
	w := newWorld(t, "")
	w.store = t.TempDir()
	w.change()
	for _, word := range []string{"a", "b", "c", "d"} {
		w.open(githubtest.PR{Title: "Add a rule", Files: rule(`hold contains "` + word + `"`)})
	}
	summary := proposal.Summary(t.Context(), w.Client(w.token).ReadConfig, w.gate().store, w.sweep(400))
	sections := strings.Split(summary, "#### ")[1:]
	tried := slices.DeleteFunc(slices.Clone(sections), func(s string) bool { return !strings.Contains(s, "They load") })
	if len(sections) != 4 || len(tried) != 3 || !strings.Contains(sections[3], "#5") || !strings.Contains(sections[3], "regate backtest") {
		t.Error(summary)
	}
}
