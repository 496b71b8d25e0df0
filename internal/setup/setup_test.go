package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/regate-dev/regate/internal/workflow"
	"github.com/regate-dev/regate/internal/workspace"
)

func command(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// initIn runs Init in a new repository with the files, after the git commands.
func initIn(t *testing.T, opts Options, files map[string]string, gitCommands ...[]string) (string, Result) {
	t.Helper()
	root := t.TempDir()
	for _, args := range append([][]string{{"init", "--initial-branch=trunk"}}, gitCommands...) {
		command(t, root, append([]string{"git", "-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"}, args...)...)
	}
	for name, content := range files {
		if err := workspace.Write(filepath.Join(root, name), content); err != nil {
			t.Fatal(err)
		}
	}
	result, err := Init(t.Context(), root, opts)
	if err != nil {
		t.Fatal(err)
	}
	return root, result
}

func read(t *testing.T, root, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func gateOf(t *testing.T, root string) workflow.Workflow {
	t.Helper()
	workflows, broken := workflow.Parse(map[string][]byte{gatePath: read(t, root, gatePath)})
	if len(broken) > 0 {
		t.Fatal(broken)
	}
	return workflows[0]
}

func TestEveryPresetPassesActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("needs actionlint")
	}
	for _, preset := range Presets {
		for _, action := range []string{"", "./"} {
			root, _ := initIn(t, Options{Preset: preset, Action: action}, nil)
			command(t, root, "actionlint")
		}
	}
	root, _ := initIn(t, Options{Preset: "team", Action: "./"}, map[string]string{".github/regate.yml": "queue: {enabled: true}\n"})
	command(t, root, "actionlint")
}

func TestAnyWorkflowNameIsFollowed(t *testing.T) {
	for written, name := range map[string]string{
		"C++": "C++", `"[lint]: #1, 'all'"`: "[lint]: #1, 'all'", "'null'": "null", "1.10": "1.10", "✅ Prüfung": "✅ Prüfung",
		`"a\npermissions: write-all"`: "a\npermissions: write-all", "": workflow.Dir + "/ci.yml",
	} {
		root, _ := initIn(t, Options{Preset: "team"}, map[string]string{workflow.Dir + "/ci.yml": "name: " + written + "\non: pull_request\n"})
		if gate := gateOf(t, root); !gate.On["workflow_run"].Workflows.Match(name) || len(gate.Permissions) > 0 {
			t.Errorf("%q is not followed by %+v", name, gate.On["workflow_run"])
		}
	}
}

func TestWhatGitKnows(t *testing.T) {
	commit := []string{"commit", "--allow-empty", "--message=Start", "--author=pre-commit-ci[bot] <bot@example.com>"}
	for branch, commands := range map[string][][]string{
		"trunk":   {commit},
		"master":  {commit, {"branch", "master"}},
		"develop": {commit, {"branch", "main"}, {"symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop"}},
	} {
		root, result := initIn(t, Options{Preset: "team"}, nil, commands...)
		if got := gateOf(t, root).On["push"].Branches; !slices.Equal(got, []string{branch}) {
			t.Errorf("the default branch is %q, want %s", got, branch)
		}
		if !slices.Equal(result.Bots, []string{"pre-commit-ci[bot]"}) {
			t.Errorf("the bots are %q", result.Bots)
		}
	}
}

func TestAReleaseNamesItself(t *testing.T) {
	releasedAction = "acme/regate@v1.2.3"
	t.Cleanup(func() { releasedAction = "" })
	root, _ := initIn(t, Options{Preset: "team"}, nil)
	if got := gateOf(t, root).Jobs["gate"].Steps[0].Uses; got != "acme/regate@v1.2.3" {
		t.Errorf("the workflow uses %s", got)
	}
}

func TestTheProjectRunsWhatInitWrites(t *testing.T) {
	const project, ci = "../..", workflow.Dir + "/ci.yml"
	root, _ := initIn(t, Options{Preset: "team", Action: "./"}, map[string]string{ci: string(read(t, project, ci))}, []string{"checkout", "-b", "main"})
	for _, name := range []string{gatePath, workflow.Dir + "/regate-wake.yml"} {
		if !slices.Equal(read(t, root, name), read(t, project, name)) {
			t.Errorf("%s differs from its template: delete it, and take the one that `regate init --action ./` writes", name)
		}
	}
}
