package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/text"
)

const (
	// apiVersion is the last that gives a pull request's merge_commit_sha.
	apiVersion     = "2022-11-28"
	readAttempts   = 3
	requestTimeout = time.Minute
	maxAnswer      = 128 << 20
)

// A requestKind overrides what the transport infers from a request's method. It
// travels in the context, the only thing that go-github passes through.
type requestKind int

const (
	asWrite    requestKind = iota // whatever is no GET, unless marked otherwise
	asRead                        // a GraphQL query: a POST that is safe to repeat
	asReadOnce                    // a query whose caller asks for less if it fails
)

type requestKindKey struct{}

// transport sits under go-github, so that each request, however it is made, is
// authorised, counted, paced and retried alike. It turns failures into *Error.
type transport struct {
	opts         Options
	api, graphql *url.URL

	turns turns

	mu    sync.Mutex
	usage Usage
	// token is the one last sent, kept only to take it out of messages.
	token string
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	kind, _ := ctx.Value(requestKindKey{}).(requestKind)
	write := kind == asWrite && req.Method != http.MethodGet
	if write {
		if !t.turns.take(t.opts.Now()) {
			if err := t.opts.Pacer.wait(ctx, t.opts.Now, t.opts.Sleep); err != nil {
				return nil, err
			}
		}
		defer func() { t.opts.Pacer.restart(t.opts.Now()) }()
	}
	var waited time.Duration
	for failures, limits := 0, 0; ; {
		resp, failure := t.send(req, write)
		// The answer may arrive just as ctx ends. That of a write is still returned, since the write took effect.
		if !write && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var wait time.Duration
		switch {
		case failure == nil:
			return resp, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(failure, pull.ErrRateLimited):
			// A limited request took no effect, so even a write may be sent again.
			if failure.RetryAt.IsZero() {
				failure.RetryAt = t.opts.Now().Add(time.Minute << limits)
			}
			wait = max(failure.RetryAt.Sub(t.opts.Now()), time.Second)
			limits, waited = limits+1, waited+wait
			if waited > t.opts.MaxWait || limits > 5 {
				failure.Remedy = "try again after " + failure.RetryAt.UTC().Format("15:04:05 UTC")
				return nil, failure
			}
		case errors.Is(failure, pull.ErrTransient) && !write && kind != asReadOnce && failures+1 < readAttempts:
			wait = time.Second << failures
			failures++
		default:
			return nil, failure
		}
		err := t.opts.Sleep(ctx, wait)
		if err == nil && write {
			err = recheck(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
}

// send makes one attempt. It reads the whole body, so that a connection that
// breaks midway counts as a failure of the attempt.
func (t *transport) send(original *http.Request, write bool) (*http.Response, *Error) {
	ctx, cancel := context.WithTimeout(original.Context(), requestTimeout)
	defer cancel()
	req := original.Clone(ctx)
	if req.GetBody != nil {
		req.Body, _ = req.GetBody() // go-github's bodies are buffers, which cannot fail
	}
	token, failure := t.nextToken(ctx)
	if failure != nil {
		return nil, failure
	}
	if sameOrigin(req.URL, t.api) || sameOrigin(req.URL, t.graphql) {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	req.Header.Set("X-GitHub-Api-Version", apiVersion)
	graphql := req.URL.Path == t.graphql.Path
	resp, err := t.opts.Transport.RoundTrip(req)
	t.count(resp, write, graphql)
	if err != nil {
		return nil, &Error{Kind: pull.ErrTransient, Message: t.clean("no answer from " + req.URL.Host + ": " + err.Error())}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, &Error{Kind: pull.ErrTransient, Message: t.clean("the answer broke off: " + err.Error())}
	case len(body) > maxAnswer:
		return nil, &Error{Kind: pull.ErrRefused, Message: "the answer is larger than 128 MB"}
	}
	if failure := t.failureOf(resp, body, graphql); failure != nil {
		failure.Message = redact(failure.Message, token)
		return nil, failure
	}
	// Left in, this would make go-github refuse later requests by its own clock.
	resp.Header.Del("X-RateLimit-Reset")
	whole := *resp
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

// nextToken asks the token source. Its failure is transient unless it is an
// *Error that says otherwise.
func (t *transport) nextToken(ctx context.Context) (string, *Error) {
	token, err := t.opts.TokenSource(ctx)
	if known, ok := errors.AsType[*Error](err); ok {
		return "", new(*known) // a copy, since callers add to it
	} else if err != nil {
		return "", &Error{Kind: pull.ErrTransient, Message: t.clean("get a token: " + err.Error())}
	}
	if token, err = checkToken(token); err != nil {
		return "", &Error{Kind: pull.ErrRefused, Message: err.Error()}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.token = token
	return token, nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

func (t *transport) count(resp *http.Response, write, graphql bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usage.Requests++
	if write {
		t.usage.Writes++
	}
	if resp == nil {
		return
	}
	if left, err := strconv.Atoi(resp.Header.Get("X-RateLimit-Remaining")); err == nil && graphql {
		t.usage.GraphQLLeft = left
	} else if err == nil {
		t.usage.RESTLeft = left
	}
}

// failureOf returns the failure that an answer stands for, or nil.
func (t *transport) failureOf(resp *http.Response, body []byte, graphql bool) *Error {
	var failure *Error
	if resp.StatusCode >= http.StatusBadRequest {
		failure = restFailure(resp, body)
	} else if graphql && bytes.Contains(body, []byte(`"errors"`)) {
		// GraphQL reports a rate limit or a timeout with status 200.
		var answer struct{ Errors problems }
		if json.Unmarshal(body, &answer) == nil {
			failure = answer.Errors.ofWholeQuery()
		}
	}
	if failure == nil {
		return nil
	}
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		failure.RetryAt = t.opts.Now().Add(time.Duration(seconds) * time.Second)
	} else if reset, err := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && exhausted(resp) {
		failure.RetryAt = time.Unix(reset, 0)
	}
	return failure
}

func exhausted(resp *http.Response) bool { return resp.Header.Get("X-RateLimit-Remaining") == "0" }

// clean makes a server's words fit for an error: one short line, without the token.
func (t *transport) clean(message string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return redact(message, t.token)
}

func redact(message, token string) string {
	if token != "" {
		message = strings.ReplaceAll(message, token, "***")
	}
	return text.Shorten(text.Line(message), 500)
}
