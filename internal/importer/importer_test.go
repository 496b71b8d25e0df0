package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/format"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/importer/mergify"
	"github.com/regate-dev/regate/internal/importer/policybot"
	"github.com/regate-dev/regate/internal/longtest"
	"github.com/regate-dev/regate/internal/workspace"
)

func TestMain(m *testing.M) { longtest.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(data)
}

func imported(t *testing.T, content string) *Result {
	t.Helper()
	result, err := Import(t.Context(), "theirs.yml", []byte(content), Options{Repository: "acme/widgets"})
	must(t, err)
	return result
}

func (r *Result) source() engine.Source {
	return engine.Source{Settings: r.files[:1], Policies: slices.Clone(r.files[1:])}
}

// expectation is a Rego expression about the imported rules, and the changes to the plain pull request of which it is true.
type expectation struct{ expr, pull string }

func expect(t *testing.T, r *Result, all ...expectation) {
	t.Helper()
	rego := "package expected_test\n\nimport data.imported.fixture_test as fixture\nimport data.regate.rules.imported\n"
	for i, e := range all {
		rego += fmt.Sprintf("\ntest_%d if {\n\tpull := fixture.pull_request(%s, {})\n\t%s with input as pull\n}\n", i, e.pull, e.expr)
	}
	source := r.source()
	source.Policies = append(source.Policies, engine.File{Name: "expected_test.rego", Text: rego})
	report, err := engine.Test(t.Context(), source, nil)
	must(t, err)
	for i, e := range all {
		if !slices.ContainsFunc(report.Tests, func(got engine.TestResult) bool { return got.Name == fmt.Sprint("test_", i) && got.Outcome == "pass" }) {
			t.Errorf("not %s of %s", e.expr, e.pull)
		}
	}
	if len(report.Warnings) > 0 {
		t.Errorf("warnings: %q", report.Warnings)
	}
}

func lines(remarks []draft.Remark) (numbers []int) {
	for _, remark := range remarks {
		numbers = append(numbers, remark.Line)
	}
	return numbers
}

func TestTheTestsNoticeALostCondition(t *testing.T) {
	t.Parallel()
	for name, conditions := range map[string][]string{
		"mergify.yml": {`not "frozen" in input.pr.labels`, `count(facts.failed_checks) == 0`},
		"policy.yml":  {"facts.saw(vote, counted_commits)", "facts.only_changed([`^docs/`])"},
	} {
		r := imported(t, sample(t, name))
		if r.Untested != 0 {
			t.Errorf("%s: %d tests were dropped", name, r.Untested)
		}
		for _, file := range r.files[1:] {
			if formatted, err := format.Source(file.Name, []byte(file.Text)); err != nil || string(formatted) != file.Text {
				t.Errorf("%s is not formatted: %v", file.Name, err)
			}
		}
		for _, condition := range conditions {
			source := r.source()
			for i, file := range source.Policies {
				source.Policies[i].Text = strings.Replace(file.Text, "\t"+condition+"\n", "", 1)
			}
			report, err := engine.Test(t.Context(), source, nil)
			must(t, err)
			if !slices.ContainsFunc(report.Tests, func(got engine.TestResult) bool { return got.Outcome == "fail" }) {
				t.Errorf("no test fails without %s", condition)
			}
		}
	}
}

