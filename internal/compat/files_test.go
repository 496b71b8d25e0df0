package compat

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// These stories are about the files that users keep.

// examples puts the release's example snapshots into a folder of the clone, and returns them as arguments.
func (w *world) examples(folder string) string {
	files := w.copyOfRelease("testdata/examples", folder)
	return folder + "/" + strings.Join(slices.Sorted(maps.Keys(files)), " "+folder+"/")
}

// sameSettings compares what policies see at data.config.
func (w *world) sameSettings(flags string) {
	w.t.Helper()
	w.sameValue("data.config "+flags, func(v version) any {
		w.output(v, "export out "+flags)
		defer os.RemoveAll(filepath.Join(w.dir, "out"))
		return json.RawMessage(readFile(w.t, w.dir, "out/config/data.json"))
	})
}

func settingsStory(w *world) {
	w.write("", readFolder(w.t, "testdata/files"))
	w.sameSettings("")
	w.sameSettings("--config every_key.yml")
	w.same(3, "eval --format json --config every_key.yml "+w.examples("examples"))
}

func presetsStory(w *world) {
	examples := w.examples("examples")
	for _, preset := range []string{"team", "solo", "flux", "prow"} {
		check(w.t, os.RemoveAll(filepath.Join(w.dir, ".github")))
		w.write(".github", recorded(w, "init "+preset, func(v version) map[string]string {
			w.output(v, "init --action acme/regate@v1 --preset "+preset)
			return readFolder(w.t, filepath.Join(w.dir, ".github"))
		}))
		w.sameSettings("")
		w.same(4, "eval --format json "+examples)
	}
	w.same(0, "test --format json")
}

func cookbookStory(w *world) {
	w.copyOfRelease("testdata/cookbook", ".github")
	w.same(0, "test --format json")
	w.same(4, "eval --format json "+w.examples("examples"))
}

// libraryStory runs a test of each helper of the Rego library.
func libraryStory(w *world) {
	w.examples(".github/regate")
	w.write(".github/regate", map[string]string{"library_test.rego": readFile(w.t, "testdata/files/library_test.rego")})
	w.same(0, "test --format json")
}

func snapshotsStory(w *world) {
	examples := w.examples("examples")
	decisions := w.same(4, "eval --format json "+examples).JSON
	w.same(0, "eval examples/minor-clean.json")
	w.same(3, "REGATE_FORMAT=json eval examples/major.json")
	w.same(3, "explain examples/major.json deps.breaking --format json")

	// A Go program may have stored the release's Inputs.
	policy, err := engine.Load(engine.Source{})
	check(w.t, err)
	for i, stored := range w.same(0, "input "+examples).JSON {
		var input inputs.Input
		decoder := json.NewDecoder(bytes.NewReader(encode(w.t, stored)))
		decoder.DisallowUnknownFields()
		check(w.t, decoder.Decode(&input))
		decision, err := policy.Decide(w.t.Context(), &input)
		check(w.t, err)
		w.expectKept("Decide on a stored Input", decisions[i], decision)
		decision, err = policy.Replay(w.t.Context(), encode(w.t, stored))
		check(w.t, err)
		w.expectKept("Replay of a stored Input", decisions[i], decision)
	}
}
