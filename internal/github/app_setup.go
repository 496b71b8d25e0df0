package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// This file creates an App, and reads how one is set up.

// CreatedApp is a new App, with the secrets that GitHub gives only once.
type CreatedApp struct {
	ID               int64
	Slug, InstallURL string
	// Key is PEM text.
	Key, WebhookSecret, ClientID, ClientSecret string
}

// ConvertManifest ends the manifest flow. The code is its only credential, so no error quotes it.
func ConvertManifest(ctx context.Context, opts Options, code string) (CreatedApp, error) {
	api, _, err := opts.endpoints()
	if err != nil {
		return CreatedApp{}, err
	}
	if code == "" {
		return CreatedApp{}, errors.New("GitHub sent the browser back with no code")
	}
	client := gh.NewClient(&http.Client{Transport: opts.Transport, CheckRedirect: keepMethod})
	client.BaseURL, client.UserAgent = api, "regate"
	app, resp, err := client.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	switch failure, isNetwork := errors.AsType[*url.Error](err); {
	case err == nil:
		return CreatedApp{
			ID: app.GetID(), Slug: app.GetSlug(), InstallURL: app.GetHTMLURL() + "/installations/new",
			Key: app.GetPEM(), WebhookSecret: app.GetWebhookSecret(), ClientID: app.GetClientID(), ClientSecret: app.GetClientSecret(),
		}, nil
	case isNetwork:
		return CreatedApp{}, fmt.Errorf("fetch the App's secrets from %s: %w", api.Host, failure.Err)
	case resp == nil:
		return CreatedApp{}, fmt.Errorf("fetch the App's secrets from %s: %w", api.Host, err)
	case resp.StatusCode == http.StatusNotFound:
		return CreatedApp{}, errors.New("GitHub does not know the code, which works once and for an hour; if that lasts, delete the App in its settings and start again")
	}
	return CreatedApp{}, fmt.Errorf("fetch the App's secrets: GitHub answered %s", resp.Status)
}

// Grants are what an App asks for, or what an installation has accepted.
type Grants struct {
	// Permissions map a name, such as pull_requests, to read or write.
	Permissions map[string]string
	Events      []string
}

// AppSetup is how an App is registered.
type AppSetup struct {
	Slug, Owner string
	Grants
	// HookURL is empty if the App has no webhook.
	HookURL, HookContentType string
	HookHasSecret            bool
	HookSkipsTLSCheck        bool
	Installations            []InstallationSetup
}

// InstallationSetup is an installation with what it has accepted.
type InstallationSetup struct {
	Installation
	Grants
}

// registration is an App or an installation. go-github's types lack newer permissions, such as merge_queues.
type registration struct {
	gh.Installation
	Slug        string
	Owner       gh.User
	Permissions map[string]string `json:"permissions"`
}

// ReadSetup reads the App's registration, its webhook and its installations.
func (a *App) ReadSetup(ctx context.Context) (*AppSetup, error) {
	var app registration
	if _, err := a.client.request(ctx, http.MethodGet, "app", nil, &app); err != nil {
		return nil, appFailed(err, "read the App")
	}
	setup := &AppSetup{Slug: app.Slug, Owner: app.Owner.GetLogin(), Grants: Grants{app.Permissions, app.Events}}
	var hook struct {
		URL, Secret string
		ContentType string `json:"content_type"`
		// InsecureSSL is a string or a number.
		InsecureSSL any `json:"insecure_ssl"`
	}
	_, err := a.client.request(ctx, http.MethodGet, "app/hook/config", nil, &hook)
	if err = appFailed(err, "read the App's webhook"); err != nil && !errors.Is(err, pull.ErrNotFound) {
		return nil, err
	}
	setup.HookURL, setup.HookContentType = hook.URL, hook.ContentType
	setup.HookHasSecret, setup.HookSkipsTLSCheck = hook.Secret != "", fmt.Sprint(hook.InsecureSSL) == "1"
	found, err := listAll(maxInstalled, func(page gh.ListOptions) (list []*registration, resp *gh.Response, err error) {
		path := fmt.Sprintf("app/installations?per_page=%d&page=%d", page.PerPage, page.Page)
		resp, err = a.client.request(ctx, http.MethodGet, path, nil, &list)
		return list, resp, err
	})
	for _, i := range found {
		setup.Installations = append(setup.Installations, InstallationSetup{installationOf(&i.Installation), Grants{i.Permissions, i.Events}})
	}
	return setup, appFailed(err, "list the App's installations")
}
