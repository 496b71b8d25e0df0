package githubtest

import (
	"slices"
	"time"
)

// request asks a login or an "org/team" for a review, unless that is asked already.
func (p *Pull) request(actor, who string) {
	if !slices.Contains(p.requested, who) {
		p.requested = append(p.requested, who)
		p.record("ReviewRequestedEvent", actor, who)
	}
}

// RemoveRequest takes back, as login, the request for a review.
func (p *Pull) RemoveRequest(login, who string) {
	defer p.repo.server.change()()
	p.requested = slices.DeleteFunc(p.requested, func(other string) bool { return other == who })
	p.record("ReviewRequestRemovedEvent", login, who)
}

func (p *Pull) assign(actor, who string) {
	if !slices.Contains(p.assignees, who) {
		p.assignees = append(p.assignees, who)
		p.record("AssignedEvent", actor, who)
	}
}

// Assign adds an assignee as login.
func (p *Pull) Assign(login, who string) {
	defer p.repo.server.change()()
	p.assign(login, who)
}

// Unassign removes an assignee as login.
func (p *Pull) Unassign(login, who string) {
	defer p.repo.server.change()()
	p.assignees = slices.DeleteFunc(p.assignees, func(other string) bool { return other == who })
	p.record("UnassignedEvent", login, who)
}

// SetMilestone sets the milestone's title.
func (p *Pull) SetMilestone(title string) {
	defer p.repo.server.change()()
	p.milestone = title
}

func (p *Pull) milestoneNode() object {
	if p.milestone == "" {
		return nil
	}
	return object{"title": p.milestone}
}

// updatedAt is the time of the last push, event, comment or review.
func (p *Pull) updatedAt() time.Time {
	times := []time.Time{p.createdAt, p.pushedAt, p.closedAt}
	for _, e := range p.events {
		times = append(times, e.at)
	}
	for _, comment := range p.comments {
		times = append(times, comment.CreatedAt, comment.EditedAt)
	}
	for _, review := range p.reviews {
		times = append(times, review.CreatedAt)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
