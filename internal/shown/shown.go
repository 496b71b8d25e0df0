// Package shown finds in a snapshot what regate has left on the pull request:
// its status, its comment, and what those remember.
package shown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// Status finds regate's status in a list that is newest first. It is zero if there is none.
func Status(statuses []inputs.RawStatus) inputs.RawStatus {
	for _, status := range statuses {
		if own.Check(status.Context) {
			return status
		}
	}
	return inputs.RawStatus{}
}

// Link returns the link of regate's status.
func Link(statuses []inputs.RawStatus) own.Link { return own.ParseLink(Status(statuses).TargetURL) }

// Comments returns regate's main comment. There are several, oldest first, only after a race.
func Comments(s *inputs.Snapshot) []inputs.RawComment { return CommentsBy(s, s.Account) }

// CommentsBy is Comments for a regate that acted under another login.
func CommentsBy(s *inputs.Snapshot, login string) (found []inputs.RawComment) {
	for _, comment := range s.Comments {
		if comment.User.Login == login && own.MainComment(comment.Body, EditedByAnother(comment)) {
			comment.Body = strings.TrimSpace(text.Clean(comment.Body))
			found = append(found, comment)
		}
	}
	return found
}

// Bodies returns the comments' texts.
func Bodies(comments []inputs.RawComment) (bodies []string) {
	for _, comment := range comments {
		bodies = append(bodies, comment.Body)
	}
	return bodies
}

// EditedByAnother reports whether somebody other than its author wrote a comment's present text.
func EditedByAnother(comment inputs.RawComment) bool {
	return comment.EditedBy != "" && comment.EditedBy != comment.User.Login
}

// Memory returns what regate's comment and status remember, with the held reports that the
// snapshot has already. Of a comment that somebody else edited, or that another App
// wrote, only what can hold counts: the held reports, the wait and the time of its release.
func Memory(s *inputs.Snapshot) (memory inputs.RawMemory) {
	head, comments := s.PullRequest.Head.SHA, Comments(s)
	if len(comments) > 0 && !EditedByAnother(comments[0]) {
		memory = own.Recall[inputs.RawMemory](comments[0].Body)
	}
	if len(comments) == 0 {
		// Under a person's token, eval is to agree with what the App has posted.
		comments = subset.Where(s.Comments, func(c inputs.RawComment) bool { return c.User.Type == "Bot" && own.Text(c.Body) })
	}
	link := Link(s.Statuses)
	held := link.HeldReports
	if s.Memory.Reports.HeadSHA == head {
		held = append(held, s.Memory.Reports.Names...)
	}
	if link.ReleasedAt.After(memory.Revived.At) {
		memory.Revived.At = link.ReleasedAt
	}
	for _, comment := range comments {
		other := own.Recall[inputs.RawMemory](text.Clean(comment.Body))
		if other.Reports.HeadSHA == head {
			held = append(held, other.Reports.Names...)
		}
		if other.Revived.At.After(memory.Revived.At) {
			memory.Revived.At = other.Revived.At
		}
		if s.PullRequest.State == "open" && comment.User.Login == s.Account {
			memory.Waiting = cmp.Or(memory.Waiting, other.Waiting)
		}
	}
	memory.Reports = inputs.RawHeldReports{}
	if len(held) > 0 {
		memory.Reports = inputs.RawHeldReports{HeadSHA: head, Names: slices.Compact(slices.Sorted(slices.Values(held)))}
	}
	return memory
}

// HeldReports returns the report files that any of a commit's statuses says hold
// it, and no later one says are clean. statuses are newest first.
func HeldReports(statuses []inputs.RawStatus) (held []string) {
	for _, status := range slices.Backward(statuses) {
		if link := own.ParseLink(status.TargetURL); own.Check(status.Context) {
			held = slices.DeleteFunc(held, func(name string) bool { return slices.Contains(link.CleanReports, name) })
			held = append(held, link.HeldReports...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(held)))
}

// ClosedBy returns the account that last closed the pull request, if the timeline shows one.
func ClosedBy(s *inputs.Snapshot) inputs.RawUser {
	for _, event := range slices.Backward(s.Timeline) {
		if event.Event == "closed" {
			return event.Actor
		}
	}
	return inputs.RawUser{}
}