func TestRegalFindsNothing(t *testing.T) {
	longtest.SkipUnlessFull(t)
	if _, err := exec.LookPath("regal"); err != nil {
		t.Skip("regal is not installed")
	}
	for name, tool := range map[string]string{"mergify.yml": "mergify", "policy.yml": "policybot"} {
		dir := t.TempDir()
		must(t, imported(t, sample(t, name)).Write(dir))
		// All of the helpers are linted, not only those that the sample uses.
		facts, err := os.ReadFile(filepath.Join(tool, "facts.rego"))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, "regate/imported/facts/facts.rego"), facts, 0o644))
		// The library is not in the folder, and the engine checks the references to it.
		out, err := exec.CommandContext(t.Context(), "regal", "lint", "-f", "compact", "-d", "unresolved-import", "-d", "unresolved-reference", "-d", "no-defined-entrypoint", dir).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestNamesAndPatternsStayText(t *testing.T) {
	t.Parallel()
	texts := []string{"a\"}\nallow contains \"x\" #", "`%s %d\\", "lib.x facts.import\u202e\x00", "count", "1 my_test", "合并", "- a: [b"}
	for _, text := range texts[:longtest.Size(1, len(texts))] {
		quoted, _ := json.Marshal(text)
		pattern, _ := json.Marshal("^" + strings.NewReplacer(`\`, `\\`, "[", `\[`).Replace(text))
		fill := strings.NewReplacer("TEXT", string(quoted), "PATTERN", string(pattern), "LABEL", `"label=x`+string(quoted[1:]), "TITLE", `"title~=`+string(pattern[1:])).Replace
		for _, file := range []string{
			`{pull_request_rules: [{name: TEXT, description: TEXT, conditions: [LABEL, TITLE], actions: {merge: {}, comment: {message: TEXT}}}]}`,
			`{policy: {approval: [TEXT]}, approval_rules: [{name: TEXT, description: TEXT, if: {title: {matches: [PATTERN]}}, requires: {count: 1, users: [TEXT]}}]}`,
		} {
			expect(t, imported(t, fill(file)), expectation{`count([1 | imported[_].allow[_]]) == 0`, "{}"})
		}
	}
}

func TestABrokenFileGetsItsLineAndTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"":                                    "theirs.yml: the file is empty",
		strings.Repeat("#", 1<<20+1):          "may have at most 1 MiB",
		"a: b\n":                              "neither Mergify's nor policy-bot's",
		"- a\n":                               "theirs.yml:1: the file must be a mapping",
		"policy:\n  a: b\n\tc: d\n":           "not valid YAML",
		"policy: {}\n---\npolicy: {}\n":       "theirs.yml:2: a second YAML document",
		"policy: &a\n  approval: *a\n":        "an alias refers to itself",
		"pull_request_rules:\n  - merge it\n": "theirs.yml:2: pull_request_rules must be a mapping",
		"policy:\n  approval: [reviwed]\napproval_rules: [{name: reviewed}]\n":                       `theirs.yml:2: there is no rule "reviwed"; did you mean "reviewed"?`,
		"policy: {approval: [a]}\napproval_rules:\n  - name: a\n    requires: {count: two}\n":        "theirs.yml:4: count must be a whole number",
		"policy: {approval: [a]}\napproval_rules:\n  - name: a\n    if: {title: {matches: ['(']}}\n": "theirs.yml:4: error parsing regexp",
		"remote: acme/policy\npath: web.yml\n":                                                       "theirs.yml:1: remote points to web.yml of acme/policy; import a copy",
		"extends: .github\n":                                                                         "of the repository .github; import a copy",
	} {
		if _, err := Import(t.Context(), "theirs.yml", []byte(content), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestAFileFromWindowsReadsTheSame(t *testing.T) {
	clean := sample(t, "policy.yml")
	if !slices.Equal(imported(t, clean).files, imported(t, "\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n")).files) {
		t.Error("the files differ")
	}
}

func TestPointersAreFollowed(t *testing.T) {
	t.Parallel()
	srv := githubtest.New(t)
	srv.Repo("acme/shared", githubtest.Files{"web.yml": sample(t, "policy.yml"), ".github/mergify.yml": sample(t, "mergify.yml")})
	opts := Options{Repository: "acme/widgets", Fetch: FromGitHub(srv.Client(srv.ActionsToken()))}
	get := func(content string) (*Result, error) {
		return Import(context.Background(), "theirs.yml", []byte(content), opts)
	}

	r, err := get("remote: acme/shared\npath: web.yml\n")
	must(t, err)
	expect(t, r, expectation{"count(imported.approval.hold) == 1", "{}"})

	r, err = get("extends: shared\npull_request_rules: [{name: Merge small bumps, conditions: [author=me], actions: {merge: {}}}]\n")
	must(t, err)
	expect(t, r, expectation{"count(imported.merge_small_bumps.allow) == 1", `{"pr": {"author": "me"}}`},
		expectation{"count(imported.billing_is_reviewed.hold) == 1", `{"files": [{"path": "billing/a"}]}`})
	if len(r.Left) != 1 || r.Left[0].File != "acme/shared:.github/mergify.yml" {
		t.Errorf("left: %v", r.Left)
	}

	if _, err = get("remote: acme/shared\n"); err == nil || !strings.Contains(err.Error(), "has none of .policy.yml") {
		t.Errorf("got %v", err)
	}
}

func TestWriteOverwritesNothing(t *testing.T) {
	r, dir := imported(t, sample(t, "policy.yml")), t.TempDir()
	rule, settings := filepath.Join(dir, "regate/rules/imported/approval/approval.rego"), filepath.Join(dir, "regate.yml")
	must(t, workspace.Write(settings, "mine"))
	must(t, workspace.Write(rule, "mine"))
	if err := r.Write(dir); err == nil || !strings.Contains(err.Error(), "nothing was written") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "regate/imported")); err == nil {
		t.Error("it wrote some files")
	}
	must(t, os.Remove(rule))
	must(t, r.Write(dir))
	if data, _ := os.ReadFile(settings); string(data) != "mine" || r.Written[0] != filepath.Join(dir, importedSettings) {
		t.Errorf("the settings are %q, and it wrote %s", data, r.Written[0])
	}
}

func fuzz(f *testing.F, name string, translate func(*document.Node)) {
	f.Add(sample(f, name))
	f.Fuzz(func(t *testing.T, content string) {
		root, err := document.Parse("theirs.yml", []byte(content))
		if err == nil {
			translate(root)
			if err = root.Err(); err == nil && len(root.Unread()) > 0 {
				t.Errorf("%s is neither translated nor listed", root.Unread()[0].Key)
			}
		}
		if err != nil && !strings.HasPrefix(err.Error(), "theirs.yml:") {
			t.Errorf("the error does not say where: %v", err)
		}
	})
}

func FuzzMergify(f *testing.F) {
	fuzz(f, "mergify.yml", func(root *document.Node) { mergify.Translate(root, nil, "acme") })
}

func FuzzPolicyBot(f *testing.F) {
	fuzz(f, "policy.yml", func(root *document.Node) { policybot.Translate(root) })
}
