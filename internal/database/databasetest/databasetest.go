//go:build !noserver

// Package databasetest gives tests an empty database of each kind. PostgreSQL is
// skipped unless REGATE_TEST_POSTGRES has the address of a server to test on.
package databasetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/regate-dev/regate/internal/database"
)

// Kinds lists the kinds of database.
var Kinds = []database.Kind{database.SQLite, database.Postgres}

// Each runs test once for each kind, with the name of an empty database.
func Each(t *testing.T, test func(t *testing.T, name string)) {
	t.Helper()
	for _, kind := range Kinds {
		t.Run(string(kind), func(t *testing.T) { test(t, New(t, kind)) })
	}
}

// Open opens a database until the test ends.
func Open(t testing.TB, name string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// New returns the name of an empty database, which is removed when the test ends.
func New(t testing.TB, kind database.Kind) string {
	t.Helper()
	if kind == database.SQLite {
		return "sqlite:" + filepath.Join(t.TempDir(), "regate.db")
	}
	server := os.Getenv("REGATE_TEST_POSTGRES")
	if server == "" {
		t.Skip("REGATE_TEST_POSTGRES is not set; .ci/run starts a PostgreSQL and sets it")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal("REGATE_TEST_POSTGRES is not an address")
	}
	name := "regate_test_" + strings.ToLower(rand.Text())
	execute(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { execute(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

func execute(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by the time of its cleanup
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
