package github

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// people lists the logins whose permission may matter. An App is no
// collaborator, and has none.
func people(s inputs.Snapshot) []string {
	logins := []string{s.PullRequest.User.Login}
	for _, c := range s.Commits {
		logins = append(logins, c.Author.Login, c.Committer.Login)
	}
	for _, r := range s.Reviews {
		logins = append(logins, r.User.Login, r.EditedBy)
	}
	for _, c := range s.Comments {
		logins = append(logins, c.User.Login, c.EditedBy)
	}
	for _, e := range s.Timeline {
		if !slices.Contains(requestEvents, e.Event) {
			logins = append(logins, e.Actor.Login)
		}
	}
	slices.Sort(logins)
	return slices.DeleteFunc(slices.Compact(logins), func(login string) bool { return !isPerson(login) })
}

// requestEvents count whatever the permission of their actor, so that is not read.
var requestEvents = []string{"review_requested", "review_request_removed", "assigned", "unassigned"}

func isPerson(login string) bool {
	return login != "" && login != webFlow && login != "ghost" && !strings.HasSuffix(login, "[bot]")
}

// permission is a login's role, or why it is not known.
type permission struct {
	role string
	err  error
}

var roles = []string{"admin", "maintain", "write", "triage", "read", "none"}

// permissions looks logins up a hundred at a time, and asks REST about each one
// that GraphQL does not settle. GraphQL shows collaborators only to some tokens,
// and silently leaves out access that comes through a team. So in an
// organisation it can prove that someone may write, but never that they may not.
func (c *Client) permissions(ctx context.Context, repo pull.Repo, inOrganization bool, logins []string) (map[string]permission, error) {
	slices.Sort(logins)
	logins = slices.Compact(logins)
	found := map[string]permission{}
	for batch := range slices.Chunk(logins, 100) {
		if inOrganization && len(batch) <= 2 {
			break // the query would seldom save a request, and would cost a round trip
		}
		if err := c.collaborators(ctx, repo, batch, found); isFatal(err) {
			return nil, err
		}
	}
	if inOrganization {
		maps.DeleteFunc(found, func(_ string, p permission) bool { return !pull.CanWrite(p.role) })
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, login := range slices.DeleteFunc(logins, func(login string) bool { return found[login].role != "" }) {
		group.Go(func() error {
			role, err := c.role(ctx, repo, login)
			if isFatal(err) {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			found[login] = permission{role, failed(err, "read the permission of "+login, "metadata: read")}
			return nil
		})
	}
	return found, group.Wait()
}

func (c *Client) collaborators(ctx context.Context, repo pull.Repo, logins []string, found map[string]permission) error {
	var fields strings.Builder
	for i, login := range logins {
		fmt.Fprintf(&fields, "u%d: collaborators(login: %s, first: 1) { edges { permission node { login } } }\n", i, literal(login))
	}
	var answer struct {
		Repository map[string]*struct {
			Edges []struct {
				Permission string
				Node       struct{ Login string }
			}
		}
	}
	ps, err := c.post(ctx, asRead, repoQuery("Permissions", fields.String()), repoVars(repo), &answer)
	for i, login := range logins {
		alias := fmt.Sprint("u", i)
		switch list := answer.Repository[alias]; {
		case err != nil || list == nil || len(ps.under("repository", alias)) > 0:
		case list.Edges == nil:
		case len(list.Edges) == 0:
			found[login] = permission{role: "none"}
		case strings.EqualFold(list.Edges[0].Node.Login, login):
			if role := strings.ToLower(list.Edges[0].Permission); slices.Contains(roles, role) {
				found[login] = permission{role: role}
			}
		}
	}
	return err
}

func (c *Client) role(ctx context.Context, repo pull.Repo, login string) (string, error) {
	switch answer, err := result(c.api.Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, url.PathEscape(login))); {
	case answerOf(err).says("is not a user"):
		return "none", nil
	case err != nil:
		return "", err
	case slices.Contains(roles, answer.GetUser().GetRoleName()):
		return answer.GetUser().GetRoleName(), nil
	case slices.Contains(roles, answer.GetPermission()):
		return answer.GetPermission(), nil // what a custom role is built on
	}
	return "", missing(nil, "a permission")
}
