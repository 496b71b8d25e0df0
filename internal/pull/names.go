package pull

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Repo names a repository.
type Repo struct{ Owner, Name string }

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Ref names a pull request, or an issue.
type Ref struct {
	Repo   Repo
	Number int
}

func (p Ref) String() string { return fmt.Sprintf("%s#%d", p.Repo, p.Number) }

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

// ParseRef reads OWNER/REPO#N, or the URL of a pull request or issue. host is the URL's, or empty.
func ParseRef(s string) (ref Ref, host string, err error) {
	for _, pattern := range []*regexp.Regexp{pullName, pullURL} {
		if m := pattern.FindStringSubmatch(strings.TrimSpace(s)); m != nil {
			number, err := strconv.Atoi(m[4])
			return Ref{Repo{m[2], m[3]}, number}, m[1], err
		}
	}
	return Ref{}, "", fmt.Errorf("%q is not a pull request: write OWNER/REPO#NUMBER or its URL", s)
}
