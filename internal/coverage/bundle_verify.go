package coverage

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/audit"
)

// Verification is what [Bundle.Verify] found. Latest is set only for a bundle with one store.
type Verification struct {
	audit.Verification
	Commits int    `json:"commits"`
	SHA256  string `json:"sha256"`
	// Notes are the report's.
	Notes []string `json:"notes,omitempty"`
}

// Verify checks the records as in a store, and that each row has the class and
// the grounds that they give it. Damage is in the result.
func (b *Bundle) Verify(ctx context.Context, trust audit.Trust) (Verification, error) {
	v := Verification{Commits: len(b.Rows), SHA256: b.SHA256, Notes: b.Notes}
	v.Problems, v.Unused = b.fileProblems(), []string{}
	for _, id := range trust.Contains {
		if !slices.ContainsFunc(b.Archives, func(a *audit.Archive) bool { return a.Has(id) }) {
			v.Problems = append(v.Problems, audit.Problem{File: manifestFile, Record: id, Problem: "the bundle has no record " + id})
		}
	}
	if len(b.Archives) == 0 && len(trust.Keys) > 0 {
		v.Problems = append(v.Problems, audit.Problem{File: manifestFile, Problem: "the bundle holds no record, so the key vouches for nothing"})
	}
	steps := map[string]map[int][]audit.Step{} // by repository
	for i, archive := range b.Archives {
		if err := v.addStore(ctx, archive, storeFolder(i), trust); err != nil {
			return v, err
		}
		all, err := archive.Steps(ctx)
		if err != nil && !errors.Is(err, audit.ErrDamaged) {
			return v, err
		}
		for _, branch := range b.Branches {
			if branch.Store == b.Stores[i].Name {
				steps[branch.Repository] = stepsByNumber(all, branch)
			}
		}
	}
	if len(b.Archives) > 1 {
		v.Latest = ""
	}
	for _, row := range b.Rows {
		problem := ""
		if want := classified(row, steps[row.Repository]); want.Class != row.Class {
			problem = fmt.Sprintf("is given as %s, and the records make it %s", row.Class, want.Class)
		} else if !reflect.DeepEqual(want.Grounds, row.Grounds) {
			problem = "is given with another record, policy, rule or waiver than the records have"
		}
		if problem != "" {
			v.Problems = append(v.Problems, audit.Problem{File: rowsFile, Problem: fmt.Sprintf("%s of %s %s", audit.ShortID(row.Commit), row.Repository, problem)})
		}
	}
	return v, nil
}

func (v *Verification) addStore(ctx context.Context, archive *audit.Archive, folder string, trust audit.Trust) error {
	own := audit.Trust{Keys: trust.Keys}
	own.UnsignedUntil = slices.DeleteFunc(slices.Clone(trust.UnsignedUntil), func(id string) bool { return !archive.Has(id) })
	found, err := archive.Verify(ctx, own)
	v.Records, v.Signed, v.Checked, v.Latest = v.Records+found.Records, v.Signed+found.Signed, v.Checked+found.Checked, found.Latest
	v.Chains = append(v.Chains, found.Chains...)
	for _, problem := range found.Problems {
		problem.File = folder + "/" + problem.File
		v.Problems = append(v.Problems, problem)
	}
	for _, name := range found.Unused {
		v.Problems = append(v.Problems, audit.Problem{File: folder + "/" + name, Problem: "no row needs it"})
	}
	return err
}

// fileProblems checks what lies outside the stores.
func (b *Bundle) fileProblems() []audit.Problem {
	problems := []audit.Problem{}
	if len(b.Rows) != b.Commits {
		problems = append(problems, audit.Problem{File: rowsFile, Problem: fmt.Sprintf("it has %d rows, and %s counts %d", len(b.Rows), manifestFile, b.Commits)})
	}
	for _, file := range b.files.File {
		known := file.Name == manifestFile || file.Name == rowsFile || file.FileInfo().IsDir()
		for i := range b.Stores {
			known = known || strings.HasPrefix(file.Name, storeFolder(i)+"/")
		}
		if !known {
			problems = append(problems, audit.Problem{File: file.Name, Problem: "it is not a file that regate wrote"})
		}
	}
	return problems
}
