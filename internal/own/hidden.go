package own

import (
	"encoding/base64"
	"encoding/json"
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
	if rest, ok := strings.CutPrefix(body, Marker+"\n"+hiddenStart); ok {
		encoded, _, _ := strings.Cut(rest, hiddenEnd)
		if data, err := base64.StdEncoding.DecodeString(encoded); err != nil || json.Unmarshal(data, &memory) != nil {
			return *new(T)
		}
	}
	return memory
}
