//go:build !noserver

// Package figures filters and sums up the recorded decisions of many
// repositories. It keeps a small copy of each in memory, because the audit page
// needs a dozen sums over all of them at each view.
package figures

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/subset"
)

// Days is how far back an [Index] reaches.
const Days = 400

// Index has the decisions of the last [Days] days. It is safe for concurrent use.
type Index struct {
	db  *database.DB
	now func() time.Time

	mu sync.Mutex
	// read has the sequence number up to which each chain has been read.
	read map[string]int
	// pulls is by repository, in lower case, and by number.
	pulls map[string]map[int]*pullRequest
	// damaged has the repositories with a record that cannot be read.
	damaged map[string]bool
	pruned  time.Time
	// ended has the name and the repository of each chain that has ended.
	ended []string
}

type pullRequest struct {
	repository, author string
	number             int
	createdAt          time.Time
	decisions          []*decision // in the order recorded
}

// decision is replaced, never changed, once a selection may hold it.
type decision struct {
	pull                    *pullRequest
	id, title, head, commit string
	sequence                int
	time, mergedAt          int64
	verdict                 engine.Verdict
	autoMerge, trial        bool
	closed, failed          bool
	findings                []finding
	waivers                 []engine.Finding
	// unfinished are the kinds of action that were intended, and have no outcome.
	unfinished []string
	// words are what a search looks in, in lower case.
	words string
}

type finding struct {
	rule   unique.Handle[string]
	effect unique.Handle[engine.Effect]
}

// NewIndex reads nothing yet.
func NewIndex(db *database.DB, now func() time.Time) *Index {
	return &Index{db: db, now: now, read: map[string]int{}, pulls: map[string]map[int]*pullRequest{}, damaged: map[string]bool{}}
}

// Refresh reads the records that any replica has added.
func (x *Index) Refresh(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.refresh(ctx)
}

func (x *Index) refresh(ctx context.Context) error {
	type chain struct {
		name, repository string
		last             int
	}
	// Chains that have ended come first, as they have the older records.
	chains, err := database.Query(ctx, x.db.Read, func(c *chain) []any { return []any{&c.name, &c.repository, &c.last} }, `
		SELECT name, repository, coalesce((SELECT max(sequence) FROM audit_records WHERE chain = name), 0)
		FROM audit_chains ORDER BY name = repository, name`)
	if err != nil {
		return err
	}
	// A rename or an import changes whose the records are that have been read.
	var ended []string
	for _, c := range chains {
		if c.name != c.repository {
			ended = append(ended, c.name, c.repository)
		}
	}
	if !slices.Equal(ended, x.ended) {
		x.ended = ended
		clear(x.damaged)
		clear(x.read)
		clear(x.pulls)
	}
	start := x.now().AddDate(0, 0, -Days)
	for _, c := range chains {
		if c.last > x.read[c.name] {
			if err := x.readChain(ctx, c.name, c.last, start); err != nil {
				return err
			}
		}
	}
	if start.Sub(x.pruned) > 24*time.Hour {
		x.prune(start)
	}
	return nil
}

// batch bounds the records that are in memory whole.
const batch = 1000

func (x *Index) readChain(ctx context.Context, chain string, last int, start time.Time) error {
	type row struct {
		repository, file string
		data             []byte
	}
	for x.read[chain] < last {
		end := min(last, x.read[chain]+batch)
		rows, err := database.Query(ctx, x.db.Read, func(r *row) []any { return []any{&r.repository, &r.file, &r.data} },
			"SELECT repository, file, data FROM audit_records WHERE chain = $1 AND sequence > $2 AND sequence <= $3 AND time >= $4 ORDER BY sequence",
			chain, x.read[chain], end, start.Unix())
		if err != nil {
			return err
		}
		for _, r := range rows {
			if record, err := audit.ParseRecord(r.file, r.data); err != nil {
				x.damaged[r.repository] = true
			} else {
				x.add(r.repository, record)
			}
		}
		x.read[chain] = end
	}
	return nil
}

