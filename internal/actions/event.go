// Package actions speaks to the GitHub Actions runner: it reads the event that
// started the job, and writes the job's summary, outputs and annotations.
package actions

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/own"
)

// Event says which pull requests a job is about. The zero Event is about none.
type Event struct {
	// Sweep is set for an event that is about all of them.
	Sweep   bool
	Numbers []int
	// SHA is the commit that the event is about, if it names one.
	SHA string
	// ByCommit means that Numbers may lack some whose head is SHA. Owner and
	// Branch, where set, are those of that head.
	ByCommit      bool
	Owner, Branch string
	// Group is set when SHA is the commit of a merge group.
	Group *Group
	// ReadOnly means that GitHub gives this job a read-only token, whatever its workflow asks for.
	ReadOnly bool
}

// Group is a group of GitHub's own merge queue, known by its last pull request.
type Group struct {
	Base   string
	Number int
}

type repository struct {
	ID    int64
	Owner struct{ Login string }
}

// run is what a workflow run, a check suite and a check run have in common.
type run struct {
	Event          string
	HeadSHA        string     `json:"head_sha"`
	HeadBranch     string     `json:"head_branch"`
	HeadRepository repository `json:"head_repository"`
	PullRequests   []struct {
		Number int
		Base   struct{ Repo repository }
	} `json:"pull_requests"`
}

type payload struct {
	Repository  repository
	Sender      struct{ Login string }
	PullRequest struct {
		Number int
		Head   struct {
			SHA  string
			Repo repository
		}
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	WorkflowRun run `json:"workflow_run"`
	CheckSuite  run `json:"check_suite"`
	CheckRun    run `json:"check_run"`
	MergeGroup  struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
	SHA, Context string
	Inputs       struct {
		PullRequest json.RawMessage `json:"pull_request"`
	}
}

// ParseEvent reads the payload of the event of that name.
func ParseEvent(name string, data []byte) (Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("read the %s event: %w", name, err)
	}
	switch name {
	case "pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_target":
		untrusted := p.PullRequest.Head.Repo.ID != p.Repository.ID || p.Sender.Login == "dependabot[bot]"
		return Event{Numbers: []int{p.PullRequest.Number}, SHA: p.PullRequest.Head.SHA, ReadOnly: untrusted && name != "pull_request_target"}, nil
	case "issue_comment":
		if p.Issue.PullRequest == nil {
			return Event{}, nil
		}
		return Event{Numbers: []int{p.Issue.Number}}, nil
	case "workflow_run":
		return p.runEvent(p.WorkflowRun)
	case "check_suite":
		return p.runEvent(p.CheckSuite)
	case "check_run":
		return p.runEvent(p.CheckRun)
	case "status":
		// With an App's token, regate's own status is an event too.
		return Event{SHA: p.SHA, ByCommit: !own.Check(p.Context)}, nil
	case "merge_group":
		return groupEvent(p.MergeGroup.HeadRef, p.MergeGroup.HeadSHA)
	case "workflow_dispatch":
		return dispatchEvent(strings.Trim(string(p.Inputs.PullRequest), `"# `))
	case "schedule", "push", "repository_dispatch":
		return Event{Sweep: true}, nil
	}
	return Event{}, fmt.Errorf("regate does not run on the event %q; use the workflow that `regate init` writes, or name a pull request", name)
}

func (p *payload) runEvent(r run) (Event, error) {
	// The event decides, not the branch's name: anyone can name a fork's branch like the queue's.
	if r.Event == "merge_group" {
		return groupEvent(r.HeadBranch, r.HeadSHA)
	}
	event := Event{SHA: r.HeadSHA, ByCommit: true}
	if strings.HasPrefix(r.Event, "pull_request") {
		event.Owner, event.Branch = r.HeadRepository.Owner.Login, r.HeadBranch
	}
	for _, pull := range r.PullRequests {
		// The list also has pull requests from this repository into others.
		if pull.Base.Repo.ID == p.Repository.ID {
			event.Numbers = append(event.Numbers, pull.Number)
		}
	}
	return event, nil
}

func groupEvent(ref, sha string) (Event, error) {
	m := regexp.MustCompile(`^(?:refs/heads/)?gh-readonly-queue/(.+)/pr-(\d{1,9})-[0-9a-f]+$`).FindStringSubmatch(ref)
	if m == nil {
		return Event{}, fmt.Errorf("the merge group's branch %q does not name a pull request", ref)
	}
	number, _ := strconv.Atoi(m[2])
	return Event{SHA: sha, Group: &Group{Base: m[1], Number: number}}, nil
}

func dispatchEvent(input string) (Event, error) {
	if input == "" || input == "null" {
		return Event{Sweep: true}, nil
	}
	number, err := strconv.Atoi(input)
	if err != nil || number <= 0 {
		return Event{}, fmt.Errorf("the input pull_request is %q; give a pull request's number, or leave it empty for all", input)
	}
	return Event{Numbers: []int{number}}, nil
}
