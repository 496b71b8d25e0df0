package inputs

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Event is a request for a review or an assignment, or the end of one.
type Event struct {
	Event   string    `json:"event" enum:"review_requested,review_request_removed,assigned,unassigned" jsonschema:"review_requested, review_request_removed, assigned or unassigned."`
	Subject string    `json:"subject" jsonschema:"The reviewer or assignee: a login, or a team as org/team."`
	By      string    `json:"by" jsonschema:"The login that did it."`
	Bot     bool      `json:"bot" jsonschema:"Whether that login is an App's."`
	At      time.Time `json:"at" jsonschema:"When."`
}

// timeline works out when the head was pushed, and who set each label.
func (b *builder) timeline() {
	events := slices.SortedFunc(slices.Values(b.snap.Timeline), func(x, y RawEvent) int {
		return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.Actor.Login, y.Actor.Login),
			cmp.Compare(x.Event, y.Event), cmp.Compare(b.subject(x), b.subject(y)))
	})
	pushed := later(b.headDate(), b.headSeenAt())
	labelled := map[string]RawEvent{}
	for _, event := range events {
		actor := event.Actor.login()
		switch event.Event {
		case "head_ref_force_pushed":
			pushed = later(pushed, event.CreatedAt)
			b.in.ForcePushes = append(b.in.ForcePushes, ForcePush{By: actor, Permission: b.permission(actor), PushedAt: event.CreatedAt.UTC()})
		case "base_ref_changed":
			// The same head against another base is another change.
			pushed, b.retargetedAt = later(pushed, event.CreatedAt), event.CreatedAt
			b.in.PR.BaseChangedAt = event.CreatedAt.UTC()
		case "automatic_base_change_succeeded":
			// The old base was merged and deleted. Reviews still fit the change, but CI ran on another tree.
			b.in.PR.BaseChangedAt = event.CreatedAt.UTC()
		case "labeled":
			labelled[strings.ToLower(event.Label.Name)] = event
		case "review_requested", "review_request_removed", "assigned", "unassigned":
			b.in.Events = append(b.in.Events, Event{
				Event: event.Event, Subject: b.subject(event), By: actor, Bot: event.Actor.bot(), At: event.CreatedAt.UTC(),
			})
		case "reopened":
			if !event.Actor.bot() {
				b.in.PR.ReopenedBy = actor
			}
		}
	}
	if pushed.IsZero() {
		pushed = b.snap.Now
	}
	b.in.PR.PushedAt = pushed.UTC()

	for _, name := range b.in.PR.Labels {
		event := labelled[strings.ToLower(name)]
		b.in.Labels = append(b.in.Labels, Label{
			Name: name, By: event.Actor.Login, Permission: b.permission(event.Actor.Login), Bot: event.Actor.bot(),
			Current: b.isAfterPush(event.CreatedAt), SetAt: event.CreatedAt.UTC(),
			SameDiff: event.CreatedAt.After(b.retargetedAt) && b.sameDiff(b.snap.HeadAt(event.CreatedAt), b.in.PR.HeadSHA),
		})
	}
}

// subject is the login or team that an event requested or assigned.
func (b *builder) subject(event RawEvent) string {
	if event.RequestedTeam.Slug != "" {
		return b.teamName(event.RequestedTeam)
	}
	return cmp.Or(event.RequestedReviewer.Login, event.Assignee.Login)
}

// isAfterPush reports whether something written at that time can be about the head.
func (b *builder) isAfterPush(at time.Time) bool {
	return at.After(b.in.PR.PushedAt)
}

// headDate is the date that the head commit claims, unless that is in the
// future, which would keep the head young for as long as its author likes.
func (b *builder) headDate() time.Time {
	for _, commit := range b.snap.Commits {
		if date := commit.Commit.Committer.Date; commit.SHA == b.in.PR.HeadSHA && !date.After(b.snap.Now) {
			return date
		}
	}
	return time.Time{}
}

// headSeenAt is the first time that GitHub itself recorded for the head.
func (b *builder) headSeenAt() (first time.Time) {
	if !b.snap.HeadSeenAt.IsZero() {
		return b.snap.HeadSeenAt
	}
	see := func(sha string, at time.Time) {
		if b.onHead(sha) && !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	for _, run := range b.snap.CheckRuns {
		see(run.HeadSHA, run.StartedAt)
	}
	for _, run := range b.snap.WorkflowRuns {
		see(run.HeadSHA, run.CreatedAt)
	}
	for _, status := range b.snap.Statuses {
		see("", status.CreatedAt)
	}
	return first
}

// onHead is also true of a run that names no commit: the snapshot lists the head's.
func (b *builder) onHead(sha string) bool {
	return sha == "" || sha == b.in.PR.HeadSHA
}

func later(x, y time.Time) time.Time {
	if y.After(x) {
		return y
	}
	return x
}
