// Package inputs turns the raw facts about a pull request, a [Snapshot], into
// the document that policies judge, an [Input]. Start at [ParseSnapshot] and
// [Build]. Nothing here uses the network or the clock, and nothing judges.
package inputs

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/text"
)

// formatVersion is that of both the Snapshot and the Input.
const formatVersion = 1

// Options says whose text counts as evidence, and what must be known. They
// follow from the settings; an engine's InputOptions method gives them.
type Options struct {
	// Bots are the logins whose descriptions announce dependency updates.
	Bots []string
	// ReportAuthors are the logins, beside Apps, whose comments can be reports.
	ReportAuthors []string
	// NeedThreads makes a snapshot without review threads incomplete.
	NeedThreads bool
	// Blocked are the packages whose updates wait for something.
	Blocked []BlockerSetting
	// Groups are the teams, as org/team, and the organisations that the policy
	// names. A snapshot that lacks one is incomplete.
	Groups []string
	// People are the logins and permissions that the policy names. Their comments,
	// and those of the members of Groups, are kept even if they are not writers.
	People []string
	// Reads are the optional paths of the Input that the policy reads, such as files.owners.
	// A snapshot is incomplete without pr.behind_by, pr.updated_at or
	// checks.workflow_path, if that is among them.
	Reads []string
}

// builder holds what the steps of Build share.
type builder struct {
	snap         *Snapshot
	opts         Options
	in           *Input
	permissions  map[string]string   // by lower-case login
	members      map[string][]string // by lower-case team or organisation
	inNamedGroup map[string]bool     // the lower-case logins in any of opts.Groups
	changes      []diff.File
	wantedFiles  []string // the paths that WantedFiles returns
	posts        []post
	retargetedAt time.Time // when a person last changed the base
}

// Build derives the Input from a snapshot, which it leaves unchanged. It cannot
// fail: what it cannot read is listed in [Input.Unknown]. The order of the
// snapshot's lists does not matter, except that of the commits.
func Build(snapshot *Snapshot, options Options) *Input {
	b := newBuilder(snapshot, options)
	b.absentLists()
	b.pullRequest()
	b.groups()
	b.timeline()
	b.files()
	b.commits()
	b.reviews()
	b.comments()
	b.description()
	b.updates()
	b.checks(b.reports())
	b.workflowPaths()
	b.imageUpdates()
	b.releases()
	b.blockers()
	b.missingReports()
	b.merging()
	slices.SortFunc(b.in.Unknown, func(x, y Unknown) int {
		return cmp.Or(cmp.Compare(x.What, y.What), cmp.Compare(x.Why, y.Why))
	})
	fillLists(reflect.ValueOf(b.in).Elem())
	return b.in
}

func newBuilder(snapshot *Snapshot, options Options) *builder {
	b := &builder{snap: snapshot, opts: options, in: &Input{
		Version:    formatVersion,
		Now:        snapshot.Now.UTC(),
		Repository: snapshot.PullRequest.Base.Repo.FullName,
		Unknown:    slices.Clone(snapshot.Unknown),
	}}
	b.permissions, b.members, b.inNamedGroup = map[string]string{}, map[string][]string{}, map[string]bool{}
	for login, permission := range snapshot.Permissions {
		// Of two spellings of one login, the lower permission counts.
		login, permission = strings.ToLower(login), strings.ToLower(permission)
		if known, twice := b.permissions[login]; !twice || slices.Index(permissions, permission) < slices.Index(permissions, known) {
			b.permissions[login] = permission
		}
	}
	return b
}

