//go:build !noserver

// Package signin signs people in with GitHub, and knows what GitHub lets each of them see.
package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
)

// CallbackPath is where GitHub sends the browser back to.
const CallbackPath = "/auth/callback"

const (
	sessionCookie = "regate-session"
	attemptCookie = "regate-sign-in"
	// sessionLife is that of GitHub's user tokens, and attemptLife that of its codes.
	sessionLife = 8 * time.Hour
	attemptLife = 10 * time.Minute
	// githubTimeout bounds the exchange of a code, and one reading of a person's access.
	githubTimeout = 45 * time.Second
	keptViewers   = 512
)

var (
	// ErrSignedOut is the error of a request with no session that is still good.
	ErrSignedOut = errors.New("nobody is signed in")
	// ErrAttempt is the error of a sign-in that the person can simply start again.
	ErrAttempt = errors.New("the sign-in did not complete")
)

// Options configure a [Service].
type Options struct {
	// URL is the address under which people reach the server, with no path.
	URL                    string
	ClientID, ClientSecret string
	// WebURL is the root of GitHub's own pages. It follows from the API's address unless set.
	WebURL string
	// GitHub is for the clients that act as a person. Its token is not used.
	GitHub github.Options
	Now    func() time.Time
}

// Service signs people in and out. Sessions are in the database, so any replica serves any of them.
type Service struct {
	options Options
	db      *database.DB
	oauth   oauth2.Config
	secure  bool
	viewers *lru.Cache[string, *Viewer]
	reading singleflight.Group
}

// New checks the options.
func New(db *database.DB, options Options) (*Service, error) {
	options.URL = strings.TrimRight(options.URL, "/")
	address, err := url.Parse(options.URL)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") || options.URL != address.Scheme+"://"+address.Host {
		return nil, errors.New("the pages need the server's public address, with no path: set --url or REGATE_URL, as in https://regate.example.com")
	}
	if options.ClientID == "" || options.ClientSecret == "" {
		return nil, errors.New("sign-in needs both REGATE_CLIENT_ID and REGATE_CLIENT_SECRET, from the App's settings; set neither to turn the pages off")
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	web := strings.TrimRight(cmp.Or(options.WebURL, options.GitHub.WebURL()), "/")
	viewers, _ := lru.New[string, *Viewer](keptViewers) // it fails only for a size below 1
	return &Service{options: options, db: db, secure: address.Scheme == "https", viewers: viewers, oauth: oauth2.Config{
		ClientID: options.ClientID, ClientSecret: options.ClientSecret, RedirectURL: options.URL + CallbackPath,
		Endpoint: oauth2.Endpoint{AuthURL: web + "/login/oauth/authorize", TokenURL: web + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams},
	}}, nil
}

// Start returns GitHub's page for signing in. next is the page to end on.
func (s *Service) Start(w http.ResponseWriter, next string) string {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	s.setCookie(w, attemptCookie, url.Values{"state": {state}, "verifier": {verifier}, "next": {localPath(next)}}.Encode(), attemptLife)
	return s.oauth.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

// Finish answers GitHub's callback with a new session, and returns the page to go on to.
func (s *Service) Finish(w http.ResponseWriter, r *http.Request) (next string, err error) {
	attempt, _ := url.ParseQuery(s.cookie(r, attemptCookie)) // a damaged one has no state
	s.setCookie(w, attemptCookie, "", -time.Second)
	state, next := attempt.Get("state"), localPath(attempt.Get("next"))
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(r.FormValue("state"))) != 1 {
		return next, fmt.Errorf("%w: it was started in another browser or tab, or over ten minutes ago, or cookies are blocked", ErrAttempt)
	}
	if r.FormValue("error") == "access_denied" {
		return next, fmt.Errorf("%w: it was cancelled on GitHub", ErrAttempt)
	}
	ctx, cancel := context.WithTimeout(r.Context(), githubTimeout)
	defer cancel()
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: s.options.GitHub.Transport})
	token, err := s.oauth.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		return next, fmt.Errorf("%w: GitHub answered %s. If that happens again, the operator should check the App's client secret, and that its callback address is %s",
			ErrAttempt, refusal.ErrorCode, s.oauth.RedirectURL)
	} else if err != nil {
		return next, fmt.Errorf("%w: GitHub is not answering properly", ErrAttempt)
	}
	secret, err := s.createSession(ctx, token.AccessToken)
	if err == nil {
		s.setCookie(w, sessionCookie, secret, sessionLife)
	}
	return next, err
}

// SignOut ends the request's session, on every replica.
func (s *Service) SignOut(w http.ResponseWriter, r *http.Request) error {
	s.setCookie(w, sessionCookie, "", -time.Second)
	return s.deleteSession(r.Context(), s.cookie(r, sessionCookie))
}

// localPath returns a path of this server, so that a sign-in cannot end on another site.
func localPath(path string) string {
	if _, err := url.ParseRequestURI(path); err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return "/"
	}
	return path
}

// cookieName has the prefix with which browsers keep neighbouring hosts from setting the cookie.
func (s *Service) cookieName(name string) string {
	if s.secure {
		return "__Host-" + name
	}
	return name
}

func (s *Service) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: s.secure, SameSite: http.SameSiteLaxMode,
	})
}

func (s *Service) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}
