//go:build !noserver

package database_test

import (
	"database/sql"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
)

const insertBlob = "INSERT INTO audit_blobs (name, data) VALUES ('a', $1)"

type job struct{}

func (job) Kind() string { return "test" }

func TestReplicasStartTogether(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				db, err := database.Open(t.Context(), name)
				if err != nil {
					return err
				}
				defer func() { _ = db.Close() }()
				client, err := river.NewClient(db.River(), &river.Config{})
				if err == nil {
					_, err = client.Insert(t.Context(), job{}, nil)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		var jobs int
		if err := databasetest.Open(t, name).Read.QueryRowContext(t.Context(), "SELECT count(*) FROM river_job").Scan(&jobs); err != nil || jobs != 4 {
			t.Errorf("%d jobs, %v", jobs, err)
		}
	})
}

func TestReadersNeitherWriteNorWait(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		ctx, db := t.Context(), databasetest.Open(t, name)
		if _, err := db.Read.ExecContext(ctx, insertBlob, []byte("x")); err == nil {
			t.Error("the pool for reading wrote")
		}
		count := func(tx *sql.Tx) (n int) {
			if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM audit_blobs").Scan(&n); err != nil {
				t.Fatal(err)
			}
			return n
		}
		err := db.View(ctx, func(view *sql.Tx) error {
			err := db.Update(ctx, func(tx *sql.Tx) error {
				_, err := tx.ExecContext(ctx, insertBlob, []byte("x"))
				if count(view) != 0 {
					t.Error("a reader saw a change before its commit")
				}
				return err
			})
			if count(view) != 0 {
				t.Error("a view changed")
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestOpenReadOnlyCreatesNothing(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		for range 2 {
			if _, err := database.OpenReadOnly(t.Context(), name); !errors.Is(err, database.ErrNotFound) {
				t.Fatal(err)
			}
		}
		databasetest.Open(t, name)
		db, err := database.OpenReadOnly(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
}

func TestTablesOfALaterRegateAreRefused(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		if _, err := databasetest.Open(t, name).Write.ExecContext(t.Context(), "INSERT INTO regate_migrations (version_id, is_applied) VALUES (9999, TRUE)"); err != nil {
			t.Fatal(err)
		}
		_, writing := database.Open(t.Context(), name)
		_, reading := database.OpenReadOnly(t.Context(), name)
		for _, err := range []error{writing, reading} {
			if err == nil || !strings.Contains(err.Error(), "upgrade this regate") {
				t.Error(err)
			}
		}
	})
}

func TestSQLiteFileIsPrivateWhateverItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "ré#100%.db")
	databasetest.Open(t, "sqlite:"+path)
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		if err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", file, info.Mode())
		}
	}
}

func TestErrorsNameTheCauseAndNoPassword(t *testing.T) {
	// A server that hangs up on everybody.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	host := listener.Addr().String()
	notes := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(notes, []byte(strings.Repeat("text ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"postgres://me:hunter2@" + host + "/db":                 "open postgres://" + host + "/db: ",
		"postgresql://" + host + "/db?password=hunter2":         "failed to connect",
		"postgres://me:hunter2@" + host + "/db?sslmode=perhaps": "sslmode",
		"postgres://me:12/hunter2@" + host + "/db":              "percent-encode",
		"postgres://me:12?hunter2@" + host + "/db":              "percent-encode",
		"postgres://me:12#hunter2@" + host + "/db":              "percent-encode",
		"postgres://me:hunter2%@" + host + "/db":                "percent-encode",
		"postgres:me:hunter2@" + host:                           "postgres://USER",
		"mysql://me:hunter2@" + host + "/db":                    "sqlite:PATH",
		"sqlite:":                                               "name a file",
		"sqlite:" + t.TempDir():                                 "is a folder",
		"sqlite:" + notes:                                       "not a database",
	} {
		_, err := database.Open(t.Context(), name)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error()+database.Redact(name), "hunter2") {
			t.Errorf("%s (%s): %v", name, database.Redact(name), err)
		}
	}
}
