package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
)

// Imported counts the records of a store that was brought into a database.
type Imported struct {
	Records int `json:"records"`
	// Added leaves out those that an earlier import brought.
	Added int `json:"added"`
}

// importBatch is how many bytes are inserted at a time.
const importBatch = 8 << 20

// Import copies every record of another store into a database, byte for byte,
// each chain whole or not at all. Importing again adds only what is new. A source
// that does not verify is refused. If repository is given, the records are filed
// under it, whatever names it had when they were written.
func (s *Store) Import(ctx context.Context, source *Store, repository string, progress func(done, total int)) (result Imported, err error) {
	if _, ok := s.backend.(*databaseBackend); !ok {
		return result, fmt.Errorf("%s is not a database; name one as sqlite:PATH or postgres://…", s)
	}
	archive, err := source.Archive(ctx)
	if err != nil {
		return result, err
	}
	defer archive.Close()
	if archive.severalChains && repository != "" {
		return result, fmt.Errorf("%s is a database, whose records keep their repositories; leave out --repo", source)
	}
	archive.Progress = progress
	found, err := archive.Verify(ctx, Trust{})
	if err != nil {
		return result, err
	} else if len(found.Problems) > 0 {
		return result, fmt.Errorf("%s does not verify, so nothing was imported; `regate audit verify` lists the damage", source)
	}
	result.Records = found.Records
	for _, c := range archive.chains {
		if len(c.links) == 0 {
			continue
		}
		if !archive.severalChains {
			c.Name, c.Repository = importedPrefix+c.links[0].id, repositoryKey(repository)
			if repository == "" {
				if c.Repository, err = onlyRepository(archive); err != nil {
					return result, err
				}
			}
		}
		added := 0
		err := s.inTransaction(ctx, func(tx *sql.Tx) (err error) {
			added, err = importChain(ctx, tx, archive, c)
			return err
		})
		if err != nil {
			return result, fmt.Errorf("import %s into %s: %w", source, s, err)
		}
		result.Added += added
	}
	return result, nil
}

// onlyRepository returns the repository that all the records are about, or "" if there are several.
func onlyRepository(archive *Archive) (string, error) {
	first := archive.links[0]
	folder := func(l link) string { return path.Dir(path.Dir(path.Dir(l.file))) }
	if slices.ContainsFunc(archive.links, func(l link) bool { return folder(l) != folder(first) }) {
		return "", nil
	}
	r, _, err := archive.record(first)
	return repositoryKey(r.Pull.Repository), err
}

var errDiverged = errors.New("the database has other records in their place, so the two have gone different ways; keep the source as it is, or import it into a new database")

func importChain(ctx context.Context, tx *sql.Tx, archive *Archive, from chain) (added int, err error) {
	if err := lockChain(ctx, tx, from.Name, from.Repository); err != nil {
		return 0, err
	}
	have, _, err := queryLinks(ctx, tx, "r.chain = $1", from.Name)
	if err != nil {
		return 0, err
	}
	// A record's id vouches for all before it.
	if shared := min(len(have), len(from.links)); shared > 0 && have[shared-1].id != from.links[shared-1].id {
		return 0, errDiverged
	} else if shared == len(from.links) {
		return 0, nil
	}
	// An earlier import stands, with the renames since.
	wanted := from.Repository
	if err := tx.QueryRowContext(ctx, "SELECT repository FROM audit_chains WHERE name = $1", from.Name).Scan(&from.Repository); err != nil {
		return 0, err
	}
	if from.Repository != "" && wanted == "" {
		return 0, fmt.Errorf("it was imported as the records of %s, and now has those of another name too; if that is the same repository, give --repo", from.Repository)
	}
	batch, size, copied := &change{head: from.Head}, 0, map[string]bool{}
	for _, l := range from.links[len(have):] {
		data, err := archive.read(l.file)
		r, _, decodeErr := decodeRecord(l, data)
		if err = cmp.Or(err, decodeErr); err != nil {
			return 0, fmt.Errorf("%s: %w", l.file, err)
		}
		batch.records, size = append(batch.records, file{l.file, data}), size+len(data)
		for _, name := range slices.DeleteFunc([]string{r.Facts, r.Policy}, func(name string) bool { return name == "" || copied[name] }) {
			data, err := archive.blob(name)
			if err != nil {
				return 0, fmt.Errorf("%s: %w", name, err)
			}
			batch.blobs, size, copied[name] = append(batch.blobs, file{name, data}), size+len(data), true
		}
		if size > importBatch {
			if err := writeChange(ctx, tx, from, batch); err != nil {
				return 0, err
			}
			batch, size = &change{head: from.Head}, 0
		}
	}
	return len(from.links) - len(have), writeChange(ctx, tx, from, batch)
}
