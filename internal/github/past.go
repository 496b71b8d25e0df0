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

// Past is what it takes to tell how an ended pull request stood when it ended.
type Past struct {
	// Changes are the latest hundred that can be undone, oldest first.
	Changes []Change
	// Attempts are the head's check runs. They include the earlier attempts of
	// each suite in which a run started after the end.
	Attempts []Attempt
	// Statuses are newest first. They include the earlier ones if any came after the end.
	Statuses []inputs.RawStatus
	// Description, Comments and Reviews have the history of each text that was
	// edited after the end. The keys are ids.
	Description       []Revision
	Comments, Reviews map[int64][]Revision

	rules BranchRules
}

// ReviewDecision is what is certain to block a snapshot under today's branch rules.
func (p *Past) ReviewDecision(s inputs.Snapshot) string { return p.rules.reviewDecision(s) }

// The kinds of Change.
const (
	Labeled   = "LabeledEvent"
	Unlabeled = "UnlabeledEvent"
	Renamed   = "RenamedTitleEvent"
	Dismissed = "ReviewDismissedEvent"
)

// Change is an event of the timeline, with what it replaced.
type Change struct {
	Kind                               string `json:"__typename"`
	CreatedAt                          time.Time
	Label                              inputs.RawLabel
	PreviousTitle, PreviousReviewState string
	Review                             struct {
		ID int64 `json:"fullDatabaseId,string"`
	}
}

// pastFields are read with an ended pull request.
const pastFields = ` lastEditedAt changes: timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT, REVIEW_DISMISSED_EVENT]) {
	nodes { __typename ... on LabeledEvent { createdAt label { name } } ... on UnlabeledEvent { createdAt label { name } }
	... on RenamedTitleEvent { createdAt previousTitle } ... on ReviewDismissedEvent { createdAt previousReviewState review { fullDatabaseId } } } }`

// Attempt is a check run. CompletedAt is zero until it has finished.
type Attempt struct {
	inputs.RawCheckRun
	CompletedAt time.Time
}

// Revision is a text as one edit left it. Deleted is set if its text was removed from the history.
type Revision struct {
	Text, Editor string
	At           time.Time
	Deleted      bool
}

// LastEnded returns the numbers of the n pull requests that were merged or closed last, the latest first.
func (c *Client) LastEnded(ctx context.Context, repo pull.Repo, n int) ([]int, error) {
	type node struct {
		Number              int
		ClosedAt, UpdatedAt time.Time
	}
	list := endedList
	list.nodes = "number closedAt updatedAt"
	var ended []node
	for cursor, more := "", true; more; {
		var answer struct{ List page[node] }
		if err := c.queryRepo(ctx, repo, "LastEnded", "list: "+list.after(cursor), &answer); err != nil {
			return nil, failed(err, "list the ended pull requests of "+repo.String(), "pull-requests: read")
		}
		nodes := answer.List.Nodes
		ended = append(ended, nodes...)
		slices.SortFunc(ended, func(x, y node) int { return cmp.Or(y.ClosedAt.Compare(x.ClosedAt), y.Number-x.Number) })
		ended = slices.CompactFunc(ended, func(x, y node) bool { return x.Number == y.Number })
		ended = ended[:min(n, len(ended))]
		// GitHub can sort only by the last change, which is never before the end.
		cursor = answer.List.PageInfo.EndCursor
		more = answer.List.PageInfo.HasNextPage && len(nodes) > 0 && (len(ended) < n || nodes[len(nodes)-1].UpdatedAt.After(ended[n-1].ClosedAt))
	}
	numbers := make([]int, len(ended))
	for i, one := range ended {
		numbers[i] = one.Number
	}
	return numbers, nil
}

// GatherEnded is GatherAll that also sets Pull.Past. It leaves the permissions
// to [Roles.Add], since those can cost a request a person.
func (c *Client) GatherEnded(ctx context.Context, repo pull.Repo, numbers []int) (map[int]*Pull, error) {
	r := c.newReading(repo)
	r.past = true
	pulls, err := r.readAll(ctx, numbers, true)
	return pulls, failed(err, "read pull requests of "+repo.String(), "pull-requests: read")
}

// addPast makes at most two requests for all the pull requests, and one for each whose statuses need it.
func (r *reading) addPast(ctx context.Context, nodes []*pullNode, pulls map[int]*Pull) error {
	if err := r.client.readEarlierAttempts(ctx, nodes); err != nil {
		return err
	}
	for _, n := range nodes {
		p := pulls[n.Number]
		p.Past = &Past{Changes: n.Changes.Nodes, Attempts: n.checks.attempts(), rules: r.bases[n.rulesBranch()].rules()}
		if err := r.client.addEarlierStatuses(ctx, p, n); err != nil {
			return err
		}
	}
	return r.addRevisions(ctx, nodes, pulls)
}

