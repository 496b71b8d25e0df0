package compat

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/regate-dev/regate/internal/workspace"
)

const (
	projectRoot = "../.."
	releasesDir = "testdata/releases"
)

var (
	releaseFlag  = flag.String("release", "", "the name of the release to record")
	checkoutFlag = flag.String("checkout", "", "the absolute path of that release's source")
)

var stories = map[string]func(*world){
	"go-api":       goAPIStory,
	"commands":     commandsStory,
	"action":       actionStory,
	"schemas":      schemasStory,
	"settings":     settingsStory,
	"presets":      presetsStory,
	"cookbook":     cookbookStory,
	"library":      libraryStory,
	"snapshots":    snapshotsStory,
	"live":         liveStory,
	"audit":        auditStory,
	"labels":       labelsStory,
	"held-report":  heldReportStory,
	"refusal":      refusalStory,
	"status-stamp": statusStampStory,
	"closed":       closedStory,
	"revived":      revivedStory,
	"queue":        queueStory,
	"paused-queue": pausedQueueStory,
}

// version is a source tree of regate, and the binary built from it.
type version struct{ root, binary string }

func build(t *testing.T, root string) version {
	t.Helper()
	// go test keeps a result until something that the test itself has opened changes.
	for _, folder := range []string{"cmd", "internal"} {
		check(t, filepath.WalkDir(filepath.Join(root, folder), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	binary := filepath.Join(t.TempDir(), "regate.exe")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/regate")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return version{root, binary}
}

func TestEveryReleaseStillWorks(t *testing.T) {
	today := build(t, projectRoot)
	releases, err := os.ReadDir(releasesDir)
	check(t, err)
	for name, story := range stories {
		played := false
		for _, release := range releases {
			data, err := os.ReadFile(filepath.Join(releasesDir, release.Name(), name+".json"))
			if errors.Is(err, fs.ErrNotExist) {
				continue // the story is newer than the release
			}
			played = true
			t.Run(release.Name()+"/"+name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, today)
				check(t, errors.Join(err, json.Unmarshal(data, &w.recording)))
				story(w)
				if len(w.steps) != len(w.recording) {
					t.Errorf("the story has %d steps, and its recording %d", len(w.steps), len(w.recording))
				}
			})
		}
		if !played {
			t.Errorf("no release has a recording of %s", name)
		}
	}
}

// TestRecord records the stories that a release has no recording of.
func TestRecord(t *testing.T) {
	if *releaseFlag == "" || *checkoutFlag == "" {
		t.Skip("needs -release and -checkout")
	}
	today, release := build(t, projectRoot), build(t, *checkoutFlag)
	for name, story := range stories {
		file := filepath.Join(releasesDir, *releaseFlag, name+".json")
		if _, err := os.Stat(file); err == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, today)
			w.release = &release
			if story(w); !t.Failed() {
				check(t, workspace.Write(file, w.encodeRecording()))
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
