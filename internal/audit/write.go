package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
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
}

// Record adds a decision, and returns its record. If the pull request's last
// decision has the same head, policy and outcome, and all the intents, it adds
// nothing and returns that one, unless the entry is Fresh and has other facts.
func (s *Store) Record(ctx context.Context, e Entry) (_ Record, added bool, err error) {
	pr := e.Input.PR
	folder := pullFolder(e.Input.Repository, pr.Number)
	facts := sync.OnceValues(func() (file, error) { return packFacts(folder, e.Input, e.Snapshot, s.options.Secrets) })
	record := Record{Kind: KindDecision, Time: e.Input.Now, Decision: e.Decision, Intents: e.Intents, Pull: Pull{
		Repository: e.Input.Repository, Number: pr.Number, HeadSHA: pr.HeadSHA,
		Title: pr.Title, Author: pr.Author, URL: pr.URL, Base: pr.BaseRef, State: pr.State, CreatedAt: pr.CreatedAt,
	}}
	if raw := e.Snapshot.PullRequest; raw.Merged {
		record.Actions = []Action{FoundMerge(raw)}
	}
	if record, err = s.draft(record); err != nil {
		return Record{}, false, err
	}
	record, added, err = s.add(ctx, record, func(v view, r *Record, last Record) ([]file, error) {
		same := !e.isNews(ctx, *r, last)
		if same && !e.Fresh {
			return nil, errNoNews
		}
		packed, factsErr := facts()
		policy, policyErr := s.policyBlob(e.Engine)
		if err := errors.Join(factsErr, policyErr); err != nil {
			return nil, err
		}
		if same && last.Facts == packed.name {
			return nil, errNoNews
		}
		r.Facts, r.Policy = packed.name, policy.name
		// A record that rested on a damaged copy would never replay.
		stored, err := v.read(ctx, policy.name)
		if bytes.Equal(stored[policy.name], policy.data) {
			return []file{packed}, nil
		}
		return []file{policy, packed}, err
	})
	if err != nil {
		return Record{}, false, fmt.Errorf("record the decision in %s: %w", s, err)
	}
	return record, added, nil
}

// isNews reports whether the entry's record says what the last decision does not.
func (e Entry) isNews(ctx context.Context, r, last Record) bool {
	newIntent := slices.ContainsFunc(r.Intents, func(kind string) bool { return !slices.Contains(last.Intents, kind) })
	if newIntent || !slices.Equal(r.outcome(), last.outcome()) {
		return true
	}
	if slices.Equal(grounds(r.Decision), grounds(last.Decision)) {
		return false
	}
	// Grounds that tell the time would add a record at each sweep.
	then := *e.Input
	then.Now = last.Time
	decision, err := e.Engine.Decide(ctx, &then)
	return err != nil || !slices.Equal(grounds(decision), grounds(last.Decision))
}

// Append records how the actions on a decision went, in one write. With no
// actions it writes nothing.
func (s *Store) Append(ctx context.Context, decision Record, actions ...Action) error {
	if len(actions) == 0 {
		return nil
	}
	if decision.Kind != KindDecision || decision.ID == "" {
		return errors.New("record the actions: their decision was not recorded")
	}
	pull := Pull{Repository: decision.Pull.Repository, Number: decision.Pull.Number, HeadSHA: decision.Pull.HeadSHA}
	record, err := s.draft(Record{Kind: KindActions, Pull: pull, For: decision.ID, Actions: actions})
	if err == nil {
		_, _, err = s.add(ctx, record, func(view, *Record, Record) ([]file, error) { return nil, nil })
	}
	if err != nil {
		return fmt.Errorf("record the actions in %s: %w", s, err)
	}
	return nil
}

// draft stamps a record, and returns it as it will read when stored.
func (s *Store) draft(r Record) (masked Record, err error) {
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

var (
	errNoNews = errors.New("the last decision stands")
	// One unsigned record would fail each later check against the key.
	errUnsigned = errors.New("its records are signed, and this one would not be; set " + SigningKeyVariable + ", or move the store aside to start an unsigned one")
)

// add chains a record to the store's last. complete sees the pull request's
// last decision, and returns the blobs to store, or errNoNews.
func (s *Store) add(ctx context.Context, draft Record, complete func(v view, r *Record, last Record) ([]file, error)) (result Record, added bool, err error) {
	var tried []Record
	err = s.backend.update(ctx, func(v view) (*change, error) {
		links, err := linksIn(ctx, v, pullFolder(draft.Pull.Repository, draft.Pull.Number))
		if err != nil {
			return nil, err
		}
		// A write whose answer was lost may have landed all the same.
		for _, r := range tried {
			if slices.ContainsFunc(links, func(l link) bool { return l.file == r.File }) {
				result, added = r, true
				return nil, nil
			}
		}
		head, signed, last, err := readEnds(ctx, v, links)
		if err != nil {
			return nil, err
		}
		r := draft
		r.Sequence, r.Previous = head.sequence+1, head.file
		blobs, err := complete(v, &r, last)
		switch {
		case errors.Is(err, errNoNews):
			result, added = last, false
			return nil, nil
		case err != nil:
			return nil, err
		case signed && s.options.Key == nil:
			return nil, errUnsigned
		}
		data, err := encodeRecord(r)
		data = seal(s.options.Key, statementFormat, data)
		r.ID = hash(data)
		r.File = recordFile(r)
		result, added, tried = r, true, append(tried, r)
		return &change{message: r.summary(), blobs: blobs, record: file{r.File, data}, head: encodeHead(s.options.Key, r.File)}, err
	})
	return result, added, err
}

// summary is a commit's message. It has no #, which would add an event to the pull request.
func (r Record) summary() string {
	if r.Kind == KindDecision {
		return fmt.Sprintf("Record %s for pull request %d", r.Decision.Verdict, r.Pull.Number)
	}
	return fmt.Sprintf("Record the actions on pull request %d", r.Pull.Number)
}

// readEnds returns the store's last record and whether it is signed, and the
// last decision among links. Each is zero if there is none.
func readEnds(ctx context.Context, v view, links []link) (head link, signed bool, last Record, err error) {
	names := []string{formatFile, headFile}
	var decision link
	for _, l := range slices.Backward(links) {
		if l.kind == KindDecision {
			decision, names = l, append(names, l.file)
			break
		}
	}
	files, err := v.read(ctx, names...)
	if err != nil {
		return head, false, last, err
	}
	var sealed envelope
	if data, ok := files[headFile]; ok {
		if err := checkFormat(files[formatFile]); err != nil {
			return head, false, last, err
		}
		head, sealed, err = decodeHead(data)
	} else if empty, emptyErr := v.empty(); emptyErr != nil {
		return head, false, last, emptyErr
	} else if !empty {
		err = errMissing
	}
	if err != nil {
		return head, false, last, fmt.Errorf("%s: %w; restore its newest version from git, or move the store aside to start a new one", headFile, err)
	}
	// A damaged decision is as good as none: the next is added, and verify reports it.
	last, _, _ = decodeRecord(decision, files[decision.file])
	return head, len(sealed.Signatures) > 0, last, nil
}
