// Package policies holds regate's built-in Rego: the rules, the library that
// they and users' rules share, the decision, and the default settings.
package policies

import (
	"embed"
	"io/fs"
)

//go:embed config regate
var files embed.FS

// FS returns the policies with their tests, laid out for stock OPA: each
// package in the folder of its path, and the defaults in config/data.yaml.
func FS() fs.FS {
	return files
}
