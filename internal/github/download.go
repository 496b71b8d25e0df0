package github

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"
)

const downloadTimeout = 10 * time.Minute

// download asks the API where a file is and opens it there. The address lasts a
// minute, so each attempt asks anew.
func (c *Client) download(ctx context.Context, path string) (io.ReadCloser, error) {
	for attempt := 1; ; attempt++ {
		address, err := c.locate(ctx, path)
		if err != nil {
			return nil, err
		}
		body, err := c.open(ctx, address)
		if !errors.Is(err, ErrTransient) || attempt == readAttempts {
			return body, err
		}
		if err := c.sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return nil, err
		}
	}
}

// locate returns where the API redirects a path to, past any new name of the repository.
func (c *Client) locate(ctx context.Context, path string) (string, error) {
	for range 3 {
		req, err := c.api.NewRequest(http.MethodGet, path, nil)
		if err != nil {
			return "", err
		}
		resp, err := c.transport.RoundTrip(req.WithContext(ctx))
		if err != nil {
			return "", err
		}
		resp.Body.Close()
		if path = resp.Header.Get("Location"); path == "" {
			break
		}
		if resp.StatusCode != http.StatusMovedPermanently {
			return path, nil
		}
	}
	return "", missing(nil, "the address of the download")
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
	return &Error{Kind: ErrTransient, Message: "the download failed: " + err.Error()}
}
