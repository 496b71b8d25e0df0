package audit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/githubtest"
)

// onBoth runs a test on a directory and on a branch. Each call of open is another writer.
func onBoth(t *testing.T, test func(t *testing.T, open func() *Store)) {
	t.Run("directory", func(t *testing.T) {
		dir := t.TempDir()
		test(t, func() *Store { return must(Open(dir, Options{})) })
	})
	t.Run("branch", func(t *testing.T) {
		srv, _ := server(t)
		test(t, func() *Store { return onBranch(srv) })
	})
}

func server(t testing.TB) (*githubtest.Server, *githubtest.Repo) {
	srv := githubtest.New(t)
	return srv, srv.Repo("acme/widgets", githubtest.Files{"README.md": "widgets\n"})
}

func onBranch(srv *githubtest.Server) *Store {
	return must(Open("github:acme/widgets", Options{Client: srv.Client(srv.ActionsToken())}))
}

func TestActionsJoinTheirDecision(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		s, e := open(), entry(t, 7)
		e.Intents = []string{"status", ActionMerge}
		r := record(t, s, e)
		record(t, s, entry(t, 8))
		check(t, s.Append(t.Context(), r, Action{Kind: "status"}, Action{Kind: "from a later release", Error: "refused"}))
		check(t, s.Append(t.Context(), r))

		steps := must(open().History(t.Context(), "Acme/Widgets", 7))
		if len(steps) != 1 || len(steps[0].Done) != 2 || !slices.Equal(steps[0].Unfinished(), []string{ActionMerge}) {
			t.Fatalf("history: %+v", steps)
		}
		check(t, open().Append(t.Context(), steps[0].Record, Action{Kind: ActionMerge, Commit: "abcdef0123"}))
		_, found, err := open().Find(t.Context(), "ABCDEF0")
		if err != nil || found.ID != r.ID || len(found.Unfinished()) > 0 {
			t.Fatalf("by merge commit: %+v, %v", found, err)
		}
		if facts := must(open().Facts(t.Context(), r)); must(inputs.ParseSnapshot("", facts.Snapshot)).PullRequest.Number != 7 {
			t.Errorf("snapshot: %s", facts.Snapshot)
		}
		sound(t, s, 4)
	})
}

func TestOnlyNewsIsRecorded(t *testing.T) {
	waitingFor := func(names ...string) func(*inputs.Snapshot) {
		return func(s *inputs.Snapshot) { s.RequiredChecks = names }
	}
	fresh := func(e Entry) Entry { e.Fresh = true; return e }
	allowed := func(message string, edits ...func(*inputs.Snapshot)) Entry {
		rule := engine.File{Name: "mine.rego", Text: "package regate.rules.team.mine\n\nallow contains " + message}
		return decided(t, must(engine.Load(engine.Source{Policies: []engine.File{rule}})), entry(t, 7, edits...).Snapshot)
	}
	labelled := func(s *inputs.Snapshot) {
		s.PullRequest.Labels = append(s.PullRequest.Labels, inputs.RawLabel{Name: "ok"})
	}
	const byLabels = `concat(" ", array.concat(["labels"], input.pr.labels))`
	merging := func(e Entry) Entry { e.Intents = []string{ActionMerge}; return e }
	waived := func(by string) Entry {
		e := entry(t, 7, draft)
		e.Decision.Findings[0].Waiver = &engine.Waiver{By: by, Reason: "urgent"}
		return e
	}
	stricter := must(engine.Load(engine.Source{Settings: []engine.File{{Name: "regate.yml", Text: "reviews: {required: 2}"}}}))
	for name, c := range map[string]struct {
		first, second Entry
		added         bool
	}{
		"time passes":           {entry(t, 7), entry(t, 7, later), false},
		"a check finishes":      {entry(t, 7, waitingFor("a", "b")), entry(t, 7, waitingFor("b")), false},
		"the last one does":     {entry(t, 7, waitingFor("b")), entry(t, 7), true},
		"another rule holds":    {entry(t, 7, waitingFor("b")), entry(t, 7, waitingFor("b"), draft), true},
		"a push":                {entry(t, 7, draft, pushed(1)), entry(t, 7, draft, pushed(2)), true},
		"another policy":        {entry(t, 7), decided(t, stricter, entry(t, 7).Snapshot), true},
		"another waiver":        {waived("maintainer"), waived("admin"), true},
		"another base":          {entry(t, 7), entry(t, 7, func(s *inputs.Snapshot) { s.PullRequest.Base.Ref = "release" }), true},
		"another pull":          {entry(t, 7), entry(t, 1007), true},
		"other grounds":         {allowed(byLabels), allowed(byLabels, labelled), true},
		"grounds with the time": {allowed("input.now"), allowed("input.now", later), false},
		"a new intent":          {entry(t, 7), merging(entry(t, 7)), true},
		"an intent less":        {merging(entry(t, 7)), entry(t, 7), false},
		"fresh, newer facts":    {entry(t, 7), fresh(entry(t, 7, later)), true},
		"fresh, just as then":   {entry(t, 7), fresh(entry(t, 7)), false},
	} {
		s := must(Open(t.TempDir(), Options{}))
		first := record(t, s, c.first)
		second, added, err := s.Record(t.Context(), c.second)
		if err != nil || added != c.added || (second.ID != first.ID) != c.added {
			t.Errorf("%s: added %t, ids %s and %s, error %v", name, added, first.ID, second.ID, err)
		}
	}
}

