package engine_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

const sharedFolder = "acme/policy@v1:.github/"

// sharedRules hold a change by anyone who is not exempt, and allow a change to the docs.
var sharedRules = []engine.File{
	{Name: sharedFolder + "regate/audit.rego", Text: `package regate.rules.org.audit

import data.acme.people

hold contains "it needs an audit" if not input.pr.author in people.exempt

hold contains "it is too large" if input.pr.additions > object.get(data.config.custom, "max_lines", 500)
`},
	{Name: sharedFolder + "regate/people.rego", Text: "package acme.people\n\nexempt contains \"auditor\"\n"},
	{Name: sharedFolder + "regate/docs.rego", Text: `package regate.rules.org.docs

import data.regate.lib

allow contains "only docs" if lib.touches_only(_folders)

_folders contains "/docs"
`},
}

func layered(shared, own, rule string) engine.Source {
	source := engine.Source{
		Settings: []engine.File{{Name: sharedFolder + "regate.yml", Text: shared}, {Name: ".github/regate.yml", Text: own}},
		Policies: slices.Clone(sharedRules),
	}
	if rule != "" {
		source.Policies = append(source.Policies, engine.File{Name: ".github/regate/own.rego", Text: rule})
	}
	return source
}

func ownRule(body string) string {
	return "package regate.rules.team.own\n\n" + body + "\n"
}

func TestALockRefusesWhatLoosens(t *testing.T) {
	t.Parallel()
	const two, line1, line3 = "reviews: {required: 2}\nlocked: [reviews.required]", ".github/regate.yml:1: ", ".github/regate/own.rego:3: "
	for name, c := range map[string]struct{ shared, own, rule, want string }{
		"a number":              {two, "version: 1\nreviews: {required: 0}", "", ".github/regate.yml:2: reviews.required is locked at 2; you can only raise it (acme/policy@v1:.github/regate.yml:2 locks reviews.required)"},
		"named after implied":   {"waivers: {own: false}\nlocked: [reviews.required, waivers]", "waivers: {own: true}", "", line1 + "waivers.own is locked at false; you cannot turn it on (acme/policy@v1:.github/regate.yml:2 locks waivers)"},
		"only implied":          {two, "deps: {require_signed: false}", "", line1 + "deps.require_signed is locked at true; you cannot turn it off (acme/policy@v1:.github/regate.yml:2 locks reviews.required, which depends on it)"},
		"the lock itself":       {two, "reviews: {required: 1}\nlocked: []", "", line1 + "reviews.required is locked"},
		"a list":                {"checks: {required: [test]}\nlocked: [checks]", "checks: {required: [lint]}", "", line1 + "checks.required is locked"},
		"everyone may waive":    {"waivers: {by: [acme/leads]}\nlocked: [waivers.by]", "waivers: {by: []}", "", line1 + "waivers.by is locked"},
		"disable":               {"locked: [org.audit]", "rules: {disable: [org.*]}", "", line1 + "the rule org.audit is locked"},
		"warn":                  {"locked: [checks.*]", "rules: {warn: [checks.failed]}", "", line1 + "the rule checks.failed is locked"},
		"the rule of a setting": {"locked: [protected_paths]", "rules: {disable: [pr.protected_paths]}", "", line1 + "the rule pr.protected_paths is locked"},
		"a setting of a rule":   {"locked: [checks.failed]", "checks: {ignore: ['*']}", "", line1 + "checks.ignore is locked"},
		"a custom key":          {"locked: [org.audit]", "custom: {max_lines: 9999}", "", line1 + "custom.max_lines is locked at unset"},
		"an empty custom key":   {"locked: [org.audit]", "custom: {max_lines: {}}", "", line1 + "custom.max_lines is locked at unset"},
		"its waivers":           {"waivers: {never: [org.*]}\nlocked: [org.audit]", "waivers: {never: []}", "", line1 + "waivers.never is locked"},
		"labels as approval":    {two, "reviews: {labels: [ok]}", "", line1 + "reviews.labels is locked"},
		"an App as approver":    {"locked: [reviews.rules]", "reviews: {bots: ['mine[bot]']}", "", line1 + "reviews.bots is locked"},
		"a person as a bot":     {two, "deps: {bots: [developer]}", "", line1 + "deps.bots is locked"},
		"more safe updates":     {two, "deps: {packages: [{auto_merge: [major]}]}", "", line1 + "deps.packages is locked"},
		"an allow turned on":    {two + "\nrules: {disable: [deps.safe]}", "rules: {disable: [pr.draft]}", "", line1 + "this list replaces the shared one, and turns deps.safe back on"},
		"an allow":              {two, "", ownRule(`allow contains "always"`), line3 + "this allow would pass"},
		"a helper":              {"locked: [org.audit]", "", "package acme.people\n\nexempt contains \"developer\"\n", line3 + "exempt would change the shared rule org.audit"},
		"a helper from above":   {"locked: [org.audit]", "", "package acme\n\npeople.exempt contains \"developer\"\n", line3 + "people would change the shared rule org.audit"},
		"a helper of an allow":  {two, "", "package regate.rules.org.docs\n\n_folders contains \"**\"\n", line3 + "_folders would change the shared rule org.docs"},
		"auto":                  {"locked: [merge.auto]", "", ownRule(`allow contains {"message": "m", "auto": true}`), line3 + "a rule of your own cannot use auto"},
		"a misspelt entry":      {"locked: [review.required]", "", "", `regate.yml:1: locked names "review.required", which is no setting and no rule that can be locked; did you mean "reviews.required"?`},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := engine.Load(layered(c.shared, c.own, c.rule)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v\nwant %s", err, c.want)
			}
		})
	}
}

