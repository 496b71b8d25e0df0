package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// recordColumns are the columns of audit_records that repeat what the record says.
const recordColumns = `id, chain, sequence, file, kind, repository, number, head_sha, time, recorded_at,
	decision_id, verdict, author, policy, trial, merged, failed`

// recordValues are in the order of recordColumns.
func recordValues(c chain, r Record) []any {
	_, merged := Step{Done: r.done()}.Merge()
	return []any{
		r.ID, c.Name, r.Sequence, r.File, string(r.Kind), c.repositoryOf(r), r.Pull.Number, columnText(r.Pull.HeadSHA), unix(r.Time), unix(r.RecordedAt),
		cmp.Or(r.For, r.ID), string(r.Decision.Verdict), columnText(strings.ToLower(r.Pull.Author)), r.Decision.Policy, r.Trial, merged,
		slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Error != "" }),
	}
}

const recordParameters = "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17"

func unix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

var errColumns = errors.New("its columns in audit_records were changed, so queries and pages may not show what it says")

func checkColumns(ctx context.Context, q querier, c chain, r Record) error {
	// In a chain of several repositories, only the row knows the name that a rename has given.
	if c.Repository == "" {
		if err := q.QueryRowContext(ctx, "SELECT repository FROM audit_records WHERE id = $1", r.ID).Scan(&c.Repository); err != nil {
			return err
		}
	}
	var same bool
	err := q.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM audit_records WHERE id = $1 AND ("+recordColumns+") = ("+recordParameters+"))",
		recordValues(c, r)...).Scan(&same)
	if err == nil && !same {
		return errColumns
	}
	return err
}

// insertRecord adds a record's row, and brings its pull request's row up to date.
func insertRecord(ctx context.Context, tx *sql.Tx, c chain, r Record, data []byte) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO audit_records ("+recordColumns+", data) VALUES ("+recordParameters+", $18)", append(recordValues(c, r), data)...)
	// A trial is about the past, while a dry run shows the pull request as it is.
	if err != nil || r.Trial && !r.DryRun {
		return err
	}
	if r.Kind == KindDecision {
		p := r.Pull
		_, err = tx.ExecContext(ctx, upsertPull, c.repositoryOf(r), p.Number, r.ID, columnText(p.HeadSHA), columnText(p.Title), columnText(strings.ToLower(p.Author)),
			columnText(p.URL), columnText(p.Base), columnText(p.State), string(r.Decision.Verdict), r.Trial, unix(p.CreatedAt), unix(r.Time))
	}
	for _, done := range r.done() {
		state := stateAfter[done.Kind]
		if done.Error != "" {
			state = ""
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, updatePull, c.repositoryOf(r), r.Pull.Number, state, unix(done.Time), cmp.Or(r.For, r.ID))
		}
	}
	return err
}

// stateAfter is the state in which each kind of action leaves a pull request.
var stateAfter = map[string]string{ActionMerge: "merged", "close": "closed", "reopen": "open"}

// upsertPull passes over a decision on older facts, as a slow run or an import
// brings them. Facts from before a merge or a close do not open the pull request
// again. Another created_at means a new repository under an old name.
const upsertPull = `
INSERT INTO audit_pulls AS p (repository, number, decision_id, head_sha, title, author, url, base, state, verdict, trial,
	created_at, decided_at, verdict_since, updated_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $13, $13)
ON CONFLICT (repository, number) DO UPDATE SET
	decision_id = $3, head_sha = $4, title = $5, author = $6, url = $7, base = $8, verdict = $10, trial = $11, created_at = $12, decided_at = $13,
	state = CASE WHEN p.created_at = $12 AND (p.state = 'merged' OR $9 = 'open' AND $13 < p.updated_at) THEN p.state ELSE $9 END,
	verdict_since = CASE WHEN p.created_at = $12 AND p.verdict = $10 THEN p.verdict_since ELSE $13 END,
	updated_at = CASE WHEN p.updated_at > $13 THEN p.updated_at ELSE $13 END
WHERE p.decided_at <= $13`

