package github

import (
	"context"

	"github.com/regate-dev/regate/internal/pull"
)

type recheckKey struct{}

// WithRecheck returns a context under which a write that has had to wait is sent
// again only if current still reports true. Otherwise it fails with ErrMoved.
func WithRecheck(ctx context.Context, current func(context.Context) (bool, error)) context.Context {
	return context.WithValue(ctx, recheckKey{}, func() (bool, error) { return current(ctx) })
}

func recheck(ctx context.Context) error {
	current, ok := ctx.Value(recheckKey{}).(func() (bool, error))
	if !ok {
		return nil
	}
	same, err := current()
	if err == nil && !same {
		err = &Error{Kind: pull.ErrMoved, Message: "the pull request changed while GitHub had regate wait"}
	}
	return err
}