func (b *builder) absentLists() {
	s := b.snap
	for what, absent := range map[string]bool{
		"files":       s.Files == nil && s.Diff == nil,
		"commits":     s.Commits == nil,
		"reviews":     s.Reviews == nil,
		"comments":    s.Comments == nil,
		"check_runs":  s.CheckRuns == nil,
		"statuses":    s.Statuses == nil,
		"timeline":    s.Timeline == nil,
		"permissions": s.Permissions == nil,
		"labels":      s.PullRequest.Labels == nil,
		"threads":     s.Threads == nil && b.opts.NeedThreads,
		"behind_by":   s.BehindBy == nil && slices.Contains(b.opts.Reads, "pr.behind_by"),
		"updated_at":  s.PullRequest.UpdatedAt.IsZero() && slices.Contains(b.opts.Reads, "pr.updated_at"),
	} {
		if absent {
			b.addUnknown(what, "the snapshot has no %q", what)
		}
	}
}

// addUnknown lists a fact as unknown. It keeps the first reason for each, which is the nearest to the cause.
func (b *builder) addUnknown(what, format string, args ...any) {
	if !slices.ContainsFunc(b.in.Unknown, func(u Unknown) bool { return u.What == what }) {
		b.in.Unknown = append(b.in.Unknown, Unknown{What: what, Why: fmt.Sprintf(format, args...)})
	}
}

// compareCount checks a list against the pull request's own count of it.
func (b *builder) compareCount(what, key string, listed int, count *int) {
	switch {
	case count == nil:
		b.addUnknown(what, "the snapshot has no pull_request.%s to show that the list is whole", key)
	case listed < *count:
		b.addUnknown(what, "only %d of %d %s are listed", listed, *count, what)
	}
}

func (b *builder) pullRequest() {
	raw := &b.snap.PullRequest
	author := raw.User.login()
	pr := PullRequest{
		Number: raw.Number, URL: raw.HTMLURL, Title: raw.Title, Body: text.Clean(raw.Body),
		State: cmp.Or(strings.ToLower(raw.State), "open"), Draft: raw.Draft,
		Author: author, AuthorPermission: b.permission(author), TrustedBot: text.ContainsFold(b.opts.Bots, author),
		Mergeability: "unknown",
		HeadSHA:      raw.Head.SHA, HeadRef: raw.Head.Ref, BaseRef: raw.Base.Ref, DefaultBranch: raw.Base.Repo.DefaultBranch,
		Fork:           raw.Head.Repo.FullName == "" || !strings.EqualFold(raw.Head.Repo.FullName, raw.Base.Repo.FullName),
		ReviewDecision: strings.ToLower(b.snap.ReviewDecision),
		CreatedAt:      raw.CreatedAt.UTC(), UpdatedAt: raw.UpdatedAt.UTC(),
		AuthorBot: raw.User.bot(), Milestone: raw.Milestone.Title, Locked: raw.Locked, HeadRepository: raw.Head.Repo.FullName,
	}
	if b.snap.BehindBy != nil {
		pr.BehindBy = *b.snap.BehindBy
	}
	for _, user := range raw.Assignees {
		pr.Assignees = append(pr.Assignees, user.login())
	}
	slices.Sort(pr.Assignees)
	if raw.Merged {
		pr.State = "merged"
	}
	if raw.Mergeable != nil {
		pr.Mergeability = "conflicting"
		if *raw.Mergeable {
			pr.Mergeability = "mergeable"
		}
	}
	for _, label := range raw.Labels {
		pr.Labels = append(pr.Labels, label.Name)
	}
	for _, user := range raw.RequestedReviewers {
		pr.RequestedReviewers = append(pr.RequestedReviewers, user.login())
	}
	for _, team := range raw.RequestedTeams {
		pr.RequestedReviewers = append(pr.RequestedReviewers, b.teamName(team))
	}
	slices.Sort(pr.Labels)
	slices.Sort(pr.RequestedReviewers)
	b.in.PR = pr
}

// fillLists replaces each nil slice and map below v with an empty one, since
// JSON's null would make a rule that counts them undefined.
func fillLists(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				fillLists(field)
			}
		}
	case reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		}
		for i := range v.Len() {
			fillLists(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
	}
}
