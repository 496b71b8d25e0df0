package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/regate-dev/regate/internal/github"
)

func TestMain(m *testing.M) {
	pacer = github.NewSharedPacer(func(context.Context) (time.Duration, error) { return 0, nil })
	debug.SetGCPercent(300) // in place of main's ballast, for the tests that call run
	testscript.Main(m, map[string]func(){"regate": main})
}

// TestTranscripts runs each testdata/script/*.txtar in an empty repository.
// $EXAMPLES is the folder of example snapshots, $ROOT the project's.
func TestTranscripts(t *testing.T) {
	project, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", project)
			env.Setenv("EXAMPLES", filepath.Join(project, "testdata", "examples"))
			return os.MkdirAll(filepath.Join(env.WorkDir, ".git"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "github": standIn(t), "event": event},
	})
}

// exits is `exec` with an exact exit code: exits 3 regate eval pr.json
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
