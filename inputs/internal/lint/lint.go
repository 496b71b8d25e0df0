// Package lint reads the reports of linters and test runners.
package lint

// Report is what one report found.
type Report struct {
	Name string `json:"name" jsonschema:"The report's name."`
}
