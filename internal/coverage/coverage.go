package coverage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// Report accounts for the commits that reached some branches in a period.
type Report struct {
	Period   audit.Period `json:"period"`
	Branches []Branch     `json:"branches"`
	Rewrites []Rewrite    `json:"rewrites,omitempty"`
	// Notes say what could not be read, and so what the report may lack.
	Notes []string `json:"notes,omitempty"`
	// Rows are by repository, and then in the order of landing.
	Rows []Row `json:"-"`
}

// Branch is a branch that a report covers.
type Branch struct {
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
	Tip        string `json:"tip"`
	// Store is the name of the store that has its records, if there is one.
	Store string `json:"store,omitzero"`
}

// HasBypass reports whether anything went around the gate.
func (r *Report) HasBypass() bool {
	return len(r.Rewrites) > 0 || slices.ContainsFunc(r.Rows, func(row Row) bool { return row.Class.IsBypass() })
}

// Auditor builds one Report. Close it after use.
type Auditor struct {
	Client *github.Client
	// Store has the records of all the repositories. If it is nil, each has its own branch.
	Store *audit.Store
	// StoreName, if set, stands for the store in the report and the bundle, whose readers then do not learn its host or path.
	StoreName string
	// Branch is "" for each repository's default branch.
	Branch string
	// Progress is told how far the reading has come.
	Progress func(status string)

	Report
	stores []*loadedStore
}

// loadedStore is a store that has been read.
type loadedStore struct {
	name    string
	archive *audit.Archive
	steps   []audit.Step
}

// Target is a repository to account for.
type Target struct {
	Repo pull.Repo
	// Optional says that it is no error if the repository is empty or lacks the branch.
	Optional bool
}

// Cover fills the Report. A repository that fails does not stop the others: it
// gets a note, and its error is among those returned.
func (a *Auditor) Cover(ctx context.Context, targets []Target) (failures []error) {
	failed := func(repo pull.Repo, err error) {
		failures, a.Notes = append(failures, err), append(a.Notes, fmt.Sprintf("The account of %s is incomplete: %v", repo, err))
	}
	// All tips are read before any records, so that each commit's decision is among those.
	var tips []github.BranchTip
	for i, target := range targets {
		a.Progress(fmt.Sprintf("finding the branch of repository %d of %d", i+1, len(targets)))
		tip, err := a.Client.ResolveBranch(ctx, target.Repo, a.Branch)
		switch {
		case ctx.Err() != nil:
			return []error{ctx.Err()}
		case err != nil:
			failed(target.Repo, err)
		case tip.Commit == "" && target.Optional:
			a.Notes = append(a.Notes, fmt.Sprintf("%s is left out: it has no branch %s.", target.Repo, cmp.Or(a.Branch, "yet")))
		case tip.Commit == "":
			failed(target.Repo, fmt.Errorf("%s has no branch %s", target.Repo, cmp.Or(a.Branch, "yet")))
		case !slices.ContainsFunc(tips, func(other github.BranchTip) bool { return other.Repo == tip.Repo }):
			tips = append(tips, tip)
		}
	}
	if a.Store != nil {
		var names []string
		for _, tip := range tips {
			names = append(names, tip.Repo.String())
		}
		a.Store = a.Store.Narrow(names...)
	}
	for i, tip := range tips {
		err := a.coverBranch(ctx, tip, func(commits int) {
			a.Progress(fmt.Sprintf("read %d commits of %s (repository %d of %d)", commits, tip.Repo, i+1, len(tips)))
		})
		if err != nil {
			failed(tip.Repo, err)
		}
		if sharedStoreFailed := a.Store != nil && len(a.stores) == 0; sharedStoreFailed || ctx.Err() != nil {
			break
		}
	}
	return failures
}

