package github

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

const (
	downloadTimeout = 10 * time.Minute
	// maxRenames is how many redirects to a repository's new name are followed.
	maxRenames = 2
)

// download opens the file whose address locate asks the API for. The address
// lasts a minute, so each attempt asks anew.
func (c *Client) download(ctx context.Context, locate func() (*url.URL, *gh.Response, error)) (io.ReadCloser, error) {
	for attempt := 1; ; attempt++ {
		address, err := result(locate())
		if err != nil {
			return nil, err
		}
		body, err := c.open(ctx, address.String())
		if !errors.Is(err, pull.ErrTransient) || attempt == readAttempts {
			return body, err
		}
		if err := c.sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return nil, err
		}
	}
}

// open sends no token: the address is signed.
func (c *Client) open(ctx context.Context, address string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, brokenDownload(ctx, err)
	}
	downloader := http.Client{Transport: c.transport.opts.Transport, Timeout: downloadTimeout}
	resp, err := downloader.Do(req)
	if err != nil {
		return nil, brokenDownload(ctx, err)
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, brokenDownload(ctx, errors.New(resp.Status))
	}
	return resp.Body, nil
}

// brokenDownload leaves the address out of the error, since it is a credential.
func brokenDownload(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return &Error{Kind: pull.ErrTransient, Message: "the download failed: " + err.Error()}
}
