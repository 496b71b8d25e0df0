package githubtest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Check describes a check run. To report on the same name again is a new attempt.
type Check struct {
	Name string
	// State is queued, in_progress, or a conclusion such as success.
	State string
	// App is github-actions unless set, and then Workflow is CI and Event is
	// pull_request unless set.
	App, Workflow, Event string
	// Private hides which App it is, from every token.
	Private bool
	// NewRun starts another run of the workflow, beside the earlier ones.
	NewRun      bool
	Annotations []Annotation
	// Took is how long ago it started.
	Took time.Duration
}

// Annotation is a check run's remark on a line. Level is notice, warning or failure.
type Annotation struct {
	Path, Level, Title, Message string
	Line                        int
}

// Status is a commit status.
type Status struct {
	Context, State, Description string
	TargetURL                   string `json:"target_url"`
	// Creator is ci[bot] unless set.
	Creator   string
	CreatedAt time.Time
	id        int64
}

// Artifact describes a workflow's artifact.
type Artifact struct {
	Name string
	// Workflow is CI unless set.
	Workflow string
	// Files are zipped. Raw, if set, is served as it is instead.
	Files   Files
	Raw     []byte
	Expired bool
	id      int64
}

// suite is a check suite. For Actions it is a workflow run too.
type suite struct {
	id                   int64
	app, workflow, event string
	createdAt            time.Time
	runs                 []checkRun
	artifacts            []Artifact
	// forced is a state that the check runs do not show yet.
	forced  string
	private bool
}

type checkRun struct {
	Check
	id                     int64
	startedAt, completedAt time.Time
}

func unfinished(state string) bool {
	return slices.Contains([]string{"queued", "in_progress", "waiting", "requested", "pending"}, state)
}

func passes(state string) bool { return state == "success" || state == "neutral" || state == "skipped" }

// latest returns each name's last attempt.
func (s *suite) latest() []checkRun {
	last := map[string]int64{}
	for _, run := range s.runs {
		last[run.Name] = run.id
	}
	return slices.DeleteFunc(slices.Clone(s.runs), func(run checkRun) bool { return last[run.Name] != run.id })
}

func (s *suite) state() string {
	state := "success"
	for _, run := range s.latest() {
		if unfinished(run.State) {
			return cmp.Or(s.forced, "in_progress")
		}
		if !passes(run.State) {
			state = run.State
		}
	}
	return cmp.Or(s.forced, state)
}

func (r *Repo) suiteFor(sha string, c Check) *suite {
	if r.git.commits[sha] == nil {
		r.server.t.Fatalf("githubtest: %s has no commit %q", r.name, sha)
	}
	if c.App = cmp.Or(c.App, "github-actions"); c.App == "github-actions" {
		c.Workflow, c.Event = cmp.Or(c.Workflow, "CI"), cmp.Or(c.Event, "pull_request")
	}
	for _, s := range slices.Backward(r.suites[sha]) {
		if !c.NewRun && s.app == c.App && s.workflow == c.Workflow && s.event == c.Event {
			return s
		}
	}
	s := &suite{id: r.server.newID(), app: c.App, workflow: c.Workflow, event: c.Event, private: c.Private, createdAt: r.server.now}
	r.suites[sha] = append(r.suites[sha], s)
	r.server.nodes[s.nodeID()] = func(c *call) object { return c.suiteNode(r, s) }
	return s
}

// NoIdleApp takes away the private App that is installed and never reports.
func (s *Server) NoIdleApp() {
	defer s.look()()
	s.noIdleApp = true
}

// shownSuites adds to the suites that a push made the one that stays queued and
// empty, for a private App that is installed and never reports.
func (r *Repo) shownSuites(sha string) []*suite {
	suites := r.suites[sha]
	i := slices.IndexFunc(suites, func(s *suite) bool { return s.event == "" || s.event == "push" || s.event == "pull_request" })
	if i < 0 || r.server.noIdleApp {
		return suites
	}
	idle := &suite{id: 2 * suites[i].id, app: "idle-app", private: true, forced: "queued", createdAt: suites[i].createdAt}
	return append([]*suite{idle}, suites...)
}

