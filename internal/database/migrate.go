//go:build !noserver

package database

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// migrations serve both kinds of database. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	versionTable = "regate_migrations"
	// migrationLock is the key of PostgreSQL's advisory lock: "regate" in ASCII.
	migrationLock = 0x726567617465
)

// migrate applies River's migrations and then regate's, one process at a time.
func (db *DB) migrate(ctx context.Context) error {
	unlock, err := db.lockMigrations(ctx)
	if err != nil {
		return fmt.Errorf("wait for other processes to upgrade the tables: %w", err)
	}
	defer unlock()
	provider, err := db.provider()
	if err != nil {
		return err
	}
	// This also creates the table of versions.
	if _, err := provider.GetDBVersion(ctx); err != nil {
		return err
	}
	if _, err := db.version(ctx, db.Write); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(db.River(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("upgrade the tables: %w", err)
	}
	return nil
}

func (db *DB) provider() (*goose.Provider, error) {
	dialect := goose.DialectPostgres
	if db.Kind == SQLite {
		dialect = goose.DialectSQLite3
	}
	folder, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	// Each part of regate has its own range of numbers, so a new one may be lower than the last.
	return goose.NewProvider(dialect, db.Write, folder, goose.WithTableName(versionTable), goose.WithAllowOutofOrder(true))
}

func (db *DB) lockMigrations(ctx context.Context) (unlock func(), err error) {
	if db.Kind == SQLite {
		return lockedfile.MutexAt(db.Path + "-migrate").Lock()
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(1, 600))
	if err != nil {
		return nil, err
	}
	conn, err := db.Write.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if err := locker.SessionLock(ctx, conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return func() {
		_ = locker.SessionUnlock(context.WithoutCancel(ctx), conn)
		_ = conn.Close()
	}, nil
}

// checkVersion tells a reader whether regate's tables are there and are ones that it knows.
func (db *DB) checkVersion(ctx context.Context, pool *sql.DB) error {
	query := "SELECT to_regclass($1) IS NOT NULL"
	if db.Kind == SQLite {
		query = "SELECT count(*) > 0 FROM sqlite_master WHERE name = $1"
	}
	var exists bool
	if err := pool.QueryRowContext(ctx, query, versionTable).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		return ErrNotFound
	}
	applied, err := db.version(ctx, pool)
	if err == nil && applied == 0 {
		return ErrNotFound
	}
	return err
}

// version counts the applied migrations, and fails if one is from a later regate.
func (*DB) version(ctx context.Context, pool *sql.DB) (applied int, err error) {
	rows, err := pool.QueryContext(ctx, "SELECT version_id FROM "+versionTable+" WHERE version_id > 0")
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	for ; rows.Next(); applied++ {
		var version int64
		if err := rows.Scan(&version); err != nil {
			return 0, err
		}
		if known, _ := fs.Glob(migrations, fmt.Sprintf("migrations/%05d_*.sql", version)); len(known) == 0 {
			return 0, fmt.Errorf("a later regate has upgraded its tables (migration %d); upgrade this regate, or restore the backup from before", version)
		}
	}
	return applied, rows.Err()
}
