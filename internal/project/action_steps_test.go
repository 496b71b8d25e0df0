package project

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/workspace"
)

// These tests run the action's scripts one at a time.

type stepResult struct {
	log, outputs string
	code         int
}

// runStep runs a script with no more than the runner's variables and those that
// action.yml gives it, which are empty unless env sets them.
func runStep(t *testing.T, script, temp string, env ...string) stepResult {
	t.Helper()
	needTools(t, "bash", "curl")
	var action struct {
		Runs struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	readYAML(t, "action.yml", &action)
	outputs := filepath.Join(t.TempDir(), "outputs")
	cmd := exec.Command("bash")
	cmd.Dir, cmd.Env = t.TempDir(), []string{
		"PATH=" + os.Getenv("PATH"), "GITHUB_ACTION_PATH=" + projectRoot(t), "RUNNER_TEMP=" + temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_OUTPUT=" + outputs, "GITHUB_PATH=" + os.DevNull, "GITHUB_REPOSITORY=acme/app", "GITHUB_RUN_ID=7",
	}
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, script) {
			cmd.Args = []string{"bash", "-c", step.Run}
			for name := range step.Env {
				cmd.Env = append(cmd.Env, name+"=")
			}
		}
	}
	cmd.Env = append(cmd.Env, env...)
	log, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		noError(t, err)
	}
	written, _ := os.ReadFile(outputs) // absent if there are none
	return stepResult{string(log), string(written), cmd.ProcessState.ExitCode()}
}

const fakeBinary = "#!/bin/sh\necho the release\n"

func (r release) download(t *testing.T, env ...string) (result stepResult, installed bool) {
	t.Helper()
	temp := filepath.Join(t.TempDir(), "with space")
	result = runStep(t, "download.sh", temp, append([]string{"GITHUB_SERVER_URL=" + r.serverURL, "ACTION_REPOSITORY=acme/regate", "ACTION_REF=v1.2.3"}, env...)...)
	found, _ := os.ReadDir(filepath.Join(temp, "regate-bin"))
	return result, len(found) > 0
}

func TestTheActionDownloadsEveryArchiveOfARelease(t *testing.T) {
	needTools(t, "tar", "unzip")
	runner := map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows", "amd64": "X64", "arm64": "ARM64"}
	var config releaseConfig
	readYAML(t, ".goreleaser.yaml", &config)
	for _, goos := range config.Builds[0].Goos {
		for _, goarch := range config.Builds[0].Goarch {
			got, installed := newRelease(t, goos, goarch, []byte(fakeBinary)).download(t, "RUNNER_OS="+runner[goos], "RUNNER_ARCH="+runner[goarch])
			if !installed || got != (stepResult{log: "Downloaded the release\n"}) {
				t.Errorf("%s/%s: %+v", goos, goarch, got)
			}
		}
	}
}

func TestTheActionBuildsWhatItCannotDownload(t *testing.T) {
	const installs, builds = true, false
	for _, c := range []struct {
		name, env string
		spoil     func(release)
		installs  bool
		log       string
	}{
		{"a commit", "ACTION_REF=" + strings.Repeat("a", 40), nil, builds, ""},
		{"a moving tag", "ACTION_REF=v1", nil, builds, ""},
		{"the source", "WITH_VERSION=source", nil, builds, ""},
		{"a version", "ACTION_REF=main WITH_VERSION=1.2.3", nil, installs, "Downloaded"},
		{"a mirror", "ACTION_REPOSITORY= WITH_DOWNLOAD_URL=$URL/acme/regate/releases/download/", nil, installs, "Downloaded"},
		{"a pinned checksum", "WITH_CHECKSUM=sha256:$SUM", func(r release) { os.Remove(r.checksums) }, installs, "Downloaded"},
		{"another pinned checksum", "WITH_CHECKSUM=abc", nil, builds, "but should be abc"},
		{"a bad checksum", "", func(r release) { r.spoilChecksum(t) }, builds, "but should be 0000"},
		{"no checksum", "", func(r release) { noError(t, os.Truncate(r.checksums, 0)) }, builds, "should be listed in checksums.txt"},
		{"no list of checksums", "", func(r release) { os.Remove(r.checksums) }, builds, "404"},
		{"a cut-off archive", "", func(r release) { noError(t, os.Truncate(r.archive, 50)) }, builds, "the checksum of"},
		{"no such release", "ACTION_REF=v9.0.0", nil, builds, "::warning title=regate::the release v9.0.0 cannot be used"},
	} {
		r := newRelease(t, "linux", "amd64", []byte(fakeBinary))
		if c.spoil != nil {
			c.spoil(r)
		}
		got, installed := r.download(t, strings.Fields(strings.NewReplacer("$URL", r.serverURL, "$SUM", strings.ToUpper(r.sum)).Replace(c.env))...)
		asksForBuild := strings.Contains(got.outputs, "build-key=regate-Linux-X64-")
		if got.code != 0 || installed != c.installs || asksForBuild == c.installs || !strings.Contains(got.log, c.log) || (c.log == "") != (got.log == "") {
			t.Errorf("%s: installed is %v after %+v", c.name, installed, got)
		}
	}
	got, _ := newRelease(t, "linux", "amd64", nil).download(t, "WITH_VERSION=latest\n::notice::100%")
	if got.code != 1 || !strings.HasPrefix(got.log, `::error title=regate::the input version is "latest%0A::notice::100%25"`) {
		t.Errorf("a wrong version: %+v", got)
	}
}

