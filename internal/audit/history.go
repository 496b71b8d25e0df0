package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/subset"
)

// Step is a decision, with what was done about it.
type Step struct {
	Record
	// Done is in the order of recording.
	Done []Done
	// Settled are those of the unfinished intents that later records account for.
	Settled []Settled
}

// Done is an action whose Time is always set, with the run that recorded it.
type Done struct {
	Action
	// Record is the ID of the record that holds it.
	Record string `json:"record"`
	Run    Run    `json:"run,omitzero"`
}

// Unfinished returns the intents that have no outcome, as when the run was
// killed. [Store.Append] completes them.
func (s Step) Unfinished() []string {
	if s.DryRun {
		return nil
	}
	return subset.Without(s.Intents, func(kind string) bool {
		return slices.ContainsFunc(s.Done, func(d Done) bool { return d.Kind == kind })
	})
}

// Merge returns the action that merged the pull request, if it is this step's.
func (s Step) Merge() (Done, bool) {
	for _, done := range s.Done {
		if done.Kind == ActionMerge && done.Error == "" {
			return done, true
		}
	}
	return Done{}, false
}

// History returns a pull request's decisions, oldest first, and reads no
// other's. With no repository it takes each pull request of that number. Beside
// [ErrDamaged] it returns the sound ones.
func (s *Store) History(ctx context.Context, repository string, number int) ([]Step, error) {
	var builder stepBuilder
	hint := prefetch{files: []string{formatFile}}
	if repository != "" {
		hint.folders = []string{pullFolder(repository, number)}
	}
	err := s.backend.inspect(ctx, hint, func(v view) error {
		links, err := pullLinks(ctx, v, repository, number)
		if err != nil {
			return err
		}
		links = s.narrowed(links)
		names := []string{formatFile}
		for _, l := range links {
			names = append(names, l.file)
		}
		files, err := v.read(ctx, names...)
		if err = cmp.Or(err, checkVersion(files[formatFile])); err != nil {
			return err
		}
		for _, l := range links {
			record, _, err := decodeRecord(l, files[l.file])
			builder.add(l, record, err)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s, err)
	}
	return settle(builder.steps), builder.damage
}

// ErrDamaged is the error of a reader that had to leave a record out.
var ErrDamaged = errors.New("the store is damaged")

// stepBuilder joins actions to their decisions.
type stepBuilder struct {
	steps []Step
	byID  map[string]int
	// early has the actions whose decision is in another chain, and yet to come.
	early map[string][]Done
	// damage names the first record that could not be read.
	damage error
}

func (s *stepBuilder) add(l link, r Record, err error) {
	if err != nil {
		s.damage = cmp.Or(s.damage, fmt.Errorf("%w: %s: %w; `regate audit verify` lists all damage", ErrDamaged, l.file, err))
		return
	}
	if s.byID == nil {
		s.byID, s.early = map[string]int{}, map[string][]Done{}
	}
	if r.Kind == KindDecision {
		s.byID[r.ID], s.steps = len(s.steps), append(s.steps, Step{Record: r, Done: s.early[r.ID]})
	}
	if i, ok := s.byID[cmp.Or(r.For, r.ID)]; ok {
		s.steps[i].Done = append(s.steps[i].Done, r.done()...)
	} else {
		s.early[r.For] = append(s.early[r.For], r.done()...)
	}
}

// done returns the record's actions.
func (r Record) done() (done []Done) {
	for _, action := range r.Actions {
		action.Time = cmp.Or(action.Time, r.Time)
		done = append(done, Done{Action: action, Record: r.ID, Run: r.Run})
	}
	return done
}

func pullLinks(ctx context.Context, v view, repository string, number int) (links []link, err error) {
	if db, ok := v.(*databaseView); ok {
		return db.pullLinks(ctx, repository, number)
	}
	if repository != "" {
		return linksIn(ctx, v, pullFolder(repository, number))
	}
	owners, err := v.list(ctx, pullsFolder)
	if err != nil {
		return nil, err
	}
	for _, owner := range owners {
		names, err := v.list(ctx, pullsFolder+"/"+owner)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			found, err := linksIn(ctx, v, numberFolder(pullsFolder+"/"+owner+"/"+name, number))
			if err != nil {
				return nil, err
			}
			links = append(links, found...)
		}
	}
	return links, nil
}

func linksIn(ctx context.Context, v view, folder string) (links []link, err error) {
	names, err := v.list(ctx, folder)
	for _, name := range names {
		if l, ok := parseLink(folder + "/" + name); ok {
			links = append(links, l)
		}
	}
	sortLinks(links)
	return links, err
}

func sortLinks(links []link) {
	slices.SortStableFunc(links, func(x, y link) int { return cmp.Compare(x.sequence, y.sequence) })
}

// pullKey is equal for the steps of one pull request.
func (s Step) pullKey() string { return strings.ToLower(s.Pull.String()) }
