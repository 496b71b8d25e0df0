// Package github makes every request that regate sends to GitHub, and decides
// nothing. Start at Client.Gather for the reads and Client.Merge for the writes.
//
// Every error from GitHub matches one of the Err variables under errors.Is.
package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// DefaultMaxWait is the Options.MaxWait of a command.
const DefaultMaxWait = 3 * time.Minute

// Options configure a Client. One of Token and TokenSource is required.
type Options struct {
	Token string
	// TokenSource takes the place of Token. It is asked before every request,
	// retries included, so it must be quick and safe for concurrent use.
	TokenSource func(context.Context) (string, error)
	// APIURL is https://api.github.com unless set. GraphQLURL follows from it.
	APIURL, GraphQLURL string
	// Transport sends every request, downloads included. The default is
	// http.DefaultTransport.
	Transport http.RoundTripper
	// Pacer spaces the writes out. The default is one of the Client's own.
	Pacer *Pacer
	// Now and Sleep replace the system's clock.
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error
	// MaxWait is the longest that one call waits for a rate limit to lift, or for
	// GitHub to be ready for a merge. With zero it never waits for those: the call
	// fails at once with ErrRateLimited or ErrNotReady, and RetryAt says when to
	// come back.
	MaxWait time.Duration
}

// FromEnvironment reads the endpoints from GITHUB_API_URL and GITHUB_GRAPHQL_URL,
// and the token from GITHUB_TOKEN, GH_TOKEN or `gh auth token`. MaxWait is
// DefaultMaxWait.
func FromEnvironment(ctx context.Context, getenv func(string) string) (Options, error) {
	opts := Options{
		Token:      cmp.Or(strings.TrimSpace(getenv("GITHUB_TOKEN")), strings.TrimSpace(getenv("GH_TOKEN"))),
		APIURL:     getenv("GITHUB_API_URL"),
		GraphQLURL: getenv("GITHUB_GRAPHQL_URL"),
		MaxWait:    DefaultMaxWait,
	}
	if opts.Token != "" {
		return opts, nil
	}
	api, _, err := opts.endpoints()
	if err != nil {
		return opts, err
	}
	// Naming the host keeps one server's token from going to another.
	out, err := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", webHost(api)).Output()
	if opts.Token = string(bytes.TrimSpace(out)); err != nil || opts.Token == "" {
		return Options{}, errors.New("no GitHub token: set GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`")
	}
	return opts, nil
}

func (o Options) endpoints() (api, graphql *url.URL, err error) {
	root := strings.TrimRight(cmp.Or(strings.TrimSpace(o.APIURL), "https://api.github.com"), "/")
	if api, err = endpoint("GITHUB_API_URL", root+"/"); err != nil {
		return nil, nil, err
	}
	// GitHub Enterprise Server has /api/graphql beside /api/v3.
	graphql, err = endpoint("GITHUB_GRAPHQL_URL", cmp.Or(strings.TrimSpace(o.GraphQLURL), strings.TrimSuffix(root, "/v3")+"/graphql"))
	return api, graphql, err
}

func endpoint(name, address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || (u.Scheme != "https" && u.Scheme != "http") {
		return nil, fmt.Errorf("%s must be a plain URL that starts with https://, such as the one that GitHub Actions sets", name)
	}
	return u, nil
}

// WebRoot returns the address of GitHub's own pages, such as https://github.com.
func (o Options) WebRoot() (string, error) {
	api, _, err := o.endpoints()
	if err != nil {
		return "", err
	}
	return api.Scheme + "://" + webHost(api), nil
}

// WebURL is WebRoot, but "" if [New] would refuse the options.
func (o Options) WebURL() string {
	root, _ := o.WebRoot()
	return root
}

// webHost is the host of the pages that go with an API. Only an API at the root
// of its host has a host of its own.
func webHost(api *url.URL) string {
	if api.Path != "/" {
		return api.Host
	}
	return strings.TrimPrefix(api.Host, "api.")
}

// Client talks to one GitHub server as one account. It is safe for concurrent
// use and cheap to make. It keeps nothing that it has read about a repository,
// so a long-lived one never gives a stale answer.
type Client struct {
	api        *gh.Client
	graphqlURL string
	transport  *transport
	now        func() time.Time
	sleep      func(context.Context, time.Duration) error
	// noStacks is set once the server proves too old to know stacks.
	noStacks atomic.Bool
}

// New returns a Client. It sends nothing yet.
func New(opts Options) (*Client, error) {
	api, graphql, err := opts.endpoints()
	if err != nil {
		return nil, err
	}
	if opts.TokenSource == nil {
		if _, err := checkToken(opts.Token); err != nil {
			return nil, err
		}
		opts.TokenSource = func(context.Context) (string, error) { return opts.Token, nil }
	}
	if opts.Transport == nil {
		opts.Transport = http.DefaultTransport
	}
	if opts.Pacer == nil {
		opts.Pacer = NewPacer()
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Sleep == nil {
		opts.Sleep = sleep
	}
	t := &transport{opts: opts, api: api, graphql: graphql, usage: Usage{RESTLeft: -1, GraphQLLeft: -1}}
	client := gh.NewClient(&http.Client{Transport: t, CheckRedirect: keepMethod})
	client.BaseURL, client.UserAgent = api, "regate"
	return &Client{api: client, graphqlURL: graphql.String(), transport: t, now: opts.Now, sleep: opts.Sleep}, nil
}

// checkToken returns a token without the space around it.
func checkToken(token string) (string, error) {
	if token = strings.TrimSpace(token); token == "" {
		return "", errors.New("no GitHub token: set GITHUB_TOKEN or GH_TOKEN")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the GitHub token has a space, a line break or a foreign character in it: copy it again")
	}
	return token, nil
}

// keepMethod refuses a redirect that would turn a write into a read, whose
// success would pass for the write's.
func keepMethod(next *http.Request, via []*http.Request) error {
	if next.Method != via[0].Method || len(via) > 5 {
		return &Error{Kind: pull.ErrRefused, Message: "the request was redirected", Remedy: "check GITHUB_API_URL and the repository's current name"}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Now reads the client's clock.
func (c *Client) Now() time.Time {
	return c.now()
}

// Sleep waits on the client's clock.
func (c *Client) Sleep(ctx context.Context, d time.Duration) error {
	return c.sleep(ctx, d)
}

// ParsePull is [pull.ParseRef], but refuses a URL of another server:
// the same name there is another pull request.
func (c *Client) ParsePull(s string) (pull.Ref, error) {
	ref, host, err := pull.ParseRef(s)
	own := webHost(c.api.BaseURL)
	if err == nil && host != "" && !strings.EqualFold(strings.TrimPrefix(host, "www."), own) {
		return pull.Ref{}, fmt.Errorf("%s is on %s, but regate talks to %s: set GITHUB_API_URL to that server's API", ref, host, own)
	}
	return ref, err
}
