package githubtest

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// Actions is the account of GITHUB_TOKEN.
	Actions = "github-actions[bot]"
	webFlow = "web-flow"
)

type token struct {
	login string
	// grants is nil for a user's token, which has that user's role instead.
	grants []string
	// scopes are those of a user's token, beside repo and workflow.
	scopes  []string
	expires time.Time
	// limit is the requests an hour, for REST and for GraphQL each.
	limit int
	used  map[string]int
	reset time.Time
	// userOf is the App that a user's token came from, by signing in.
	userOf *App
	// installation is set for a token that an App made, and repos if it was narrowed.
	installation *Installation
	repos        []*Repo
}

var everyGrant = []string{"actions: write", "checks: write", "contents: write", "issues: write", "pull-requests: write", "statuses: write"}

// ActionsToken returns a GITHUB_TOKEN with permissions such as "contents: read",
// or with all that a workflow can grant if none is named. It has 1,000 requests
// an hour, and its pushes start no CI.
func (s *Server) ActionsToken(permissions ...string) string {
	for _, p := range permissions {
		if name, _, _ := strings.Cut(p, ":"); !slices.Contains(everyGrant, name+": write") {
			s.t.Fatalf("githubtest: a workflow cannot grant %q", p)
		}
	}
	if len(permissions) == 0 {
		permissions = everyGrant
	}
	return s.issue("ghs_", &token{login: Actions, grants: permissions, limit: 1000})
}

// AppToken returns an installation token of the account slug[bot]. With no
// permission named it has all, "workflows: write" and "members: read" included.
func (s *Server) AppToken(slug string, permissions ...string) string {
	if len(permissions) == 0 {
		permissions = append([]string{"workflows: write", "members: read"}, everyGrant...)
	}
	return s.issue("ghs_1234_eyJhbGciOiJub25lIn0.", &token{login: slug + "[bot]", grants: permissions, limit: 5000})
}

// UserToken returns a classic personal token, which can do what its owner's role
// allows. It sees teams only if the scopes include "read:org".
func (s *Server) UserToken(login string, scopes ...string) string {
	return s.issue("ghp_", &token{login: login, scopes: scopes, limit: 5000})
}

func (s *Server) issue(prefix string, t *token) string {
	defer s.look()()
	secret := fmt.Sprint(prefix, "standin", s.newID())
	s.tokens[secret] = t
	return secret
}

// Expire makes a token answer 401 from a time on. None expires by itself, so
// that a test can move the clock by days.
func (s *Server) Expire(token string, at time.Time) {
	defer s.look()()
	s.tokens[token].expires = at
}

// SetRateLimit gives a token n REST requests and n GraphQL points an hour, from now.
func (s *Server) SetRateLimit(token string, n int) {
	defer s.look()()
	s.tokens[token].limit, s.tokens[token].reset = n, time.Time{}
}

// spend charges a request to the hour's limit, and reports whether it is allowed.
func (t *token) spend(resource string, cost int, now time.Time, header http.Header) bool {
	if t.installation != nil {
		t = t.installation.budget
	}
	if !now.Before(t.reset) {
		t.used, t.reset = map[string]int{}, now.Truncate(time.Second).Add(time.Hour)
	}
	allowed := t.used[resource] < t.limit
	t.used[resource] = min(t.used[resource]+cost, t.limit)
	header.Set("X-RateLimit-Limit", strconv.Itoa(t.limit))
	header.Set("X-RateLimit-Used", strconv.Itoa(t.used[resource]))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(t.limit-t.used[resource]))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(t.reset.Unix(), 10))
	header.Set("X-RateLimit-Resource", resource)
	return allowed
}

// can reports whether the token has a permission such as "contents: read". Every
// repository is as strict as a private one.
func (t *token) can(r *Repo, permission string) bool {
	name, level, _ := strings.Cut(permission, ": ")
	if t.grants == nil && name == "members" {
		return slices.Contains(t.scopes, "read:org")
	}
	if t.grants == nil {
		return level == "read" || r.canWrite(t.login)
	}
	return name == "metadata" || slices.Contains(t.grants, permission) || slices.Contains(t.grants, name+": write")
}

func (t *token) sees(r *Repo) bool {
	if r != nil && t.installation != nil {
		return t.reaches(r)
	}
	return r != nil && (!r.settings.Hidden || r.roles[t.login] != "")
}

func (t *token) denial() string {
	if t.grants == nil {
		return "Resource not accessible by personal access token"
	}
	return "Resource not accessible by integration"
}

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

func userID(login string) int64 {
	known := map[string]int64{"dependabot[bot]": 49699333, "renovate[bot]": 29139614, Actions: 41898282, webFlow: 19864447, "ghost": 10137}
	if id := known[login]; id != 0 {
		return id
	}
	return int64(crc32.ChecksumIEEE([]byte(login)))
}
