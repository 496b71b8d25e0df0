//go:build !noserver

// Package standing keeps where each pull request and merge queue stood at its
// last run, so that the pages need neither GitHub nor a judgement.
package standing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/revive"
	"github.com/regate-dev/regate/internal/text"
)

// Stage sorts pull requests by who or what has the next move.
type Stage string

// The stages.
const (
	Action   Stage = "action"
	Review   Stage = "review"
	Waiting  Stage = "waiting"
	Upstream Stage = "upstream"
	Queued   Stage = "queued"
	Ready    Stage = "ready"
	Merged   Stage = "merged"
	Closed   Stage = "closed"
)

// ListedStages are those of the pull requests in lists.
var ListedStages = []Stage{Action, Review, Waiting, Upstream, Queued, Ready}

// maxItems bounds each list that is kept of a pull request. The snapshot has the rest.
const maxItems = 100

// Summary is a pull request in a list.
type Summary struct {
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	Title      string    `json:"title"`
	Author     string    `json:"author"`
	Open       bool      `json:"open"`
	CreatedAt  time.Time `json:"created_at"`
	Stage      Stage     `json:"stage"`
	// WaitsFor is the one thing that matters most, and Others counts the remaining holds.
	WaitsFor string           `json:"waits_for"`
	Others   int              `json:"others,omitzero"`
	Blockers []inputs.Blocker `json:"blockers,omitzero"`
}

// Pull is all that a pull request's page shows of the present. Until a run has
// reached a verdict, it has only its name, Runs and Error, and is in no list.
type Pull struct {
	Summary
	URL      string          `json:"url"`
	Base     string          `json:"base"`
	Head     string          `json:"head"`
	JudgedAt time.Time       `json:"judged_at"`
	Decision engine.Decision `json:"decision"`
	// Runs counts the runs on it, also those that failed or had nothing to judge.
	Runs int `json:"runs"`
	// Obstacle is why regate could not do what the decision asks, and Error why its last run failed.
	Obstacle string `json:"obstacle,omitzero"`
	Error    string `json:"error,omitzero"`
	// Awaited are the logins and teams whose approval is wanted.
	Awaited []string        `json:"awaited,omitzero"`
	Reviews []inputs.Review `json:"reviews,omitzero"`
	// Teams says who is in each awaited team, as far as that was read. It is only for writers.
	Teams     map[string][]string `json:"teams,omitzero"`
	Checks    []inputs.Check      `json:"checks,omitzero"`
	Updates   []inputs.Update     `json:"updates,omitzero"`
	Lint      []inputs.LintReport `json:"lint,omitzero"`
	Resources []inputs.Resource   `json:"resources,omitzero"`
	// Shortened is set if a list was cut at maxItems.
	Shortened bool `json:"shortened,omitzero"`
}

// Of describes a decision on an open pull request.
func Of(input *inputs.Input, decision engine.Decision, settings *config.Settings) Pull {
	pr := input.PR
	p := Pull{
		Summary: Summary{Repository: input.Repository, Number: pr.Number, Title: pr.Title, Author: pr.Author, Open: true, CreatedAt: pr.CreatedAt},
		URL:     pr.URL, Base: pr.BaseRef, Head: pr.HeadSHA, JudgedAt: input.Now, Decision: decision, Teams: map[string][]string{},
	}
	p.setStage(input)
	for _, wait := range revive.Waits(input, decision) {
		p.Blockers = append(p.Blockers, wait.Blocker)
	}
	p.Awaited = awaited(input, decision, settings)
	for _, group := range input.Groups {
		if text.ContainsFold(p.Awaited, group.Name) {
			p.Teams[group.Name] = group.Members
		}
	}
	p.keepEvidence(input)
	return p
}

func (p *Pull) setStage(input *inputs.Input) {
	if holds := report.Holds(p.Decision); len(holds) > 0 {
		p.Stage, p.WaitsFor, p.Others = StageOf(holds[0]), holds[0].Message, len(holds)-1
		return
	}
	entry := input.Merging.Queue
	obstacle := slices.IndexFunc(p.Decision.Findings, func(f engine.Finding) bool { return f.Obstacle })
	switch {
	case entry.Head == p.Head && entry.Out:
		p.Stage, p.WaitsFor = Action, entry.Standing
	case entry.Head == p.Head:
		p.Stage, p.WaitsFor = Queued, "it is in the merge queue"
	case input.Merging.InMergeQueue:
		p.Stage, p.WaitsFor = Queued, "it is in GitHub's merge queue"
	case obstacle >= 0:
		p.Stage, p.WaitsFor = Ready, "it may merge, but "+p.Decision.Findings[obstacle].Message
	case p.Decision.AutoMerge:
		p.Stage, p.WaitsFor = Ready, "nothing holds it, and regate is about to merge it"
	default:
		p.Stage, p.WaitsFor = Ready, "nothing holds it, and a person can merge it"
	}
}

