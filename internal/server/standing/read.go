//go:build !noserver

package standing

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/queue"
)

// ErrNotFound is the error of asking for a pull request that no run has seen.
var ErrNotFound = errors.New("no run has seen that pull request")

type rowReader interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Pull returns one pull request.
func (s Store) Pull(ctx context.Context, repository string, number int) (Pull, error) {
	return readPull(ctx, s.DB.Read, strings.ToLower(repository), number)
}

func readPull(ctx context.Context, from rowReader, repository string, number int) (p Pull, err error) {
	var detail []byte
	err = from.QueryRowContext(ctx, "SELECT detail FROM page_pulls WHERE repository = $1 AND number = $2", repository, number).Scan(&detail)
	if errors.Is(err, sql.ErrNoRows) {
		return p, ErrNotFound
	} else if err != nil {
		return p, err
	}
	err = json.Unmarshal(detail, &p)
	return p, err
}

// Filter chooses among the open pull requests and those that were closed to wait for upstream.
type Filter struct {
	// Repositories are in lower case. With none, nothing matches.
	Repositories []string
	Stage        Stage
	Author       string
	// Reviewer and Teams are a person whose approval is awaited.
	Reviewer string
	Teams    []string
	// Search has words that must all be in the name, the author or the title.
	Search string
}

// clause builds a WHERE clause with numbered parameters.
type clause struct {
	kind database.Kind
	args []any
}

func (c *clause) value(v any) string {
	c.args = append(c.args, v)
	return fmt.Sprint("$", len(c.args))
}

// list passes any number of names as one parameter.
func (c *clause) list(names []string) string {
	data, _ := json.Marshal(append([]string{}, names...)) // strings always encode
	if c.kind == database.Postgres {
		return "(SELECT json_array_elements_text(" + c.value(string(data)) + "::json))"
	}
	return "(SELECT value FROM json_each(" + c.value(string(data)) + "))"
}

const maxSearchWords = 10

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

func (c *clause) where(f Filter) string {
	conditions := []string{"listed = TRUE", "repository IN " + c.list(f.Repositories)}
	if f.Stage != "" {
		conditions = append(conditions, "stage = "+c.value(searchable(string(f.Stage))))
	}
	if f.Author != "" {
		conditions = append(conditions, "author = "+c.value(searchable(f.Author)))
	}
	if f.Reviewer != "" {
		login, names := c.value(searchable(f.Reviewer)), []string{searchable(f.Reviewer)}
		for _, team := range f.Teams {
			names = append(names, searchable(team))
		}
		conditions = append(conditions, "author <> "+login,
			"(repository, number) IN (SELECT repository, number FROM page_reviewers WHERE awaited = TRUE AND name IN "+c.list(names)+
				" EXCEPT SELECT repository, number FROM page_reviewers WHERE awaited = FALSE AND name = "+login+")")
	}
	words := strings.Fields(searchable(f.Search))
	for _, word := range words[:min(len(words), maxSearchWords)] {
		conditions = append(conditions, "words LIKE "+c.value("%"+likeEscaper.Replace(word)+"%")+` ESCAPE '\'`)
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// Counts has how many pull requests are at each stage.
type Counts map[Stage]int

// Total sums all stages.
func (c Counts) Total() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}

// Count counts the matching pull requests of each repository that has any.
func (s Store) Count(ctx context.Context, f Filter) (map[string]Counts, error) {
	type row struct {
		repository string
		stage      Stage
		n          int
	}
	c, counts := clause{kind: s.DB.Kind}, map[string]Counts{}
	query := "SELECT repository, stage, count(*) FROM page_pulls" + c.where(f) + " GROUP BY repository, stage"
	rows, err := database.Query(ctx, s.DB.Read, func(r *row) []any { return []any{&r.repository, &r.stage, &r.n} }, query, c.args...)
	for _, r := range rows {
		if counts[r.repository] == nil {
			counts[r.repository] = Counts{}
		}
		counts[r.repository][r.stage] = r.n
	}
	return counts, err
}

// List returns some of the matching pull requests, the newest first.
func (s Store) List(ctx context.Context, f Filter, offset, limit int) ([]Summary, error) {
	c := clause{kind: s.DB.Kind}
	const order = " ORDER BY created_at DESC, repository, number DESC"
	// The inner query is answered from the index alone.
	query := "SELECT summary FROM page_pulls JOIN (SELECT repository, number FROM page_pulls" + c.where(f) + order +
		" LIMIT " + c.value(limit) + " OFFSET " + c.value(offset) + ") AS chosen USING (repository, number)" + order
	rows, err := database.Column[[]byte](ctx, s.DB.Read, query, c.args...)
	list := make([]Summary, len(rows))
	for i, data := range rows {
		err = errors.Join(err, json.Unmarshal(data, &list[i]))
	}
	return list, err
}

// RepositoriesOf lists the repositories in which an author has a listed pull request.
func (s Store) RepositoriesOf(ctx context.Context, author string) ([]string, error) {
	return database.Column[string](ctx, s.DB.Read,
		"SELECT DISTINCT repository FROM page_pulls WHERE listed = TRUE AND author = $1 ORDER BY repository", searchable(author))
}

// Repository is what the last run saw of a repository.
type Repository struct {
	Name string
	// Broken is why its policy did not load.
	Broken string
	Queues queue.State
}

// Repositories returns those of the repositories in which the gate has run, by name.
func (s Store) Repositories(ctx context.Context, names []string) (found []Repository, err error) {
	type row struct {
		Repository
		queues []byte
	}
	c := clause{kind: s.DB.Kind}
	query := "SELECT repository, broken, queues FROM page_repositories WHERE repository IN " + c.list(names) + " ORDER BY repository"
	rows, err := database.Query(ctx, s.DB.Read, func(r *row) []any { return []any{&r.Name, &r.Broken, &r.queues} }, query, c.args...)
	for _, r := range rows {
		if err == nil && len(r.queues) > 0 {
			r.Queues, err = queue.Decode(r.queues)
		}
		found = append(found, r.Repository)
	}
	return found, err
}
