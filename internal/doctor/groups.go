package doctor

import (
	"context"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/github"
)

// readGroups tries the teams and organisations that the policy names.
func (f *facts) readGroups(ctx context.Context, client *github.Client, groups []string) error {
	var probe github.Pull
	err := client.AddGroups(ctx, &probe, groups, nil)
	f.groups, f.unreadGroups = groups, probe.Snapshot.Unknown
	return err
}

func (e *exam) members() string {
	if len(e.groups) == 0 {
		return ""
	}
	names := strings.Join(e.groups, ", ")
	if e.gate != nil && e.gate.usesWorkflowToken() {
		e.note(Fail, useApp+" The App needs the organisation permission `members: read`.",
			"every pull request is held: the policy names %s, and GITHUB_TOKEN cannot read members", names)
		return ""
	}
	for _, unread := range e.unreadGroups {
		e.note(Unknown, "Check the name. If the gate's token cannot read it either, every pull request is held.", "%s", unread.Why)
	}
	return fmt.Sprintf("this token can read the members of %s", names)
}
