package inputs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// gitHubCommitter is the account under which GitHub makes and signs commits.
const gitHubCommitter = "web-flow"

// permissions are in rising order.
var permissions = []string{"none", "read", "triage", "write", "maintain", "admin"}

func (u RawUser) login() string {
	return cmp.Or(u.Login, "ghost")
}

// bot reports whether the account is an App's. No person's login has brackets,
// and a commit's author Copilot comes with no type.
func (u RawUser) bot() bool {
	return u.Type == "Bot" || u.Login == "Copilot" || strings.HasSuffix(u.Login, "[bot]")
}

func (b *builder) permission(login string) string {
	return permissions[max(slices.Index(permissions, b.permissions[strings.ToLower(login)]), 0)]
}

func (b *builder) isWriter(login string) bool {
	return slices.Index(permissions, b.permission(login)) >= slices.Index(permissions, "write")
}

// mayReport reports whether an account's comments can be reports.
func (b *builder) mayReport(user RawUser) bool {
	return user.bot() || text.ContainsFold(b.opts.ReportAuthors, user.Login)
}
