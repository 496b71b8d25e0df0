// Package upstream works out what a pull request waits for in other projects.
package upstream

// Blocker is something that the pull request is declared to wait for.
type Blocker struct {
	Target string `json:"target" jsonschema:"What it waits for."`
}
