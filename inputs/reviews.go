package inputs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

func (b *builder) reviews() {
	ordered := slices.SortedFunc(slices.Values(b.snap.Reviews), func(x, y RawReview) int {
		return cmp.Or(x.SubmittedAt.Compare(y.SubmittedAt), cmp.Compare(x.ID, y.ID), cmp.Compare(x.State, y.State))
	})
	standing := map[string]Review{}
	for _, raw := range ordered {
		review := b.newReview(raw)
		// A pending review is a draft that only its writer sees. With a person's
		// token, regate's approval would release its own holds.
		if review.State == "pending" || review.State == "approved" && own.Text(raw.Body) {
			continue
		}
		b.in.ReviewHistory = append(b.in.ReviewHistory, review)
		key := strings.ToLower(review.Author)
		if earlier, reviewed := standing[key]; review.State != "commented" || !reviewed || earlier.State == "commented" {
			standing[key] = review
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

func (b *builder) newReview(raw RawReview) Review {
	author, sameBase := raw.User.login(), !raw.SubmittedAt.Before(b.retargetedAt)
	review := Review{
		ID: raw.ID, Author: author, Permission: b.permission(author), Bot: raw.User.bot(),
		State: strings.ToLower(raw.State), SHA: raw.CommitID, SubmittedAt: raw.SubmittedAt.UTC(), Edited: raw.EditedBy != "",
		Current:  sameBase && raw.CommitID == b.in.PR.HeadSHA,
		SameDiff: sameBase && b.sameDiff(raw.CommitID, b.in.PR.HeadSHA),
	}
	ownWords := raw.EditedBy == "" || strings.EqualFold(raw.EditedBy, author)
	if ownWords && !own.Text(raw.Body) && (b.isWriter(author) || b.mayReport(raw.User) || b.isNamedByPolicy(author)) {
		review.Body = text.Clean(raw.Body)
	}
	return review
}
