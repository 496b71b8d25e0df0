package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/text"
)

// Suggestion is a change of the settings, and what it would have changed.
type Suggestion struct {
	// Change says it in words.
	Change string
	// Released counts the merged pull requests that would no longer be held, and
	// Automated those that would now have merged by themselves.
	Released, Automated int
	// Unwanted counts the closed ones that would now have merged by themselves.
	Unwanted int
}

func (s Suggestion) gain() int { return s.Released + s.Automated - s.Unwanted }

// candidate is a change to try. settings is the YAML to lay over the settings in force.
type candidate struct{ change, settings string }

// maxCandidates bounds the time, since each candidate costs a compilation.
const maxCandidates, maxSuggestions = 12, 5

// Suggest decides the pull requests again under changes of the settings that their
// findings suggest, and returns the changes that gain most. It makes no request.
func (t Trial) Suggest(ctx context.Context) []Suggestion {
	seen := map[candidate]int{}
	for _, r := range t.Results {
		if r.merged() && !r.AutoMerge {
			for _, c := range slices.Concat(botCandidates(r), reviewCandidates(r), checkCandidates(r)) {
				seen[c]++
			}
		}
	}
	candidates := slices.SortedFunc(maps.Keys(seen), func(x, y candidate) int { return cmp.Or(seen[y]-seen[x], cmp.Compare(x.change, y.change)) })
	var suggestions []Suggestion
	for _, c := range candidates[:min(len(candidates), maxCandidates)] {
		// A change that does not load, as of a locked setting, is not on offer.
		if s, err := t.measure(ctx, c); err == nil && s.gain() > 0 {
			suggestions = append(suggestions, s)
		}
	}
	slices.SortStableFunc(suggestions, func(x, y Suggestion) int { return y.gain() - x.gain() })
	return suggestions[:min(len(suggestions), maxSuggestions)]
}

// measure counts what a candidate changes.
func (t Trial) measure(ctx context.Context, c candidate) (Suggestion, error) {
	s, source := Suggestion{Change: c.change}, t.Results[0].judged.Source
	source.Settings = append(slices.Clone(source.Settings), engine.File{Name: "suggestion.yml", Text: c.settings})
	p, err := policy.Load(source)
	if err != nil {
		return s, err
	}
	for _, r := range t.Results {
		other := gather.FromSnapshot(r.judged.Snapshot, p, nil)
		if err := other.Decide(ctx); err != nil {
			return s, err
		}
		automated := other.Decision.AutoMerge && !r.AutoMerge
		if r.merged() && r.Verdict != engine.VerdictMerge && other.Decision.Verdict == engine.VerdictMerge {
			s.Released++
		}
		if automated && r.merged() {
			s.Automated++
		} else if automated {
			s.Unwanted++
		}
	}
	return s, nil
}

func setValue(section, key string, value any) candidate {
	encoded, _ := json.Marshal(value) // words, numbers and lists of them always marshal
	return candidate{fmt.Sprintf("set %s.%s to %s", section, key, encoded), fmt.Sprintf("%s:\n  %s: %s\n", section, key, encoded)}
}

func addItem[S ~string](section, key string, list []S, item string) candidate {
	c := setValue(section, key, append(config.Strings(list), item))
	c.change = fmt.Sprintf("add %s to %s.%s", item, section, key)
	return c
}

func botCandidates(r Result) (candidates []candidate) {
	input, deps := r.judged.Input, r.judged.Settings.Deps
	unsigned := deps.RequireSigned && slices.ContainsFunc(input.Commits, func(c inputs.Commit) bool { return !c.Signed })
	switch {
	case !input.PR.TrustedBot && looksLikeUpdate(input.PR):
		c := addItem("deps", "bots", deps.Bots, input.PR.Author)
		if unsigned {
			c = candidate{c.change + ", and set deps.require_signed to false", c.settings + "  require_signed: false\n"}
		}
		return []candidate{c}
	case !input.PR.TrustedBot:
		return nil
	case unsigned:
		candidates = append(candidates, setValue("deps", "require_signed", false))
	}
	for _, kind := range []string{"patch", "minor", "digest", "pin", "lockfile"} {
		if !text.ContainsFold(deps.AutoMerge, kind) && slices.ContainsFunc(input.Updates, func(u inputs.Update) bool { return u.Type == kind }) {
			candidates = append(candidates, addItem("deps", "auto_merge", deps.AutoMerge, kind))
		}
	}
	if r.heldBy("reviews.required") && input.PR.ReviewDecision == "review_required" {
		candidates = append(candidates, setValue("merge", "approve", true))
	}
	return candidates
}

// looksLikeUpdate knows a bot that runs under a person's account by its branch.
func looksLikeUpdate(pr inputs.PullRequest) bool {
	return !pr.Fork && (pr.AuthorBot || strings.HasPrefix(pr.HeadRef, "renovate/") || strings.HasPrefix(pr.HeadRef, "dependabot/"))
}

func reviewCandidates(r Result) (candidates []candidate) {
	input, settings := r.judged.Input, r.judged.Settings
	if r.Verdict == engine.VerdictMerge {
		return []candidate{setValue("merge", "auto", "approved")}
	}
	if !r.heldBy("reviews.required") {
		return nil
	}
	if required := int(settings.Reviews.Required); required > 0 {
		candidates = append(candidates, setValue("reviews", "required", required-1))
	}
	if text.ContainsFold(input.PR.Labels, "lgtm") && text.ContainsFold(input.PR.Labels, "approved") {
		candidates = append(candidates, setValue("reviews", "labels", []string{"lgtm", "approved"}))
	}
	for _, review := range input.Reviews {
		if review.Bot && review.State == "approved" {
			candidates = append(candidates, addItem("reviews", "bots", settings.Reviews.Bots, review.Author))
		}
	}
	return candidates
}

func checkCandidates(r Result) (candidates []candidate) {
	checks := r.judged.Settings.Checks
	for _, check := range r.judged.Input.Checks {
		holds := check.State == "failure" && r.heldBy("checks.failed") || check.State == "pending" && r.heldBy("checks.pending")
		if holds && !text.ContainsFold(checks.Ignore, check.Name) {
			candidates = append(candidates, addItem("checks", "ignore", checks.Ignore, check.Name))
		}
	}
	if r.EndedAt.Sub(r.judged.Input.PR.PushedAt) < checks.Settle.Value() {
		candidates = append(candidates, setValue("checks", "settle", "0s"))
	}
	return candidates
}

func (r Result) heldBy(rule string) bool {
	return slices.ContainsFunc(r.Findings, func(f engine.Finding) bool { return f.Rule == rule && f.Blocks() })
}
