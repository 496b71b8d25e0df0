package coverage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/subset"
)

// Verification is what [Bundle.Verify] found. Latest is set only for a bundle with one store.
type Verification struct {
	audit.Verification
	Commits int    `json:"commits"`
	SHA256  string `json:"sha256"`
	// Notes are the report's.
	Notes []string `json:"notes,omitempty"`
}

// Verify checks each file's checksum, the records as in a store, and that each
// row agrees with the records. Damage is in the result.
func (b *Bundle) Verify(ctx context.Context, trust audit.Trust) (Verification, error) {
	v := Verification{Commits: len(b.Rows), SHA256: b.SHA256, Notes: b.Notes}
	v.Problems, v.Unused = b.fileProblems(), []string{}
	if len(b.Rows) != b.Commits {
		v.Problems = append(v.Problems, audit.Problem{File: rowsFile, Problem: fmt.Sprintf("it has %d rows, and %s counts %d", len(b.Rows), manifestFile, b.Commits)})
	}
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
		if problem := rowProblem(row, steps[row.Repository]); problem != "" {
			v.Problems = append(v.Problems, audit.Problem{File: rowsFile, Problem: fmt.Sprintf("%s of %s %s", audit.ShortID(row.Commit), row.Repository, problem)})
		}
	}
	return v, nil
}

// rowProblem says how a row differs from its repository's steps. It is empty if they agree.
func rowProblem(row Row, steps map[int][]audit.Step) string {
	// An earlier head of the pull request may have had a better verdict.
	for _, s := range steps[row.Number] {
		if _, merged := s.Merge(); merged && strings.EqualFold(s.Pull.Repository, row.Repository) && s.Pull.HeadSHA != row.HeadSHA {
			return fmt.Sprintf("is given with the head %s, and the records have the merge of %s", audit.ShortID(row.HeadSHA), audit.ShortID(s.Pull.HeadSHA))
		}
	}
	switch want := classified(row, steps); {
	case want.Class != row.Class:
		return fmt.Sprintf("is given as %s, and the records make it %s", row.Class, want.Class)
	case !reflect.DeepEqual(want.Grounds, row.Grounds):
		return "is given with another record, policy, rule or waiver than the records have"
	}
	return ""
}

// addStore verifies one of a bundle's stores, and adds the result to v.
func (v *Verification) addStore(ctx context.Context, archive *audit.Archive, folder string, trust audit.Trust) error {
	own := audit.Trust{Keys: trust.Keys}
	own.UnsignedUntil = subset.Where(trust.UnsignedUntil, archive.Has)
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

// fileProblems compares the ZIP file's entries with checksumsFile.
func (b *Bundle) fileProblems() []audit.Problem {
	problems := []audit.Problem{}
	report := func(name, problem string) { problems = append(problems, audit.Problem{File: name, Problem: problem}) }
	checksums, err := b.readFile(checksumsFile)
	if err != nil {
		report(checksumsFile, "it is missing or damaged")
		return problems
	}
	unmatched, seen := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(checksums)) {
		unmatched[line] = true
	}
	for _, file := range b.files.File {
		switch name := file.Name; {
		case strings.HasSuffix(name, "/"): // a program that packs the files again adds their folders
		case seen[name]:
			report(name, "the bundle has it twice, and another program may unpack the other")
		case !b.isOwnName(name):
			report(name, "it is not a file that regate wrote")
		case name != checksumsFile:
			data, err := b.readFile(name)
			line := checksumLine(name, data)
			if err != nil || !unmatched[line] {
				report(name, "it was changed or added: "+checksumsFile+" does not have its SHA-256")
			}
			delete(unmatched, line)
		}
		seen[file.Name] = true
	}
	if len(problems) == 0 && len(unmatched) > 0 {
		report(checksumsFile, "it lists a file that the bundle lacks")
	}
	return problems
}

// isOwnName refuses a name such as stores/1/../../coverage.jsonl, which unpacks over another file.
func (b *Bundle) isOwnName(name string) bool {
	for i := range b.Stores {
		if strings.HasPrefix(name, storeFolder(i)+"/") {
			return fs.ValidPath(name) && !strings.Contains(name, `\`)
		}
	}
	return name == manifestFile || name == rowsFile || name == checksumsFile
}
