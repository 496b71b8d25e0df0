package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/regate-dev/regate/internal/githubtest"
)

var jobOutput = regexp.MustCompile(`(?m)^([\w-]+)<<\w+\n(.*)$`)

// liveStory has the commands that read GitHub, in a repository that the release's init has set up.
func liveStory(w *world) {
	w.write("", map[string]string{".github/workflows/ci.yml": "name: CI\non: pull_request\njobs: {test: {}}\n"})
	files := recorded(w, "init", func(v version) githubtest.Files {
		w.output(v, "init --action acme/regate@v1")
		return readFolder(w.t, w.dir)
	})
	// The first release asked for too little, and doctor is right to say so.
	const workflow = ".github/workflows/regate.yml"
	files[workflow] = strings.Replace(files[workflow], "issues: read", "issues: write", 1)
	w.startGitHub("", files)
	w.update("a", "1.2.1")
	w.update("b", "2.0.0").Comment("maintainer", "This needs a closer look.")
	w.same(0, "doctor acme/app --format json")
	w.same(0, "run acme/app#1 --dry-run --format json")
	w.same(3, "run acme/app#2 --dry-run --fail-on-hold --format json")
	w.same(0, "sweep acme/app --dry-run --format json")

	snapshot := w.same(0, "snapshot acme/app#2").JSON[0]
	w.write("", map[string]string{"pr.json": string(encode(w.t, snapshot))})
	w.same(3, "eval pr.json --format json")

	w.sameValue("the job's outputs", func(v version) any {
		w.output(v, "GITHUB_ACTIONS=true GITHUB_OUTPUT=outputs run acme/app#1 --dry-run")
		defer os.Remove(filepath.Join(w.dir, "outputs"))
		outputs := map[string]any{}
		for _, match := range jobOutput.FindAllStringSubmatch(readFile(w.t, w.dir, "outputs"), -1) {
			if outputs[match[1]] = match[2]; json.Valid([]byte(match[2])) {
				outputs[match[1]] = json.RawMessage(match[2])
			}
		}
		return outputs
	})
}
