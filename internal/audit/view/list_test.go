package view

import (
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
)

func TestTheListNamesWhoMergedByHand(t *testing.T) {
	merge := audit.FoundMerge(inputs.RawPull{MergedBy: inputs.RawUser{Login: "maintainer"}})
	entry := Entry{Actions: []audit.Done{{Action: audit.Action{Kind: "status"}}, {Action: merge}}}
	if got := Rows([]Entry{entry})[1][6]; got != "status,merge(maintainer)" {
		t.Errorf("got %q", got)
	}
}
