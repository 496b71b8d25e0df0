package audit

import (
	"context"
	"errors"
)

// Log is what the gate and the queue need of a store. [Store] implements it.
type Log interface {
	RecordAll(ctx context.Context, entries []Entry) ([]Record, error)
	AppendAll(ctx context.Context, outcomes []Outcome) error
	History(ctx context.Context, repository string, number int) ([]Step, error)
}

// ErrTooLarge is the error of an entry that is over a size limit, whatever is recorded with it.
var ErrTooLarge = errors.New("the facts are too large")
