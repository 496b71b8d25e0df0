//go:build !noserver

package figures

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unique"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/subset"
)

// Filter chooses decisions, as the filters of the audit report do.
type Filter struct {
	// Repositories are in lower case. With none, nothing matches.
	Repositories []string
	// Search has words that must all match: a pull request, the start of an id,
	// or a part of the repository, title, author, rule, message or waiver.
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
	row.Results = subset.Where(Results, d.has)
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
		return d.failed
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
		s.Damaged = s.Damaged || x.damaged[name]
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
	sortNewestFirst(s.matches)
	sums.fill(&s.Figures, s.matches)
	for rule := range rules {
		s.Rules = append(s.Rules, rule.Value())
	}
	slices.Sort(s.Rules)
	return s, nil
}

// sortNewestFirst orders decisions of the same second by their pull requests and records, so that paging is steady.
func sortNewestFirst(decisions []*decision) {
	slices.SortFunc(decisions, func(x, y *decision) int {
		if x.time != y.time {
			return cmp.Compare(y.time, x.time)
		}
		return cmp.Or(cmp.Compare(x.pull.repository, y.pull.repository), y.pull.number-x.pull.number, y.sequence-x.sequence)
	})
}

const maxSearchWords = 10

func (f Filter) matcher() func(*decision) bool {
	var searches []func(*decision) bool
	words := strings.Fields(strings.ToLower(f.Search))
	for _, word := range words[:min(len(words), maxSearchWords)] {
		searches = append(searches, mentions(word))
	}
	author := strings.TrimPrefix(f.Author, "@")
	return func(d *decision) bool {
		switch {
		case !f.Contains(time.Unix(d.time, 0)),
			f.Verdict != "" && d.verdict != f.Verdict,
			f.Result != "" && !d.has(f.Result),
			f.Rule != "" && !slices.ContainsFunc(d.findings, func(found finding) bool { return found.rule.Value() == f.Rule }),
			author != "" && !strings.EqualFold(d.pull.author, author) && !strings.EqualFold(strings.TrimSuffix(d.pull.author, "[bot]"), author):
			return false
		}
		for _, matches := range searches {
			if !matches(d) {
				return false
			}
		}
		return true
	}
}

// pullName matches #N, REPO#N, OWNER/REPO#N and a pull request's URL.
var pullName = regexp.MustCompile(`^([\w.-]+(?:/[\w.-]+)?)?#(\d+)$|^(?:https?://)?[^/]+/([\w.-]+/[\w.-]+)/pull/(\d+)(?:[/?#]|$)`)

// mentions returns the test for one word of a search, which is in lower case.
func mentions(word string) func(*decision) bool {
	if m := pullName.FindStringSubmatch(word); m != nil {
		name := m[1] + m[3]
		number, _ := strconv.Atoi(m[2] + m[4]) // one that is too large matches nothing
		return func(d *decision) bool {
			return d.pull.number == number && (name == "" || strings.HasSuffix("/"+d.pull.repository, "/"+name))
		}
	}
	_, err := audit.ParseID(word)
	isID := err == nil
	return func(d *decision) bool {
		return strings.Contains(d.words, word) || d.has(word) ||
			isID && (strings.HasPrefix(d.id, word) || strings.HasPrefix(d.head, word) || strings.HasPrefix(d.commit, word))
	}
}
