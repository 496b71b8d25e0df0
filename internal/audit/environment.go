package audit

import (
	"strings"
)

// FromEnvironment returns the options of a writer: the signing key, and the
// tokens to mask.
func FromEnvironment(getenv func(string) string) (o Options, err error) {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN"} {
		o.Secrets = append(o.Secrets, strings.TrimSpace(getenv(name)))
	}
	if o.Key, err = ParseSigningKey(getenv(SigningKeyVariable)); o.Key != nil {
		o.Secrets = append(o.Secrets, keyText(getenv(SigningKeyVariable)))
	}
	return o, err
}
