//go:build !noserver

package main

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/githubtest"
)

func TestEveryCommandTakesADatabase(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, db string) {
		w := newAudited(t)
		var printed strings.Builder
		says := func(code int, want string, args ...string) string {
			t.Helper()
			out := w.regate(code, args...)
			w.wantText(out, want)
			printed.WriteString(out)
			return out
		}
		says(exitError, "there is no audit store at", "audit", "list", db)

		// Signed records on the repository's branch, from before the database.
		w.regate(exitOK, "audit", "keygen")
		key, err := os.ReadFile("regate-audit.key")
		must(t, err)
		t.Setenv(audit.SigningKeyVariable, string(key))
		w.store = "github:acme/app"
		w.merge(coverage.Gated, "squash")
		noted := w.regate(exitOK, "audit", "verify", w.store)
		says(exitOK, "2 records, 2 of them new", "audit", "import", w.store, db)
		says(exitOK, "2 records, 0 of them new", "audit", "import", w.store, db)

		w.store = db
		w.merge(coverage.Waived, "merge")
		w.merge(coverage.Overridden, "squash")
		secret := w.Repo("acme/secret", githubtest.Files{".github/regate.yml": "checks: {settle: 0s}\n"}).Open(githubtest.PR{Title: "Confidential"})
		says(exitOK, "hold", "run", secret.Ref().String(), "--audit", db)
		says(exitOK, "", "sweep", "acme/secret", "--audit", db)
		w.check(exitHold)

		must(t, os.WriteFile("noted.txt", []byte(noted), 0o600))
		verified := says(exitOK, "acme/app, imported, 2 records", "audit", "verify", db, "--key", "regate-audit.pub", "--contains", "noted.txt")
		w.wantText(verified, "  acme/secret, ")
		says(exitOK, "replayed as recorded", "audit", "replay", db)
		says(exitOK, "Confidential", "audit", "list", db, "--repo", "acme/secret")
		says(exitOK, "Saved the snapshot", "audit", "show", db, "acme/app#1", "--snapshot", "pr.json")
		says(exitError, "fits both", "audit", "show", db, "1")
		says(exitOK, "Confidential", "audit", "report", db)
		says(exitOK, "would change", "backtest", db)

		says(exitHold, "wrote evidence.zip", "audit", "coverage", "acme/app", "--audit", db, "--bundle", "evidence.zip")
		bundled := says(exitOK, "each with the class", "audit", "verify", "evidence.zip", "--key", "regate-audit.pub")
		says(exitOK, "replayed as recorded", "audit", "replay", "evidence.zip")
		if strings.Contains(bundled, "acme/secret") {
			t.Errorf("the bundle has another repository's records:\n%s", bundled)
		}

		must(t, os.WriteFile("noted.txt", []byte(verified), 0o600))
		_, err = databasetest.Open(t, db).Write.ExecContext(t.Context(), `DELETE FROM audit_pulls WHERE repository = 'acme/secret';
			DELETE FROM audit_records WHERE chain = 'acme/secret'; DELETE FROM audit_chains WHERE name = 'acme/secret';
			DELETE FROM audit_blobs WHERE name LIKE 'pulls/acme/secret/%'`)
		must(t, err)
		says(exitError, "the store has no record", "audit", "verify", db, "--contains", "noted.txt")

		if address, _ := url.Parse(db); address.User != nil {
			if password, _ := address.User.Password(); len(password) > 10 && strings.Contains(printed.String(), password) {
				t.Error("a command printed the password")
			}
		}
	})
}
