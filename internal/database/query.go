package database

import (
	"context"
	"database/sql"
)

// Querier is a pool or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Query returns all rows of a query. fields gives the places in a T that its columns go to.
func Query[T any](ctx context.Context, from Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Column is [Query] for one column.
func Column[T any](ctx context.Context, from Querier, query string, args ...any) ([]T, error) {
	return Query(ctx, from, func(value *T) []any { return []any{value} }, query, args...)
}
