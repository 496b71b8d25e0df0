package compat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/workspace"
)

// world is an empty clone, and a stand-in GitHub if the story starts one.
type world struct {
	*githubtest.Server
	t     *testing.T
	dir   string
	env   []string
	repo  *githubtest.Repo
	token string
	// newestComment is the id of the last comment that a replayed write created.
	newestComment int64

	today version
	// release is set only while recording.
	release *version
	// recording has what the release gave at each step, and steps the names of those played so far.
	recording map[string]json.RawMessage
	steps     []string
}

func newWorld(t *testing.T, today version) *world {
	w := &world{t: t, dir: t.TempDir(), today: today, recording: map[string]json.RawMessage{}}
	check(t, os.Mkdir(filepath.Join(w.dir, ".git"), 0o755))
	return w
}

// recorded returns what a step gave with the release. It takes the step only while recording.
func recorded[T any](w *world, name string, step func(version) T) (value T) {
	w.t.Helper()
	for slices.Contains(w.steps, name) {
		name += ", again"
	}
	w.steps = append(w.steps, name)
	if w.release != nil {
		w.recording[name] = encode(w.t, step(*w.release))
	}
	if w.recording[name] == nil {
		w.t.Fatalf("the recording has no step %q; write a new story for it", name)
	}
	check(w.t, json.Unmarshal(w.recording[name], &value))
	return value
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	check(t, encoder.Encode(value))
	return bytes.TrimSpace(data.Bytes())
}

// encodeRecording gives each step one line, in the order of the story.
func (w *world) encodeRecording() string {
	var lines []string
	for _, name := range w.steps {
		lines = append(lines, fmt.Sprintf("%s: %s", encode(w.t, name), w.recording[name]))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n}\n"
}

// run runs a command line such as "NAME=value eval pr.json", and returns its standard output and exit code.
func (w *world) run(v version, line string) (string, int) {
	w.t.Helper()
	args, env := strings.Fields(line), append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir}, w.env...)
	for strings.Contains(args[0], "=") {
		env, args = append(env, args[0]), args[1:]
	}
	var stderr strings.Builder
	cmd := exec.Command(v.binary, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.dir, env, &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(w.t, err)
	}
	if stderr.Len() > 0 {
		w.t.Logf("regate %s: %s", line, &stderr)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// output runs a command line that must succeed.
func (w *world) output(v version, line string) string {
	w.t.Helper()
	out, code := w.run(v, line)
	if code != 0 {
		w.t.Fatalf("regate %s exits with %d:\n%s", line, code, out)
	}
	return out
}

// result is what a program can rely on of a command.
type result struct {
	Exit int   `json:"exit"`
	JSON []any `json:"json,omitzero"`
}

// same expects a command line to end with code, as it did with the release, and
// its JSON to have all that the release's had. It returns the release's result.
func (w *world) same(code int, line string) result {
	w.t.Helper()
	step := func(v version) (r result) {
		var out string
		out, r.Exit = w.run(v, line)
		for decoder := json.NewDecoder(strings.NewReader(out)); strings.HasPrefix(out, "{") && decoder.More(); {
			var value any
			check(w.t, decoder.Decode(&value))
			r.JSON = append(r.JSON, value)
		}
		return r
	}
	old := recorded(w, line, step)
	if old.Exit != code || strings.Contains(line, "--format json") && old.JSON == nil {
		w.t.Errorf("regate %s: the story wants exit code %d and any JSON, but the release gave %+v", line, code, old)
	}
	now := step(w.today)
	if w.expectKept("regate "+line, old, now); old.Exit != now.Exit {
		w.t.Logf("it prints %s", encode(w.t, now.JSON))
	}
	return old
}

// sameValue expects a step's value to have all that it had with the release.
func (w *world) sameValue(name string, step func(version) any) {
	w.t.Helper()
	w.expectKept(name, recorded(w, name, step), step(w.today))
}

// sameNames expects a step to list every name that it listed with the release.
func (w *world) sameNames(name string, step func(version) []string) {
	w.t.Helper()
	old, now := recorded(w, name, step), step(w.today)
	if len(old) == 0 {
		w.t.Errorf("%s: the release had none", name)
	}
	for _, entry := range old {
		if !slices.Contains(now, entry) {
			w.t.Errorf("%s: this is gone or has changed: %s", name, entry)
		}
	}
}

// standInID matches the ids that the stand-in hands out, which change as it grows.
var standInID = regexp.MustCompile(`\b5000000\d{3}\b`)

func (w *world) expectKept(what string, old, now any) {
	w.t.Helper()
	plain := func(value any) (decoded any) {
		check(w.t, json.Unmarshal(standInID.ReplaceAll(encode(w.t, value), []byte("1")), &decoded))
		return decoded
	}
	for _, problem := range lost("", plain(old), plain(now)) {
		w.t.Errorf("%s: %s", what, problem)
	}
}

func (w *world) write(folder string, files map[string]string) {
	w.t.Helper()
	for name, content := range files {
		check(w.t, workspace.Write(filepath.Join(w.dir, folder, name), content))
	}
}

// copyOfRelease puts a folder of the release's source into the clone.
func (w *world) copyOfRelease(folder, to string) map[string]string {
	w.t.Helper()
	files := recorded(w, folder, func(v version) map[string]string { return readFolder(w.t, filepath.Join(v.root, folder)) })
	w.write(to, files)
	return files
}

func readFolder(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = readFile(t, folder, name)
		}
		return err
	}))
	return files
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}
