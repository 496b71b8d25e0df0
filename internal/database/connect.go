//go:build !noserver

package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // registers the driver "sqlite"
)

// The most connections that one process opens, beside River's listener.
const (
	readConnections          = 8
	postgresWriteConnections = 12
)

type listenerPool = *pgxpool.Pool

// River returns the driver for a River client. On PostgreSQL it listens for new
// jobs on a connection of its own.
func (db *DB) River() riverdriver.Driver[*sql.Tx] {
	if db.Kind == SQLite {
		return riversqlite.New(db.Write)
	}
	return riverdatabasesql.NewWithPgxListener(db.Write, db.listener)
}

func (db *DB) closeListener() {
	if db.listener != nil {
		db.listener.Close()
	}
}

func (db *DB) connect(ctx context.Context, name string, writable bool) (err error) {
	if path, ok := strings.CutPrefix(name, sqlitePrefix); ok {
		err = db.connectSQLite(path, writable)
	} else {
		err = db.connectPostgres(ctx, name, writable)
	}
	if err != nil {
		return err
	}
	db.Read.SetMaxOpenConns(readConnections)
	db.Read.SetMaxIdleConns(readConnections)
	if writable {
		return db.migrate(ctx)
	}
	return db.checkVersion(ctx, db.Read)
}

func (db *DB) connectSQLite(path string, writable bool) (err error) {
	if path == "" || path == ":memory:" {
		return errors.New("name a file, as in sqlite:regate.db")
	}
	db.Kind = SQLite
	if db.Path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := prepareFile(db.Path, writable); err != nil {
		return err
	}
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(db.Path), "/")}
	source := file.String() + "?_pragma=busy_timeout(30000)"
	if db.Read, err = sql.Open("sqlite", source+"&mode=rw&_pragma=query_only(1)"); err != nil || !writable {
		return err
	}
	// FULL, because a record must outlast a power cut once its merge has been sent.
	db.Write, err = sql.Open("sqlite", source+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)")
	if err == nil {
		db.Write.SetMaxOpenConns(1)
		db.turns = make(chan struct{}, 1)
	}
	return err
}

// prepareFile creates a missing database for its owner alone, as it will hold
// private code. SQLite gives its side files the same mode.
func prepareFile(path string, writable bool) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("that is a folder; name a file, as in sqlite:%s", filepath.Join(path, "regate.db"))
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !writable:
		return ErrNotFound
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func (db *DB) connectPostgres(ctx context.Context, name string, writable bool) error {
	db.Kind = Postgres
	address, ok := parseAddress(name)
	if !ok {
		return errors.New("write the address as postgres://USER:PASSWORD@HOST/DATABASE, and percent-encode any of / ? # @ % in the password, or set PGPASSWORD")
	}
	config, err := pgxpool.ParseConfig(address.String())
	if err != nil {
		// pgx quotes the address, and masks the password only where it can find it.
		_, reason, _ := strings.Cut(err.Error(), "`: ")
		return fmt.Errorf("the address or a PG… variable is wrong: %s", reason)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	db.Read = stdlib.OpenDB(*config.ConnConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET default_transaction_read_only = on")
		return err
	}))
	if err := db.Read.PingContext(ctx); err != nil || !writable {
		return err
	}
	db.Write = stdlib.OpenDB(*config.ConnConfig)
	db.Write.SetMaxOpenConns(postgresWriteConnections)
	db.Write.SetMaxIdleConns(postgresWriteConnections)
	db.turns = make(chan struct{}, postgresWriteConnections/2)
	config.MinConns, config.MaxConns = 0, 1
	db.listener, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	return err
}
