package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

type vars map[string]any

// repoVars returns the variables that repoQuery declares.
func repoVars(r pull.Repo) vars { return vars{"owner": r.Owner, "name": r.Name} }

// literal quotes s for the text of a query. JSON's escapes are GraphQL's too.
func literal(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

// problem is one of a GraphQL answer's errors. The field at Path is null.
type problem struct {
	Type, Message string
	Path          []any
	Extensions    struct{ Code string }
}

type problems []problem

// under returns the problems at or below path, with their paths made relative.
func (ps problems) under(path ...any) problems {
	var found problems
	for _, p := range ps {
		if len(p.Path) >= len(path) && slices.EqualFunc(p.Path[:len(path)], path, func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }) {
			p.Path = p.Path[len(path):]
			found = append(found, p)
		}
	}
	return found
}

func (p problem) touches(field string) bool { return slices.Contains(p.Path, any(field)) }

// within returns the problems at or below any of the fields.
func (ps problems) within(fields ...string) problems {
	return subset.Where(ps, func(p problem) bool { return slices.ContainsFunc(fields, p.touches) })
}

// without returns the problems that within leaves out.
func (ps problems) without(fields ...string) problems {
	return subset.Without(ps, func(p problem) bool { return slices.ContainsFunc(fields, p.touches) })
}

// hideableFields are those that GitHub forbids for an object out of the token's
// sight: a private App, a team, a private fork. No verdict rests on them, so
// there a null is the answer, on any page of any query.
var hideableFields = []string{"app", "creator", "requestedReviewer", "assignee", "headRepository", "headRepositoryOwner"}

// isHiddenObject reports whether the problem only says that the token may not see such an object.
func (p problem) isHiddenObject() bool {
	return p.Type == "FORBIDDEN" && slices.ContainsFunc(hideableFields, p.touches)
}

func (p problem) failure() *Error {
	e := &Error{Kind: pull.ErrRefused, Message: p.Message}
	switch {
	case strings.HasPrefix(p.Type, "RATE_LIMIT"):
		e.Kind = pull.ErrRateLimited
	case p.Type == "INSUFFICIENT_SCOPES":
		e.Remedy = "give the token that scope"
	case p.Type == "NOT_FOUND":
		e.Kind = pull.ErrNotFound
	case p.Type == "STALE_DATA":
		e.Kind = pull.ErrMoved
	case p.Type == "INTERNAL", p.Type == "SERVICE_UNAVAILABLE", p.Type == "RESOURCE_LIMITS_EXCEEDED",
		e.says("something went wrong", "timeout", "timed out"):
		e.Kind = pull.ErrTransient
	}
	return e
}

// err returns the first problem as an error, or nil.
func (ps problems) err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps[0].failure()
}

// ofWholeQuery returns the failure that leaves nothing in the answer to trust, or nil.
func (ps problems) ofWholeQuery() *Error {
	for _, p := range ps {
		if len(p.Path) == 0 || p.Extensions.Code == "undefinedField" || p.Type == "RESOURCE_LIMITS_EXCEEDED" || strings.HasPrefix(p.Type, "RATE_LIMIT") {
			return p.failure()
		}
	}
	return nil
}

// post sends a document. Fields that GitHub could not give come back as problems.
func (c *Client) post(ctx context.Context, kind requestKind, document string, variables vars, out any) (problems, error) {
	var answer struct {
		Data   json.RawMessage
		Errors problems
	}
	ctx = context.WithValue(ctx, requestKindKey{}, kind)
	if _, err := c.request(ctx, http.MethodPost, c.graphqlURL, vars{"query": document, "variables": variables}, &answer); err != nil {
		// A classic token without read:org is refused the whole query for one field of a team.
		if answerOf(err).says("required scopes") && strings.Contains(document, teamSlug) {
			return c.post(ctx, kind, strings.ReplaceAll(document, teamSlug, ""), variables, out)
		}
		return nil, err
	}
	answer.Errors = slices.DeleteFunc(answer.Errors, problem.isHiddenObject)
	for i, p := range answer.Errors {
		answer.Errors[i].Message = c.transport.clean(p.Message)
	}
	if len(answer.Data) == 0 || string(answer.Data) == "null" {
		return nil, missing(answer.Errors, "any data")
	}
	if err := json.Unmarshal(answer.Data, out); err != nil {
		return nil, &Error{Kind: pull.ErrTransient, Message: "the answer cannot be read: " + err.Error()}
	}
	return answer.Errors, nil
}

