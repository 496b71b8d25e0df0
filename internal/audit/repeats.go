package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/engine"
)

// This file decides whether a decision only repeats the last one, and so needs no record.

// factsIfNeeded returns the blob of the facts if r is to be added after last.
func (d *pendingDecision) factsIfNeeded(ctx context.Context, r, last Record) (facts file, needed bool, err error) {
	needed = d.differsFrom(ctx, last, r)
	if !needed && !d.Fresh {
		return file{}, false, nil
	}
	facts, err = d.facts()
	return facts, needed || facts.name != last.Facts, err
}

// differsFrom reports whether r, the entry's record, says what the last decision does not.
func (e Entry) differsFrom(ctx context.Context, last, r Record) bool {
	newIntent := slices.ContainsFunc(r.Intents, func(kind string) bool { return !slices.Contains(last.Intents, kind) })
	if newIntent || !slices.Equal(r.outcomeKey(), last.outcomeKey()) {
		return true
	}
	if slices.Equal(allowMessages(r.Decision), allowMessages(last.Decision)) {
		return false
	}
	// A message that tells the time would add a record at each sweep.
	then := *e.Input
	then.Now = last.Time
	decision, err := e.Engine.Decide(ctx, &then)
	return err != nil || !slices.Equal(allowMessages(decision), allowMessages(last.Decision))
}

// outcomeKey is what must change for a decision to need a record. It leaves out the
// messages, which change with each finished check and with time; allowMessages has those that count.
func (r Record) outcomeKey() []string {
	var findings []string
	for _, f := range r.Decision.Findings {
		waiver := cmp.Or(f.Waiver, &engine.Waiver{})
		findings = append(findings, fmt.Sprintf("%q %s %t %q %q", f.Rule, f.Effect, f.Pending, waiver.By, waiver.Reason))
	}
	slices.Sort(findings)
	d := r.Decision
	return append(slices.Compact(findings), d.HeadSHA, d.Policy, string(d.Verdict), fmt.Sprint(d.AutoMerge, r.Trial, r.DryRun), r.Pull.Base, r.Pull.State)
}

// allowMessages say why a decision lets a pull request merge, such as on whose
// approval. A person may merge on them at any time, so they must be current.
func allowMessages(d engine.Decision) (messages []string) {
	for _, f := range d.Findings {
		if d.Verdict == engine.VerdictMerge && f.Effect == engine.EffectAllow {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

// lastDecisions returns, by folder, the last decision on each pull request that
// is to get another, if that decision may stand for a later one with the same outcome.
func lastDecisions(ctx context.Context, v view, additions []addition) (map[string]Record, error) {
	lastTwo := map[string][]link{}
	var names []string
	for _, a := range additions {
		if a.decision == nil {
			continue
		}
		links, err := linksIn(ctx, v, a.folder())
		if err != nil {
			return nil, err
		}
		links = slices.DeleteFunc(links, func(l link) bool { return l.kind != KindDecision })
		lastTwo[a.folder()] = links[max(0, len(links)-2):]
		for _, l := range lastTwo[a.folder()] {
			names = append(names, l.file)
		}
	}
	files, err := v.read(ctx, slices.Compact(slices.Sorted(slices.Values(names)))...)
	last := map[string]Record{}
	for folder, links := range lastTwo {
		var before, r Record
		for _, l := range links {
			before = r
			// A damaged decision counts as none: the next is added, and verify reports the damage.
			r, _, _ = decodeRecord(l, files[l.file])
		}
		// A slower run can record older facts last. Coverage goes by the newest
		// facts, so it would miss a later decision that such a record stood for.
		if !r.Time.Before(before.Time) {
			last[folder] = r
		}
	}
	return last, err
}
