// Package deps works out which dependencies a pull request updates.
package deps

// Update is a change to one dependency.
type Update struct {
	Name      string `json:"name" jsonschema:"The dependency's name."`
	From      string `json:"from" jsonschema:"The old version, as the bot wrote it."`
	To        string `json:"to" jsonschema:"The new version, as the bot wrote it."`
	Type      string `json:"type" jsonschema:"major, minor, patch, digest, pin, lockfile, replacement, downgrade, removal or unknown."`
	Breaking  bool   `json:"breaking" jsonschema:"True for a major, a 0.x minor, a 0.0.x step and a pre-release."`
	Announced bool   `json:"announced" jsonschema:"Whether the bot listed it."`
	Ecosystem string `json:"ecosystem" jsonschema:"The package ecosystem."`
}

// Unexplained is a change that no update accounts for.
type Unexplained struct {
	Path string `json:"path" jsonschema:"The file."`
	Line int    `json:"line" jsonschema:"The line, or 0 for the whole file."`
	Why  string `json:"why" jsonschema:"What changed there."`
}