// missing explains why an answer lacks something that it must have.
func missing(ps problems, what string) error {
	if err := ps.err(); err != nil {
		return err
	}
	return &Error{Kind: pull.ErrTransient, Message: "GitHub's answer lacks " + what}
}

// query reads, and takes a partial answer for a failure.
func (c *Client) query(ctx context.Context, document string, variables vars, out any) error {
	ps, err := c.post(ctx, asRead, document, variables, out)
	if err != nil {
		return err
	}
	return ps.err()
}

// queryRepo reads fields of a repository into out.
func (c *Client) queryRepo(ctx context.Context, repo pull.Repo, name, fields string, out any) error {
	var answer struct{ Repository json.RawMessage }
	if err := c.query(ctx, repoQuery(name, fields), repoVars(repo), &answer); err != nil {
		return err
	}
	if string(answer.Repository) == "null" || json.Unmarshal(answer.Repository, out) != nil {
		return missing(nil, "the repository")
	}
	return nil
}

func repoQuery(name, fields string) string {
	return "query " + name + "($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { " + fields + " } }"
}

func (c *Client) mutate(ctx context.Context, document string, input vars, out any) error {
	ps, err := c.post(ctx, asWrite, document, vars{"input": input}, out)
	if err != nil {
		return err
	}
	return ps.err()
}

// page is one page of a GraphQL connection.
type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// items returns a copy of the nodes that is never nil, also of a nil page.
func (p *page[T]) items() []T {
	return convert(p, func(node T) T { return node })
}

// connection describes a list, so that its first page and its later ones ask
// for the same fields.
type connection struct {
	owner, field, arguments, nodes string
}

func (l connection) first(n int) string { return l.selection(fmt.Sprintf("first: %d", n)) }

func (l connection) selection(window string) string {
	return fmt.Sprintf("%s(%s %s) { pageInfo { hasNextPage endCursor } nodes { %s } }", l.field, window, l.arguments, l.nodes)
}

// after asks for the 100 items after a cursor, or the first 100 if it is empty.
func (l connection) after(cursor string) string {
	if cursor == "" {
		return l.first(100)
	}
	return l.selection("first: 100, after: " + literal(cursor))
}

// maxPages and maxItems stop a list that never ends.
const (
	maxPages = 100
	maxItems = 100 * maxPages
)

// readRemaining appends to p the remaining pages of the list l of the node id. If head
// is given, the node is a pull request that must still be at that commit.
func readRemaining[T any](ctx context.Context, c *Client, l connection, id, head string, p *page[T]) error {
	if p == nil {
		return missing(nil, l.field)
	}
	pin := ""
	if head != "" {
		pin = "headRefOid"
	}
	for pages := 1; p.PageInfo.HasNextPage; pages++ {
		if pages == maxPages {
			return &Error{Kind: pull.ErrCutOff, Message: fmt.Sprintf("there are more than %d", len(p.Nodes))}
		}
		var answer struct {
			Node struct {
				HeadRefOid string
				List       *page[T]
			}
		}
		document := fmt.Sprintf("query More($id: ID!) { node(id: $id) { ... on %s { %s list: %s } } }", l.owner, pin, l.after(p.PageInfo.EndCursor))
		if err := c.query(ctx, document, vars{"id": id}, &answer); err != nil {
			return err
		}
		switch next := answer.Node.List; {
		case next == nil:
			return missing(nil, l.field)
		case answer.Node.HeadRefOid != head:
			return headMoved()
		default:
			p.Nodes, p.PageInfo = append(p.Nodes, next.Nodes...), next.PageInfo
		}
	}
	return nil
}

// convert maps a page's nodes to a list that is never nil.
func convert[T, R any](p *page[T], f func(T) R) []R {
	list := []R{}
	if p != nil {
		for _, node := range p.Nodes {
			list = append(list, f(node))
		}
	}
	return list
}

// viewerQuery is repoQuery that also asks for the token's own login.
func viewerQuery(name, fields string) string {
	return strings.Replace(repoQuery(name, fields), "{", "{ viewer { login }", 1)
}
