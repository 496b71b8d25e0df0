//go:build noserver

package database

import "context"

type listenerPool struct{}

func (*DB) connect(context.Context, string, bool) error { return ErrNotBuilt }
func (*DB) closeListener()                              {}
