package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/regate-dev/regate/internal/githubtest"
)

// TestDoctorTranscripts adds the command `publish LOGIN [CHECK...]`, which puts
// .github on a new stand-in as acme/app, with those checks required, and gives
// the script that login's token.
func TestDoctorTranscripts(t *testing.T) {
	publish := func(ts *testscript.TestScript, _ bool, args []string) {
		files := githubtest.Files{}
		ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(".")), ".github", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name] = ts.ReadFile(name)
			}
			return err
		}))
		srv := githubtest.New(t)
		repo := srv.Repo("acme/app", files)
		repo.Protect("main", githubtest.Rules{RequiredChecks: args[1:]})
		repo.Open(githubtest.PR{}).Check("test", "success")
		for _, variable := range srv.Env(srv.UserToken(args[0])) {
			name, value, _ := strings.Cut(variable, "=")
			ts.Setenv(name, value)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/doctor",
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup:         func(env *testscript.Env) error { return os.Mkdir(env.WorkDir+"/.git", 0o755) },
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "publish": publish},
	})
}
