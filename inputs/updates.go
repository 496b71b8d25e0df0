package inputs

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps"
	"github.com/regate-dev/regate/inputs/internal/diff"
)

type (
	// Update is a change to one dependency.
	Update = deps.Update
	// Unexplained is a change that no update accounts for.
	Unexplained = deps.Unexplained
	// Bot describes the text of a trusted bot.
	Bot = deps.Bot
)

func (b *builder) updates() {
	var botText *deps.Text
	if pr := b.in.PR; pr.TrustedBot {
		botText = &deps.Text{Author: pr.Author, Title: pr.Title, Body: pr.Body, Branch: pr.HeadRef, Signed: len(b.in.Commits) > 0}
		for _, commit := range b.in.Commits {
			botText.Signed = botText.Signed && commit.Signed
			if strings.EqualFold(commit.Author, pr.Author) {
				botText.Messages = append(botText.Messages, commit.Message)
			}
		}
	}
	found := deps.Analyze(botText, b.wholeFiles())
	b.in.Updates, b.in.Unexplained, b.in.Bot = found.Updates, found.Unexplained, found.Bot
	b.wantedFiles = found.WantsWhole
	if found.Incomplete != "" {
		b.addUnknown("updates", "%s", found.Incomplete)
	}
}

// WantedFiles returns the paths of the lock files whose patches show too little to
// prove a trusted bot's updates. Set their [RawFile.Content] before calling [Build].
// For most pull requests there are none.
func WantedFiles(snapshot *Snapshot, options Options) []string {
	b := newBuilder(snapshot, options)
	b.pullRequest()
	if !b.in.PR.TrustedBot {
		return nil
	}
	b.files()
	b.commits()
	b.updates()
	return b.wantedFiles
}

// wholeFiles returns the changes, with all the lines of each file whose content the snapshot has.
func (b *builder) wholeFiles() []diff.File {
	changes := slices.Clone(b.changes)
	for _, raw := range b.snap.Files {
		if raw.Content == "" {
			continue
		}
		i := slices.IndexFunc(changes, func(file diff.File) bool { return file.Path == raw.Filename })
		var agrees bool
		if changes[i], agrees = diff.WithContent(changes[i], raw.Content); !agrees {
			b.addUnknown("files", "the content of %s is not what its patch leads to", raw.Filename)
		}
	}
	return changes
}

// imageUpdates adds the images that a trusted bot's update moves in the rendered manifests.
func (b *builder) imageUpdates() {
	if !b.in.PR.TrustedBot {
		return
	}
	var images [][2]string
	for _, resource := range b.in.Resources {
		for _, image := range resource.Images {
			images = append(images, [2]string{image.Before, image.After})
		}
	}
	b.in.Updates = deps.WithImages(b.in.Updates, images)
}
