package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/version"
)

// Entry is a decision to record, with all that led to it.
type Entry struct {
	Snapshot *inputs.Snapshot
	Input    *inputs.Input
	Engine   *engine.Engine
	Decision engine.Decision
	// Intents are the kinds of action that are about to be taken.
	Intents []string
	// Fresh says that an action must rest on these very facts, as a merge does.
	Fresh bool
	// Trial becomes [Record.Trial].
	Trial bool
}

// Record adds a decision, and returns its record. If the pull request's last
// decision has the same head, policy and outcome, and all the intents, it adds
// nothing and returns that one, unless the entry is Fresh and has other facts.
func (s *Store) Record(ctx context.Context, e Entry) (_ Record, added bool, err error) {
	results, err := s.record(ctx, []Entry{e})
	if err != nil {
		return Record{}, false, err
	}
	return results[0].record, results[0].added, nil
}

// RecordAll is [Store.Record] for many entries in one write, which adds all that
// need a record or none. The records are in the entries' order. A database takes one
// write for each repository.
func (s *Store) RecordAll(ctx context.Context, entries []Entry) ([]Record, error) {
	results, err := s.record(ctx, entries)
	if err != nil {
		return nil, err
	}
	records := make([]Record, len(results))
	for i, r := range results {
		records[i] = r.record
	}
	return records, nil
}

func (s *Store) record(ctx context.Context, entries []Entry) (results []result, err error) {
	additions := make([]addition, len(entries))
	for i, e := range entries {
		if additions[i], err = s.decisionAddition(e); err != nil {
			break
		}
	}
	if err == nil {
		results, err = s.add(ctx, additions)
	}
	if err != nil {
		return nil, fmt.Errorf("record the decision in %s: %w", s, err)
	}
	return results, nil
}

// pendingDecision is an entry with the blobs that its record would need.
type pendingDecision struct {
	Entry
	policy file
	facts  func() (file, error) // packed at most once, and only if needed
}

func (s *Store) decisionAddition(e Entry) (addition, error) {
	pr := e.Input.PR
	record := Record{Kind: KindDecision, Time: e.Input.Now, Decision: e.Decision, Intents: e.Intents, Trial: e.Trial, Pull: Pull{
		Repository: e.Input.Repository, Number: pr.Number, HeadSHA: pr.HeadSHA,
		Title: pr.Title, Author: pr.Author, URL: pr.URL, Base: pr.BaseRef, State: pr.State, CreatedAt: pr.CreatedAt,
	}}
	if s.options.DryRun {
		record.Trial, record.DryRun = true, true
		e.Fresh = false // no action will rest on it
	}
	if raw := e.Snapshot.PullRequest; raw.Merged {
		record.Actions = []Action{FoundMerge(raw)}
	}
	record, err := s.stampAndMask(record)
	if err != nil {
		return addition{}, err
	}
	policy, err := s.policyBlob(e.Engine)
	facts := sync.OnceValues(func() (file, error) {
		return packFacts(pullFolder(e.Input.Repository, pr.Number), e.Input, e.Snapshot, s.options.Secrets)
	})
	return addition{record, &pendingDecision{e, policy, facts}}, err
}

// Outcome is how the actions on a recorded decision went.
type Outcome struct {
	For     Record
	Actions []Action
}

// Append records how the actions on a decision went, in one write. With no
// actions it writes nothing.
func (s *Store) Append(ctx context.Context, decision Record, actions ...Action) error {
	return s.AppendAll(ctx, []Outcome{{For: decision, Actions: actions}})
}

// AppendAll is [Store.Append] for many decisions in one write, which adds all or none.
func (s *Store) AppendAll(ctx context.Context, outcomes []Outcome) error {
	var additions []addition
	for _, o := range outcomes {
		if s.options.DryRun {
			o.Actions = subset.Where(o.Actions, Action.Found)
		}
		if len(o.Actions) == 0 {
			continue
		}
		if o.For.Kind != KindDecision || o.For.ID == "" {
			return errors.New("record the actions: their decision was not recorded")
		}
		pull := Pull{Repository: o.For.Pull.Repository, Number: o.For.Pull.Number, HeadSHA: o.For.Pull.HeadSHA}
		record, err := s.stampAndMask(Record{Kind: KindActions, Pull: pull, For: o.For.ID, Actions: o.Actions})
		if err != nil {
			return fmt.Errorf("record the actions on %s: %w", pull, err)
		}
		additions = append(additions, addition{record: record})
	}
	if _, err := s.add(ctx, additions); err != nil {
		return fmt.Errorf("record the actions in %s: %w", s, err)
	}
	return nil
}

// stampAndMask adds the time, the version and the run to a record, and returns it as it will read when stored.
func (s *Store) stampAndMask(r Record) (masked Record, err error) {
	r.RecordedAt, r.Regate, r.Run = s.options.Now().UTC().Truncate(time.Second), version.String(), s.options.Run
	if r.Time.IsZero() {
		r.Time = r.RecordedAt
	}
	data, err := json.Marshal(r)
	if err == nil {
		err = json.Unmarshal(mask(data, s.options.Secrets), &masked)
	}
	return masked, err
}
