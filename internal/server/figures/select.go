//go:build !noserver

package figures

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
)

// Filter chooses decisions, as the filters of the audit report do.
type Filter struct {
	// Repositories are in lower case. With none, nothing matches.
	Repositories []string
	// Search has words that must all match: a pull request, the start of an id,
	// or a part of the repository, title, author, rule or waiver.
	Search  string
	Verdict engine.Verdict
	// Result is merged, closed, waived, failed, unknown or trial.
	Result       string
	Rule, Author string
	audit.Period
}

// Decision is a row of the table of decisions.
type Decision struct {
	Record, Repository, Title, Author string
	Number                            int
	Time                              time.Time
	Verdict                           engine.Verdict
	AutoMerge                         bool
	// Rules are those that made the verdict.
	Rules, Results []string
}

// Selection is the decisions that match a filter.
type Selection struct {
	Figures
	matches []*decision // the newest first
}

// Rows returns the decisions from one position up to another, the newest first.
func (s Selection) Rows(from, to int) (rows []Decision) {
	for _, d := range s.matches[from:to] {
		rows = append(rows, d.row())
	}
	return rows
}

func (d *decision) row() Decision {
	row := Decision{
		Record: d.id, Repository: d.pull.repository, Number: d.pull.number, Title: d.title, Author: d.pull.author,
		Time: time.Unix(d.time, 0).UTC(), Verdict: d.verdict, AutoMerge: d.autoMerge,
	}
	deciding := engine.Effect(d.verdict)
	if d.verdict == engine.VerdictMerge {
		deciding = engine.EffectAllow
	}
	for _, f := range d.findings {
		if f.effect.Value() == deciding {
			row.Rules = append(row.Rules, f.rule.Value())
		}
	}
	row.Results = slices.DeleteFunc(slices.Clone(Results), func(result string) bool { return !d.has(result) })
	return row
}

// Results lists what can become of a decision.
var Results = []string{"merged", "closed", "waived", "failed", "unknown", "trial"}

func (d *decision) has(result string) bool {
	switch result {
	case "merged":
		return d.mergedAt != 0
	case "closed":
		return d.closed
	case "waived":
		return len(d.waivers) > 0
	case "failed":
		return len(d.failed) > 0
	case "unknown":
		return len(d.unfinished) > 0
	}
	return result == "trial" && d.trial
}

// Select reads what is new, and then sums up the decisions that match.
func (x *Index) Select(ctx context.Context, f Filter) (Selection, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.refresh(ctx); err != nil {
		return Selection{}, err
	}
	var s Selection
	matches, sums, rules := f.matcher(), newTally(), map[unique.Handle[string]]bool{}
	for _, name := range f.Repositories {
		if len(x.pulls[name]) > 0 {
			s.Repositories = append(s.Repositories, name)
		}
		for _, p := range x.pulls[name] {
			before := len(s.matches)
			for _, d := range p.decisions {
				for _, found := range d.findings {
					rules[found.rule] = true
				}
				if matches(d) {
					s.matches = append(s.matches, d)
				}
			}
			sums.addPull(s.matches[before:])
		}
	}
	// The sort is stable, and starts from each pull request's last decision.
	slices.Reverse(s.matches)
	s.matches = newestFirst(s.matches)
	sums.fill(&s.Figures, s.matches)
	for rule := range maps.Keys(rules) {
		s.Rules = append(s.Rules, rule.Value())
	}
	slices.Sort(s.Rules)
	s.Damaged = x.damaged
	return s, nil
}

// newestFirst orders decisions of the same second by pull request, and else as they are given.
func newestFirst(decisions []*decision) []*decision {
	type key struct {
		time     int64
		position int
	}
	keys := make([]key, len(decisions))
	for i, d := range decisions {
		keys[i] = key{d.time, i}
	}
	slices.SortFunc(keys, func(x, y key) int {
		if x.time != y.time {
			return cmp.Compare(y.time, x.time)
		}
		p, q := decisions[x.position].pull, decisions[y.position].pull
		return cmp.Or(cmp.Compare(p.repository, q.repository), q.number-p.number, x.position-y.position)
	})
	sorted := make([]*decision, len(keys))
	for i, k := range keys {
		sorted[i] = decisions[k.position]
	}
	return sorted
}

const maxSearchWords = 10

func (f Filter) matcher() func(*decision) bool {
	var tests []func(*decision) bool
	add := func(applies bool, test func(*decision) bool) {
		if applies {
			tests = append(tests, test)
		}
	}
	author := strings.TrimPrefix(f.Author, "@")
	add(f.Period != audit.Period{}, func(d *decision) bool { return f.Contains(time.Unix(d.time, 0)) })
	add(f.Verdict != "", func(d *decision) bool { return d.verdict == f.Verdict })
	add(f.Result != "", func(d *decision) bool { return d.has(f.Result) })
	add(f.Author != "", func(d *decision) bool {
		return strings.EqualFold(d.pull.author, author) || strings.EqualFold(strings.TrimSuffix(d.pull.author, "[bot]"), author)
	})
	add(f.Rule != "", func(d *decision) bool {
		return slices.ContainsFunc(d.findings, func(found finding) bool { return found.rule.Value() == f.Rule })
	})
	words := strings.Fields(strings.ToLower(f.Search))
	for _, word := range words[:min(len(words), maxSearchWords)] {
		tests = append(tests, mentions(word))
	}
	return func(d *decision) bool {
		return !slices.ContainsFunc(tests, func(test func(*decision) bool) bool { return !test(d) })
	}
}

// mentions returns the test for one word of a search, which is in lower case.
func mentions(word string) func(*decision) bool {
	var ref audit.Filter
	if strings.ContainsAny(word, "#/") && ref.SetPull(word) == nil {
		return func(d *decision) bool {
			return d.pull.number == ref.Number && (ref.Repository == "" || ref.Repository == d.pull.repository)
		}
	}
	_, notID := audit.ParseID(word)
	in := func(s string) bool { return strings.Contains(strings.ToLower(s), word) }
	return func(d *decision) bool {
		return notID == nil && (strings.HasPrefix(d.id, word) || strings.HasPrefix(d.head, word) || strings.HasPrefix(d.commit, word)) ||
			in(d.title) || in(d.pull.repository) || in(d.pull.author) || d.has(word) ||
			slices.ContainsFunc(d.findings, func(f finding) bool { return in(f.rule.Value()) }) ||
			slices.ContainsFunc(d.waivers, func(f engine.Finding) bool { return in(f.Waiver.By) || in(f.Waiver.Reason) })
	}
}