// updatePull sets the state $3, unless that is empty or a later decision has seen another.
const updatePull = `
UPDATE audit_pulls SET
	state = CASE WHEN $3 <> '' AND state <> 'merged' AND (decision_id = $5 OR decided_at <= $4 OR $3 = 'merged' AND created_at <= $4) THEN $3 ELSE state END,
	updated_at = CASE WHEN updated_at > $4 THEN updated_at ELSE $4 END
WHERE repository = $1 AND number = $2`

const stateDiffers = "repository = $1 AND number = $2 AND state <> $3 AND state <> 'merged'"

// SetState notes that GitHub shows a pull request as open, closed or merged,
// which adds no record if a person did it. Only a database keeps states.
func (s *Store) SetState(ctx context.Context, repository string, number int, state string) error {
	// Nearly every call changes nothing, and need not wait for SQLite's one writer.
	differs := false
	err := s.backend.inspect(ctx, prefetch{}, func(v view) error {
		db, ok := v.(*databaseView)
		if !ok {
			return nil
		}
		return db.tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM audit_pulls WHERE "+stateDiffers+")", repositoryKey(repository), number, state).Scan(&differs)
	})
	if err != nil || !differs {
		return err
	}
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE audit_pulls SET state = $3, updated_at = $4 WHERE "+stateDiffers, repositoryKey(repository), number, state, s.options.Now().Unix())
		return err
	})
}

// Rename files a repository's records under the name that it was renamed or
// transferred to. No record changes: its chain ends, and the next record starts
// a chain with the new name. To repeat it does no harm.
func (s *Store) Rename(ctx context.Context, from, to string) error {
	from, to = repositoryKey(from), repositoryKey(to)
	if from == to {
		return nil
	}
	return s.inTransaction(ctx, func(tx *sql.Tx) (err error) {
		exec := func(statement string, args ...any) {
			if err == nil {
				_, err = tx.ExecContext(ctx, statement, args...)
			}
		}
		err = lockChain(ctx, tx, from, from)
		var first string
		if err == nil {
			err = tx.QueryRowContext(ctx, "SELECT coalesce((SELECT id FROM audit_records WHERE chain = $1 ORDER BY sequence LIMIT 1), '')", from).Scan(&first)
		}
		if ended := renamedPrefix + first; first != "" {
			exec("INSERT INTO audit_chains (name, repository, head, signed) SELECT $2, repository, head, signed FROM audit_chains WHERE name = $1", from, ended)
			exec("UPDATE audit_records SET chain = $2 WHERE chain = $1", from, ended)
			exec("DELETE FROM audit_chains WHERE name = $1", from)
		}
		exec("DELETE FROM audit_chains WHERE name = $1 AND head IS NULL", from)
		exec("UPDATE audit_records SET repository = $2 WHERE repository = $1", from, to)
		exec("UPDATE audit_chains SET repository = $2 WHERE repository = $1 AND name <> $1", from, to)
		exec(`DELETE FROM audit_pulls WHERE repository = $2 AND EXISTS
			(SELECT 1 FROM audit_pulls x WHERE x.repository = $1 AND x.number = audit_pulls.number AND x.decided_at > audit_pulls.decided_at)`, from, to)
		exec("DELETE FROM audit_pulls WHERE repository = $1 AND number IN (SELECT number FROM audit_pulls WHERE repository = $2)", from, to)
		exec("UPDATE audit_pulls SET repository = $2 WHERE repository = $1", from, to)
		return err
	})
}

func (s *Store) inTransaction(ctx context.Context, change func(*sql.Tx) error) error {
	b, ok := s.backend.(*databaseBackend)
	if !ok {
		return fmt.Errorf("%s is not a database; name one as sqlite:PATH or postgres://…", s)
	}
	db, err := b.connect(ctx, true)
	if err != nil {
		return err
	}
	return db.Update(ctx, change)
}
