package githubtest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"time"
)

// Person is an account that can sign in. Note is shown beside it.
type Person struct{ Login, Note string }

// SignIn is GitHub's web flow, by which people sign in to an App. It asks for no password.
type SignIn struct {
	// URL stands for https://github.com.
	URL                    string
	ClientID, ClientSecret string

	app      *App
	callback string
	people   []Person
	codes    map[string]signInCode
}

type signInCode struct {
	login, challenge string
	expires          time.Time
}

// SignIn starts the App's web flow, with its one callback address. It insists on
// state and PKCE, which GitHub only recommends.
func (a *App) SignIn(callback string, people ...Person) *SignIn {
	s := &SignIn{ClientID: "Iv23" + rand.Text(), ClientSecret: rand.Text(), app: a, callback: callback, people: people, codes: map[string]signInCode{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login/oauth/authorize", s.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", s.exchange)
	web := httptest.NewServer(mux)
	a.server.t.Cleanup(web.Close)
	s.URL = web.URL
	return s
}

// Revoke ends a person's tokens, as when they revoke the App's authorisation.
func (s *SignIn) Revoke(login string) {
	defer s.app.server.look()()
	for secret, t := range s.app.server.tokens {
		if t.userOf == s.app && t.login == login {
			delete(s.app.server.tokens, secret)
		}
	}
}

var accountChooser = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to the stand-in</title>
<link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; }
body { max-width: 440px; margin: 12vh auto; padding: 0 16px; font: 15px/1.45 system-ui, sans-serif; }
a { display: block; margin: 10px 0; padding: 12px 16px; border: 1px solid #8886; border-radius: 10px; color: inherit; text-decoration: none; }
a:hover { border-color: #4a86e8; }
b { display: block; }
</style>
<h1>Sign in as</h1>
<p>This page stands in for GitHub. Its accounts are made up.</p>
{{range .}}<a id="{{.Login}}" href="{{.Link}}"><b>{{.Login}}</b>{{.Note}}</a>{{end}}
`))

// authorize offers the people, unless the parameter login names one.
func (s *SignIn) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("client_id") != s.ClientID || query.Get("redirect_uri") != s.callback {
		http.Error(w, "The redirect_uri is not associated with this application.", http.StatusNotFound)
		return
	}
	if query.Get("state") == "" || query.Get("code_challenge_method") != "S256" || len(query.Get("code_challenge")) != 43 {
		s.app.server.t.Errorf("githubtest: a sign-in lacks its state or its S256 challenge")
	}
	if login := query.Get("login"); slices.ContainsFunc(s.people, func(p Person) bool { return p.Login == login }) {
		defer s.app.server.look()()
		code := rand.Text()
		s.codes[code] = signInCode{login, query.Get("code_challenge"), s.app.server.now.Add(10 * time.Minute)}
		http.Redirect(w, r, s.callback+"?"+url.Values{"code": {code}, "state": {query.Get("state")}}.Encode(), http.StatusFound)
		return
	}
	type choice struct {
		Person
		Link string
	}
	var choices []choice
	for _, person := range s.people {
		query.Set("login", person.Login)
		choices = append(choices, choice{person, "?" + query.Encode()})
	}
	_ = accountChooser.Execute(w, choices) // it fails only if the browser has gone
}

// exchange answers as GitHub does: with a form, and with status 200 even for an error.
func (s *SignIn) exchange(w http.ResponseWriter, r *http.Request) {
	server := s.app.server
	defer server.look()()
	code, known := s.codes[r.PostFormValue("code")]
	delete(s.codes, r.PostFormValue("code"))
	sum, answer := sha256.Sum256([]byte(r.PostFormValue("code_verifier"))), url.Values{}
	switch {
	case r.PostFormValue("client_id") != s.ClientID || r.PostFormValue("client_secret") != s.ClientSecret:
		answer.Set("error", "incorrect_client_credentials")
	case r.PostFormValue("redirect_uri") != s.callback:
		answer.Set("error", "redirect_uri_mismatch")
	case !known || server.now.After(code.expires) || base64.RawURLEncoding.EncodeToString(sum[:]) != code.challenge:
		answer.Set("error", "bad_verification_code")
	default:
		secret := "ghu_standin" + rand.Text()
		server.tokens[secret] = &token{login: code.login, userOf: s.app, limit: 5000, expires: server.now.Add(8 * time.Hour)}
		answer = url.Values{"access_token": {secret}, "expires_in": {"28800"}, "scope": {""}, "token_type": {"bearer"}}
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	_, _ = w.Write([]byte(answer.Encode()))
}
