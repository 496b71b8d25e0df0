package revive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
)

// search looks for what has overtaken a closed update.
type search struct {
	client *github.Client
	*gather.Case
}

// superseded says why a closed update is no longer wanted, or "" if it is.
// open is the number of the pull request that has its place, while that is open.
func (s search) superseded(ctx context.Context, closed inputs.RawClose) (why string, open int, err error) {
	if toldToIgnore(s.Input, closed) {
		return "a maintainer told Dependabot to ignore the update", 0, nil
	}
	later, err := s.client.PullsAfter(ctx, s.Pull.Ref)
	if err != nil {
		return "", 0, err
	}
	var manifests []string
	for _, update := range s.Input.Updates {
		if update.Breaking && update.Manifest != "" {
			manifests = append(manifests, update.Manifest)
		}
	}
	readIgnores := false
	for _, snapshot := range later {
		other, pr := snapshot.PullRequest, s.Input.PR
		if other.User.Login != pr.Author || other.Base.Ref != pr.BaseRef {
			continue
		}
		input := inputs.Build(&snapshot, s.Engine.InputOptions())
		// The same package in another folder is another update.
		repeats := closed.RepeatedBy(input) &&
			(len(manifests) == 0 || slices.ContainsFunc(snapshot.Files, func(f inputs.RawFile) bool { return slices.Contains(manifests, f.Filename) }))
		why = fmt.Sprintf("the same update was turned down in #%d", other.Number)
		switch {
		case other.State == "open" && (repeats || other.Head.Ref == pr.HeadRef):
			return fmt.Sprintf("#%d has taken its place", other.Number), other.Number, nil
		case !repeats:
			continue
		case other.Merged:
			why = fmt.Sprintf("#%d has brought the same update", other.Number)
		case closedByAPerson(&snapshot):
		case readIgnores || s.Input.Bot.Format != plan.Dependabot:
			continue
		default:
			// Told to ignore an update, Dependabot closes it itself and raises no other, so only the newest can say so.
			readIgnores = true
			if ignored, err := s.ignoredIn(ctx, other.Number, closed); err != nil {
				return "", 0, err
			} else if !ignored {
				continue
			}
		}
		// A group is still wanted for the members that the other one lacks.
		closed.Updates = subset.Without(closed.Updates, func(u inputs.RawUpdate) bool {
			return len(input.Updates) == 0 || brings(input, u)
		})
		if len(closed.Updates) == 0 {
			return why, 0, nil
		}
	}
	if landed, err := s.landed(ctx, closed, manifests); err != nil || !landed {
		return "", 0, err
	}
	return "its base no longer needs the update", 0, nil
}

func brings(input *inputs.Input, update inputs.RawUpdate) bool {
	return inputs.RawClose{Updates: []inputs.RawUpdate{update}}.RepeatedBy(input)
}

// closedByAPerson is false for the bot that drops an update, an App that closes
// stale pull requests, and regate itself: none of them has turned it down.
func closedByAPerson(snapshot *inputs.Snapshot) bool {
	closer, pr := shown.ClosedBy(snapshot), snapshot.PullRequest
	return closer.Type != "Bot" && closer.Login != pr.User.Login &&
		!slices.ContainsFunc(pr.Labels, func(l inputs.RawLabel) bool { return l.Name == own.ClosedLabel })
}

func (s search) ignoredIn(ctx context.Context, number int, closed inputs.RawClose) (bool, error) {
	read, err := s.client.Outline(ctx, pull.Ref{Repo: s.Pull.Ref.Repo, Number: number})
	if err != nil {
		return false, err
	}
	return toldToIgnore(inputs.Build(&read.Snapshot, s.Engine.InputOptions()), closed), nil
}

// toldToIgnore reports whether a writer's last word to Dependabot was to ignore the update.
func toldToIgnore(input *inputs.Input, closed inputs.RawClose) (ignored bool) {
	for _, comment := range input.Comments {
		words := strings.Fields(strings.ToLower(comment.Body))
		if len(words) < 3 || words[0] != "@dependabot" || !pull.CanWrite(comment.Permission) {
			continue
		}
		named := func(u inputs.RawUpdate) bool { return strings.EqualFold(u.Name, words[2]) }
		if (words[1] == "ignore" || words[1] == "unignore") && (words[2] == "this" || slices.ContainsFunc(closed.Updates, named)) {
			ignored = words[1] == "ignore"
		}
	}
	return ignored
}

// landed reports whether the base has since taken each of the updates, or dropped its package.
func (s search) landed(ctx context.Context, closed inputs.RawClose, manifests []string) (bool, error) {
	files, err := s.client.BaseChanges(ctx, s.Pull, manifests)
	if err != nil || len(files) == 0 {
		return false, err
	}
	base := inputs.Build(&inputs.Snapshot{Files: files}, inputs.Options{})
	wanted := func(update inputs.RawUpdate) bool {
		dropped := slices.ContainsFunc(base.Updates, func(u inputs.Update) bool { return u.Type == "removal" && u.Name == update.Name })
		return !dropped && !brings(base, update)
	}
	return len(closed.Updates) > 0 && !slices.ContainsFunc(closed.Updates, wanted), nil
}
