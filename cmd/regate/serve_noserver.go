//go:build noserver

package main

import (
	"context"

	"github.com/regate-dev/regate/internal/database"
)

func (*serving) serve(context.Context) error { return database.ErrNotBuilt }
