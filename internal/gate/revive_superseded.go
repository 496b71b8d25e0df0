package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
)

// superseded says why a closed update is no longer wanted, or "" if it is.
// open is the number of the pull request that has its place, while that is open.
func (p *pass) superseded(ctx context.Context, closed inputs.RawClose) (why string, open int, err error) {
	later, err := p.Client.Later(ctx, p.Ref)
	if err != nil {
		return "", 0, err
	}
	var manifests []string
	for _, update := range p.Input.Updates {
		if update.Breaking && update.Manifest != "" {
			manifests = append(manifests, update.Manifest)
		}
	}
	for _, snapshot := range later {
		other, pr := snapshot.PullRequest, p.Input.PR
		if other.User.Login != pr.Author || other.Base.Ref != pr.BaseRef {
			continue
		}
		// The same package in another folder is another update.
		repeats := closed.RepeatedBy(inputs.Build(&snapshot, p.Engine.InputOptions())) &&
			(len(manifests) == 0 || slices.ContainsFunc(snapshot.Files, func(f inputs.RawFile) bool { return slices.Contains(manifests, f.Filename) }))
		switch {
		case other.State == "open" && (repeats || other.Head.Ref == pr.HeadRef):
			return fmt.Sprintf("#%d has taken its place", other.Number), other.Number, nil
		case repeats && other.Merged:
			return fmt.Sprintf("#%d has brought the same update", other.Number), 0, nil
		case repeats && github.ClosedBy(&snapshot).Login != pr.Author: // a bot that drops one has not turned the update down
			return fmt.Sprintf("the same update was turned down in #%d", other.Number), 0, nil
		}
	}
	if landed, err := p.landed(ctx, closed, manifests); err != nil || !landed {
		return "", 0, err
	}
	return "its base no longer needs the update", 0, nil
}

// landed reports whether the base has since taken each of the updates, or dropped its package.
func (p *pass) landed(ctx context.Context, closed inputs.RawClose, manifests []string) (bool, error) {
	files, err := p.Client.BaseChanges(ctx, p.Pull, manifests)
	if err != nil || len(files) == 0 {
		return false, err
	}
	base := inputs.Build(&inputs.Snapshot{Files: files}, inputs.Options{})
	wanted := func(update inputs.RawUpdate) bool {
		dropped := slices.ContainsFunc(base.Updates, func(u inputs.Update) bool { return u.Type == "removal" && u.Name == update.Name })
		return !dropped && !(inputs.RawClose{Updates: []inputs.RawUpdate{update}}).RepeatedBy(base)
	}
	return len(closed.Updates) > 0 && !slices.ContainsFunc(closed.Updates, wanted), nil
}
