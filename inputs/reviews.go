package inputs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
)

func (b *builder) reviews() {
	ordered := slices.SortedFunc(slices.Values(b.snap.Reviews), func(x, y RawReview) int {
		return cmp.Or(x.SubmittedAt.Compare(y.SubmittedAt), cmp.Compare(x.ID, y.ID), cmp.Compare(x.State, y.State))
	})
	standing := map[string]Review{}
	for _, raw := range ordered {
		author, state := raw.User.login(), strings.ToLower(raw.State)
		key := strings.ToLower(author)
		earlier, reviewed := standing[key]
		switch {
		case state == "pending": // a draft that only its writer sees
		case state == "commented" && reviewed && earlier.State != "commented":
		case state == "approved" && own.Text(raw.Body):
			// With a person's token, regate's approval would release its own holds.
		default:
			standing[key] = Review{
				Author: author, Permission: b.permission(author), State: state, SHA: raw.CommitID,
				Current:     raw.CommitID == b.in.PR.HeadSHA && !raw.SubmittedAt.Before(b.rebasedAt),
				SubmittedAt: raw.SubmittedAt.UTC(),
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(standing)) {
		b.in.Reviews = append(b.in.Reviews, standing[key])
	}

	for _, raw := range b.snap.Threads {
		b.in.Threads = append(b.in.Threads, Thread(raw))
	}
	slices.SortStableFunc(b.in.Threads, func(x, y Thread) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Line, y.Line))
	})
}
