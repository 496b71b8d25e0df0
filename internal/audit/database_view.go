package audit

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/regate-dev/regate/internal/database"
)

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func eachRow(ctx context.Context, q querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// readRow returns a record or a blob, or errMissing.
func readRow(ctx context.Context, q querier, name string) (data []byte, err error) {
	query, key := "SELECT data FROM audit_blobs WHERE name = $1", name
	if l, isRecord := parseLink(name); isRecord {
		query, key = "SELECT data FROM audit_records WHERE id = $1", l.id
	}
	if err = q.QueryRowContext(ctx, query, key).Scan(&data); errors.Is(err, sql.ErrNoRows) {
		return nil, errMissing
	}
	return data, err
}

// databaseView reads a database in a transaction. For a writer, it shows one chain as the store.
type databaseView struct {
	tx    *sql.Tx
	chain string
	head  []byte
	// hasRecords is about the chain, and anySigned about all that regate still adds to.
	hasRecords, anySigned bool
}

func viewChain(ctx context.Context, tx *sql.Tx, name string) (*databaseView, error) {
	v := &databaseView{tx: tx, chain: name}
	return v, tx.QueryRowContext(ctx, `SELECT (SELECT head FROM audit_chains WHERE name = $1),
		EXISTS (SELECT 1 FROM audit_records WHERE chain = $1),
		EXISTS (SELECT 1 FROM audit_chains WHERE signed AND name = repository)`, name).Scan(&v.head, &v.hasRecords, &v.anySigned)
}

func (v *databaseView) isNew() (bool, error) { return !v.hasRecords, nil }

// list takes only the folder of a pull request of the chain's repository.
func (v *databaseView) list(ctx context.Context, folder string) (names []string, err error) {
	number, err := strconv.Atoi(path.Base(folder))
	if err != nil {
		return nil, err
	}
	links, err := v.pullLinks(ctx, v.chain, number)
	for _, l := range links {
		if l.chain == v.chain {
			names = append(names, path.Base(l.file))
		}
	}
	return names, err
}

func (v *databaseView) read(ctx context.Context, names ...string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range names {
		switch {
		case name == formatFile: // a database's version is that of its migrations
			files[name] = []byte(formatText)
		case name == headFile && v.head != nil:
			files[name] = v.head
		case name != headFile:
			if data, err := readRow(ctx, v.tx, name); err == nil {
				files[name] = data
			} else if !errors.Is(err, errMissing) {
				return nil, err
			}
		}
	}
	return files, nil
}

func (v *databaseView) holds(ctx context.Context, f file) (bool, error) {
	files, err := v.read(ctx, f.name)
	return bytes.Equal(files[f.name], f.data), err
}

// pullLinks returns a pull request's records in all chains. With no repository
// it takes each pull request of that number.
func (v *databaseView) pullLinks(ctx context.Context, repository string, number int) ([]link, error) {
	where, args := "r.number = $1", []any{number}
	if repository != "" {
		where, args = where+" AND r.repository = $2", append(args, repositoryKey(repository))
	}
	links, _, err := queryLinks(ctx, v.tx, where, args...)
	return links, err
}

// queryLinks returns records by their time of recording, but never out of their
// chain's order, and apart from them the file names that are no record's.
func queryLinks(ctx context.Context, q querier, where string, args ...any) (links []link, foreign []string, err error) {
	err = eachRow(ctx, q, func(rows *sql.Rows) error {
		var file, chain, repository string
		if err := rows.Scan(&file, &chain, &repository); err != nil {
			return err
		}
		if l, ok := parseLink(file); ok {
			l.chain, l.repository = chain, repository
			links = append(links, l)
		} else {
			foreign = append(foreign, file)
		}
		return nil
	}, `SELECT r.file, r.chain, r.repository FROM audit_records r WHERE `+where+`
		ORDER BY max(r.recorded_at) OVER (PARTITION BY r.chain ORDER BY r.sequence), r.chain = r.repository, r.chain, r.sequence`, args...)
	return links, foreign, err
}

// emptyView is a database that regate has never written to.
type emptyView struct{}

func (emptyView) isNew() (bool, error)                                       { return true, nil }
func (emptyView) list(context.Context, string) ([]string, error)             { return nil, nil }
func (emptyView) read(context.Context, ...string) (map[string][]byte, error) { return nil, nil }
func (emptyView) holds(context.Context, file) (bool, error)                  { return false, nil }

func (b *databaseBackend) contents(ctx context.Context) (*contents, error) {
	return b.contentsOf(ctx, nil)
}

// contentsOf lists the chains with records of the repositories, or all if those are nil.
// Files are read later and outside the transaction, which is sound as they never change.
func (b *databaseBackend) contentsOf(ctx context.Context, repositories []string) (*contents, error) {
	db, err := b.connect(ctx, false)
	if errors.Is(err, database.ErrNotFound) {
		return nil, ErrNoStore
	} else if err != nil {
		return nil, err
	}
	all := &contents{
		ends: map[string][]byte{formatFile: []byte(formatText)}, chains: []chain{}, release: func() {},
		read:         func(name string) ([]byte, error) { return readRow(ctx, db.Read, name) },
		checkColumns: func(c chain, r Record) error { return checkColumns(ctx, db.Read, c, r) },
	}
	chains, args := "SELECT name FROM audit_chains", []any{}
	if repositories != nil {
		list := "NULL"
		for i, repository := range repositories {
			list, args = fmt.Sprintf("%s, $%d", list, i+1), append(args, repository)
		}
		chains += " WHERE repository IN (" + list + ") OR repository = '' AND EXISTS" +
			" (SELECT 1 FROM audit_records x WHERE x.chain = audit_chains.name AND x.repository IN (" + list + "))"
	}
	err = db.View(ctx, func(tx *sql.Tx) (err error) {
		if all.chains, err = queryChains(ctx, tx, "name IN ("+chains+")", args...); err != nil {
			return err
		}
		if repositories != nil {
			all.links, all.names, err = queryLinks(ctx, tx, "r.chain IN ("+chains+")", args...)
			return err
		}
		if all.links, all.names, err = queryLinks(ctx, tx, "TRUE"); err != nil {
			return err
		}
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			all.names = append(all.names, "")
			return rows.Scan(&all.names[len(all.names)-1])
		}, "SELECT name FROM audit_blobs ORDER BY name")
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", db, err)
	}
	return all, nil
}

func queryChains(ctx context.Context, q querier, where string, args ...any) ([]chain, error) {
	chains := []chain{}
	err := eachRow(ctx, q, func(rows *sql.Rows) error {
		c := chain{First: 1}
		err := rows.Scan(&c.Name, &c.Repository, &c.Head)
		chains = append(chains, c)
		return err
	}, "SELECT name, repository, head FROM audit_chains WHERE "+where, args...)
	slices.SortFunc(chains, func(x, y chain) int { return cmp.Compare(x.Name, y.Name) })
	return chains, err
}
