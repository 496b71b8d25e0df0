package githubtest

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// byAnyone stands in place of the permission of a route that takes no credentials.
const byAnyone = "anyone"

func init() {
	routes = append(routes,
		route{"POST", "/app-manifests/{code}/conversions", byAnyone, (*call).convertManifest},
		route{"GET", "/app/hook/config", byApp, (*call).getHookConfig},
	)
}

// Registration is what an App's owner has set on GitHub. The stand-in reports it,
// and sends events and makes tokens whatever it says.
type Registration struct {
	Name        string
	URL         string
	Public      bool
	RedirectURL string   `json:"redirect_url"`
	Callbacks   []string `json:"callback_urls"`
	Hook        struct {
		URL string
	} `json:"hook_attributes"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// Register changes the App's registration. Its installations keep what they have accepted.
func (a *App) Register(change func(*Registration)) {
	defer a.server.look()()
	r := &a.registration
	r.Permissions, r.Events = maps.Clone(r.Permissions), slices.Clone(r.Events)
	change(r)
}

// Apps returns the Apps, oldest first.
func (s *Server) Apps() []*App {
	defer s.look()()
	return append([]*App{}, s.apps...)
}

// eventPermissions has the permission that each event needs. A manifest may name no other event.
var eventPermissions = map[string]string{
	"pull_request": "pull_requests", "pull_request_review": "pull_requests", "pull_request_review_comment": "pull_requests",
	"pull_request_review_thread": "pull_requests", "status": "statuses", "check_run": "checks", "check_suite": "checks",
	"workflow_run": "actions", "push": "contents", "issues": "issues", "issue_comment": "issues", "merge_group": "merge_queues",
	"repository": "metadata", "member": "members", "membership": "members", "team": "members", "organization": "members",
	"branch_protection_rule": "administration", "repository_ruleset": "administration",
}

var manifestFormPath = regexp.MustCompile(`^(/organizations/[^/]+)?/settings/apps/new$`)

// serveManifestForm is GitHub's page for a new App, with an owner who confirms at once.
func (s *Server) serveManifestForm(w http.ResponseWriter, req *http.Request) {
	var r Registration
	if err := json.Unmarshal([]byte(req.PostFormValue("manifest")), &r); err != nil || r.URL == "" || r.Hook.URL == "" || len(r.Name) > 34 {
		http.Error(w, "Invalid GitHub App configuration", http.StatusUnprocessableEntity)
		return
	}
	for _, event := range r.Events {
		if r.Permissions[eventPermissions[event]] == "" {
			http.Error(w, "Default events are not supported by permissions: "+event, http.StatusUnprocessableEntity)
			return
		}
	}
	app := s.App(strings.ToLower(strings.ReplaceAll(r.Name, " ", "-")))
	defer s.look()()
	app.registration, app.code = r, rand.Text()
	http.Redirect(w, req, r.RedirectURL+"?"+url.Values{"code": {app.code}, "state": {req.URL.Query().Get("state")}}.Encode(), http.StatusFound)
}

func (c *call) convertManifest() reply {
	for _, app := range c.apps {
		if app.code != "" && app.code == c.params["code"] {
			c.app, app.code = app, ""
			o := c.getApp().body.(object)
			o["pem"], o["webhook_secret"], o["client_id"], o["client_secret"] = app.Key, app.Secret, "Iv23"+rand.Text(), rand.Text()
			return reply{http.StatusCreated, o}
		}
	}
	return notFound()
}

func (c *call) getHookConfig() reply {
	if c.app.registration.Hook.URL == "" {
		return notFound()
	}
	return reply{http.StatusOK, object{"url": c.app.registration.Hook.URL, "content_type": "json", "insecure_ssl": "0", "secret": "********"}}
}

// addGrants adds the permissions and events to an App's or an installation's JSON.
func (r Registration) addGrants(o object) object {
	permissions := object{}
	for name, level := range r.Permissions {
		permissions[name] = level
	}
	o["permissions"], o["events"] = permissions, append([]string{}, r.Events...)
	return o
}
