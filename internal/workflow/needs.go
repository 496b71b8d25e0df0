package workflow

// Need is a permission that the gate must have. `regate init` writes the lists
// of this file, and `regate doctor` checks them.
type Need struct {
	Scope, Level string
	// For says what depends on it.
	For string
}

// GatePermissions are all that the gate's token needs.
var GatePermissions = []Need{
	{"actions", "read", "workflow runs and report artifacts"},
	{"checks", "read", "check runs"},
	{"contents", "write", "merging, and the records on the branch regate/audit"},
	{"issues", "write", "creating labels, and closing the issues that a merge fixes"},
	{"pull-requests", "write", "commenting, labelling and closing"},
	{"statuses", "write", "the status regate"},
}

// WakeTypes are the activities of a pull request that can change its verdict.
var WakeTypes = []string{"opened", "reopened", "synchronize", "edited", "labeled", "unlabeled", "ready_for_review", "converted_to_draft"}
