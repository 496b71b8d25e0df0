// Package own names what regate leaves on a pull request, so that the code that
// writes it and the code that must not take it for evidence agree.
package own

import "strings"

const (
	// Status is the context of the required commit status.
	Status = "regate"
	// GateWorkflow is the name of the Actions workflow that runs regate.
	GateWorkflow = "regate"
	// WakeWorkflow is the name of the one that only starts it.
	WakeWorkflow = "regate-wake"
	// Marker is the first line of regate's comment and of its approvals.
	Marker = "<!-- regate -->"
	// ClosedLabel is how regate finds the pull requests that it closed for a blocker.
	ClosedLabel = "regate/blocked"
	// HeldLabel is how it finds those that a blocker held until their bot closed them.
	HeldLabel = "regate/held"
	// VercelFile holds VercelSettings on the branches where regate keeps its data.
	// Vercel builds every pushed branch that does not have them, [skip ci] or not.
	VercelFile = "vercel.json"
	// VercelSettings turn those builds off.
	VercelSettings = `{"git": {"deploymentEnabled": false}}`
)

// Check reports whether a status or a required check of that name is regate's.
// GitHub ignores the letter case of a context.
func Check(name string) bool {
	return strings.EqualFold(name, Status)
}

// Workflow reports whether a workflow of that name is one of regate's two.
func Workflow(name string) bool {
	return strings.EqualFold(name, GateWorkflow) || strings.EqualFold(name, WakeWorkflow)
}

// Job reports whether a job of that name, in one of those workflows, is regate's.
func Job(name string) bool {
	return name == "gate" || name == "wake"
}

// Text reports whether a comment or review starts with the marker. Anyone can
// write that, so it is a reason to ignore a text and never one to trust it.
func Text(body string) bool {
	return strings.HasPrefix(body, Marker)
}
