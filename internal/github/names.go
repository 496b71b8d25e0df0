package github

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Repo names a repository.
type Repo struct{ Owner, Name string }

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// PullRef names a pull request, or an issue.
type PullRef struct {
	Repo   Repo
	Number int
}

func (p PullRef) String() string { return fmt.Sprintf("%s#%d", p.Repo, p.Number) }

const repoPattern = `([A-Za-z0-9][\w-]*)/(\.*[\w-][\w.-]*)`

var (
	repoName = regexp.MustCompile(`^` + repoPattern + `$`)
	pullName = regexp.MustCompile(`^()` + repoPattern + `#([1-9]\d{0,8})$`)
	pullURL  = regexp.MustCompile(`^https?://([^/@\s]+)/` + repoPattern + `/(?:pull|issues)/([1-9]\d{0,8})(?:[/?#]\S*)?$`)
)

// ParseRepo reads OWNER/REPO.
func ParseRepo(s string) (Repo, error) {
	m := repoName.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil {
		return Repo{}, fmt.Errorf("%q is not a repository: write OWNER/REPO", s)
	}
	return Repo{m[1], m[2]}, nil
}

// ParsePull reads OWNER/REPO#N, or the URL of a pull request or issue on any
// host. Client.ParsePull also checks the host.
func ParsePull(s string) (PullRef, error) {
	ref, _, err := parsePull(s)
	return ref, err
}

// ParsePull is the function ParsePull, but refuses a URL of another server:
// the same name there is another pull request.
func (c *Client) ParsePull(s string) (PullRef, error) {
	ref, host, err := parsePull(s)
	own := webHost(c.api.BaseURL)
	if err == nil && host != "" && !strings.EqualFold(strings.TrimPrefix(host, "www."), own) {
		return PullRef{}, fmt.Errorf("%s is on %s, but regate talks to %s: set GITHUB_API_URL to that server's API", ref, host, own)
	}
	return ref, err
}

func parsePull(s string) (PullRef, string, error) {
	for _, pattern := range []*regexp.Regexp{pullName, pullURL} {
		if m := pattern.FindStringSubmatch(strings.TrimSpace(s)); m != nil {
			number, err := strconv.Atoi(m[4])
			return PullRef{Repo{m[2], m[3]}, number}, m[1], err
		}
	}
	return PullRef{}, "", fmt.Errorf("%q is not a pull request: write OWNER/REPO#NUMBER or its URL", s)
}

// path returns a REST path under the repository.
func (r Repo) path(format string, args ...any) string {
	return "repos/" + r.String() + "/" + fmt.Sprintf(format, args...)
}
