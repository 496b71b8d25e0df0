package inputs

import (
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps"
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
	var said *deps.Text
	if pr := b.in.PR; pr.TrustedBot {
		said = &deps.Text{Author: pr.Author, Title: pr.Title, Body: pr.Body, Branch: pr.HeadRef}
		for _, commit := range b.in.Commits {
			if strings.EqualFold(commit.Author, pr.Author) {
				said.Messages = append(said.Messages, commit.Message)
			}
		}
	}
	found := deps.Analyze(said, b.changes)
	b.in.Updates, b.in.Unexplained, b.in.Bot = found.Updates, found.Unexplained, found.Bot
	if found.Incomplete != "" {
		b.unknown("updates", "%s", found.Incomplete)
	}
}