func (x *Index) prune(start time.Time) {
	x.pruned = start
	for _, pulls := range x.pulls {
		for number, p := range pulls {
			if p.decisions = slices.DeleteFunc(p.decisions, func(d *decision) bool { return d.time < start.Unix() }); len(p.decisions) == 0 {
				delete(pulls, number)
			}
		}
	}
}

func (x *Index) add(repository string, r audit.Record) {
	if x.pulls[repository] == nil {
		x.pulls[repository] = map[int]*pullRequest{}
	}
	p, id := x.pulls[repository][r.Pull.Number], r.For
	if r.Kind == audit.KindDecision {
		if p == nil {
			p = &pullRequest{repository: repository, number: r.Pull.Number, author: r.Pull.Author, createdAt: r.Pull.CreatedAt}
			x.pulls[repository][r.Pull.Number] = p
		}
		p.supersede(r)
		p.decisions, id = append(p.decisions, newDecision(p, r)), r.ID
	}
	if p == nil || len(r.Actions) == 0 {
		return
	}
	if i := slices.IndexFunc(p.decisions, func(d *decision) bool { return d.id == id }); i >= 0 {
		p.decisions[i] = p.decisions[i].after(r)
	}
}

func newDecision(p *pullRequest, r audit.Record) *decision {
	d := &decision{
		pull: p, id: r.ID, sequence: r.Sequence, title: r.Pull.Title, head: r.Pull.HeadSHA, time: r.Time.Unix(),
		verdict: r.Decision.Verdict, autoMerge: r.Decision.AutoMerge, trial: r.Trial, unfinished: audit.Step{Record: r}.Unfinished(),
		words: wordsOf(p, r),
	}
	for _, f := range r.Decision.Findings {
		if slim := (finding{unique.Make(f.Rule), unique.Make(f.Effect)}); !slices.Contains(d.findings, slim) {
			d.findings = append(d.findings, slim)
		}
		if f.Waiver != nil {
			d.waivers = append(d.waivers, engine.Finding{Rule: f.Rule, Waiver: f.Waiver})
		}
	}
	return d
}

// maxMessages bounds the bytes of a decision's messages that a search looks in.
const maxMessages = 1000

func wordsOf(p *pullRequest, r audit.Record) string {
	words, size := []string{fmt.Sprintf("%s#%d", p.repository, p.number), r.Pull.Title, r.Pull.Author}, 0
	for _, f := range r.Decision.Findings {
		if !slices.Contains(words, f.Rule) {
			words = append(words, f.Rule)
		}
		if f.Waiver != nil && !slices.Contains(words, f.Waiver.Reason) {
			words = append(words, f.Waiver.By, f.Waiver.Reason)
		}
		if size += len(f.Message); size <= maxMessages {
			words = append(words, f.Message)
		}
	}
	return strings.ToLower(strings.Join(words, " "))
}

// supersede notes that a new decision accounts for what the earlier ones left unfinished, as in [audit.Step.Unknown].
func (p *pullRequest) supersede(r audit.Record) {
	for i, d := range p.decisions {
		if len(d.unfinished) > 0 && !r.Trial && !d.trial && d.time <= r.Time.Unix() {
			settled := *d
			settled.unfinished, p.decisions[i] = nil, &settled
		}
	}
}

// after returns the decision with a record's actions.
func (d decision) after(r audit.Record) *decision {
	for _, action := range r.Actions {
		d.unfinished = subset.Without(d.unfinished, func(kind string) bool { return kind == action.Kind })
		switch {
		case action.Error != "":
			d.failed = true
		case action.Kind == plan.Merge && d.mergedAt == 0:
			d.commit, d.mergedAt = action.Commit, cmp.Or(action.Time, r.Time).Unix()
		case action.Kind == plan.Close:
			d.closed = true
		}
	}
	if d.mergedAt != 0 || len(d.unfinished) == 0 {
		d.unfinished = nil
	}
	return &d
}
