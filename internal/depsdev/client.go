// Package depsdev asks the deps.dev API about package releases. It speaks the
// JSON form of the service that the Go module deps.dev/api/v3 defines, which
// keeps gRPC out of the binary. Start at [New].
package depsdev

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	attempts = 3
	// largestAnswer is several times the version list of the busiest npm packages.
	largestAnswer = 32 << 20
)

var errNotFound = errors.New("the release index does not know it")

// Client is safe for concurrent use. It remembers answers, failures included,
// so make one for each run or sweep.
type Client struct {
	base    string
	http    *http.Client
	pause   time.Duration // before the first retry
	answers sync.Map      // path → func() ([]byte, error)
}

// New returns a client of the service at that URL, which excludes /v3.
func New(baseURL string) *Client {
	return &Client{
		base:  strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/v3"),
		http:  &http.Client{Timeout: 15 * time.Second},
		pause: 250 * time.Millisecond,
	}
}

// version has the fields that Version and Package.Version share, and the former's licences and advisories.
type version struct {
	VersionKey       struct{ Version string }
	PublishedAt      time.Time
	IsDeprecated     bool
	DeprecatedReason string
	Licenses         []string
	AdvisoryKeys     []struct{ ID string }
}

// versions lists a package's versions, through the method GetPackage.
func (c *Client) versions(ctx context.Context, ecosystem, name string) (names []string, err error) {
	var answer struct{ Versions []version }
	if err := c.get(ctx, packagePath(ecosystem, name), &answer); err != nil {
		return nil, err
	}
	for _, v := range answer.Versions {
		if v.VersionKey.Version != "" {
			names = append(names, v.VersionKey.Version)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("the answer lists no versions")
	}
	return names, nil
}

// version reads one version, through the method GetVersion.
func (c *Client) version(ctx context.Context, ecosystem, name, number string) (v version, err error) {
	err = c.get(ctx, packagePath(ecosystem, name)+"/versions/"+escape(number), &v)
	if err == nil && v.VersionKey.Version == "" {
		err = errors.New("the answer names no version")
	}
	return v, err
}

func packagePath(ecosystem, name string) string {
	return "/v3/systems/" + escape(ecosystem) + "/packages/" + escape(name)
}

// escape also covers the colon, which would start a method such as :dependencies.
func escape(segment string) string {
	return strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
}

func (c *Client) get(ctx context.Context, path string, answer any) error {
	once, _ := c.answers.LoadOrStore(path, sync.OnceValues(func() ([]byte, error) { return c.fetch(ctx, path) }))
	body, err := once.(func() ([]byte, error))()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return fmt.Errorf("the answer is not the deps.dev API's, so check deps.releases_url: %w", err)
	}
	return nil
}

func (c *Client) fetch(ctx context.Context, path string) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		body, transient, err := c.try(ctx, path)
		if !transient || attempt == attempts {
			return body, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(c.pause << (attempt - 1)):
		}
	}
}

// try sends one request.
func (c *Client) try(ctx context.Context, path string) (body []byte, transient bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return nil, false, errors.New("deps.releases_url is not a URL")
	}
	request.Header.Set("User-Agent", "regate")
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The error is shown on the pull request, and the URL may hold a mirror's credentials.
		return nil, !failure.Timeout(), fmt.Errorf("the release index cannot be reached: %w", failure.Err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; code {
	case http.StatusOK:
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, largestAnswer))
		return body, errors.Is(err, io.ErrUnexpectedEOF), err
	case http.StatusNotFound:
		return nil, false, errNotFound
	default:
		return nil, code == http.StatusTooManyRequests || code >= http.StatusInternalServerError, fmt.Errorf("the release index answered %d %s", code, http.StatusText(code))
	}
}
