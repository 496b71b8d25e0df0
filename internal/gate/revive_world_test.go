package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
)

const dependabotLogin, renovateLogin = "dependabot[bot]", "renovate[bot]"

// wait is a world in which a bot's update of lib0 to 2.0.0 is declared to wait for example/plugin#1.
type wait struct {
	*world
	bot       string
	plugin    *githubtest.Repo
	fix, pull *githubtest.Pull
}

func newWait(t githubtest.TB, bot, settings string, more ...githubtest.Files) *wait {
	w := &wait{world: newWorld(t, settings, more...), bot: bot}
	w.plugin = w.Repo("example/plugin", nil)
	w.plugin.Release(githubtest.Release{Tag: "v3.0.0"})
	w.fix = w.plugin.Open(githubtest.PR{})
	w.pull = w.raise("2.0.0", "p0")
	w.pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
	return w
}

// raise opens the bot's update of lib0 in a folder.
func (w *wait) raise(to, folder string) *githubtest.Pull {
	pr := githubtest.PR{
		Author: w.bot, Title: "Bump lib0 from 1.2.0 to " + to, Body: "Bumps lib0 from 1.2.0 to " + to + ".",
		Branch: "dependabot/pip/" + folder + "/lib0-" + to, Files: githubtest.Files{folder + "/requirements.txt": "lib0==" + to + "\n"},
	}
	if w.bot == renovateLogin {
		pr.Title, pr.Branch = "Update python packages (major)", "renovate/major-python-"+folder
		pr.Body = "This PR contains the following updates:\n\n| Package | Update | Change |\n|---|---|---|\n| lib0 | major | `==1.2.0` → `==" + to + "` |\n"
	}
	return w.open(pr)
}

// closed has regate close it, and the bot delete its branch.
func (w *wait) closed() *wait {
	w.t.Helper()
	w.run(w.pull)
	w.expect(w.pull, "closed", "regate/blocked")
	w.repo.SetBranch(w.pull.Branch(), "")
	w.Advance(time.Hour)
	return w
}

// parked has the bot raise it again after that, and returns the new one.
func (w *wait) parked() *githubtest.Pull {
	w.t.Helper()
	again := w.closed().raise("2.1.0", "p0")
	w.run(again)
	w.expect(again, "open", "stop-updating")
	return again
}

func (w *wait) release() *wait {
	w.fix.Merge("maintainer")
	w.plugin.Release(githubtest.Release{Tag: "v3.1.0"})
	return w
}

func (w *wait) expect(pull *githubtest.Pull, state string, labels ...string) {
	w.t.Helper()
	if got := pull.State(); got.State != state || !slices.Equal(got.Labels, labels) {
		w.t.Errorf("#%d is %s with %q, want %s with %q\n%+v", pull.Number(), got.State, got.Labels, state, labels, got.Comments)
	}
}

// sweeps sweeps without an error, and expects that a second sweep has nothing to write.
func (w *wait) sweeps() {
	w.t.Helper()
	for _, result := range w.sweep(400) {
		if result.Err != nil {
			w.t.Errorf("%s: %v", result.Ref, result.Err)
		}
	}
	w.idles()
}

func (w *wait) idles() {
	w.t.Helper()
	if w.sweep(400); len(w.Writes()) > 0 {
		w.t.Errorf("the sweep wrote %v", w.Writes())
	}
}

// trail is each recorded decision, with what was done about it but statuses and comments.
func (w *wait) trail(pull *githubtest.Pull) string {
	var lines []string
	for _, step := range w.history(pull) {
		line := fmt.Sprint(step.Pull.State, " ", step.Decision.Verdict, ":")
		for _, done := range step.Done {
			if done.Kind != "status" && done.Kind != "comment" {
				line += " " + done.Kind + map[bool]string{true: "!"}[done.Error != ""]
			}
		}
		for _, kind := range step.Unfinished() {
			line += " " + kind + "?"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

func (w *wait) expectTrail(pull *githubtest.Pull, want string) {
	w.t.Helper()
	if got := w.trail(pull); got != want {
		w.t.Errorf("the records of #%d are\n     %s\nwant %s", pull.Number(), got, want)
	}
}
