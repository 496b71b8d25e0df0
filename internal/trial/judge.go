package trial

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// Everybody's permission is looked up while a trial has made fewer requests than
// requestsPerPull on average, or than minBudget in all.
const requestsPerPull, minBudget = 2, 50

// judge decides rewound pull requests. A permission costs a request, and a busy
// repository has more people than pull requests. So past its budget, it looks
// up only reviewers and those whose permission can change a decision.
type judge struct {
	session *gather.Session
	roles   *github.Roles
	// start is the client's count of requests when the trial began, and budget how many more it may make.
	start, budget int
}

func newJudge(session *gather.Session, repo pull.Repo) *judge {
	return &judge{session: session, roles: session.Client.NewRoles(repo), start: session.Client.Usage().Requests}
}

func (j *judge) decide(ctx context.Context, then *github.Pull, reports []inputs.RawReport) (*gather.Case, error) {
	var wanted []string
	for _, review := range then.Snapshot.Reviews {
		if len(reviewVerdicts([]inputs.RawReview{review})) > 0 {
			wanted = append(wanted, review.User.Login)
		}
	}
	if everybody := j.roles.Missing(then.Snapshot); j.session.Client.Usage().Requests-j.start+len(everybody) <= max(j.budget, minBudget) {
		wanted = everybody
	}
	c, err := j.decideWith(ctx, then, wanted, reports)
	unknown := j.roles.Missing(then.Snapshot)
	if err != nil || len(unknown) == 0 || !dependsOn(ctx, c, unknown) {
		return c, err
	}
	return j.decideWith(ctx, then, unknown, reports)
}

// decideWith looks people up, and decides a copy of the pull request.
func (j *judge) decideWith(ctx context.Context, then *github.Pull, people []string, reports []inputs.RawReport) (*gather.Case, error) {
	p := new(*then)
	p.Snapshot.Unknown = slices.Clone(p.Snapshot.Unknown)
	if err := j.roles.LookUp(ctx, people); err != nil {
		return nil, err
	}
	if err := j.roles.Add(ctx, p); err != nil {
		return nil, err
	}
	p.Snapshot.ReviewDecision = cmp.Or(p.Snapshot.ReviewDecision, p.Past.ReviewDecision(p.Snapshot))
	return j.session.DecideRead(ctx, p, reports)
}

// dependsOn reports whether a decision would differ if the people were admins, and not strangers.
func dependsOn(ctx context.Context, c *gather.Case, people []string) bool {
	snapshot := *c.Snapshot
	snapshot.Permissions = map[string]string{}
	maps.Copy(snapshot.Permissions, c.Snapshot.Permissions)
	for _, login := range people {
		snapshot.Permissions[login] = "admin"
	}
	other := gather.FromSnapshot(&snapshot, c.Policy, nil)
	return other.Decide(ctx) != nil || !reflect.DeepEqual(other.Decision, c.Decision)
}
