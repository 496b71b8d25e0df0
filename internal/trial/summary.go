package trial

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

const limitsNote = `Taken as they are today, since GitHub keeps no history of them: permissions, teams, branch rules, CODEOWNERS,
resolved threads, upstream fixes and releases. Deleted comments and expired artifacts are gone, and a closed
pull request is taken to have had no conflict unless GitHub still says so.`

// WriteText sums the trial up for a person. policy names the policy that was tried.
func (t Trial) WriteText(w io.Writer, policy string, suggestions []Suggestion) {
	if len(t.Results) == 0 {
		fmt.Fprintf(w, "%s has no merged or closed pull request to judge.\n", t.Repo)
		return
	}
	merged, closed := partition(t.Results, Result.merged)
	automatic, rest := partition(merged, func(r Result) bool { return r.AutoMerge })
	allowed, held := partition(rest, func(r Result) bool { return r.Verdict == engine.VerdictMerge })
	unwanted, _ := partition(closed, func(r Result) bool { return r.AutoMerge })

	fmt.Fprintf(w, "%s, %s to %s, under %s\n\n", t.Repo,
		t.Results[len(t.Results)-1].EndedAt.Format(time.DateOnly), t.Results[0].EndedAt.Format(time.DateOnly), report.Plain(policy))
	fmt.Fprintf(w, "%d merged\n", len(merged))
	fmt.Fprintf(w, "%5d would have merged by %s%s\n", len(automatic), themselves(automatic), describeWaits(automatic))
	fmt.Fprintf(w, "%5d would have been green, for a person to merge\n", len(allowed))
	fmt.Fprintf(w, "%5d would have been held or closed\n", len(held))
	fmt.Fprintf(w, "%d closed without a merge\n", len(closed))
	if len(unwanted) > 0 {
		fmt.Fprintf(w, "%5d would have merged by %s: %s\n", len(unwanted), themselves(unwanted), listNumbers(unwanted))
	}
	section := func(heading string, rows [][]string) {
		if len(rows) > 1 {
			fmt.Fprintf(w, "\n%s\n", heading)
			report.NewText(w).Table(rows)
		}
	}
	section("Held, though people merged them:", heldRows(held))
	section("Settings that would change most, each by itself:", suggestionRows(suggestions))
	section("Could not be read, and so held:", unknownRows(t.Results))
	fmt.Fprintf(w, "\n%s\n", limitsNote)
}

func partition(results []Result, test func(Result) bool) (yes, no []Result) {
	return subset.Where(results, test), subset.Without(results, test)
}

func themselves(results []Result) string {
	if len(results) == 1 {
		return "itself"
	}
	return "themselves"
}

// describeWaits says how long pull requests really stayed open.
func describeWaits(results []Result) string {
	var open, afterChecks []time.Duration
	for _, r := range results {
		open = append(open, r.EndedAt.Sub(r.CreatedAt))
		if !r.ChecksDoneAt.IsZero() {
			afterChecks = append(afterChecks, r.EndedAt.Sub(r.ChecksDoneAt))
		}
	}
	if len(open) == 0 {
		return ""
	}
	if len(open) == 1 {
		words := "\n      it was open for " + formatDuration(open[0])
		if len(afterChecks) > 0 {
			words += "; after its last check it waited " + formatDuration(afterChecks[0])
		}
		return words
	}
	words := fmt.Sprintf("\n      they were open for %s (median), and %s at most", formatDuration(median(open)), formatDuration(slices.Max(open)))
	if len(afterChecks) > 0 {
		words += fmt.Sprintf("; after their last check they waited %s (median)", formatDuration(median(afterChecks)))
	}
	return words
}

func median(durations []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(durations))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func formatDuration(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprintf("%.1f days", d.Hours()/24)
	case d >= time.Hour:
		return fmt.Sprintf("%.1f hours", d.Hours())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

func listNumbers(results []Result) string {
	const most = 4
	var words []string
	for _, r := range results[:min(len(results), most)] {
		words = append(words, fmt.Sprint("#", r.Number))
	}
	if len(results) > most {
		words = append(words, "…")
	}
	return strings.Join(words, " ")
}

// tally groups pull requests by a cause, with the message of the latest.
type tally struct {
	results  map[string][]Result
	messages map[string]string
}

func newTally() tally { return tally{map[string][]Result{}, map[string]string{}} }

func (t tally) add(cause, message string, r Result) {
	if list := t.results[cause]; len(list) == 0 || list[len(list)-1].Number != r.Number {
		t.results[cause], t.messages[cause] = append(list, r), cmp.Or(t.messages[cause], message)
	}
}

// rows are in the order of their counts.
func (t tally) rows(heading string, width int) [][]string {
	rows := [][]string{{heading, "COUNT", "PULL REQUESTS", "THE LATEST"}}
	for _, cause := range slices.SortedFunc(maps.Keys(t.results), func(x, y string) int {
		return cmp.Or(len(t.results[y])-len(t.results[x]), cmp.Compare(x, y))
	}) {
		rows = append(rows, []string{cause, fmt.Sprint(len(t.results[cause])), listNumbers(t.results[cause]), text.Shorten(text.Line(t.messages[cause]), width)})
	}
	return rows
}

func heldRows(held []Result) [][]string {
	rules := newTally()
	for _, r := range held {
		for _, f := range r.Findings {
			if f.Blocks() {
				rules.add(f.Rule, f.Message, r)
			}
		}
	}
	return rules.rows("RULE", 70)
}

func unknownRows(results []Result) [][]string {
	facts := newTally()
	for _, r := range results {
		for _, fact := range r.judged.Input.Unknown {
			facts.add(fact.What, fact.Why, r)
		}
	}
	return facts.rows("FACT", 300) // the remedy comes last
}

func suggestionRows(suggestions []Suggestion) [][]string {
	rows := [][]string{{"CHANGE", "FEWER HELD", "MORE BY THEMSELVES", "CLOSED ONES MERGED"}}
	for _, s := range suggestions {
		rows = append(rows, []string{s.Change, fmt.Sprint(s.Released), fmt.Sprint(s.Automated), fmt.Sprint(s.Unwanted)})
	}
	return rows
}

// PolicyName says which policy a trial ran under, given the files that the user named.
func (t Trial) PolicyName(named []string) string {
	switch {
	case len(named) > 0:
		return strings.Join(named, " and ")
	case len(t.Results) > 0 && len(t.Results[0].judged.Source.Settings)+len(t.Results[0].judged.Source.Policies) > 0:
		return "the policy of its default branch"
	}
	return "the default policy"
}
