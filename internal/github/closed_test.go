package github_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/regate-dev/regate/internal/github"
)

// withoutClosedNodes fails the nodes of the field closed, and leaves the rest of each answer whole.
type withoutClosedNodes struct{}

func (withoutClosedNodes) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if whole := []byte(`"closed":{"nodes":[]}`); err == nil && bytes.Contains(body, whole) {
		var answer map[string]json.RawMessage
		if err := json.Unmarshal(bytes.Replace(body, whole, []byte(`"closed":{"nodes":null}`), 1), &answer); err != nil {
			return nil, err
		}
		answer["errors"] = json.RawMessage(`[{"type": "INTERNAL", "message": "Something went wrong", "path": ["repository", "closed", "nodes"]}]`)
		body, err = json.Marshal(answer)
	}
	changed := *resp
	changed.Body = io.NopCloser(bytes.NewReader(body))
	return &changed, err
}

func TestAnUnreadListOfClosedPullRequestsIsNotEmpty(t *testing.T) {
	w := newWorld(t)
	equal(t, "with none closed", w.gather().Closed, []int{})
	w.configure(func(o *github.Options) { o.Transport = withoutClosedNodes{} })
	equal(t, "unknown after a failure", w.gather().Closed == nil, true)
}
