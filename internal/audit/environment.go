package audit

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// FromEnvironment returns the options of a writer: the signing key, the tokens
// to mask, and the workflow run if there is one.
func FromEnvironment(getenv func(string) string) (o Options, err error) {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN"} {
		o.Secrets = append(o.Secrets, strings.TrimSpace(getenv(name)))
	}
	if o.Key, err = ParseSigningKey(getenv(SigningKeyVariable)); o.Key != nil {
		o.Secrets = append(o.Secrets, keyText(getenv(SigningKeyVariable)))
	}
	if id, _ := strconv.ParseInt(getenv("GITHUB_RUN_ID"), 10, 64); id > 0 { // outside Actions there is none
		server := cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com")
		o.Run = Run{ID: id, URL: fmt.Sprintf("%s/%s/actions/runs/%d", server, getenv("GITHUB_REPOSITORY"), id)}
	}
	return o, err
}
