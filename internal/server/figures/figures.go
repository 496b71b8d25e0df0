//go:build !noserver

package figures

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unique"

	"github.com/regate-dev/regate/engine"
)

// Figures are the totals and charts of the audit report. That is one file which filters
// in the browser, so its script has the same sums. A test of the pages compares the two.
type Figures struct {
	Decisions, Pulls, Merged, Held int
	MedianToMerge                  time.Duration
	Timeline                       Timeline
	// Holding counts pull requests by rule, and Durations by their time from opening to merging.
	Holding, Durations []Bar
	// Waivers are the newest first.
	Waivers []Waiver
	// Repositories and Rules are what the filters offer.
	Repositories, Rules []string
	// Damaged is set if a record of one of the repositories cannot be read.
	Damaged bool
}

// Bar is one bar of a chart. Percent is of the longest.
type Bar struct {
	Label   string
	Count   int
	Percent float64
}

// Waiver is a waiver on one commit.
type Waiver struct {
	Decision
	Rule, By, Reason string
}

// Verdicts are in the order of a column's parts.
var Verdicts = []engine.Verdict{engine.VerdictMerge, engine.VerdictHold, engine.VerdictClose}

// Timeline counts verdicts by day, or by as many weeks as keep it readable.
type Timeline struct {
	Unit        string
	First, Last time.Time
	Most        int
	Totals      []Part
	Columns     []Column
}

// Column is one day or week.
type Column struct {
	Start time.Time
	Parts []Part
	Total int
}

// Part is one verdict of a column. Top and Height are in percent of the chart's height.
type Part struct {
	Verdict     engine.Verdict
	Count       int
	Top, Height float64
}

// tally gathers what is counted once for each pull request.
type tally struct {
	pulls, merged, held int
	toMerge             []time.Duration
	holding             map[unique.Handle[string]]int
	waivers             []Waiver
}

func newTally() *tally { return &tally{holding: map[unique.Handle[string]]int{}} }

// addPull counts the matching decisions of one pull request.
func (t *tally) addPull(decisions []*decision) {
	if len(decisions) == 0 {
		return
	}
	t.pulls++
	if i := slices.IndexFunc(decisions, func(d *decision) bool { return d.mergedAt != 0 }); i >= 0 {
		t.merged++
		if created := decisions[i].pull.createdAt; !created.IsZero() {
			t.toMerge = append(t.toMerge, max(0, time.Unix(decisions[i].mergedAt, 0).Sub(created)))
		}
	}
	if slices.ContainsFunc(decisions, func(d *decision) bool { return d.verdict == engine.VerdictHold }) {
		t.held++
	}
	rules := make([]unique.Handle[string], 0, 8)
	var waived [][4]string
	for _, d := range slices.Backward(decisions) {
		for _, f := range d.findings {
			if d.verdict == engine.VerdictHold && f.effect.Value() == engine.EffectHold && !slices.Contains(rules, f.rule) {
				rules = append(rules, f.rule)
				t.holding[f.rule]++
			}
		}
		for _, f := range d.waivers {
			if key := [4]string{d.head, f.Rule, f.Waiver.By, f.Waiver.Reason}; !slices.Contains(waived, key) {
				waived, t.waivers = append(waived, key), append(t.waivers, Waiver{d.row(), f.Rule, f.Waiver.By, f.Waiver.Reason})
			}
		}
	}
}

const (
	day        = 24 * time.Hour
	shownRules = 8
	maxColumns = 92
)

var durationBuckets = []struct {
	label string
	from  time.Duration
}{
	{"under 15 min", 0}, {"15 to 60 min", 15 * time.Minute}, {"1 to 6 hours", time.Hour}, {"6 to 24 hours", 6 * time.Hour},
	{"1 to 3 days", day}, {"3 to 7 days", 3 * day}, {"longer", 7 * day},
}

func (t *tally) fill(f *Figures, newestFirst []*decision) {
	f.Decisions, f.Pulls, f.Merged, f.Held, f.Timeline = len(newestFirst), t.pulls, t.merged, t.held, timeline(newestFirst)
	f.Waivers = slices.SortedFunc(slices.Values(t.waivers), func(x, y Waiver) int {
		return cmp.Or(y.Time.Compare(x.Time), cmp.Compare(x.Record, y.Record), cmp.Compare(x.Rule, y.Rule))
	})
	for rule, n := range t.holding {
		f.Holding = append(f.Holding, Bar{Label: rule.Value(), Count: n})
	}
	slices.SortFunc(f.Holding, func(x, y Bar) int { return cmp.Or(y.Count-x.Count, cmp.Compare(x.Label, y.Label)) })
	f.Holding = scaled(f.Holding[:min(len(f.Holding), shownRules)])
	if len(t.toMerge) == 0 {
		return
	}
	slices.Sort(t.toMerge)
	f.MedianToMerge = (t.toMerge[(len(t.toMerge)-1)/2] + t.toMerge[len(t.toMerge)/2]) / 2
	f.Durations = make([]Bar, len(durationBuckets))
	for i, bucket := range durationBuckets {
		f.Durations[i].Label = bucket.label
	}
	i := 0
	for _, d := range t.toMerge {
		for i+1 < len(durationBuckets) && d >= durationBuckets[i+1].from {
			i++
		}
		f.Durations[i].Count++
	}
	f.Durations = scaled(f.Durations)
}

func scaled(bars []Bar) []Bar {
	most := 0
	for _, bar := range bars {
		most = max(most, bar.Count)
	}
	for i := range bars {
		bars[i].Percent = 100 * float64(bars[i].Count) / float64(most)
	}
	return bars
}

func noParts() (parts []Part) {
	for _, verdict := range Verdicts {
		parts = append(parts, Part{Verdict: verdict})
	}
	return parts
}

func timeline(newestFirst []*decision) Timeline {
	if len(newestFirst) == 0 {
		return Timeline{}
	}
	t := Timeline{
		Unit: "day", Totals: noParts(),
		First: time.Unix(newestFirst[len(newestFirst)-1].time, 0).UTC().Truncate(day), Last: time.Unix(newestFirst[0].time, 0).UTC(),
	}
	step := day
	if days := int(t.Last.Sub(t.First)/day) + 1; days > maxColumns {
		weeks := (days + 7*maxColumns - 1) / (7 * maxColumns)
		step, t.Unit = time.Duration(weeks)*7*day, "week"
		if weeks > 1 {
			t.Unit = fmt.Sprint(weeks, " weeks")
		}
	}
	for start := t.First; !start.After(t.Last); start = start.Add(step) {
		t.Columns = append(t.Columns, Column{Start: start, Parts: noParts()})
	}
	for _, d := range newestFirst {
		if i := slices.Index(Verdicts, d.verdict); i >= 0 {
			column := &t.Columns[(d.time-t.First.Unix())/int64(step.Seconds())]
			column.Parts[i].Count++
			column.Total++
			t.Totals[i].Count++
			t.Most = max(t.Most, column.Total)
		}
	}
	for _, column := range t.Columns {
		top := 100.0
		for i := range column.Parts {
			part := &column.Parts[i]
			part.Height = 100 * float64(part.Count) / float64(max(t.Most, 1))
			top -= part.Height
			part.Top = top
		}
	}
	return t
}
