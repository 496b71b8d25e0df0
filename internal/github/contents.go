package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// AddContents gives each changed file among paths its whole text at the head.
// With no paths it makes no request. A file that is refused, or is past the
// limits of [Client.FillPatches], makes the snapshot's files unknown.
func (c *Client) AddContents(ctx context.Context, p *Pull, paths []string) error {
	unread := func(why string) {
		p.Snapshot.Unknown = append(p.Snapshot.Unknown, inputs.Unknown{What: "files", Why: why})
	}
	if len(paths) > maxPatched {
		unread(fmt.Sprintf("%d lock files must be read whole, and regate reads at most %d", len(paths), maxPatched))
		return nil
	}
	err := failed(c.readContents(ctx, p, paths), "read the lock files of "+p.Ref.String(), "contents: read")
	if errors.Is(err, pull.ErrRefused) {
		unread(err.Error())
		return nil
	}
	return err
}

func (c *Client) readContents(ctx context.Context, p *Pull, paths []string) error {
	blobs, err := c.objects(ctx, p.Ref.Repo, p.Snapshot.PullRequest.Head.SHA, paths, blobFields)
	if err != nil {
		return err
	}
	budget := maxPatchedAll
	for i, file := range p.Snapshot.Files {
		if !slices.Contains(paths, file.Filename) {
			continue
		}
		blob := blobs[file.Filename]
		if budget -= blob.ByteSize; !diffable(blob, false) || budget < 0 {
			return &Error{Kind: pull.ErrRefused, Message: file.Filename + " is missing or too large"}
		}
		content, err := c.content(ctx, p.Ref.Repo, blob)
		if err != nil {
			return err
		}
		if !utf8.Valid(content) {
			return &Error{Kind: pull.ErrRefused, Message: file.Filename + " is not UTF-8 text"}
		}
		p.Snapshot.Files[i].Content = string(content)
	}
	return nil
}