func TestALockLetsARepositoryTighten(t *testing.T) {
	t.Parallel()
	const shared = "reviews: {required: 2}\nchecks: {required: [test]}\nlocked: [reviews, checks, deps, lint, merge.auto, org.audit]"
	const own = `reviews: {required: 3, threads: true, keep_on_same_diff: false, rules: [{from: [acme/leads]}]}
checks: {required: [lint, test], ignore: [], settle: 5m}
deps: {auto_merge: [patch], packages: [{match: react, auto_merge: []}]}
lint: {severity: warning}
merge: {auto: "off", method: rebase}
waivers: {by: [acme/leads], own: false}
rules: {disable: [pr.draft, org.docs], warn: [team.own]}
custom: {mine: 1}`
	for _, source := range []engine.Source{
		layered(shared, own, ownRule("import data.acme.people\n\nhold contains \"no\" if input.pr.author in people.exempt")),
		layered("locked: [checks.*, org.audit]", "reviews: {required: 0}", ownRule(`allow contains "always"`)),
		// The shared repository itself is not bound by its lock.
		{Settings: []engine.File{{Name: ".github/regate.yml", Text: "locked: [reviews.required]"}}, Policies: []engine.File{{Name: "a.rego", Text: ownRule(`allow contains "always"`)}}},
	} {
		if _, err := engine.Load(source); err != nil {
			t.Error(err)
		}
	}
}

