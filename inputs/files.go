package inputs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/inputs/internal/owners"
)

func (b *builder) files() {
	if b.snap.Files == nil && b.snap.Diff != nil {
		var err error
		if b.changes, err = diff.Parse(strings.TrimLeft(*b.snap.Diff, "\ufeff")); err != nil {
			b.addUnknown("files", "the diff cannot be read: %v", err)
		}
	}
	listed := map[string]bool{}
	for _, raw := range b.snap.Files {
		if listed[raw.Filename] {
			b.addUnknown("files", "%s is listed twice", raw.Filename)
		}
		listed[raw.Filename] = true
		if raw.Filename == "" {
			b.addUnknown("files", "a file has no filename")
		}
		if raw.Status == "renamed" && raw.PreviousFilename == "" {
			b.addUnknown("files", "%s is renamed, and has no previous_filename", raw.Filename)
		}
		if raw.Status == "unchanged" {
			raw.Status = "changed"
		}
		b.changes = append(b.changes, diff.WithPatch(diff.File{
			Path: raw.Filename, OldPath: raw.PreviousFilename, Status: cmp.Or(raw.Status, "modified"),
			Additions: raw.Additions, Deletions: raw.Deletions,
		}, raw.Patch))
	}
	b.compareCount("files", "changed_files", len(b.changes), b.snap.PullRequest.ChangedFiles)
	slices.SortStableFunc(b.changes, func(x, y diff.File) int { return cmp.Compare(x.Path, y.Path) })

	codeOwners := owners.Parse(b.snap.CodeOwners)
	for _, change := range b.changes {
		file := newFile(change)
		file.Owners, file.OwnerLogins = b.resolveOwners(codeOwners.Of(file.Path))
		b.in.Files = append(b.in.Files, file)
		b.in.PR.Additions += file.Additions
		b.in.PR.Deletions += file.Deletions
	}
}

func newFile(change diff.File) File {
	file := File{
		Path: change.Path, OldPath: change.OldPath, Status: change.Status,
		Additions: change.Additions, Deletions: change.Deletions, Binary: change.Binary, Complete: !change.Unseen,
	}
	for _, hunk := range change.Hunks {
		for _, line := range hunk {
			switch line.Op {
			case '+':
				file.Added = append(file.Added, Line{Line: line.Number, Text: line.Text})
			case '-':
				file.Removed = append(file.Removed, Line{Line: line.Number, Text: line.Text})
			}
		}
	}
	return file
}

// resolveOwners returns the owners without their @, and the logins that they stand for.
func (b *builder) resolveOwners(written []string) (names, logins []string) {
	for _, owner := range written {
		name, isAccount := strings.CutPrefix(owner, "@")
		names = append(names, name)
		if strings.Contains(name, "/") {
			logins = append(logins, b.members[groupName(name)]...)
		} else if isAccount {
			logins = append(logins, name)
		}
	}
	slices.Sort(logins)
	return names, slices.Compact(logins)
}
