package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

var (
	runList   = connection{"CheckSuite", "checkRuns", "filterBy: {checkType: LATEST}", "databaseId name status conclusion url startedAt completedAt"}
	suiteList = connection{"Commit", "checkSuites", "", `id databaseId createdAt status conclusion app { slug }
		workflowRun { databaseId event url createdAt workflow { name databaseId } } ` + runList.first(100)}
)

// checkFields asks a commit for its statuses and its first check suites.
func checkFields(suites int) string {
	return "id oid status { contexts { context state description targetUrl createdAt creator " + actorFields + " } } " + suiteList.first(suites)
}

type checksNode struct {
	ID, Oid string
	Status  struct {
		Contexts []struct {
			Context, State, Description, TargetURL string
			CreatedAt                              time.Time
			Creator                                actor
		}
	}
	CheckSuites *page[suiteNode]
}

type suiteNode struct {
	ID, Status, Conclusion string
	DatabaseID             int64
	CreatedAt              time.Time
	App                    struct{ Slug string }
	WorkflowRun            struct {
		DatabaseID int64
		Event, URL string
		CreatedAt  time.Time
		Workflow   struct {
			Name       string
			DatabaseID int64
		}
	}
	CheckRuns *page[runNode]
}

type runNode struct {
	DatabaseID                    int64
	Name, Status, Conclusion, URL string
	StartedAt, CompletedAt        time.Time
}

// Checks is what CI has reported on one commit.
type Checks struct {
	// CheckRuns has the latest attempt of each check in each suite, so a run that
	// a later suite superseded is still there.
	CheckRuns []inputs.RawCheckRun
	// Statuses has the latest status of each context, newest first.
	Statuses     []inputs.RawStatus
	WorkflowRuns []inputs.RawWorkflowRun
}

// Checks reads the checks of any commit. A partial answer is an error.
func (c *Client) Checks(ctx context.Context, repo pull.Repo, sha string) (Checks, error) {
	n, ps, err := c.readChecks(ctx, repo, sha)
	if err == nil {
		err = ps.err()
	}
	if err == nil {
		err = c.readRemainingChecks(ctx, &n)
	}
	if err != nil {
		permission := "checks: read"
		if len(ps) > 0 {
			_, permission = checkListsOf(ps[0])
		}
		return Checks{}, failed(err, "read the checks of "+sha, permission)
	}
	return n.checks(), nil
}

func (c *Client) readChecks(ctx context.Context, repo pull.Repo, sha string) (checksNode, problems, error) {
	var answer struct{ Repository struct{ Object checksNode } }
	fields := fmt.Sprintf("object(expression: %s) { ... on Commit { %s } }", literal(sha), checkFields(50))
	ps, err := c.post(ctx, asRead, repoQuery("Checks", fields), repoVars(repo), &answer)
	if err == nil && answer.Repository.Object.Oid == "" {
		err = cmp.Or[error](ps.err(), &Error{Kind: pull.ErrNotFound, Message: "there is no such commit"})
	}
	return answer.Repository.Object, ps, err
}

// checkListsOf names the snapshot's lists that a problem under a commit makes unknown,
// and the permission that would have avoided it.
func checkListsOf(p problem) (lists []string, permission string) {
	switch {
	case p.touches("workflowRun"):
		// Without its workflow, one job could be taken for a later run of another.
		return []string{"check_runs", "workflow_runs"}, "actions: read"
	case p.touches("checkSuites"):
		return []string{"check_runs", "workflow_runs"}, "checks: read"
	case p.touches("status"):
		return []string{"statuses"}, "statuses: read"
	}
	return []string{"check_runs", "workflow_runs", "statuses"}, "contents: read"
}

func (c *Client) readRemainingChecks(ctx context.Context, n *checksNode) error {
	if err := readRemaining(ctx, c, suiteList, n.ID, "", n.CheckSuites); err != nil {
		return err
	}
	for _, suite := range n.CheckSuites.Nodes {
		if err := readRemaining(ctx, c, runList, suite.ID, "", suite.CheckRuns); err != nil {
			return err
		}
	}
	return nil
}

