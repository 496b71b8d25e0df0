package github

import (
	"cmp"
	"context"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// maxViewerItems bounds each list that is read about a signed-in person.
const maxViewerItems = 50_000

// Viewer is the person behind an App's user token, and what GitHub lets them see.
type Viewer struct {
	Login string
	// Repositories are those of the App's installations in which they have a role.
	Repositories []ViewerRepository
	// Teams are theirs and those teams' parents, as org/team.
	Teams []string
	// Administers lists the accounts with an installation that they own.
	Administers []string
}

// ViewerRepository is a repository that a person can see.
type ViewerRepository struct {
	Name     string
	CanWrite bool
}

func viewerRepository(r *gh.Repository) ViewerRepository {
	return ViewerRepository{Name: r.GetFullName(), CanWrite: r.Permissions["push"]}
}

// Viewer reads who the client's user token belongs to.
func (c *Client) Viewer(ctx context.Context) (Viewer, error) {
	user, err := result(c.api.Users.Get(ctx, ""))
	if err != nil {
		return Viewer{}, err
	}
	viewer := Viewer{Login: user.GetLogin()}
	installations, err := listAll(maxViewerItems, func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return c.api.Apps.ListUserInstallations(ctx, &page)
	})
	if err != nil {
		return Viewer{}, err
	}
	for _, installation := range installations {
		if err := c.addInstallation(ctx, &viewer, installation); err != nil {
			return Viewer{}, err
		}
	}
	teams, err := listAll(maxViewerItems, func(page gh.ListOptions) ([]*gh.Team, *gh.Response, error) {
		return c.api.Teams.ListUserTeams(ctx, &page)
	})
	for _, team := range teams {
		for member := team; member != nil; member = member.Parent {
			viewer.Teams = append(viewer.Teams, team.GetOrganization().GetLogin()+"/"+member.GetSlug())
		}
	}
	return viewer, ignoreRefusal(err)
}

// addInstallation grants nothing where GitHub refuses, as it does for a
// suspended installation or a missing single sign-on.
func (c *Client) addInstallation(ctx context.Context, viewer *Viewer, installation *gh.Installation) error {
	repositories, err := listAll(maxViewerItems, func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		list, resp, err := c.api.Apps.ListUserRepos(ctx, installation.GetID(), &page)
		return cmp.Or(list, &gh.ListRepositories{}).Repositories, resp, err
	})
	if err != nil {
		return ignoreRefusal(err)
	}
	for _, repository := range repositories {
		viewer.Repositories = append(viewer.Repositories, viewerRepository(repository))
	}
	account := installation.GetAccount().GetLogin()
	isAdmin := strings.EqualFold(account, viewer.Login)
	if installation.GetTargetType() == "Organization" {
		var membership *gh.Membership
		membership, err = result(c.api.Organizations.GetOrgMembership(ctx, "", account))
		isAdmin = membership.GetState() == "active" && membership.GetRole() == "admin"
	}
	if isAdmin {
		viewer.Administers = append(viewer.Administers, account)
	}
	return ignoreRefusal(err)
}

// ViewerRepository reports whether the token's user can see a repository under
// this very name. It finds the public ones, which [Client.Viewer] does not list.
func (c *Client) ViewerRepository(ctx context.Context, repo pull.Repo) (_ ViewerRepository, visible bool, err error) {
	found, err := result(c.api.Repositories.Get(ctx, repo.Owner, repo.Name))
	if err != nil || !strings.EqualFold(found.GetFullName(), repo.String()) {
		return ViewerRepository{}, false, ignoreRefusal(err)
	}
	return viewerRepository(found), true, nil
}

func ignoreRefusal(err error) error {
	if IsPermanentRefusal(err) {
		return nil
	}
	return err
}