func TestAnOutcomeThatReturnsIsNews(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	for _, e := range []Entry{entry(t, 7), entry(t, 7, draft), entry(t, 7)} {
		record(t, s, e)
	}
	sound(t, s, 3)
	if policies := slices.DeleteFunc(archive(t, s).others, func(name string) bool { return !strings.HasPrefix(name, policiesFolder) }); len(policies) != 1 {
		t.Errorf("the policy is stored as %v", policies)
	}
}

func TestTwentyWritersLoseAndRepeatNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		var writers sync.WaitGroup
		for i := range 20 {
			s, own, common := open(), entry(t, 1+i%10, pushed(i)), entry(t, 99)
			writers.Go(func() {
				for _, e := range []Entry{own, common} {
					if _, _, err := s.Record(t.Context(), e); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		sound(t, open(), 21)
	})
}

func TestNoFileHoldsAToken(t *testing.T) {
	own, pasted := "an-enterprise-token-0123456789", "ghp_"+strings.Repeat("a1", 18)
	finder := must(engine.Load(engine.Source{Policies: []engine.File{{Name: "token.rego",
		Text: "package regate.rules.team.token\n\nhold contains token if some token in regex.find_n(`ghp_\\w{36}`, input.pr.title, -1)\n"}}}))
	snapshot := entry(t, 7).Snapshot
	snapshot.PullRequest.Title = fmt.Sprintf("use %s and %s", own, pasted)
	s := must(Open(t.TempDir(), must(FromEnvironment(func(name string) string { return map[string]string{"GH_TOKEN": own}[name] }))))
	r := record(t, s, decided(t, finder, snapshot))
	check(t, s.Append(t.Context(), r, Action{Kind: "status", Error: "401 for " + own}))
	a := archive(t, s)
	facts := must(readFacts(a.read, r))
	for _, data := range [][]byte{facts.Input, facts.Snapshot, must(a.read(a.links[0].file)), must(a.read(a.links[1].file))} {
		if bytes.Contains(data, []byte(own)) || bytes.Contains(data, []byte(pasted)) || !bytes.Contains(data, []byte("XXXX")) {
			t.Errorf("not masked: %s", data)
		}
	}
	sound(t, s, 2) // the rule still finds its token
}

func TestMask(t *testing.T) {
	a, x := strings.Repeat("a1", 15), strings.Repeat("X", 30)
	for text, want := range map[string]string{
		"ghs_15368_eyJ" + a + ".eyJ-b_c.s-1_" + a + " and": "ghs_15368_XXX" + x + ".XXXXXXX.XXXX" + x + " and",
		"ghp_" + a + "…":            "ghp_" + x + "…",
		"github_pat_" + a + "_" + a: "github_pat_" + x + "X" + x,
		"highs_" + a[:9] + "_" + a:  "highs_" + a[:9] + "_" + a,
	} {
		if got := string(mask([]byte(text), nil)); got != want {
			t.Errorf("%s becomes %s", text, got)
		}
	}
}

func TestAnyRepositoryNameStaysInTheStore(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	names := []string{"", "../..", "acme/.github", "acme/.git", `a\b/c:d`, "a/b/c", "acme/ü x."}
	for _, name := range names {
		r := record(t, s, entry(t, 7, func(s *inputs.Snapshot) { s.PullRequest.Base.Repo.FullName = name }))
		if strings.Count(r.File, "/") != 5 || strings.Contains(r.File, "/.") {
			t.Errorf("%q is stored as %s", name, r.File)
		}
	}
	sound(t, s, len(names))
	if _, _, err := s.Find(t.Context(), "7"); err == nil || !strings.Contains(err.Error(), "fits both") {
		t.Errorf("a number in several repositories: %v", err)
	}
}
