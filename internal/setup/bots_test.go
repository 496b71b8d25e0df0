package setup

import (
	"slices"
	"strings"
	"testing"
)

func TestSelfHostedBotsAreFoundInTheHistory(t *testing.T) {
	var commits [][]string
	for author, subject := range map[string]string{
		"Deps <7+acme-deps[bot]@users.noreply.github.com>": "fix(container): update image example/app ( 1.0.0 ➔ 1.0.1 )",
		"acme-release[bot] <release@example.com>":          "chore: bump version to 1.2.3",
		"github-actions[bot] <actions@example.com>":        "Update dependency left-pad to v2",
		"maintainer <maintainer@example.com>":              "Bump left-pad from 1.0.0 to 1.0.1",
	} {
		commits = append(commits, slices.Repeat([][]string{{"commit", "--allow-empty", "--author", author, "-m", subject}}, minUpdates)...)
	}
	root, result := initIn(t, Options{Preset: "team"}, map[string]string{"renovate.json": "{}"}, commits...)
	if settings := string(read(t, root, ".github/regate.yml")); !strings.Contains(settings, `bots: ["acme-deps[bot]"]`) {
		t.Error(settings)
	}
	if steps := strings.Join(result.Steps, "\n"); !strings.Contains(steps, "acme-deps[bot] made 3") || !strings.Contains(steps, "github-actions[bot] made 3") {
		t.Error(steps)
	}
}

func TestRenovatesAutomergeIsHeldAgainstTheSettings(t *testing.T) {
	const rules = "\ufeff// ours\r\n{packageRules: [\r\n{matchUpdateTypes: ['major'], automerge: false},\r\n" +
		"{matchPackageNames: ['talos', 'cilium',], /* by hand */ matchUpdateTypes: ['minor'], automerge: false,},]} // end"
	for _, c := range []struct{ file, settings, want string }{
		{rules, "", "for minor updates (talos, cilium), which"},
		{rules, "deps: {follow_bot: true}", ""},
		{rules, "deps: {auto_merge: [patch]}", ""},
		{rules, `merge: {auto: "off"}`, ""},
		{`{"extends": [":automergeDisabled"]}`, "", "for minor and patch updates, which"},
		{`{"npm": {"patch": {"automerge": false}}}`, "", "for patch updates (npm), which"},
		{`{"major": {"automerge": false}, "automerge": true}`, "", ""},
		{`{"automerge": `, "", "cannot be read"},
	} {
		_, result := initIn(t, Options{Preset: "team"}, map[string]string{".github/renovate.json5": c.file, ".github/regate.yml": c.settings})
		if got := strings.Join(result.Warnings, "\n"); !strings.Contains(got, c.want) || (got == "") != (c.want == "") || len(result.Warnings) > 2 {
			t.Errorf("%s under %q: %s", c.file, c.settings, got)
		}
	}
}
