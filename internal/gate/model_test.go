package gate_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

// model plays a random history that mixes the features, and keeps its own simple
// account of what must not merge.
type model struct {
	*queueWorld
	random   *rand.Rand
	settings string
	all      []*githubtest.Pull
	plugin   *githubtest.Repo
	fix      *githubtest.Pull

	badReport, labelled, blocked map[*githubtest.Pull]bool
	// copies are the open pull requests from forks that share a head, and have no approval.
	copies           map[*githubtest.Pull]*githubtest.Pull
	broken, released bool
	merges           int
}

// seeds returns how many histories to play: one in the short run, and more if REGATE_TEST_SEEDS says so.
func seeds(full int) uint64 {
	asked, _ := strconv.Atoi(os.Getenv("REGATE_TEST_SEEDS"))
	return uint64(max(asked, longtest.Size(1, full)))
}

func TestRegateMergesExactlyWhenTheRecordedDecisionSaysSo(t *testing.T) {
	t.Parallel()
	for seed := range seeds(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, seed)
			for range longtest.Size(15, 40) {
				m.step()
			}
			m.finish()
		})
	}
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{
		queueWorld: newQueueWorld(t, ""), random: rand.New(rand.NewPCG(seed, 13)),
		settings:  fmt.Sprintf("merge: {auto: approved}\nqueue: {enabled: %t}\n", seed%2 == 1),
		badReport: map[*githubtest.Pull]bool{}, labelled: map[*githubtest.Pull]bool{}, blocked: map[*githubtest.Pull]bool{},
		copies: map[*githubtest.Pull]*githubtest.Pull{},
	}
	m.store = t.TempDir()
	m.setSettings(m.settings)
	m.plugin = m.Repo("example/plugin", nil)
	m.fix = m.plugin.Open(githubtest.PR{})
	// Each is a major update, which a blocker closes and an approval lets merge.
	for range 5 {
		m.all = append(m.all, m.update("2.0.0"))
	}
	m.Before(func(r githubtest.Request) {
		for _, pull := range m.all {
			if strings.HasSuffix(r.Name, fmt.Sprintf("/pulls/%d/merge", pull.Number())) {
				m.checkMerge(pull)
			}
		}
	})
	return m
}

func (m *model) setSettings(settings string) {
	m.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{".github/regate.yml": settings}})
}

func (m *model) lastRecord(pull *githubtest.Pull) audit.Step {
	steps := m.history(pull)
	if len(steps) == 0 {
		return audit.Step{}
	}
	return steps[len(steps)-1]
}

// checkMerge is called as regate asks GitHub for a merge.
func (m *model) checkMerge(pull *githubtest.Pull) {
	m.merges++
	if last := m.lastRecord(pull); !last.Decision.AutoMerge || last.Pull.HeadSHA != pull.Head() || !slices.Contains(last.Intents, "merge") {
		m.t.Errorf("#%d is merged on the record %+v", pull.Number(), last.Record)
	}
	if m.badReport[pull] || m.labelled[pull] || m.blocked[pull] && !m.released || m.copies[pull] != nil || m.broken {
		m.t.Errorf("#%d is merged with report %t, label %t, blocker %t, copy %t, broken settings %t",
			pull.Number(), m.badReport[pull], m.labelled[pull], m.blocked[pull], m.copies[pull] != nil, m.broken)
	}
}

func (m *model) step() {
	pull := m.all[m.random.IntN(len(m.all))]
	if pull.State().State == "open" {
		m.disturb(pull)
	}
	switch m.random.IntN(12) {
	case 0:
		if m.broken = !m.broken; m.broken {
			m.setSettings(m.settings + "reviws: {}\n")
		} else {
			m.setSettings(m.settings)
		}
	case 1:
		m.release()
	}
	m.finishRun()
	m.Advance(2 * time.Minute)

	if m.random.IntN(3) == 0 {
		m.killAtWrite(m.random.IntN(5))
	}
	if m.random.IntN(3) == 0 {
		_, _ = m.gate().Sweep(context.Background(), 1000) // later runs must make up for a failure
	} else {
		m.gate().Run(context.Background(), pull.Ref(), "")
	}
	m.Heal()
}

func (m *model) disturb(pull *githubtest.Pull) {
	switch m.random.IntN(9) {
	case 0, 1:
		pull.Approve("reviewer")
	case 2:
		m.badReport[pull] = true
		m.runWithReports(pull, lintReport("lint.xml", 1))
	case 3:
		m.runWithReports(pull, lintReport("other.xml", 0))
	case 4:
		m.badReport[pull] = false
		m.runWithReports(pull, lintReport("lint.xml", 0))
	case 5:
		if comments := ownComments(pull); len(comments) > 0 {
			pull.EditComment(comments[0].ID, "reviewer", []string{comments[0].Body + "\nNoted.", "Gone."}[m.random.IntN(2)])
		}
	case 6:
		m.setLabel(pull, !m.labelled[pull])
	case 7:
		m.blocked[pull] = true
		pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
	case 8:
		m.setCopy(pull, m.copies[pull] == nil)
	}
}

func (m *model) setLabel(pull *githubtest.Pull, on bool) {
	if on {
		pull.Label("maintainer", "hold")
	} else if m.labelled[pull] {
		pull.Unlabel("maintainer", "hold")
	}
	m.labelled[pull] = on
}

func (m *model) setCopy(pull *githubtest.Pull, on bool) {
	if on {
		m.copies[pull] = m.repo.Open(githubtest.PR{Head: pull.Head(), Fork: true})
	} else if m.copies[pull] != nil {
		m.copies[pull].Close("maintainer")
		m.copies[pull] = nil
	}
}

func (m *model) release() {
	if !m.released {
		m.fix.Merge("maintainer")
		m.plugin.Release(githubtest.Release{Tag: "v1.0.0"})
	}
	m.released = true
}

// killAtWrite lets nothing of the next process reach GitHub from its nth write on.
func (w *world) killAtWrite(n int) {
	dead := false
	w.Fail(githubtest.Fault{Times: githubtest.Always, Status: http.StatusUnauthorized, When: func(r githubtest.Request) bool {
		if r.Write {
			dead, n = dead || n == 0, n-1
		}
		return dead
	}})
}

func (m *model) rest() {
	for range 3 {
		m.sweep()
		m.drain()
	}
}

// finish checks the other direction: what is left open is not recorded as to be merged, and with every cause gone all merges.
func (m *model) finish() {
	if m.broken {
		m.setSettings(m.settings)
	}
	m.broken = false
	m.rest()
	for _, pull := range m.all {
		c, err := m.gate().NewSession().Decide(context.Background(), pull.Ref(), nil)
		if err != nil || c.Decision.AutoMerge || m.lastRecord(pull).Decision.AutoMerge != pull.Merged() {
			m.t.Errorf("#%d is %s, on the record %+v; eval gives %+v, %v", pull.Number(), pull.State().State, m.lastRecord(pull).Decision, c.Decision, err)
		}
		m.setCopy(pull, false)
		m.setLabel(pull, false)
	}
	m.release()
	m.rest()
	for _, pull := range m.all {
		if !pull.Merged() {
			m.badReport[pull] = false
			pull.Approve("maintainer")
			m.runWithReport(pull, 0)
		}
	}
	m.rest()
	m.expectMerged(m.all, 1, 2, 3, 4, 5)
	if m.merges < len(m.all) {
		m.t.Errorf("only %d merges were checked", m.merges)
	}
}
