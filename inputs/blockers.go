package inputs

import "github.com/regate-dev/regate/inputs/internal/upstream"

// Blocker is something that the pull request is declared to wait for.
type Blocker = upstream.Blocker

func (b *builder) blockers() {}