func TestALockBindsEveryLaterLayer(t *testing.T) {
	t.Parallel()
	allow := ownRule(`allow contains "always"`)
	base := engine.File{Name: sharedFolder + "regate.yml", Text: "locked: [reviews.required]"}
	team := engine.File{Name: "acme/policy@v1:teams/web/regate/a.rego", Text: allow}
	for name, c := range map[string]struct {
		settings []engine.File
		policy   engine.File
		loads    bool
	}{
		"a repository with no settings": {[]engine.File{base}, engine.File{Name: ".github/regate/a.rego", Text: allow}, false},
		"a team's layer":                {[]engine.File{base, {Name: "acme/policy@v1:teams/web/regate.yml"}, {Name: ".github/regate.yml"}}, team, false},
		"a layer of rules alone":        {[]engine.File{base, {Name: "acme/policy/teams/web@v1"}, {Name: ".github/regate.yml"}}, team, false},
		"that layer beneath the lock":   {[]engine.File{{Name: "acme/policy/teams/web@v1"}, base, {Name: ".github/regate.yml"}}, team, true},
	} {
		if _, err := engine.Load(engine.Source{Settings: c.settings, Policies: []engine.File{c.policy}}); (err == nil) != c.loads {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// holdsOf decides an example, and again from the stored bundle, and lists the holds as "rule: message".
func holdsOf(t *testing.T, e *engine.Engine, labels ...string) string {
	t.Helper()
	data, _ := os.ReadFile("../testdata/examples/minor-clean.json")
	snapshot, err := inputs.ParseSnapshot("example", data)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range labels {
		snapshot.PullRequest.Labels = append(snapshot.PullRequest.Labels, inputs.RawLabel{Name: name})
	}
	input := inputs.Build(snapshot, e.InputOptions())
	decision, err := e.Decide(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	restored, err := engine.Restore(e.Bundle())
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := json.Marshal(input)
	replayed, err := restored.Replay(t.Context(), stored)
	first, _ := json.Marshal(decision)
	if second, _ := json.Marshal(replayed); err != nil || string(first) != string(second) {
		t.Errorf("decided %s\nreplayed %s, %v", first, second, err)
	}
	var holds string
	for _, finding := range decision.Findings {
		if finding.Blocks() {
			holds += finding.Rule + ": " + finding.Message + "\n"
		}
	}
	return holds
}

func TestBreakingOnesOwnPolicyDropsNothingThatIsLocked(t *testing.T) {
	t.Parallel()
	const shared = "checks: {required: [audit]}\nlocked: [org.audit, checks.required]"
	for name, source := range map[string]engine.Source{
		"an attempt":          layered(shared, "checks: {required: []}\nrules: {disable: [org.audit]}", ""),
		"broken settings":     layered(shared, "[", ""),
		"a broken rule":       layered(shared, "locked: []", "package"),
		"a rule that fails":   layered(shared, "locked: []", ownRule(`hold contains "x" if to_number(input.pr.title) > 0`)),
		"a helper in the way": layered(shared, "", "package acme.people\n\nexempt contains input.pr.author\n"),
	} {
		e, err := engine.Load(source)
		if err != nil {
			if e, err = engine.Fallback(source, err); err != nil {
				t.Fatal(err)
			}
		}
		holds := holdsOf(t, e)
		for _, want := range []string{"pr.broken_policy: ", "org.audit: it needs an audit", "checks.pending: "} {
			if !strings.Contains(holds, want) {
				t.Errorf("%s: %q is not among\n%s", name, want, holds)
			}
		}
	}
}

func TestAComputedKeyCannotGetRoundALock(t *testing.T) {
	t.Parallel()
	const shared = "reviews: {labels: [lgtm]}\nmerge: {method: squash}\nlocked: [reviews.*, merge.method, pr.label]"
	for keys, refused := range map[string]bool{
		`"method", "rebase"`: true, `"method", "squash"`: false, `"labels", ["LGTM"]`: true, `"labels", ["docs"]`: false,
		`"Labels", ["LGTM"]`: true, `"method", "GET"`: false,
		`"remove_labels", ["Hold"]`: true, `"remove_labels", ["docs"]`: false,
		`"dismiss_reviews", ["changes_requested"]`: true, `"dismiss_reviews", ["approved"]`: false,
	} {
		e, err := engine.Load(layered(shared, "", ownRule(`warn contains {"message": "m", key: value} if [key, value] := [`+keys+`]`)))
		if err != nil {
			t.Fatal(err)
		}
		if holds := holdsOf(t, e, "hold", "docs"); strings.Contains(holds, "pr.broken_policy: .github/regate/own.rego:1: team.own cannot use") != refused {
			t.Errorf("%s gives\n%s", keys, holds)
		}
	}
}

func TestAWaiverListThatMatchesNothingIsReported(t *testing.T) {
	t.Parallel()
	report, err := engine.Test(t.Context(), engine.Source{Settings: []engine.File{{Name: "regate.yml", Text: "waivers: {never: [checks.*, check.failed]}"}}}, nil)
	if err != nil || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], `"check.failed", which matches no rule`) {
		t.Errorf("got %q, %v", report.Warnings, err)
	}
}

func TestALayerLocksOnlyWhatItLists(t *testing.T) {
	t.Parallel()
	for team, loads := range map[string]bool{"locked: [checks]": true, "locked: [checks, reviews.required]": false} {
		_, err := engine.Load(engine.Source{Settings: []engine.File{
			{Name: sharedFolder + "regate.yml", Text: "reviews: {required: 2}\nlocked: [lint, reviews.required]"},
			{Name: "acme/web@v1:.github/regate.yml", Text: "reviews: {required: 3}\n" + team},
			{Name: ".github/regate.yml", Text: "reviews: {required: 2}"},
		}})
		if (err == nil) != loads {
			t.Errorf("%s: got %v", team, err)
		}
	}
}

// waivedVerdict decides a safe update on which an admin has waived pr.broken_policy.
func waivedVerdict(t *testing.T, source engine.Source) engine.Verdict {
	t.Helper()
	e, err := engine.Load(source)
	if err != nil {
		if e, err = engine.Fallback(source, err); err != nil {
			t.Fatal(err)
		}
	}
	data, _ := os.ReadFile("../testdata/examples/minor-clean.json")
	snapshot, err := inputs.ParseSnapshot("example", data)
	if err != nil {
		t.Fatal(err)
	}
	input := inputs.Build(snapshot, e.InputOptions())
	input.Commands = []inputs.Command{{Name: "waive", Args: []string{"pr.broken_policy", "urgent"}, Author: "a", PostedBy: "a", Permission: "admin", Current: true}}
	decision, err := e.Decide(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	return decision.Verdict
}

func TestAWaiverOfABrokenPolicyDropsNoProtectedRule(t *testing.T) {
	t.Parallel()
	const fails = `hold contains "x" if to_number(input.pr.title) > 0`
	withShared := func(own, rule string) engine.Source {
		source := layered("custom: {limit: \"1\"}\nlocked: [org.audit]", own, "")
		source.Policies = append(source.Policies, engine.File{Name: sharedFolder + "regate/other.rego", Text: "package regate.rules.org.other\n\n" + rule})
		return source
	}
	alone := func(settings, rule string) engine.Source {
		return engine.Source{Settings: []engine.File{{Name: "regate.yml", Text: settings}}, Policies: []engine.File{{Name: "a.rego", Text: ownRule(rule)}}}
	}
	computedAuto := layered("locked: [merge.auto]", "rules: {disable: [org.audit]}", ownRule(`allow contains {"message": "m", key: true} if key := lower("AUTO")`))
	for name, source := range map[string]engine.Source{
		"a setting makes another shared rule fail": withShared("custom: {limit: many}", `hold contains "x" if to_number(data.config.custom.limit) > 1`),
		"a shared rule does not load":              withShared("", "hold contains"),
		"a rule of waivers.never fails":            alone("waivers: {never: [team.own]}", fails),
		"a rule of waivers.never does not load":    alone("waivers: {never: [team.own]}", "hold contains"),
		"a computed key gets round a lock":         computedAuto,
	} {
		if got := waivedVerdict(t, source); got != engine.VerdictHold {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if got := waivedVerdict(t, alone("version: 1", fails)); got != engine.VerdictMerge {
		t.Errorf("with nothing protected: got %s", got)
	}
}

func TestCoverageLeavesOutSharedRules(t *testing.T) {
	t.Parallel()
	source := layered("", "", ownRule(`warn contains "always" if input.pr.draft`))
	source.Policies = append(source.Policies, engine.File{
		Name: ".github/regate/own_test.rego",
		Text: "package own_test\n\ntest_it if count(data.regate.rules.team.own.warn) == 1 with input as {\"pr\": {\"draft\": true}}\n",
	})
	report, err := engine.Test(t.Context(), source, nil)
	if err != nil || report.Coverage != 100 || len(report.Uncovered) > 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}