// Check reports a check run on a commit. It returns the ids of the check run and
// of its workflow run.
func (r *Repo) Check(sha string, c Check) (checkID, runID int64) {
	defer r.server.change()()
	return r.addCheck(sha, c)
}

func (r *Repo) addCheck(sha string, c Check) (checkID, runID int64) {
	s, run := r.suiteFor(sha, c), checkRun{Check: c, id: r.server.newID(), startedAt: r.server.now.Add(-c.Took)}
	if !unfinished(c.State) {
		run.completedAt = r.server.now
	}
	s.runs, s.forced = append(s.runs, run), ""
	return run.id, s.id
}

// Check reports a job of the workflow CI on the head.
func (p *Pull) Check(name, state string) { p.repo.Check(p.Head(), Check{Name: name, State: state}) }

// Workflow sets the state of a workflow's run on a commit, without any job: it
// is queued, say, or about to run again. Its next Check ends that.
func (r *Repo) Workflow(sha, name, state string) {
	defer r.server.change()()
	r.suiteFor(sha, Check{Workflow: name}).forced = state
}

// Artifact uploads an artifact to a workflow's latest run on a commit.
func (r *Repo) Artifact(sha string, a Artifact) {
	defer r.server.change()()
	if a.id = r.server.newID(); a.Raw == nil {
		a.Raw = Zip(a.Files)
	}
	s := r.suiteFor(sha, Check{Workflow: a.Workflow})
	s.artifacts = append(s.artifacts, a)
}

// Zip packs files as an artifact is packed.
func Zip(files Files) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, _ := archive.Create(name) // a buffer cannot fail
		_, _ = w.Write([]byte(files[name]))
	}
	archive.Close()
	return data.Bytes()
}

// SetStatus posts a status on a commit.
func (r *Repo) SetStatus(sha string, status Status) {
	defer r.server.change()()
	r.addStatus(sha, status)
}

func (r *Repo) addStatus(sha string, status Status) Status {
	status.id, status.Creator, status.CreatedAt = r.server.newID(), cmp.Or(status.Creator, "ci[bot]"), r.server.now
	r.statuses[sha] = append(r.statuses[sha], status)
	return status
}

// Statuses returns all statuses of a context on a commit, oldest first.
func (r *Repo) Statuses(sha, context string) []Status {
	defer r.server.look()()
	return r.statusesOf(sha, context)
}

func (r *Repo) statusesOf(sha, context string) []Status {
	return slices.DeleteFunc(slices.Clone(r.statuses[sha]), func(s Status) bool { return !strings.EqualFold(s.Context, context) })
}

// Status returns the latest status of a context on the head, or a zero one.
func (p *Pull) Status(context string) Status {
	if all := p.repo.Statuses(p.Head(), context); len(all) > 0 {
		return all[len(all)-1]
	}
	return Status{}
}

func (r *Repo) latestStatuses(sha string) []Status {
	last := map[string]int64{}
	for _, s := range r.statuses[sha] {
		last[strings.ToLower(s.Context)] = s.id
	}
	return slices.DeleteFunc(slices.Clone(r.statuses[sha]), func(s Status) bool { return last[strings.ToLower(s.Context)] != s.id })
}

// results returns the states that count for branch rules, by name. Of each
// workflow only the latest run counts, and only for some events.
func (r *Repo) results(sha string) map[string][]string {
	results, seen := map[string][]string{}, map[[3]string]bool{}
	for _, s := range r.latestStatuses(sha) {
		results[s.Context] = append(results[s.Context], s.State)
	}
	for _, s := range slices.Backward(r.suites[sha]) {
		key := [3]string{s.app, s.workflow, s.event}
		if seen[key] || slices.Contains([]string{"workflow_dispatch", "schedule", "workflow_run"}, s.event) {
			continue
		}
		seen[key] = true
		for _, run := range s.latest() {
			results[run.Name] = append(results[run.Name], run.State)
		}
	}
	return results
}
