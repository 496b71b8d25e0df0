package github_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/github"
)

// The stand-in keeps to today's schema, so a proxy plays tomorrow's GitHub.
func TestRulesOfUnknownTypesAreSkipped(t *testing.T) {
	w := newWorld(t)
	target, err := url.Parse(w.URL)
	ok(t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "/rules/") {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(rw, r)
			return
		}
		_, _ = io.WriteString(rw, `[{"type": "future", "parameters": [1]},
			{"type": "required_status_checks", "parameters": {"required_status_checks": [{"context": "test", "integration_id": 15368}]}}]`)
	}))
	defer proxy.Close()
	opts := w.Options(w.token)
	opts.APIURL = proxy.URL
	w.client, err = github.New(opts)
	ok(t, err)
	equal(t, "required checks", w.gather().Snapshot.RequiredChecks, []string{"test"})
}
