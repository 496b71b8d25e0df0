package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// App makes the requests that a GitHub App makes in its own name.
type App struct{ client *Client }

// NewApp returns the App with that id and private key, which is PEM text. Of
// opts, the token is not used.
func NewApp(opts Options, id int64, key string) (*App, error) {
	// Some stores of secrets hold only one line.
	private, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(strings.ReplaceAll(strings.Trim(key, "\ufeff \r\n"), `\n`, "\n")))
	if err != nil {
		return nil, errors.New("the App's key is no RSA private key: give the whole text of the .pem file that GitHub made")
	}
	opts.TokenSource = func(context.Context) (string, error) {
		// GitHub refuses a token from the future, so this allows for a clock that is ahead.
		issued := time.Now().Add(-time.Minute)
		return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: strconv.FormatInt(id, 10), IssuedAt: jwt.NewNumericDate(issued), ExpiresAt: jwt.NewNumericDate(issued.Add(9 * time.Minute)),
		}).SignedString(private)
	}
	client, err := New(opts)
	return &App{client}, err
}

// appFailed is [failed] for a request in the App's own name.
func appFailed(err error, operation string) error {
	if e := answerOf(err); IsUnauthorized(err) || e.says("integration not found") {
		e.Remedy = "check that REGATE_APP_ID and REGATE_APP_KEY are of the same App, that the key has not been deleted, and this machine's clock"
	}
	return failed(err, operation, "")
}

// Login returns the account that the App writes as.
func (a *App) Login(ctx context.Context) (string, error) {
	app, err := result(a.client.api.Apps.Get(ctx, ""))
	return app.GetSlug() + "[bot]", appFailed(err, "read the App")
}

// Installation is the App on one organisation or user.
type Installation struct {
	ID        int64
	Account   string
	Suspended bool
}

func installationOf(i *gh.Installation) Installation {
	return Installation{ID: i.GetID(), Account: i.GetAccount().GetLogin(), Suspended: !i.GetSuspendedAt().IsZero()}
}

// Installations lists all of the App's installations.
func (a *App) Installations(ctx context.Context) (all []Installation, err error) {
	found, err := listAll(maxInstalled, func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return a.client.api.Apps.ListInstallations(ctx, &page)
	})
	for _, i := range found {
		all = append(all, installationOf(i))
	}
	return all, appFailed(err, "list the App's installations")
}

// Installation reads one. It fails with pull.ErrNotFound once the App has been uninstalled.
func (a *App) Installation(ctx context.Context, id int64) (Installation, error) {
	found, err := result(a.client.api.Apps.GetInstallation(ctx, id))
	return installationOf(found), appFailed(err, fmt.Sprint("read the installation ", id))
}

// Token makes an installation token for those repositories. With none, it is for
// all of them, but can read only their metadata.
func (a *App) Token(ctx context.Context, installation int64, repositories []int64) (token string, expires time.Time, err error) {
	options := &gh.InstallationTokenOptions{RepositoryIDs: repositories}
	if len(repositories) == 0 {
		options.Permissions = &gh.InstallationPermissions{Metadata: new("read")}
	}
	ctx = context.WithValue(ctx, requestKindKey{}, asRead) // it is safe to repeat, and needs no pacing
	made, err := result(a.client.api.Apps.CreateInstallationToken(ctx, installation, options))
	return made.GetToken(), made.GetExpiresAt().Time, appFailed(err, fmt.Sprint("get a token of the installation ", installation))
}

// Delivery is one attempt to deliver a webhook.
type Delivery struct {
	ID int64
	// GUID is the same for all attempts at one event.
	GUID, Event string
	At          time.Time
	Failed      bool
	// Status is that of the answer, or 0 if there was none.
	Status int
	// Installation and Repository are ids, or 0.
	Installation, Repository int64
}

// Deliveries lists the attempts since a time, newest first. whole is false if there are more than limit.
func (a *App) Deliveries(ctx context.Context, since time.Time, limit int) (all []Delivery, whole bool, err error) {
	for page := (gh.ListCursorOptions{PerPage: 100}); len(all) < limit; {
		found, resp, err := a.client.api.Apps.ListHookDeliveries(ctx, &page)
		if err != nil {
			return nil, false, appFailed(restError(err), "list the App's webhook deliveries")
		}
		for _, d := range found {
			if d.GetDeliveredAt().Before(since) {
				return all, true, nil
			}
			all = append(all, Delivery{
				ID: d.GetID(), GUID: d.GetGUID(), Event: d.GetEvent(), At: d.GetDeliveredAt().Time, Failed: d.GetStatusCode()/100 != 2,
				Status: d.GetStatusCode(), Installation: d.GetInstallationID(), Repository: d.GetRepositoryID(),
			})
		}
		if page.Cursor = resp.Cursor; page.Cursor == "" {
			return all, true, nil
		}
	}
	return all, false, nil
}

// Redeliver has GitHub send a webhook again.
func (a *App) Redeliver(ctx context.Context, delivery int64) error {
	return appFailed(errorOf(a.client.api.Apps.RedeliverHookDelivery(ctx, delivery)), "ask for a webhook again")
}

// maxInstalled bounds the installations of an App, and the repositories of one.
const maxInstalled = 100_000

// InstalledRepository is a repository that an installation reaches.
type InstalledRepository struct {
	ID       int64
	Repo     pull.Repo
	Archived bool
	// Open counts its open issues and pull requests together.
	Open     int
	PushedAt time.Time
}

// InstalledRepositories lists the repositories of the Client's installation token.
func (c *Client) InstalledRepositories(ctx context.Context) (all []InstalledRepository, err error) {
	found, err := listAll(maxInstalled, func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		list, resp, err := c.api.Apps.ListRepos(ctx, &page)
		return cmp.Or(list, &gh.ListRepositories{}).Repositories, resp, err
	})
	for _, r := range found {
		all = append(all, InstalledRepository{
			ID: r.GetID(), Repo: pull.Repo{Owner: r.GetOwner().GetLogin(), Name: r.GetName()},
			Archived: r.GetArchived() || r.GetDisabled(), Open: r.GetOpenIssuesCount(), PushedAt: r.GetPushedAt().Time,
		})
	}
	return all, failed(err, "list the installation's repositories", "")
}
