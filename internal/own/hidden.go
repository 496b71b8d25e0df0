package own

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
)

const hiddenStart, hiddenEnd = "<!-- regate:", " -->"

// Head returns the start of regate's comment: the marker and, unless it is
// empty, a struct for later runs, hidden on the second line.
func Head(memory any) string {
	head := Marker + "\n"
	if data, _ := json.Marshal(memory); string(data) != "{}" {
		head += hiddenStart + base64.StdEncoding.EncodeToString(data) + hiddenEnd + "\n"
	}
	return head
}

// Recall returns what Head hid in a comment, or the zero value. Trust it only if
// the comment is regate's, and nobody else has edited it.
func Recall[T any](body string) (memory T) {
	_, afterMarker, _ := strings.Cut(body, Marker)
	if rest, ok := strings.CutPrefix(afterMarker, "\n"+hiddenStart); ok {
		encoded, _, _ := strings.Cut(rest, hiddenEnd)
		if data, err := base64.StdEncoding.DecodeString(encoded); err != nil || json.Unmarshal(data, &memory) != nil {
			return *new(T)
		}
	}
	return memory
}

const ruleStart = Marker + "\n<!-- regate-rule:"

// RuleHead returns the start of the comment that regate posts for one rule.
func RuleHead(rule string) string { return ruleStart + url.QueryEscape(rule) + hiddenEnd + "\n" }

// MainComment reports whether a text is the one comment that regate keeps up to
// date, even if an editor has put words in front of it.
func MainComment(body string, edited bool) bool {
	return (Text(body) || edited && strings.Contains(body, Marker)) && !strings.Contains(body, ruleStart)
}