func (n checksNode) attempts() (attempts []Attempt) {
	completed := map[int64]time.Time{}
	for _, suite := range n.suites() {
		for _, run := range suite.CheckRuns.items() {
			completed[run.DatabaseID] = run.CompletedAt
		}
	}
	for _, run := range n.checks().CheckRuns {
		attempts = append(attempts, Attempt{run, completed[run.ID]})
	}
	return attempts
}

// readEarlierAttempts replaces the runs of the suites that went on after the end with all their attempts.
func (c *Client) readEarlierAttempts(ctx context.Context, nodes []*pullNode) error {
	var suites []*suiteNode
	for _, n := range nodes {
		all := n.checks.suites()
		for i, suite := range all {
			isLate := func(run runNode) bool { return run.StartedAt.IsZero() || run.StartedAt.After(n.ClosedAt) }
			if suite.CheckRuns != nil && suite.CreatedAt.Before(n.ClosedAt) && slices.ContainsFunc(suite.CheckRuns.Nodes, isLate) {
				suites = append(suites, &all[i])
			}
		}
	}
	list := runList
	list.arguments = "filterBy: {checkType: ALL}"
	for batch := range slices.Chunk(suites, 100) {
		var ids []string
		for _, suite := range batch {
			ids = append(ids, suite.ID)
		}
		var answer struct{ Nodes []suiteNode }
		err := c.query(ctx, "query Attempts($ids: [ID!]!) { nodes(ids: $ids) { ... on CheckSuite { "+list.first(100)+" } } }", vars{"ids": ids}, &answer)
		if err != nil || len(answer.Nodes) != len(batch) {
			return cmp.Or(err, missing(nil, "a check suite"))
		}
		for i, suite := range batch {
			suite.CheckRuns = answer.Nodes[i].CheckRuns
			if err := readRemaining(ctx, c, list, suite.ID, "", suite.CheckRuns); err != nil {
				return err
			}
		}
	}
	return nil
}

// addEarlierStatuses also does the work of headSeenAt, which would read the same list.
func (c *Client) addEarlierStatuses(ctx context.Context, p *Pull, n *pullNode) error {
	s := &p.Snapshot
	seenAt, byPush := n.checks.firstSuite()
	p.Past.Statuses = s.Statuses
	if len(s.Statuses) > 0 && (!byPush || s.Statuses[0].CreatedAt.After(n.ClosedAt)) {
		all, err := listAll(maxItems, c.statusPages(ctx, p.Ref.Repo, n.HeadRefOid))
		if err != nil {
			return noteUnknown(s, failed(err, "read the earlier statuses", "statuses: read"), "statuses")
		}
		p.Past.Statuses = rawStatuses(all)
	}
	for _, status := range p.Past.Statuses {
		if !byPush && (seenAt.IsZero() || status.CreatedAt.Before(seenAt)) {
			seenAt = status.CreatedAt
		}
	}
	s.HeadSeenAt = seenAt
	return nil
}

// addRevisions reads the history of each kind of text of which one was edited after the end.
func (r *reading) addRevisions(ctx context.Context, nodes []*pullNode, pulls map[int]*Pull) error {
	var query strings.Builder
	for _, n := range nodes {
		fields := ""
		if n.LastEditedAt.After(n.ClosedAt) {
			fields += revisionFields
		}
		isLate := func(e edit) bool { return e.LastEditedAt.After(n.ClosedAt) }
		if slices.ContainsFunc(convert(n.Comments, func(c commentNode) edit { return c.edit }), isLate) {
			fields += " comments(first: 100) { nodes { " + revisionFields + " } }"
		}
		if slices.ContainsFunc(convert(n.Reviews, func(r reviewNode) edit { return r.edit }), isLate) {
			fields += " reviews(first: 100) { nodes { " + revisionFields + " } }"
		}
		if fields != "" {
			fmt.Fprintf(&query, "pull%d: pullRequest(number: %[1]d) { number %s }\n", n.Number, fields)
		}
	}
	if query.Len() == 0 {
		return nil
	}
	var answer map[string]struct {
		revisionsNode
		Number            int
		Comments, Reviews page[revisionsNode]
	}
	if err := r.client.queryRepo(ctx, r.repo, "Revisions", query.String(), &answer); err != nil {
		return err
	}
	for _, texts := range answer {
		if p := pulls[texts.Number]; p != nil {
			p.Past.Description, p.Past.Comments, p.Past.Reviews = texts.revisions(), revisionsByID(texts.Comments), revisionsByID(texts.Reviews)
		}
	}
	return nil
}

func (n revisionsNode) revisions() (revisions []Revision) {
	for _, r := range n.UserContentEdits.Nodes {
		editor := edit{r.EditedAt, r.Editor}.by()
		revisions = append(revisions, Revision{Text: r.Diff, Editor: editor, At: r.EditedAt, Deleted: !r.DeletedAt.IsZero()})
	}
	return revisions
}

func revisionsByID(texts page[revisionsNode]) map[int64][]Revision {
	byID := map[int64][]Revision{}
	for _, text := range texts.Nodes {
		byID[text.ID] = text.revisions()
	}
	return byID
}
