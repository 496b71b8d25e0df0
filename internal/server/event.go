//go:build !noserver

package server

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/workflow"
)

// event is as much of a webhook as says where to look.
type event struct {
	name string
	body []byte

	Action       string
	Installation struct{ ID int64 }
	Sender       struct{ Login string }
	Repository   struct {
		ID            int64
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}
	PullRequest struct {
		Number int
		Head   struct{ SHA string }
		Base   struct{ Ref string }
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}

	CheckRun    checkEvent `json:"check_run"`
	CheckSuite  checkEvent `json:"check_suite"`
	WorkflowRun checkEvent `json:"workflow_run"`
	// SHA, Context and State are a status's.
	SHA, Context, State string

	// Ref, Before, Forced and Commits are a push's.
	Ref, Before string
	Forced      bool
	Commits     []struct{ Added, Modified, Removed []string }
}

type checkEvent struct {
	Name, Status, Event string
	HeadSHA             string `json:"head_sha"`
}

// isOwn reports whether an event only tells of what a run has done and knows. A
// push is never such, since it has effects that no run has seen.
func (s *Server) isOwn(e *event) bool {
	// Another App's status of that name is not answered, or two servers would answer each other for ever.
	if e.name == "status" && own.Check(e.Context) && strings.HasSuffix(e.Sender.Login, "[bot]") && e.Sender.Login != "github-actions[bot]" {
		return true
	}
	if login := s.login.Load(); login == nil || !strings.EqualFold(e.Sender.Login, *login) {
		return false
	}
	switch e.name {
	case "pull_request":
		// A merge can also end or retarget the other pull requests of a stack.
		return !slices.Contains([]string{"synchronize", "edited", "closed"}, e.Action)
	case "status", "issue_comment", "pull_request_review":
		return true
	}
	return false
}

// check returns the commit of an event of CI's, and whether it only says that something has started.
func (e *event) check() (sha string, unfinished bool) {
	if e.name == "status" {
		return e.SHA, e.State == "pending" && !own.Check(e.Context)
	}
	run := cmp.Or(e.CheckRun, e.CheckSuite, e.WorkflowRun)
	return run.HeadSHA, run.Status != "" && run.Status != "completed"
}

// showsAction reports whether the event comes from regate's Action.
func (e *event) showsAction() bool {
	return own.Workflow(e.WorkflowRun.Name) || own.Check(e.Context) && e.Sender.Login == "github-actions[bot]"
}

// mayChangeSetup is false only for a push whose commits show that it changes no settings, policy or workflow.
func (e *event) mayChangeSetup() bool {
	// Older servers list only twenty commits.
	if e.Forced || len(e.Commits) == 0 || len(e.Commits) >= 20 {
		return true
	}
	for _, commit := range e.Commits {
		if slices.ContainsFunc(slices.Concat(commit.Added, commit.Modified, commit.Removed), func(path string) bool {
			return strings.Contains(path, "regate") || strings.HasPrefix(path, workflow.Dir)
		}) {
			return true
		}
	}
	return false
}
