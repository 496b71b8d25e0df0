package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/inputs"
)

func TestLoadRefusesSlipsInAFinding(t *testing.T) {
	t.Parallel()
	const plain = header + `hold contains "x"`
	for policy, want := range map[string]string{
		header + `hold contains {"message": "x", "waiveable": false}`:                               `rule.rego:3: in a finding, the key "waiveable" does nothing; did you mean "waivable"?`,
		header + `hold contains {"message": "x", "Waivable": false}`:                                `did you mean "waivable"?`,
		header + `hold contains {"message": "x", "unwaivable": true}`:                               `did you mean "waivable"?`,
		header + `hold contains {"message": input.pr.title, "lables": ["a"]}`:                       `did you mean "labels"?`,
		header + `hold contains {"mesage": "x"}`:                                                    `did you mean "message"?`,
		header + `hold contains {"message": "x", "waivable": "false"}`:                              `waivable is "false"; make it true or false, without quotes`,
		header + `hold contains {"message": "x", "waivable": null}`:                                 `waivable is null`,
		header + `hold contains {"message": "x", "labels": "a"}`:                                    `labels is "a"; make it a list of strings`,
		header + `hold contains {"message": "x", "until": "Monday"}`:                                `make it a time such as`,
		header + `allow contains {"message": "x", "priority": 1.5}`:                                 `make it a whole number`,
		header + "hold contains f if {\nf := {\"message\": \"x\", \"quite\": true}}":                `rule.rego:4: in a finding, the key "quite"`,
		header + "hold contains f(1)\nf(n) := \"x\" if n > 1\nelse := {\"pendng\": true}":           `rule.rego:5: in a finding, the key "pendng"`,
		header + "hold contains object.union({\"message\": \"x\"}, more)\nmore := {\"remdy\": 1}":   `rule.rego:4: in a finding, the key "remdy"`,
		header + "hold contains f if some f in fs\nfs contains {\"message\": \"x\", \"alone\": 1}":  `rule.rego:4: in a finding, alone is 1`,
		"# METADATA\n# custom:\n#   waiveable: false\n" + plain:                                     `rule.rego:1: in METADATA, the key "waiveable" does nothing; did you mean "waivable"?`,
		"# METADATA\n# custom:\n#   waivable: no\n" + plain:                                         `waivable is "no"; make it true or false`,
		"# METADATA\n# custom:\n#   Waivable: false\n" + plain:                                      `did you mean "waivable"?`,
		"# METADATA\n# title: A\n# waivable: false\n" + plain:                                       `write waivable under custom`,
		plain + " if big\n\n# METADATA\n# custom: {waivable: false}\nbig if input.pr.additions > 1": `rule.rego:5: waivable does nothing here`,
	} {
		if _, err := Load(sourceOf("", policy)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", policy, err, want)
		}
	}
}

func TestOtherKeysLoadWithAWarning(t *testing.T) {
	t.Parallel()
	source := sourceOf("", "# METADATA\n# custom: {owner: me, priority: 1}\n"+header+
		`hold contains {"message": "x", "link": 1, "author": 1, "file": "a", "files": 1, "URL": "u", "labels": {"l"}} if sizes.lines > 0`+"\n"+
		`sizes := {"lines": 1}`)
	report, err := Test(t.Context(), source, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"rule.rego:1: regate ignores priority here; it reads only remedy, pending, quiet, waivable, under custom in a rule's METADATA",
		`rule.rego:5: regate ignores the key "author" of this finding`,
		`rule.rego:5: regate ignores the key "files" of this finding`,
		`rule.rego:5: regate ignores the key "link" of this finding`,
	}
	if !slices.Equal(report.Warnings, want) {
		t.Errorf("got %q", report.Warnings)
	}
	if first := decideSafe(t, load(t, "", source.Policies[0].Text)).Findings[0]; first.Rule != "team.mine" || first.URL != "u" {
		t.Errorf("%+v", first)
	}
}

