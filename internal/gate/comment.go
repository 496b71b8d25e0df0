package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

// memory is what regate keeps for later runs, hidden on the second line of its comment.
type memory struct {
	// Labels are those that regate set for a hold, and is to remove after it.
	Labels  []string   `json:"labels,omitzero"`
	Reports badReports `json:"reports,omitzero"`
	// Refusal is what GitHub last refused.
	Refusal string `json:"refusal,omitzero"`
	waitMemory
}

// comments are regate's own on a pull request, oldest first. There are several
// only after two runs at once.
type comments []inputs.RawComment

func ownComments(pull *github.Pull) (found comments) {
	for _, comment := range pull.Snapshot.Comments {
		if comment.User.Login == pull.Viewer && own.Text(comment.Body) {
			comment.Body = strings.TrimSpace(text.Clean(comment.Body))
			found = append(found, comment)
		}
	}
	return found
}

func (c comments) bodies() (bodies []string) {
	for _, comment := range c {
		bodies = append(bodies, comment.Body)
	}
	return bodies
}

// memory is empty if somebody else has edited the comment.
func (c comments) memory() (m memory) {
	if len(c) == 0 || (c[0].EditedBy != "" && c[0].EditedBy != c[0].User.Login) {
		return m
	}
	return own.Recall[memory](c[0].Body)
}

// wantedComments is the one body that should be there, or none.
func (p *pass) wantedComments() []string {
	// Quiet findings are left out, so that CI's progress does not edit the comment.
	findings := slices.DeleteFunc(slices.Clone(p.Decision.Findings), func(f engine.Finding) bool {
		return f.Effect == engine.EffectAllow || (f.Quiet && len(f.Labels) == 0)
	})
	if p.closesForBlocker() {
		findings = aboutTheWait(findings)
	}
	needed := p.obstacle() != "" || slices.ContainsFunc(findings, func(f engine.Finding) bool { return f.Blocks() || f.Remedy != "" })
	if !needed && len(p.comments) == 0 {
		return nil
	}
	return []string{strings.TrimSpace(github.FitComment(own.Head(p.memory) + report.Comment(p.Decision.Verdict, findings, p.obstacle()) + p.revivalWords() + p.queueLink()))}
}

func (p *pass) setComment(ctx context.Context) error {
	wanted := p.wantedComments()
	// Without the list, there is no telling whether the comment is there already.
	if len(wanted) == 0 || p.Snapshot.Comments == nil {
		return nil
	}
	if err := p.dropDuplicates(ctx); err != nil {
		return err
	}
	body := wanted[0]
	var err error
	switch {
	case len(p.comments) == 0:
		var id int64
		err = p.write(actComment, "create", func() (_ string, err error) {
			id, err = p.Client.CreateComment(ctx, p.Ref, body)
			return "", err
		})
		if err == nil {
			p.comments = comments{{ID: id, Body: body}}
		}
	case p.comments[0].Body != body:
		if err = p.write(actComment, "edit", noCommit(func() error { return p.Client.EditComment(ctx, p.Ref.Repo, p.comments[0].ID, body) })); err == nil {
			p.comments[0].Body = body
		}
	}
	// The status says why it waits even where regate may not comment, as on a
	// locked conversation. But nothing is closed without a word.
	if errors.Is(err, github.ErrRefused) && p.final != actClose {
		p.Log.Warn(err)
		return nil
	}
	return err
}

func (p *pass) dropDuplicates(ctx context.Context) error {
	for ; len(p.comments) > 1; p.comments = p.comments[:len(p.comments)-1] {
		id := p.comments[len(p.comments)-1].ID
		if err := p.write(actComment, "delete a duplicate", noCommit(func() error { return p.Client.DeleteComment(ctx, p.Ref.Repo, id) })); err != nil {
			return err
		}
	}
	return nil
}