// StageOf says who or what can release a hold.
func StageOf(hold engine.Finding) Stage {
	switch {
	case hold.Blocker != "" && !hold.Reopen:
		return Upstream
	case !hold.Pending || hold.Rule == "reviews.changes_requested":
		return Action
	case asksForReview(hold):
		return Review
	}
	return Waiting
}

// reviewWords tell a pending hold that a review releases from one that CI does. No key of a finding says so.
var reviewWords = regexp.MustCompile(`(?i)\b(approv|review)`)

func asksForReview(f engine.Finding) bool {
	if !f.Blocks() || !f.Until.IsZero() {
		return false
	}
	return len(f.Reviewers) > 0 || f.Pending && (strings.HasPrefix(f.Rule, "reviews.") || reviewWords.MatchString(f.Remedy))
}

// awaited gathers the names that the holds for a review point to. A draft waits for nobody.
func awaited(input *inputs.Input, decision engine.Decision, settings *config.Settings) (names []string) {
	if input.PR.Draft || decision.Verdict != engine.VerdictHold {
		return nil
	}
	approvers := approvers(input.Reviews)
	for _, f := range decision.Findings {
		if asksForReview(f) {
			names = slices.Concat(names, f.Reviewers, input.PR.RequestedReviewers)
		}
		if f.Blocks() && f.Rule == "reviews.required" {
			names = append(names, missingOwners(input.Files, approvers)...)
		}
		if f.Blocks() && f.Rule == "reviews.rules" {
			names = append(names, namedIn(f, settings.Reviews.Rules)...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.EqualFold(name, input.PR.Author) || text.ContainsFold(approvers, name) || strings.Contains(name, "@")
	})
	slices.SortFunc(names, func(x, y string) int { return cmp.Compare(strings.ToLower(x), strings.ToLower(y)) })
	return slices.CompactFunc(names, strings.EqualFold)
}

func approvers(reviews []inputs.Review) (logins []string) {
	for _, review := range reviews {
		if review.State == "approved" && (review.Current || review.SameDiff) {
			logins = append(logins, review.Author)
		}
	}
	return logins
}

func missingOwners(files []inputs.File, approvers []string) (owners []string) {
	for _, file := range files {
		if !slices.ContainsFunc(file.OwnerLogins, func(login string) bool { return text.ContainsFold(approvers, login) }) {
			owners = append(owners, file.Owners...)
		}
	}
	return owners
}

// namedInMessage is how many names lib.list spells out.
const namedInMessage = 5

// namedIn returns the people of the entries of reviews.rules that a finding is about.
// Its message is all that tells them apart, unless the entry requests reviews.
func namedIn(f engine.Finding, rules []config.ReviewRule) (names []string) {
	for _, rule := range rules {
		from := slices.Sorted(slices.Values(config.Strings(rule.From)))
		if strings.Contains(f.Message, " from "+strings.Join(from[:min(len(from), namedInMessage)], ", ")+" and ") {
			names = append(names, from...)
		}
	}
	return names
}

// keepEvidence copies the facts that the page shows, the worst first, without their bulk.
func (p *Pull) keepEvidence(input *inputs.Input) {
	p.Reviews, p.Updates = first(p, input.Reviews), first(p, input.Updates)
	for i := range p.Reviews {
		p.Reviews[i].Body = ""
	}
	p.Checks = first(p, worstFirst(input.Checks, func(c inputs.Check) string { return c.State }, "failure", "pending"))
	p.Lint = first(p, input.Lint)
	for i, lint := range p.Lint {
		p.Lint[i].Findings = first(p, worstFirst(lint.Findings, func(f inputs.LintFinding) string { return f.Severity }, "error", "warning"))
	}
	p.Resources = first(p, worstFirst(input.Resources, func(r inputs.Resource) string { return r.Change }, "removed"))
	for i, resource := range p.Resources {
		p.Resources[i].Object, p.Resources[i].Unchanged, p.Resources[i].Fields = nil, nil, first(p, resource.Fields)
	}
}

// first copies as many items as are kept, and notes in p if there were more.
func first[T any](p *Pull, items []T) []T {
	p.Shortened = p.Shortened || len(items) > maxItems
	return slices.Clone(items[:min(len(items), maxItems)])
}

func worstFirst[T any](items []T, key func(T) string, worst ...string) []T {
	rank := func(item T) int {
		if i := slices.Index(worst, key(item)); i >= 0 {
			return i
		}
		return len(worst)
	}
	return slices.SortedStableFunc(slices.Values(items), func(x, y T) int { return rank(x) - rank(y) })
}

// End notes that the pull request was merged or closed. One that was closed for a blocker goes on waiting for it.
func (p *Pull) End(merged bool) {
	p.Open, p.Awaited, p.Obstacle = false, nil, ""
	switch {
	case merged:
		p.Stage, p.WaitsFor, p.Others, p.Blockers = Merged, "", 0, nil
	case p.Decision.Verdict != engine.VerdictClose:
		p.Stage, p.WaitsFor, p.Others, p.Blockers = Closed, "", 0, nil
	case len(p.Blockers) > 0:
		p.Stage = Upstream
	default:
		p.Stage = Closed
	}
}
