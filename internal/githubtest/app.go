package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
	"sync"
	"time"
)

// App is a GitHub App. Its JWTs and the expiry that its tokens state go by the
// machine's clock, and not by the server's.
type App struct {
	ID   int64
	Slug string
	// Key is the PEM text of its private key, and Secret signs its webhooks.
	Key, Secret string

	server        *Server
	installations []*Installation
	registration  Registration
	// code is what the manifest flow exchanges, once, for the secrets.
	code string
	// ids stay with a repository through renames and transfers.
	ids      map[*Repo]int64
	archived map[*Repo]bool
	hooks
}

// Installation is an App on one account.
type Installation struct {
	ID int64

	app       *App
	account   string
	repos     []*Repo
	suspended bool
	// accepted is the App's registration when it was installed.
	accepted Registration
	admins   []string
	// budget holds the rate limit that all of its tokens share.
	budget *token
}

// appKey is made once, since that is slow.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// App registers an App, which writes as slug[bot].
func (s *Server) App(slug string) *App {
	defer s.look()()
	key, err := appKey()
	must(s.t, err)
	a := &App{
		ID: s.newID(), Slug: slug, Secret: rand.Text(), server: s, ids: map[*Repo]int64{}, archived: map[*Repo]bool{},
		Key:   string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		hooks: hooks{told: map[*Repo]*toldRepo{}},
	}
	s.apps = append(s.apps, a)
	return a
}

// Install installs the App on an account with 5,000 requests an hour. It reaches
// only the repositories given and added, and its tokens take the account's others for private.
func (a *App) Install(account string, repos ...*Repo) *Installation {
	defer a.server.change()()
	i := &Installation{ID: a.server.newID(), app: a, account: account, accepted: a.registration, budget: &token{limit: 5000}}
	a.installations = append(a.installations, i)
	i.add(repos)
	i.emit("installation", "created", nil, "maintainer", object{})
	return i
}

// Add lets the installation reach more repositories.
func (i *Installation) Add(repos ...*Repo) {
	defer i.app.server.change()()
	i.add(repos)
	i.emit("installation_repositories", "added", nil, "maintainer", object{})
}

func (i *Installation) add(repos []*Repo) {
	for _, r := range repos {
		if i.repos = append(i.repos, r); i.app.ids[r] == 0 {
			i.app.ids[r] = i.app.server.newID()
		}
		// What has happened so far is no event.
		i.app.told[r] = newToldRepo()
		i.changes(r, func(string, string, string, object) {})
	}
}

// Remove takes a repository away from the installation.
func (i *Installation) Remove(r *Repo) {
	defer i.app.server.change()()
	i.remove(r)
}

func (i *Installation) remove(r *Repo) {
	i.repos = slices.DeleteFunc(i.repos, func(other *Repo) bool { return other == r })
	i.emit("installation_repositories", "removed", nil, "maintainer", object{})
}

// Suspend stops the installation's tokens and events, or lets them go on.
func (i *Installation) Suspend(suspended bool) {
	defer i.app.server.change()()
	i.collect()
	action := "unsuspend"
	if i.suspended = suspended; suspended {
		action = "suspend"
	}
	i.emit("installation", action, nil, "maintainer", object{})
}

// Uninstall removes the installation.
func (i *Installation) Uninstall() {
	defer i.app.server.change()()
	i.app.installations = slices.DeleteFunc(i.app.installations, func(other *Installation) bool { return other == i })
	i.emit("installation", "deleted", nil, "maintainer", object{})
}

// Archive archives a repository, or brings it back. The server still accepts writes to it.
func (i *Installation) Archive(r *Repo, archived bool) {
	defer i.app.server.change()()
	action := "unarchived"
	if i.app.archived[r] = archived; archived {
		action = "archived"
	}
	i.emit("repository", action, r, "maintainer", object{})
}

// Rename gives a repository another name. Unlike on GitHub, the old one is not redirected.
func (i *Installation) Rename(r *Repo, name string) {
	defer i.app.server.change()()
	r.rename(r.name.Owner, name)
	i.emit("repository", "renamed", r, "maintainer", object{})
}

// RenameAccount gives the account, and so all its repositories, another name.
func (i *Installation) RenameAccount(account string) {
	defer i.app.server.change()()
	i.account = account
	for _, r := range i.repos {
		r.rename(account, r.name.Name)
	}
	i.emit("organization", "renamed", nil, "maintainer", object{})
}

// Transfer moves a repository to the account of another installation.
func (i *Installation) Transfer(r *Repo, to *Installation) {
	defer i.app.server.change()()
	i.remove(r)
	r.rename(to.account, r.name.Name)
	to.add([]*Repo{r})
	to.emit("repository", "transferred", r, "maintainer", object{})
}

func (r *Repo) rename(owner, name string) {
	s := r.server
	delete(s.repos, strings.ToLower(r.name.String()))
	r.name.Owner, r.name.Name = owner, name
	s.repos[strings.ToLower(r.name.String())] = r
	s.nodes[r.nodeID()] = func(c *call) object { return c.repoNode(r) }
	for _, p := range r.pulls {
		s.nodes[p.nodeID()] = func(c *call) object { return c.pullNode(p) }
	}
}

// SetRateLimit gives the installation n REST requests and n GraphQL points an hour, from now.
func (i *Installation) SetRateLimit(n int) {
	defer i.app.server.look()()
	i.budget.limit, i.budget.reset = n, time.Time{}
}

// reaches reports whether an installation token may see a repository.
func (t *token) reaches(r *Repo) bool {
	i := t.installation
	if !strings.EqualFold(r.name.Owner, i.account) {
		return !r.settings.Hidden
	}
	return slices.Contains(i.repos, r) && (t.repos == nil || slices.Contains(t.repos, r))
}

// revoked reports whether a token's installation is gone or suspended.
func (t *token) revoked() bool {
	i := t.installation
	return i != nil && (i.suspended || !slices.Contains(i.app.installations, i))
}
