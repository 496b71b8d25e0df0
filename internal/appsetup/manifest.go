// Package appsetup creates the server's GitHub App, and says what that App needs.
package appsetup

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// Permission is one that the App needs.
type Permission struct {
	// Name is as the API spells it, and Level is read or write.
	Name, Level string
	// Without says what fails without it.
	Without string
	// Optional marks one that not every set-up uses.
	Optional bool
	// Events are those that the server follows and that this permission allows.
	Events []string
}

// Permissions are all that the App is given. GitHub sends the events of
// installations to every App, and refuses a manifest that names them.
var Permissions = []Permission{
	{Name: "metadata", Level: "read", Without: "no repository can be read", Events: []string{"repository"}},
	{Name: "contents", Level: "write", Without: "no policy is read, and nothing is merged", Events: []string{"push"}},
	{Name: "pull_requests", Level: "write", Without: "no pull request is judged",
		Events: []string{"pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread"}},
	{Name: "statuses", Level: "write", Without: "no status is posted", Events: []string{"status"}},
	{Name: "checks", Level: "read", Without: "CI's results are unknown", Events: []string{"check_run", "check_suite"}},
	{Name: "actions", Level: "read", Without: "workflow runs and their reports are unknown", Events: []string{"workflow_run"}},
	{Name: "issues", Level: "write", Without: "commands in comments go unheard", Events: []string{"issue_comment"}},
	{Name: "workflows", Level: "write", Without: "a change to a workflow may not be merged", Optional: true},
	{Name: "merge_queues", Level: "read", Without: "GitHub's merge queue gets no status", Optional: true, Events: []string{"merge_group"}},
	{Name: "members", Level: "read", Without: "a policy that names a team holds every pull request", Optional: true, Events: []string{"member", "membership", "organization", "team"}},
}

// WebhookPath is where the server takes events.
const WebhookPath = "/webhook"

// callbackPath is where the server's pages take people back after they have signed in.
const callbackPath = "/auth/callback"

// maxName is GitHub's limit on an App's name.
const maxName = 34

// Options describe the App to create.
type Options struct {
	// URL is the server's public address.
	URL string
	// Organization owns the App. If it is empty, whoever confirms on GitHub does.
	Organization string
	// Name is only a proposal, which GitHub's page lets them change.
	Name string
	// Public lets other accounts install the App.
	Public bool
}

var (
	loginForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	hostForm  = regexp.MustCompile(`^[A-Za-z0-9._:-]+$`)
)

// Complete checks the options, and fills in their defaults.
func (o *Options) Complete() error {
	address, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(o.URL), "/"), WebhookPath))
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || !hostForm.MatchString(address.Hostname()) ||
		address.String() != address.Scheme+"://"+address.Host {
		return errors.New("--url must be the server's public address with no path, as in https://regate.example.com")
	}
	if ip, _ := netip.ParseAddr(address.Hostname()); ip.IsLoopback() || ip.IsUnspecified() || strings.EqualFold(address.Hostname(), "localhost") {
		return fmt.Errorf("GitHub cannot send webhooks to %s; give --url the address of the proxy or tunnel in front of the server", address.Host)
	}
	if o.Organization != "" && !loginForm.MatchString(o.Organization) {
		return errors.New("--org must be an organisation's login alone, as in acme")
	}
	if len([]rune(o.Name)) > maxName {
		return fmt.Errorf("--name must have at most %d characters", maxName)
	}
	name := strings.TrimSuffix("regate-"+o.Organization, "-")
	o.URL, o.Name = address.String(), cmp.Or(o.Name, name[:min(len(name), maxName)])
	return nil
}

// manifest is what GitHub makes the App from. It then sends the browser to redirect.
func (o Options) manifest(redirect string) map[string]any {
	permissions, events := map[string]string{}, []string{}
	for _, p := range Permissions {
		permissions[p.Name], events = p.Level, append(events, p.Events...)
	}
	return map[string]any{
		"name": o.Name, "description": "Decides by policy whether a pull request merges, waits or is closed.", "public": o.Public,
		"url": o.URL, "hook_attributes": map[string]any{"url": o.URL + WebhookPath, "active": true},
		"callback_urls": []string{o.URL + callbackPath}, "redirect_url": redirect,
		"default_permissions": permissions, "default_events": events,
	}
}

// formPath is the page of GitHub's that takes the manifest.
func (o Options) formPath() string {
	if o.Organization == "" {
		return "/settings/apps/new"
	}
	return "/organizations/" + o.Organization + "/settings/apps/new"
}