func (n checksNode) suites() []suiteNode {
	if n.CheckSuites == nil {
		return nil
	}
	return n.CheckSuites.Nodes
}

func (n checksNode) checks() Checks {
	all := Checks{[]inputs.RawCheckRun{}, []inputs.RawStatus{}, []inputs.RawWorkflowRun{}}
	for _, s := range n.Status.Contexts {
		// EXPECTED stands in for a required status that nobody has posted.
		if s.State != "EXPECTED" {
			all.Statuses = append(all.Statuses, inputs.RawStatus{
				Context: s.Context, State: strings.ToLower(s.State), Description: s.Description,
				TargetURL: s.TargetURL, Creator: s.Creator.raw(), CreatedAt: s.CreatedAt,
			})
		}
	}
	for _, suite := range n.suites() {
		w := suite.WorkflowRun
		if w.DatabaseID != 0 {
			all.WorkflowRuns = append(all.WorkflowRuns, inputs.RawWorkflowRun{
				ID: w.DatabaseID, Name: w.Workflow.Name, WorkflowID: w.Workflow.DatabaseID, Event: w.Event, HeadSHA: n.Oid, HTMLURL: w.URL, CreatedAt: w.CreatedAt,
				Status: strings.ToLower(suite.Status), Conclusion: strings.ToLower(suite.Conclusion),
			})
		}
		if suite.CheckRuns == nil {
			continue
		}
		// A private App is hidden, and then only its suite tells its checks from another's.
		var hidden inputs.RawCheckSuite
		if suite.App.Slug == "" {
			hidden.ID = suite.DatabaseID
		}
		for _, r := range suite.CheckRuns.Nodes {
			all.CheckRuns = append(all.CheckRuns, inputs.RawCheckRun{
				App: inputs.RawApp{Slug: suite.App.Slug}, CheckSuite: hidden, RunID: w.DatabaseID, WorkflowID: w.Workflow.DatabaseID,
				ID: r.DatabaseID, Name: r.Name, HeadSHA: n.Oid, Workflow: w.Workflow.Name, Event: w.Event, HTMLURL: r.URL,
				Status: strings.ToLower(r.Status), Conclusion: strings.ToLower(r.Conclusion), StartedAt: r.StartedAt,
			})
		}
	}
	// GitHub promises no order, and equal facts must give equal snapshots.
	slices.SortFunc(all.Statuses, func(a, b inputs.RawStatus) int {
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.Context, b.Context))
	})
	slices.SortFunc(all.CheckRuns, func(a, b inputs.RawCheckRun) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(all.WorkflowRuns, func(a, b inputs.RawWorkflowRun) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// firstSuite returns when the commit's first check suite was made, which a
// re-run does not change, and whether the push itself made any suite.
func (n checksNode) firstSuite() (at time.Time, byPush bool) {
	for _, suite := range n.suites() {
		if at.IsZero() || suite.CreatedAt.Before(at) {
			at = suite.CreatedAt
		}
		byPush = byPush || slices.Contains([]string{"", "push", "pull_request"}, suite.WorkflowRun.Event)
	}
	return at, byPush
}

// headSeenAt returns when GitHub first knew the commit, or zero if nothing shows it.
func (c *Client) headSeenAt(ctx context.Context, repo pull.Repo, n checksNode) (time.Time, error) {
	at, byPush := n.firstSuite()
	if byPush || len(n.Status.Contexts) == 0 {
		return at, nil
	}
	// GraphQL shows only each context's latest status. REST has all, newest first.
	list := c.statusPages(ctx, repo, n.Oid)
	statuses, resp, err := list.page(1)
	if err == nil && resp.LastPage > 1 {
		statuses, _, err = list.page(resp.LastPage)
	}
	for _, status := range statuses {
		if created := status.GetCreatedAt().Time; at.IsZero() || created.Before(at) {
			at = created
		}
	}
	return at, failed(err, "read the head's first status", "statuses: read")
}