// coverBranch accounts for a branch. With [audit.ErrDamaged] it goes by the sound records.
func (a *Auditor) coverBranch(ctx context.Context, tip github.BranchTip, progress func(commits int)) error {
	store, damage := a.storeOf(ctx, tip.Repo)
	if store == nil {
		return damage
	}
	h, err := readHistory(ctx, a.Client, tip, a.Period.Since, progress)
	if err != nil {
		return errors.Join(err, damage) // a shared store reports its damage only once
	}
	branch := Branch{Repository: tip.Repo.String(), Branch: tip.Branch, Tip: tip.Commit, Store: store.name}
	steps := stepsByNumber(store.steps, branch)
	var rows []Row
	for _, row := range h.rows() {
		if a.Period.Contains(row.MergedAt) {
			rows = append(rows, classified(row, steps))
		}
	}
	if len(h.moves) == 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("GitHub lists no pushes to %s, so its direct commits have the dates that they claim, "+
			"and a force push or a merge commit made by hand may go unseen.", tip.Repo))
	} else if count := h.unconfirmedMerges(rows); count > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("GitHub's list of pushes to %s of %s does not reach %d of the merge commits that count as gated or waived, "+
			"so one of those may have been made by hand.", tip.Branch, tip.Repo, count))
	}
	a.Rows = append(a.Rows, rows...)
	a.Branches, a.Rewrites = append(a.Branches, branch), append(a.Rewrites, h.rewrites(steps, a.Period)...)
	return damage
}

// classified returns the row with the class and the grounds that the steps give it.
func classified(row Row, steps map[int][]audit.Step) Row {
	row.Class, row.Grounds = Direct, Grounds{}
	if row.Number > 0 {
		class, standing := Classify(steps[row.Number], row.HeadSHA, row.Base)
		row.Class, row.Grounds = class, groundsOf(standing)
	}
	return row
}

// storeOf returns a repository's records, which are nil unless the error is nil or damage.
func (a *Auditor) storeOf(ctx context.Context, repo pull.Repo) (_ *loadedStore, err error) {
	store := a.Store
	if store != nil && len(a.stores) > 0 {
		return a.stores[0], nil
	} else if store == nil {
		if store, err = audit.Open(ownStore(repo.String()), audit.Options{Client: a.Client}); err != nil {
			return nil, err
		}
	}
	archive, err := store.Archive(ctx)
	if errors.Is(err, audit.ErrNoStore) && a.Store == nil {
		a.Notes = append(a.Notes, fmt.Sprintf("%s has no branch %s. If its records are elsewhere, name them with --audit.", repo, audit.Branch))
		return &loadedStore{}, nil
	} else if err != nil {
		return nil, err
	}
	steps, err := archive.Steps(ctx)
	if err != nil && !errors.Is(err, audit.ErrDamaged) {
		archive.Close()
		return nil, err
	}
	a.stores = append(a.stores, &loadedStore{cmp.Or(a.StoreName, store.String()), archive, steps})
	return a.stores[len(a.stores)-1], err
}

// ownStore names the store on a repository's own audit branch.
func ownStore(repository string) string { return "github:" + repository }

// stepsByNumber returns the steps of a branch's repository. Its own store may
// have them under a name that it had before.
func stepsByNumber(steps []audit.Step, b Branch) map[int][]audit.Step {
	byNumber := map[int][]audit.Step{}
	for _, s := range steps {
		if strings.EqualFold(s.Pull.Repository, b.Repository) || strings.EqualFold(b.Store, ownStore(b.Repository)) {
			byNumber[s.Pull.Number] = append(byNumber[s.Pull.Number], s)
		}
	}
	return byNumber
}

// Steps returns the decisions on the report's pull requests.
func (a *Auditor) Steps() (steps []audit.Step) {
	for _, store := range a.stores {
		steps = append(steps, a.stepsIn(store)...)
	}
	return steps
}

func (a *Auditor) stepsIn(store *loadedStore) (steps []audit.Step) {
	for _, branch := range a.Branches {
		if branch.Store != store.name {
			continue
		}
		byNumber := stepsByNumber(store.steps, branch)
		for _, row := range a.Rows {
			if row.Repository == branch.Repository {
				steps = append(steps, byNumber[row.Number]...)
				delete(byNumber, row.Number)
			}
		}
	}
	return steps
}

// Close removes what was downloaded.
func (a *Auditor) Close() {
	for _, store := range a.stores {
		store.archive.Close()
	}
}
