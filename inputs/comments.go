package inputs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/prose"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

// post is a comment or a review's text, by anyone.
type post struct {
	Comment
	// author last wrote the text, and poster first wrote it. They differ if
	// someone else has edited it.
	author, poster RawUser
	// staleReview is set for a review that was dismissed, or is of another commit.
	staleReview bool
	// posterBody is the text as the poster last left it, if that is known and differs.
	posterBody string
}

func (b *builder) comments() {
	raws, reviews := slices.Clone(b.snap.Comments), map[RawComment]RawReview{}
	for _, review := range b.snap.Reviews {
		if review.Body+review.AuthorBody != "" && !strings.EqualFold(review.State, "pending") {
			raws = append(raws, RawComment{
				ID: review.ID, User: review.User, Body: review.Body, HTMLURL: review.HTMLURL,
				CreatedAt: review.SubmittedAt, EditedBy: review.EditedBy, AuthorBody: review.AuthorBody,
			})
			reviews[raws[len(raws)-1]] = review
		}
	}
	slices.SortFunc(raws, func(x, y RawComment) int {
		return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.ID, y.ID), cmp.Compare(x.Body, y.Body))
	})
	for _, raw := range raws {
		// An editor cannot hide a comment by giving it regate's marker.
		if own.Text(cmp.Or(raw.AuthorBody, raw.Body)) {
			continue
		}
		p := b.newPost(raw)
		if review, ok := reviews[raw]; ok {
			p.ReviewState = strings.ToLower(review.State)
			p.staleReview = review.CommitID != b.in.PR.HeadSHA || p.ReviewState == "dismissed"
			p.Current = p.Current && !p.staleReview
		}
		b.posts = append(b.posts, p)
		if b.isWriter(p.Author) || b.mayReport(p.author) {
			b.in.Comments = append(b.in.Comments, p.Comment)
		} else if b.isNamedByPolicy(p.Author) {
			b.in.OtherComments = append(b.in.OtherComments, p.Comment)
		}
		// An App can be made to repeat a stranger's words, so it gives no commands.
		if b.isWriter(p.Author) && !p.Bot {
			b.commands(p)
		}
	}
}

func (b *builder) newPost(raw RawComment) post {
	author := raw.User
	if raw.EditedBy != "" && !strings.EqualFold(raw.EditedBy, author.Login) {
		author = RawUser{Login: raw.EditedBy}
	}
	updated := later(raw.CreatedAt, raw.UpdatedAt)
	return post{author: author, poster: raw.User, posterBody: text.Clean(raw.AuthorBody), Comment: Comment{
		Author: author.login(), Permission: b.permission(author.login()), Bot: author.bot(), PostedBy: raw.User.login(),
		Body: text.Clean(raw.Body), URL: raw.HTMLURL, Current: b.isAfterPush(updated),
		CreatedAt: raw.CreatedAt.UTC(), UpdatedAt: updated.UTC(), Edited: raw.EditedBy != "" || updated.After(raw.CreatedAt),
	}}
}

func (b *builder) commands(comment post) {
	for _, words := range prose.Commands(comment.Body) {
		b.in.Commands = append(b.in.Commands, Command{
			Name: strings.ToLower(words[0]), Args: words[1:],
			Author: comment.Author, PostedBy: comment.poster.login(), Permission: comment.Permission, URL: comment.URL,
			Current: b.isAfterPush(comment.CreatedAt) && !comment.staleReview, CreatedAt: comment.CreatedAt,
		})
	}
}
