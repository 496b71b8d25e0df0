package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

func loadRule(t *testing.T, settings, body string) *engine.Engine {
	t.Helper()
	e, err := engine.Load(engine.Source{
		Settings: []engine.File{{Name: "regate.yml", Text: settings}},
		Policies: []engine.File{{Name: "rule.rego", Text: "package regate.rules.team.mine\n\nimport data.regate.lib\n\nwarn contains \"x\" if lib.approved\n\n" + body}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestThePolicyNamesItsGroups(t *testing.T) {
	t.Parallel()
	const areas = "custom: {areas: [{path: docs/api, team: acme/docs}, {path: db/schema, team: acme/data}]}"
	for name, c := range map[string]struct{ settings, body, want string }{
		"settings":     {"reviews: {rules: [{from: [reviewer, '@Acme/Leads']}]}\nwaivers: {by: [acme/sre]}", "", "acme/leads acme/sre"},
		"organisation": {"", `hold contains "x" if not lib.member(input.pr.author, "Acme")`, "acme"},
		"list":         {"", `hold contains "x" if not lib.approved_by(["reviewer", "@acme/leads"], 2)`, "acme/leads"},
		"constant":     {"", "_teams := {\"acme/a\", \"acme/b\"}\nhold contains \"x\" if { some team in _teams; lib.member(input.pr.author, team) }", "acme/a acme/b"},
		"every":        {"", `hold contains "x" if { every team in ["acme/a"] { lib.member(input.pr.author, team) } }`, "acme/a"},
		"custom":       {areas, `hold contains area.path if { some area in data.config.custom.areas; not lib.approved_by([area.team], 1) }`, "acme/data acme/docs"},
		"pairs":        {"", `hold contains path if { some [path, team] in [["a/b", "acme/a"]]; not lib.member(input.pr.author, team) }`, "acme/a"},
		"keys":         {"", `hold contains path if { some team, path in {"acme/a": "a/b"}; not lib.member(input.pr.author, team) }`, "acme/a"},
		"function": {"", `_is(login, who) if { some org in object.get(who, "orgs", []); lib.member(login, org) }
hold contains "x" if not _is(input.pr.author, {"users": ["reviewer"], "orgs": ["acme"]})`, "acme"},
		"set rule": {"", "_teams contains \"acme/a\" if input.pr.draft\nhold contains \"x\" if count(lib.approvers_among(_teams | {\"acme/b\"})) == 0", "acme/a acme/b"},
		"none":     {"", `hold contains "acme/a" if lib.touches(["docs/api"])`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(loadRule(t, c.settings, c.body).InputOptions().Groups, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestThePolicyNamesItsCostlyFacts(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`hold contains "x" if input.pr.behind_by > 9`:                                          "pr.behind_by",
		`hold contains "x" if lib.age(input.pr.updated_at) > 9`:                                "pr.updated_at",
		`hold contains check.workflow_path if some check in lib.checks`:                        "checks.workflow_path",
		`hold contains sprintf("%v", [input.pr]) if count(lib.checks) > 0`:                     "",
		`hold contains comment.updated_at if some comment in input.comments`:                   "",
		`hold contains login if { some file in input.files; some login in file.owner_logins }`: "files.owner_logins",
	} {
		if got := strings.Join(loadRule(t, "", body).InputOptions().Reads, " "); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestPeopleAreNamedOnlyForTheirComments(t *testing.T) {
	t.Parallel()
	reads := loadRule(t, "", `allow contains "x" if { some comment in input.other_comments; comment.author == "auditor" }`)
	ignores := loadRule(t, "", `allow contains "x" if input.pr.author == "auditor"`)
	if !slices.Contains(reads.InputOptions().People, "auditor") || len(ignores.InputOptions().People) > 0 {
		t.Errorf("got %q and %q", reads.InputOptions().People, ignores.InputOptions().People)
	}
}

func TestAComputedGroupIsNeverAnEmptyOne(t *testing.T) {
	t.Parallel()
	e := loadRule(t, "", `hold contains "a contractor" if lib.member(input.pr.author, concat("/", ["acme", input.pr.base_ref]))`)
	input := inputs.Build(&inputs.Snapshot{PullRequest: inputs.RawPull{Base: inputs.RawBranch{Ref: "main"}}}, e.InputOptions())
	decision, err := e.Decide(t.Context(), input)
	if err != nil || !slices.ContainsFunc(decision.Findings, func(f engine.Finding) bool {
		return f.Rule == "pr.broken_policy" && strings.Contains(f.Message, "lib.member: the group acme/main was not read")
	}) {
		t.Errorf("got %+v, %v", decision.Findings, err)
	}
}
