package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/setup"
	"github.com/regate-dev/regate/internal/workspace"
)

const (
	gateFile     = ".github/workflows/regate.yml"
	wakeFile     = ".github/workflows/regate-wake.yml"
	ciFile       = ".github/workflows/ci.yml"
	settingsFile = ".github/regate.yml"
	uses         = "      - uses: acme/regate@v1.2.3\n"
)

func TestMain(m *testing.M) { longtest.Main(m) }

// policies is shared by all tests, since most have the same settings.
var policies = policy.NewCache()

// world is a repository that is set up well, for a case to spoil.
type world struct {
	*githubtest.Repo
	t     *testing.T
	srv   *githubtest.Server
	pull  *githubtest.Pull
	token string
	rules githubtest.Rules
	// after sets facts that the stand-in does not model.
	after func(*facts)
}

func soundFiles(t *testing.T) githubtest.Files {
	t.Helper()
	root, files := t.TempDir(), githubtest.Files{}
	err := workspace.Write(filepath.Join(root, ciFile), "name: CI\non: pull_request\njobs: {test: {}}\n")
	if err == nil {
		_, err = setup.Init(t.Context(), root, setup.Options{Preset: "team", Action: "acme/regate@v1.2.3"})
	}
	for _, name := range []string{gateFile, wakeFile, ciFile, settingsFile} {
		data, readErr := os.ReadFile(filepath.Join(root, name))
		files[name], err = string(data), errors.Join(err, readErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func newWorld(t *testing.T, files githubtest.Files) *world {
	srv := githubtest.New(t)
	w := &world{Repo: srv.Repo("acme/app", files), t: t, srv: srv, token: srv.UserToken("maintainer"), after: func(*facts) {}}
	w.rules.RequiredChecks = []string{"regate", "test"}
	w.pull = w.Open(githubtest.PR{})
	w.pull.Check("test", "success")
	w.Check(w.pull.Head(), githubtest.Check{Name: "wake", State: "success", Workflow: "regate-wake"})
	return w
}

func (w *world) write(name, content string) {
	w.Commit("main", githubtest.Commit{Files: githubtest.Files{name: content}})
}

func (w *world) edit(name, old, replacement string) {
	content := w.Files("main")[name]
	if !strings.Contains(content, old) {
		w.t.Fatalf("%s has no %q", name, old)
	}
	w.write(name, strings.Replace(content, old, replacement, 1))
}

func (w *world) with(input string) {
	w.edit(gateFile, uses, uses+"        with:\n          "+input+"\n")
}

func (w *world) useApp() { w.with("token: ${{ steps.app.outputs.token }}") }

func (w *world) useQueue() {
	w.useApp()
	w.write(settingsFile, "queue: {enabled: true}")
	w.edit(ciFile, "pull_request", "{pull_request: {}, push: {branches: ['regate/queue/**']}}")
}

func (w *world) require(names ...string) {
	w.rules.RequiredChecks = append(w.rules.RequiredChecks, names...)
}

func (w *world) actions(settings githubtest.ActionsSettings) {
	w.Configure(func(s *githubtest.Settings) { s.Actions = settings })
}

func (w *world) gather() (*facts, error) {
	w.Protect("main", w.rules)
	return readFacts(w.t.Context(), gather.Sources{Client: w.srv.Client(w.token), Log: logrus.New(), Policies: policies}.NewSession(), w.Name())
}

func TestFindings(t *testing.T) {
	files := soundFiles(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, files)
			c.change(w)
			f, err := w.gather()
			if err != nil {
				t.Fatal(err)
			}
			w.after(f)
			var got []string
			for _, finding := range f.runAll(actionChecks) {
				if finding.Level != Pass {
					got = append(got, fmt.Sprintf("%s %s: %s %s", finding.Level, finding.Check, finding.Message, finding.Remedy))
				}
			}
			if !slices.EqualFunc(got, c.want, func(got, want string) bool {
				kind, words, _ := strings.Cut(want, ": ")
				return strings.HasPrefix(got, kind+": ") && strings.Contains(got, words)
			}) {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
			if writes := w.srv.Writes(); len(writes) > 0 {
				t.Errorf("it wrote: %v", writes)
			}
		})
	}
}

func TestAnOutageIsAnErrorAtEveryRequest(t *testing.T) {
	w := newWorld(t, soundFiles(t))
	if _, err := w.gather(); err != nil {
		t.Fatal(err)
	}
	for _, request := range w.srv.Requests() {
		w.srv.Fail(githubtest.Fault{Match: request.Name, Times: githubtest.Always})
		if _, err := w.gather(); !errors.Is(err, pull.ErrTransient) {
			t.Errorf("without %s: %v", request, err)
		}
		w.srv.Heal()
	}
}
