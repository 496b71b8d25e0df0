package audit

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// minSecret keeps a made-up token such as "test" from masking ordinary words.
const minSecret = 16

// tokenPatterns match GitHub's tokens. Each starts with a literal, which makes it fast on a large report.
var tokenPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`gh[pousr]_([[:alnum:]]{30,})`), // of 36, since a message may be cut short
		regexp.MustCompile(`ghs_\d+_([\w.-]{30,})`),        // an App's id and a JWT
		regexp.MustCompile(`github_pat_(\w{36,})`),
	}
})

// mask overwrites secrets in JSON. A token keeps its prefix and its
// length, so that a rule which looks for tokens still replays.
func mask(data []byte, secrets []string) []byte {
	for _, secret := range secrets {
		if len(secret) >= minSecret && bytes.Contains(data, []byte(secret)) {
			blank := bytes.Repeat([]byte("X"), len(secret))
			copy(blank, secret[:strings.IndexByte(secret[:len("github_")], '_')+1])
			data = bytes.ReplaceAll(data, []byte(secret), blank)
		}
	}
	for _, pattern := range tokenPatterns() {
		for _, match := range pattern.FindAllSubmatchIndex(data, -1) {
			for i := match[2]; i < match[3]; i++ {
				if data[i] != '.' {
					data[i] = 'X'
				}
			}
		}
	}
	return data
}
