package config

import (
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/versions"
)

// The kinds of value in upstream.blocked.
type (
	blocker      string
	versionRange string
	ecosystem    string
)

func (b *blocker) check() error {
	// Settings can be shared between repositories, so #N has no home.
	parsed, err := target.Parse(string(*b), "")
	if err == nil {
		*b = blocker(parsed.String())
	}
	return err
}

func (v *versionRange) check() error {
	_, err := versions.ParseRange(string(*v))
	return err
}

func (u Upstream) packages() (packages []inputs.BlockerSetting) {
	for _, entry := range u.Blocked {
		packages = append(packages, inputs.BlockerSetting{
			Match: string(entry.Match), Ecosystem: string(entry.Ecosystem), Versions: string(entry.Versions),
			By: string(entry.By), Reason: entry.Reason,
		})
	}
	return packages
}