// decideWaived decides a safe update on which team.mine is waived, and returns the rule that holds it.
func decideWaived(t *testing.T, e *Engine) string {
	t.Helper()
	input := inputs.Build(example(t, "minor-clean"), e.InputOptions())
	input.Commands = []inputs.Command{{Name: "waive", Args: []string{"team.mine", "urgent"}, Author: "a", PostedBy: "a", Permission: "admin", Current: true}}
	decision, err := e.Decide(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	if decision.Verdict == VerdictMerge {
		return ""
	}
	return decision.Findings[0].Rule
}

func TestWhatAWaiverReleases(t *testing.T) {
	t.Parallel()
	const unwaivable = "# METADATA\n# custom: {waivable: false}\n"
	for policy, want := range map[string]string{
		header + `hold contains "x"`:                                             "",
		unwaivable + header + `hold contains "x"`:                                "team.mine",
		header + unwaivable + `hold contains "x"`:                                "team.mine",
		unwaivable + header + `hold contains {"message": "x", "waivable": true}`: "",
		header + `hold contains {"message": "x", "waivable": lower("FALSE")}`:    brokenPolicy,
		header + `hold contains {"message": "x", lower("WAIVEABLE"): false}`:     brokenPolicy,
	} {
		e := load(t, "", policy)
		restored, err := Restore(e.Bundle())
		if err != nil {
			t.Fatal(err)
		}
		if got, again := decideWaived(t, e), decideWaived(t, restored); got != want || again != want {
			t.Errorf("%q: held by %q, and restored by %q; want %q", policy, got, again, want)
		}
	}
}

func TestABundleFromBeforeTheCheckOfKeysReplaysAsItRan(t *testing.T) {
	t.Parallel()
	bundle := load(t, "", "").Bundle()
	bundle.StrictFindings = false
	bundle.Policies = []File{{"rule.rego", header + `hold contains {"message": "x", "waiveable": false, "comment": 1}`}}
	e, err := Restore(bundle)
	if err != nil {
		t.Fatal(err)
	}
	if rule := decideWaived(t, e); rule != "" {
		t.Errorf("held by %s", rule)
	}
}

// In the first release a rule could have any of these, and they did nothing.
func TestARuleKeepsKeysOfItsOwn(t *testing.T) {
	t.Parallel()
	want := decideSafe(t, load(t, "", header+`allow contains "x"`))
	for _, keys := range []string{
		`"reviewer": "a", "assignee": "a", "comments": 3, "methods": ["GET"], "Method": "squash", "Reviewers": ["a"]`,
		`"files": ["a"], "lines": 3, "urls": ["u"], "approver": "a", "approved": 2, "purl": "pkg:npm/a", "blocked": true`,
		`"method": "GET", "reviewers": 2, "assignees": "a", "remove_labels": true, "temporary_labels": 1, "comment": {"id": 1}`,
		`"method": ["POST"], "reviewers": {"lead": "a"}, "assignees": ["a", 2], "temporary_labels": {"a": "b"}, "comment": ["a"]`,
		`"method": "PURGE", "dismiss_reviews": true, "update_branch": "yes"`,
		`"method": "release", "dismiss_reviews": ["approved", "all"], "update_branch": null`,
		`"Auto": true, "Priority": 3, "ALONE": true, "Message": "y"`,
		`"Waiver": {"by": "a"}, "Obstacle": true`,
	} {
		e := load(t, "", header+`allow contains {"message": "x", `+keys+`}`)
		computed := load(t, "", header+"allow contains json.unmarshal(`{\"message\": \"x\", "+keys+"}`)")
		if count := len(ast.MustParseTerm("{" + keys + "}").Value.(ast.Object).Keys()); len(e.warnings) != count {
			t.Errorf("%s: the warnings are %q", keys, e.warnings)
		}
		for _, got := range []Decision{decideSafe(t, e), decideSafe(t, computed)} {
			if got.Policy = want.Policy; !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %+v", keys, got)
			}
		}
	}
}

func TestLabelsAndApproveWorkInAnyLetterCase(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{
		`"Labels": ["a"], "APPROVE": true`:                   "[a] true",
		`"Labels": ["a"], "labels": ["b"]`:                   "[b] false",
		`"labels": [], "labelſ": ["lgtm"]`:                   "[] false",
		`"Approve": true, "approve": false, "LABELS": {"a"}`: "[a] false",
	} {
		got := decideSafe(t, load(t, "", header+`hold contains {"message": "x", `+keys+`}`)).Findings[0]
		if got.Rule != "team.mine" || fmt.Sprint(got.Labels, " ", got.Approve) != want {
			t.Errorf("%s: %+v", keys, got)
		}
	}
	warned := decideSafe(t, load(t, "rules: {warn: [team.mine]}", header+`hold contains {"message": "x", "Labels": ["a"]}`))
	if slices.ContainsFunc(warned.Findings, func(f Finding) bool { return len(f.Labels) > 0 }) {
		t.Errorf("a rule that only warns sets labels: %+v", warned)
	}
}

func TestASlipForAMergeMethodNeverMerges(t *testing.T) {
	t.Parallel()
	for _, method := range []string{`"sqash"`, `"sqsh"`, `"Squash"`, `"mrege"`, `"rebase-merge"`, `"fast-forward"`, `"ff-only"`, `["squash"]`} {
		_, err := Load(sourceOf("", header+`allow contains {"message": "x", "method": `+method+`}`))
		if err == nil || !strings.Contains(err.Error(), "make it one of squash, merge, rebase") {
			t.Errorf("%s: got %v", method, err)
		}
	}
	computed := decideSafe(t, load(t, "", header+`allow contains {"message": "x", "method": lower("SQASH")}`))
	if computed.Verdict != VerdictHold || computed.Findings[0].Rule != brokenPolicy {
		t.Errorf("%+v", computed)
	}
}
