package engine

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
)

const header = "package regate.rules.team.mine\n\n"

func sourceOf(settings, policy string) Source {
	source := Source{Settings: []File{{"regate.yml", settings}}}
	if policy != "" {
		source.Policies = []File{{"rule.rego", policy}}
	}
	return source
}

func load(t testing.TB, settings, policy string) *Engine {
	t.Helper()
	e, err := Load(sourceOf(settings, policy))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func example(t testing.TB, name string) *inputs.Snapshot {
	t.Helper()
	data, err := os.ReadFile("../testdata/examples/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := inputs.ParseSnapshot(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// decideSafe decides a pull request that the built-in rules merge.
func decideSafe(t *testing.T, e *Engine) Decision {
	t.Helper()
	return decideExample(t, e, "minor-clean")
}

func decideExample(t *testing.T, e *Engine, name string) Decision {
	t.Helper()
	decision, err := e.Decide(t.Context(), inputs.Build(example(t, name), e.InputOptions()))
	if err != nil {
		t.Fatal(err)
	}
	return decision
}

func TestLoadRefusesWhatWouldNeverFire(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]string{
		header + `hold if input.pr.draft`:                                                                `rule.rego:3: hold must be a set of messages; write hold contains "message" if { ... }`,
		header + `hold["x"] if input.pr.draft`:                                                           `rule.rego:3: hold must be a set`,
		header + `default allow := false`:                                                                `rule.rego:3: allow must be a set`,
		header + `hold.x contains "x" if true`:                                                           `rule.rego:3: hold must be a set`,
		header + `deny contains "x" if true`:                                                             `rule.rego:3: deny would never run`,
		header + `violation contains "x"`:                                                                `rule.rego:3: violation would never run`,
		header + `big if input.pr.draft`:                                                                 `rule.rego:1: package regate.rules.team.mine has no effect`,
		header + "warn contains 1\nhlod contains 2":                                                      `rule.rego:4: nothing uses hlod, and it is no effect; did you mean hold?`,
		"package regate.rules.mine\nhold contains 1":                                                     `rule.rego:1: package regate.rules.mine is at the wrong depth`,
		"package regate.rules.a.b.c\nhold contains 1":                                                    `wrong depth`,
		"package regate.rules.pr.mine\nhold contains 1":                                                  `rule.rego:1: the group pr is built in`,
		"package regate.rule.team.mine\nhold contains 1":                                                 `rule.rego:2: hold in package regate.rule.team.mine would never run`,
		"package main\ndeny contains 1":                                                                  `rule.rego:2: deny in package main would never run`,
		"package regate.lib\napproved if true":                                                           `package regate.lib is regate's own`,
		"package regate.helpers\nx := 1":                                                                 `give helpers a package outside regate`,
		"package config\nx := 1":                                                                         `package config is regate's own`,
		header + `hold contains 1 if "x" in input.pr.lables`:                                             `rule.rego:3: input.pr has no "lables"; did you mean "labels"?`,
		header + `hold contains 1 if not input.pr.drafty`:                                                `input.pr has no "drafty"`,
		header + `hold contains 1 if input.files.path`:                                                   `it is a list`,
		header + "import input.pr\nhold contains pr.titel":                                               `rule.rego:4: input.pr has no "titel"`,
		header + "hold contains 1 if every f in input.files {\nf.pth}":                                   `rule.rego:4: input.files[] has no "pth"; did you mean "path"?`,
		header + "hold contains 1 if every x in [1] { x == input.pr.numbr }":                             `input.pr has no "numbr"`,
		header + "hold contains 1 if big(input.files[_])\nbig(f) if f.adds":                              `rule.rego:4: input.files[] has no "adds"`,
		header + "hold contains 1 if every u in us { u.tpye }\nus contains u if some u in input.updates": `input.updates[] has no "tpye"`,
		header + `hold contains 1 if data.config.reviews.requierd > 1`:                                   `data.config.reviews has no "requierd"; did you mean "required"?`,
		header + `hold contains 1 if data.config.custom.limit > 1`:                                       `data.config.custom has no "limit"; add it to the settings`,
		header + `hold contains 1 if data.confg.release_notes`:                                           `data has no "confg"; did you mean "config"?`,
		header + `hold contains 1 if data.snapshots.x`:                                                   `data has no "snapshots"`,
		header + "import data.regate.lib\nhold contains 1 if not lib.aproved":                            `data.regate.lib has no "aproved"; did you mean "approved"?`,
		header + `hold contains 1 if lib.touches(["a"])`:                                                 `add import data.regate.lib`,
		header + `hold contains 1 if input.checks[_].state == "failed"`:                                  `rule.rego:3: input.checks[].state is never "failed"; use one of failure,`,
		header + `hold contains 1 if input.files[_].status in {"added", "deleted"}`:                      `input.files[].status is never "deleted"; use one of added,`,
		header + `hold contains 1 if data.config.release_notes == "true"`:                                `data.config.release_notes is of type boolean, and "true" is not`,
		header + `hold contains 1 if input.pr.additions > "1"`:                                           `is of type number`,
		header + `hold contains 1 if "wip" in input.pr.title`:                                            `use contains(text, part)`,
		header + `hold contains 1 if not input.pr.body`:                                                  `not input.pr.body is never true`,
		"package main\ndeny_root contains 1":                                                             `deny_root in package main would never run`,
		header + `hold contains 1 if object.get(input, ["pr", "lables"], [])`:                            `input.pr has no "lables"`,
		header + `hold contains 1 if every f in sort(input.files) { f.pth }`:                             `input.files[] has no "pth"`,
		header + `hold contains 1 if time.clock([0, "Local"])`:                                           `differs between machines`,
		header + "warn contains 1\nreject contains 2":                                                    `rule.rego:4: nothing uses reject`,
		header + "warn contains 1\nholds if true":                                                        `did you mean hold?`,
		header + `hold contains 1 if lower(input.pr.number)`:                                             `rule.rego:3: lower: invalid argument`,
		header + `hold contains 1 if time.now_ns() > 0`:                                                  `rule.rego:3: undefined function time.now_ns; a policy has no clock`,
		header + `hold contains 1 if rand.intn("a", 2) > 0`:                                              `undefined function rand.intn; it is not allowed`,
		header + `hold contains 1 if count(data) > 0`:                                                    `recursive`,
		header + "hold contains 1 if a\na if not a":                                                      `is recursive`,
		header + `hold contains 1 if http.send({})`:                                                      `undefined function http.send`,
		header + `hold contains 1 if data.regate.decision`:                                               `a rule cannot read the decision`,
		header + "hold contains k if a[k]\na[data.regate.decision.verdict] contains 1":                   `a rule cannot read the decision`,
		header + `hold contains $"{data.regate.decision}"`:                                               `a rule cannot read the decision`,
		header + `hold[msg] { msg := "x" }`:                                                              `keyword is required`,
		header + `hold contains 1 if {`:                                                                  `rule.rego:3: unexpected eof`,
		"\n":                                                                                             `start the file with package`,
	} {
		if _, err := Load(sourceOf("", policy)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", policy, err, want)
		}
	}
}

func TestLoadAcceptsSoundRules(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		"\r\nhold contains \"x\" if count(input.files) < data.config.custom.limits.files\r\n",
		`hold contains "x" if object.get(data.config.custom, "absent", true)`,
		`hold contains "x" if json.unmarshal("{\"a\": 1}").a == 1`,
		"hold contains \"x\" if count(closed) == 0\nclosed contains i if some i in input.linked_issues",
		"hold contains \"x\" if { some c in cs; c.extra }\ncs contains object.union(c, {\"extra\": true}) if some c in input.checks",
	} {
		if decision := decideSafe(t, load(t, "custom: {limits: {files: 9}}", "\ufeff"+header+body)); decision.Findings[0].Rule != "team.mine" {
			t.Errorf("%q: %+v", body, decision)
		}
	}
}

func TestNoBuiltinThatCanVaryIsAllowed(t *testing.T) {
	t.Parallel()
	for _, name := range strings.Fields(allowedBuiltins) {
		if builtin := ast.BuiltinMap[name]; builtin == nil || builtin.Nondeterministic {
			t.Errorf("%s is unknown or not deterministic", name)
		}
	}
}

// Load skips these checks for the built-in policies, so they are made here.
func TestBuiltinPoliciesPassTheChecks(t *testing.T) {
	t.Parallel()
	bundle := newBundle(config.Defaults(), nil)
	modules, err := parse(bundle.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	compiler := newCompiler()
	addChecks(compiler, bundle.Builtin, ast.MustParseTerm(string(bundle.Config)).Value, nil)
	if compiler.Compile(modules); compiler.Failed() {
		t.Error(compiler.Errors)
	}
	for _, rule := range load(t, "", "").Rules() {
		group, _, _ := strings.Cut(rule.ID, ".")
		needsRemedy := !slices.Equal(rule.Effects, []Effect{EffectAllow})
		if rule.Title == "" || rule.Description == "" || (needsRemedy && rule.Remedy == "") || !slices.Contains(builtinGroups, group) {
			t.Errorf("%s lacks METADATA, or its group is open to users: %+v", rule.ID, rule)
		}
	}
}

func TestRuleIDsInSettingsMustExist(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"rules:\n  warn:\n    - pr.draft\n    - pr.lable": `regate.yml:4: rules.warn names "pr.lable", which is no rule; did you mean "pr.label"?`,
		"rules: {disable: [pr.broken_policy]}":            "always enforced",
	} {
		if _, err := Load(sourceOf(settings, "")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFindingsTakeDefaultsFromMetadata(t *testing.T) {
	t.Parallel()
	e := load(t, "", "# METADATA\n# custom: {remedy: Wait., pending: true}\n"+header+
		`hold contains "a"`+"\n"+`hold contains {"message": "b", "remedy": "Act.", "pending": false, "file": "x", "line": 2, "labels": ["l"]}`)
	want := []Finding{
		{Rule: "team.mine", Effect: EffectHold, Message: "a", Remedy: "Wait.", Pending: true},
		{Rule: "team.mine", Effect: EffectHold, Message: "b", Remedy: "Act.", File: "x", Line: 2, Labels: []string{"l"}},
	}
	if got := decideSafe(t, e).Findings[:2]; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestARuleThatFailsHolds(t *testing.T) {
	defer func(d time.Duration) { deadline = d }(deadline)
	deadline = 3 * time.Second
	for body, want := range map[string]string{
		`hold contains "x" if time.parse_rfc3339_ns(input.pr.title) > 0`:                      "rule.rego:3: time.parse_rfc3339_ns",
		`warn contains {"message": "x", "line": input.pr.state}`:                              `line is "open"; make it a whole number`,
		`hold contains "x" if { r := numbers.range(1, 9999); r[_] + r[_] + r[_] + r[_] < 0 }`: "it ran for over 3s",
	} {
		decision := decideSafe(t, load(t, "", header+body))
		if first := decision.Findings[0]; decision.Verdict != VerdictHold || first.Rule != brokenPolicy || !strings.Contains(first.Message, want) {
			t.Errorf("%s: %+v", body, decision)
		}
	}
}

func TestBuiltinRulesThatRunOutOfTimeHold(t *testing.T) {
	defer func(d time.Duration) { deadline = d }(deadline)
	deadline = 0
	for _, policy := range []string{"", header + `allow contains "x"`} {
		e := load(t, "", policy)
		input := inputs.Build(example(t, "minor-clean"), e.InputOptions())
		// So many that no machine is done before the cancellation is seen.
		input.Checks = slices.Repeat(input.Checks[:1], 20_000)
		got, err := e.Decide(t.Context(), input)
		want := outOfTime()
		want.Repository, want.Number, want.HeadSHA, want.Policy = input.Repository, input.PR.Number, input.PR.HeadSHA, e.digest
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestFallbackKeepsSoundSettings(t *testing.T) {
	t.Parallel()
	source := sourceOf("deps: {auto_merge: []}\nrules: {disable: [team.mine]}", header+"deny contains 1")
	_, cause := Load(source)
	e, err := Fallback(source, cause)
	if err != nil {
		t.Fatal(err)
	}
	var rules []string
	for _, finding := range decideSafe(t, e).Findings {
		rules = append(rules, fmt.Sprint(finding.Effect, " ", finding.Rule))
	}
	if !slices.Equal(rules, []string{"hold " + brokenPolicy, "hold reviews.required", "warn deps.safe"}) {
		t.Error(rules)
	}
}

func TestARuleNamedLikeATestIsInForce(t *testing.T) {
	t.Parallel()
	e, err := Load(Source{Policies: []File{
		{"needs_test.rego", "package regate.rules.team.needs_test\nhold contains \"add a test\""},
		{"other_test.rego", "package regate.rules.team.other_test\ntest_it if true"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if decision := decideSafe(t, e); decision.Verdict != VerdictHold || len(e.Bundle().Policies) != 1 {
		t.Errorf("%+v", decision)
	}
}

func TestTheDigestFollowsTheContent(t *testing.T) {
	t.Parallel()
	rule := header + `warn contains "x"`
	moved, err := Load(Source{Settings: []File{{"a.yml", "# nothing\n"}}, Policies: []File{{"elsewhere/b.rego", rule}}})
	if err != nil {
		t.Fatal(err)
	}
	digests := []string{moved.digest, load(t, "", rule).digest, load(t, "release_notes: true", rule).digest, load(t, "", "").digest}
	if digests[0] != digests[1] || len(slices.Compact(slices.Sorted(slices.Values(digests)))) != 3 {
		t.Error(digests)
	}
}

func TestAnEngineDecidesFromManyGoroutines(t *testing.T) {
	t.Parallel()
	e := load(t, "custom: {z: 1, a: {y: 1, b: 2}}", header+`warn contains sprintf("%v", [object.union(data.config, {"z": {"y": 1, "b": 2}})])`)
	input := inputs.Build(example(t, "group-blocked"), e.InputOptions())
	decisions := make([]Decision, 8)
	var group sync.WaitGroup
	for i := range decisions {
		group.Go(func() { decisions[i], _ = e.Decide(t.Context(), input) })
	}
	group.Wait()
	for _, decision := range decisions {
		if decision.Verdict != VerdictClose || !reflect.DeepEqual(decision, decisions[0]) {
			t.Errorf("%+v", decision)
		}
	}
}

func TestAStoredBundleAndInputGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	e := load(t, "", header+`warn contains sprintf("%v", [input])`)
	var bundle Bundle
	if stored, err := json.MarshalIndent(e.Bundle(), "", " "); err != nil || json.Unmarshal(stored, &bundle) != nil {
		t.Fatal(err)
	}
	restored, err := Restore(bundle)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"chart-privileges", "group-blocked", "minor-lint-error", "prow-labels"} {
		input := inputs.Build(example(t, name), e.InputOptions())
		input.PR.Title += "\xff\xfe"
		stored, _ := json.Marshal(input)
		first, err1 := e.Decide(t.Context(), input)
		again, err2 := restored.Replay(t.Context(), stored)
		if err1 != nil || err2 != nil || !reflect.DeepEqual(first, again) {
			t.Errorf("%s: %v, %v:\n%+v\n%+v", name, err1, err2, first, again)
		}
	}
}

func TestInternalPackagesGetTheSettingsAsLoaded(t *testing.T) {
	t.Parallel()
	settings := config.Of(load(t, "\nreviews: {required: 3}", ""))
	if settings.Reviews.Required != 3 || settings.Place("reviews.required") != "regate.yml:2" {
		t.Errorf("%d at %s", settings.Reviews.Required, settings.Place("reviews.required"))
	}
}