func TestABuildIsCachedUnderItsSource(t *testing.T) {
	root := t.TempDir()
	noError(t, os.CopyFS(filepath.Join(root, "action"), os.DirFS("../../action")))
	keyAfter := func(content string, names ...string) string {
		for _, name := range names {
			noError(t, workspace.Write(filepath.Join(root, name), content))
		}
		_, key, _ := strings.Cut(runStep(t, "download.sh", root, "GITHUB_ACTION_PATH="+root).outputs, "build-key=")
		return key
	}
	sources := []string{"go.mod", "go.sum", "cmd/a.go", "engine/a.go", "inputs/a.go", "internal/a/a.html", "policies/a.rego"}
	key := keyAfter("1", sources...)
	if keyAfter("1", "docs/a.md", "cmd/a_test.go", "cmd/testdata/a") != key {
		t.Error("docs and tests change the key")
	}
	for _, name := range sources {
		before := key
		if key = keyAfter("2", name); key == before {
			t.Errorf("%s does not change the key", name)
		}
	}
}

func TestInputsReachTheBinaryAsText(t *testing.T) {
	temp := t.TempDir()
	binary := filepath.Join(temp, "regate-bin", "regate")
	noError(t, workspace.Write(binary, "#!/bin/sh\n"+`printf '[%s]' "$@" "$REGATE_REPORT" "$REGATE_AUDIT" "$REGATE_DRY_RUN"; exit $CODE`))
	noError(t, os.Chmod(binary, 0o755))
	for code, outputs := range map[int]string{0: "finished=true\n", 1: "finished=true\n", 3: "finished=true\n", 2: "", 137: ""} {
		got := runStep(t, "run.sh", temp, fmt.Sprint("CODE=", code), "WITH_COMMAND=eval  $(id);\n/*", "WITH_REPORT=a b\n*.xml", "REGATE_AUDIT=off", "WITH_DRY_RUN=true")
		if want := (stepResult{"[eval][$(id);][/*][a b\n*.xml][off][true]", outputs, code}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got := runStep(t, "run.sh", temp); got.log != "[run][][][]" {
		t.Errorf("with no command: %+v", got)
	}
}

func TestWithdrawingGreenStatuses(t *testing.T) {
	needTools(t, "jq")
	for _, c := range []struct {
		name, event, env string
		want             []int
	}{
		{"a comment", `{"issue": {"number": 1}}`, "", []int{1}},
		{"a workflow run", `{"workflow_run": {"head_sha": "$HEAD"}}`, "", []int{1}},
		{"a status", `{"sha": "$HEAD"}`, "", []int{1}},
		{"one by hand", `{"inputs": {"pull_request": "#102"}}`, "", []int{102}},
		{"one that is not green", `{"issue": {"number": 2}}`, "", nil},
		{"a schedule", `{"schedule": "17 * * * *"}`, "", []int{1, 102}},
		{"a sweep", `{"issue": {"number": 1}}`, "WITH_COMMAND=sweep", []int{1, 102}},
		{"a dry run", `{}`, "WITH_DRY_RUN=true", nil},
		{"a dry run by flag", `{}`, "WITH_COMMAND=sweep --dry-run", nil},
		{"another command", `{}`, "WITH_COMMAND=doctor", nil},
	} {
		srv := githubtest.New(t)
		repo := srv.Repo("acme/app", nil)
		var pulls []*githubtest.Pull
		for range 102 {
			pulls = append(pulls, repo.Open(githubtest.PR{}))
		}
		for i, state := range map[int]string{0: "success", 1: "failure", 101: "success"} {
			repo.SetStatus(pulls[i].Head(), githubtest.Status{Context: "regate", State: state})
		}
		event := filepath.Join(t.TempDir(), "event.json")
		noError(t, workspace.Write(event, strings.ReplaceAll(c.event, "$HEAD", pulls[0].Head())))
		env := append(srv.Env(srv.ActionsToken()), "GITHUB_EVENT_PATH="+event, "GITHUB_SERVER_URL="+srv.URL, "WITH_COMMAND=run")
		got := runStep(t, "withdraw.sh", t.TempDir(), slices.DeleteFunc(append(env, c.env), func(v string) bool { return v == "" })...)
		var withdrawn []int
		for _, pull := range pulls {
			if pull.Status("regate").State == "error" {
				withdrawn = append(withdrawn, pull.Number())
			}
		}
		if got.code != 0 || !slices.Equal(withdrawn, c.want) || len(srv.Writes()) != len(c.want) {
			t.Errorf("%s: withdrew %v after %+v", c.name, withdrawn, got)
		}
		if c.name == "a schedule" {
			got = runStep(t, "withdraw.sh", t.TempDir(), append(env, "GITHUB_TOKEN="+srv.ActionsToken("contents: read"))...)
			if got.code == 0 || !strings.Contains(got.log, "::error title=regate::green statuses could not be withdrawn") {
				t.Errorf("without the permission: %+v", got)
			}
		}
	}
}
