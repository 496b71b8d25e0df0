package inputs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/upstream"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

type (
	// Blocker is something that the pull request is declared to wait for.
	Blocker = upstream.Blocker
	// UnclearBlocker is an attempt to declare a blocker that names no usable target.
	UnclearBlocker = upstream.Unclear
	// UpstreamLink is a writer's link to another repository's issue or pull request.
	UpstreamLink = upstream.Link
	// BlockerSetting is an entry of the setting upstream.blocked.
	BlockerSetting = upstream.Setting
)

func (b *builder) blockers() {
	pr := b.in.PR
	facts := upstream.Facts{
		Repository: b.in.Repository, Number: pr.Number, Branch: pr.HeadRef, Opened: pr.CreatedAt,
		Texts: b.writersTexts(), Settings: b.opts.Blocked, States: map[string]upstream.State{},
		Updates: incomingUpdates(b.in.Updates),
	}
	for _, key := range slices.Sorted(maps.Keys(b.snap.Upstream)) {
		raw := b.snap.Upstream[key]
		state := upstream.State{State: strings.ToLower(raw.State)}
		if raw.ReleasedIn != nil {
			state.ReleasedIn = *raw.ReleasedIn
		}
		facts.States[strings.ToLower(key)] = state
	}
	if pr.TrustedBot {
		for _, raw := range b.snap.EarlierCloses {
			facts.Closes = append(facts.Closes, raw.toUpstream())
		}
	}
	b.in.Blockers, b.in.UnclearBlockers, b.in.UpstreamLinks = upstream.Find(facts)
}

// incomingUpdates returns what the updates bring in.
func incomingUpdates(updates []Update) (found []upstream.Update) {
	for _, u := range updates {
		incoming := upstream.Update{Name: u.Name, Ecosystem: u.Ecosystem, From: u.From, To: cmp.Or(u.Version, u.To), Breaking: u.Breaking}
		if u.ReplacedBy != "" {
			incoming.Name, incoming.From = u.ReplacedBy, ""
		}
		if u.Type != "removal" {
			found = append(found, incoming)
		}
	}
	return found
}

// AsClose returns what a later snapshot's EarlierCloses is to hold once this
// pull request is closed. Of the updates it keeps the breaking ones, if there
// are any: a group's harmless members were not what it waited for.
func (in *Input) AsClose() RawClose {
	raw := RawClose{Number: in.PR.Number, HeadSHA: in.PR.HeadSHA, Branch: in.PR.HeadRef}
	counted := subset.Where(in.Updates, func(u Update) bool { return u.Announced || u.Direct })
	if slices.ContainsFunc(counted, func(u Update) bool { return u.Breaking }) {
		counted = slices.DeleteFunc(counted, func(u Update) bool { return !u.Breaking })
	}
	for _, u := range incomingUpdates(counted) {
		raw.Updates = append(raw.Updates, RawUpdate{Name: u.Name, Ecosystem: u.Ecosystem, From: u.From, To: u.To, Compatible: !u.Breaking})
	}
	for _, b := range in.Blockers {
		raw.Blockers = append(raw.Blockers, RawBlocker{Target: b.Target, Source: b.Source, By: b.By, URL: b.URL, Since: b.Since, Reason: b.Reason, EditedBy: b.EditedBy})
	}
	return raw
}

// RepeatedBy reports whether another pull request brings the closed one's
// update again, and so inherits its blockers.
func (raw RawClose) RepeatedBy(other *Input) bool {
	return raw.toUpstream().RepeatedBy(other.PR.HeadRef, incomingUpdates(other.Updates))
}

// writersTexts returns what the people with write permission wrote.
func (b *builder) writersTexts() (texts []upstream.Text) {
	automated := func(login string) bool {
		return text.ContainsFold(b.opts.Bots, login) || text.ContainsFold(b.opts.ReportAuthors, login)
	}
	if pr := b.in.PR; b.isWriter(pr.Author) && !b.snap.PullRequest.User.bot() && !automated(pr.Author) {
		texts = append(texts, upstream.Text{Body: pr.Body, Author: pr.Author, URL: pr.URL, Written: pr.CreatedAt, Description: true})
	}
	for _, p := range b.posts {
		switch poster := p.poster.login(); {
		case b.isWriter(p.Author) && !p.Bot:
			texts = append(texts, upstream.Text{
				Body: p.Body, Author: p.Author, URL: p.URL, Written: p.CreatedAt,
				// Ticking a box in a bot's comment is an edit, and does not make its sentences the editor's.
				Automated: automated(p.Author) || p.poster.bot() || automated(p.poster.Login),
			})
		case b.isWriter(poster) && !p.poster.bot():
			texts = append(texts, upstream.Text{
				Body: cmp.Or(p.posterBody, p.Body), Author: poster, URL: p.URL, Written: p.CreatedAt,
				Automated: automated(poster), EditedBy: p.Author,
			})
		}
	}
	return texts
}

func (raw RawClose) toUpstream() upstream.Close {
	closed := upstream.Close{Number: raw.Number, Branch: raw.Branch, Dropped: raw.Dropped}
	for _, u := range raw.Updates {
		closed.Updates = append(closed.Updates, upstream.Update{Name: u.Name, Ecosystem: u.Ecosystem, From: u.From, To: u.To, Breaking: !u.Compatible})
	}
	for _, b := range raw.Blockers {
		closed.Blockers = append(closed.Blockers, Blocker{Target: b.Target, Source: b.Source, By: b.By, URL: b.URL, Since: b.Since.UTC(), Reason: b.Reason, EditedBy: b.EditedBy})
	}
	return closed
}
