package workspace

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
)

// Origin returns OWNER/REPO of the git remote origin, or "" if there is none.
func Origin(ctx context.Context) string {
	address, _ := exec.CommandContext(ctx, "git", "remote", "get-url", "origin").Output() // no output, no match
	m := regexp.MustCompile(`^(?:\w+://[^/]+/|[^/]+:)([^/]+/[^/]+?)(?:\.git)?/?$`).FindStringSubmatch(strings.TrimSpace(string(address)))
	if m == nil {
		return ""
	}
	return m[1]
}
