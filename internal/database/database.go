// Package database opens the server's database, SQLite or PostgreSQL, and keeps
// its tables up to date.
//
// The same SQL runs on both. Write $1 for parameters, BIGINT for numbers and for
// times (Unix seconds), BYTEA for bytes, and BOOLEAN with TRUE and FALSE. No
// column that counts up by itself is common to both.
//
// With the build tag noserver there are no drivers, and opening fails with [ErrNotBuilt].
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Kind is a database product.
type Kind string

// The kinds of database.
const (
	SQLite   Kind = "sqlite"
	Postgres Kind = "postgres"
)

var (
	// ErrNotBuilt is the error of asking a build with the tag noserver for a database or the server.
	ErrNotBuilt = errors.New("this regate was built with the tag noserver, which leaves out the server and the databases; " +
		"use a release (in the Action, set the input version), or build without that tag")
	// ErrNotFound is the error of [OpenReadOnly] where regate has never written.
	ErrNotFound = errors.New("regate has never written there")
)

// DB is an open database. It is safe for concurrent use.
type DB struct {
	Kind Kind
	// Write is the pool for changes, and nil after [OpenReadOnly]. On SQLite it has
	// one connection: inside a transaction, use neither Write nor the network.
	Write *sql.DB
	// Read is a pool that cannot write. Its queries do not wait for writers.
	Read *sql.DB
	// Path is the file of a SQLite database.
	Path string

	name     string
	listener listenerPool
	// turns bounds how many calls of Update have a connection or wait for one.
	turns chan struct{}
}

// Open opens sqlite:PATH or postgres://…, and creates or upgrades regate's and
// River's tables. Several processes may do so at once. No error holds a password.
func Open(ctx context.Context, name string) (*DB, error) { return open(ctx, name, true) }

// OpenReadOnly is [Open] for a reader: it creates and changes nothing.
func OpenReadOnly(ctx context.Context, name string) (*DB, error) { return open(ctx, name, false) }

func open(ctx context.Context, name string, writable bool) (*DB, error) {
	db := &DB{name: Redact(name)}
	if !IsName(name) {
		return nil, errors.New("a database is named sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE")
	}
	if err := db.connect(ctx, name, writable); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("open %s: %w", db, err)
	}
	return db, nil
}

// String returns the database's name without its password.
func (db *DB) String() string { return db.name }

// Close closes all pools. Stop River's clients first.
func (db *DB) Close() error {
	db.closeListener()
	var errs []error
	// The writer closes last, as only it can fold SQLite's log into the file.
	for _, pool := range []*sql.DB{db.Read, db.Write} {
		if pool != nil {
			errs = append(errs, pool.Close())
		}
	}
	return errors.Join(errs...)
}

// Update runs change in a transaction, and commits it unless change fails.
func (db *DB) Update(ctx context.Context, change func(*sql.Tx) error) error {
	select {
	case db.turns <- struct{}{}:
		defer func() { <-db.turns }()
		return db.UpdateFirst(ctx, change)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Exec is [DB.Update] for one statement.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	return db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// UpdateFirst is [DB.Update] for a change that somebody waits for. It goes ahead of the others that wait for a connection.
func (db *DB) UpdateFirst(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := db.Write.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// View runs look in a transaction that sees the database at one moment.
func (db *DB) View(ctx context.Context, look func(*sql.Tx) error) error {
	tx, err := db.Read.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return look(tx)
}
