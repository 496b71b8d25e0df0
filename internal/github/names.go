package github

import (
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/pull"
)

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

// repoPath returns a REST path under the repository.
func repoPath(r pull.Repo, format string, args ...any) string {
	return "repos/" + r.String() + "/" + fmt.Sprintf(format, args...)
}
