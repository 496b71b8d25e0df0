package inputs

import "github.com/regate-dev/regate/inputs/internal/deps"

type (
	// Update is a change to one dependency.
	Update = deps.Update
	// Unexplained is a change that no update accounts for.
	Unexplained = deps.Unexplained
)

func (b *builder) updates() {}
