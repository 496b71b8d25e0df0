package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// revisionFields asks for a text's history. Despite its name, diff is the whole
// text after an edit, and the text as first posted is an entry too.
const revisionFields = "fullDatabaseId userContentEdits(first: 100) { nodes { editedAt deletedAt diff editor " + actorFields + " } }"

type revisionsNode struct {
	ID               int64 `json:"fullDatabaseId,string"`
	UserContentEdits page[struct {
		EditedAt, DeletedAt time.Time
		Diff                string
		Editor              actor
	}]
}

// lastBy returns the text as the login last left it, unless that revision is gone.
func (n revisionsNode) lastBy(login string) (text string, ok bool) {
	var latest time.Time
	for _, revision := range n.UserContentEdits.Nodes {
		if strings.EqualFold(revision.Editor.raw().Login, login) && revision.EditedAt.After(latest) {
			text, ok, latest = revision.Diff, revision.DeletedAt.IsZero(), revision.EditedAt
		}
	}
	return text, ok
}

// editedText is a writer's comment or review that somebody without write permission edited last.
type editedText struct {
	id             int64
	author, editor string
	authorBody     *string
}

// readAuthorBodies sets AuthorBody, so that such an edit cannot take a blocker
// away. It makes no request for a pull request without one.
func (c *Client) readAuthorBodies(ctx context.Context, p *Pull) error {
	s, edited := &p.Snapshot, map[string][]editedText{}
	writer := func(login string) bool { return pull.CanWrite(s.Permissions[login]) }
	note := func(list string, id int64, author inputs.RawUser, editor string, authorBody *string) {
		if editor != "" && author.Type != "Bot" && writer(author.Login) && (!writer(editor) || strings.HasSuffix(editor, "[bot]")) {
			edited[list] = append(edited[list], editedText{id, author.Login, editor, authorBody})
		}
	}
	// The outline shares these lists, and goes without the earlier texts.
	s.Comments, s.Reviews = slices.Clone(s.Comments), slices.Clone(s.Reviews)
	for i, comment := range s.Comments {
		note("comments", comment.ID, comment.User, comment.EditedBy, &s.Comments[i].AuthorBody)
	}
	for i, review := range s.Reviews {
		note("reviews", review.ID, review.User, review.EditedBy, &s.Reviews[i].AuthorBody)
	}
	for _, list := range []string{"comments", "reviews"} {
		if len(edited[list]) == 0 {
			continue
		}
		if err := noteUnknown(s, c.readRevisions(ctx, p, list, edited[list]), "edits"); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) readRevisions(ctx context.Context, p *Pull, list string, texts []editedText) error {
	var all page[revisionsNode]
	all.PageInfo.HasNextPage = true
	if err := readRemaining(ctx, c, connection{"PullRequest", list, "", revisionFields}, p.NodeID, "", &all); err != nil {
		return failed(err, "read the history of edited "+list, "pull-requests: read")
	}
	for _, text := range texts {
		found := false
		if i := slices.IndexFunc(all.Nodes, func(n revisionsNode) bool { return n.ID == text.id }); i >= 0 {
			*text.authorBody, found = all.Nodes[i].lastBy(text.author)
		}
		if !found {
			return fmt.Errorf("%s edited a comment of %s, whose own text is gone from its history; a writer must edit or delete that comment", text.editor, text.author)
		}
	}
	return nil
}
