package inputs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/text"
)

// ParseSnapshot reads a snapshot file. It ignores unknown fields, and accepts a
// byte order mark, CRLF and UTF-16. name stands for the file in errors.
func ParseSnapshot(name string, data []byte) (*Snapshot, error) {
	data = text.Decode(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s: the snapshot is empty; save one with `regate snapshot OWNER/REPO#N`", name)
	}
	var snapshot Snapshot
	err := json.Unmarshal(data, &snapshot)
	// A later format may give a known key another type, so the version is checked first.
	if snapshot.Version > formatVersion {
		return nil, fmt.Errorf("%s:%d: the snapshot has version %d, and this regate reads version %d; upgrade regate",
			name, lineOf(data, `"version"`), snapshot.Version, formatVersion)
	}
	if !bytes.Contains(data, []byte(`"pull_request"`)) && json.Valid(data) {
		return nil, fmt.Errorf(`%s:1: this is no snapshot, for it has no "pull_request"; save one with `+"`regate snapshot`"+`, and give each report its own --report`, name)
	}
	if err != nil {
		line, problem := explainJSON(data, err)
		return nil, fmt.Errorf("%s:%d: %s", name, line, problem)
	}
	if key, example := missingKey(&snapshot); key != "" {
		return nil, fmt.Errorf("%s:%d: the snapshot has no %s; add %s, or save one with `regate snapshot OWNER/REPO#N`",
			name, lineOf(data, `"pull_request"`), key, example)
	}
	if state := snapshot.PullRequest.State; !slices.Contains(pullStates, strings.ToLower(state)) {
		quoted, _ := json.Marshal(state) // a string always has JSON
		return nil, fmt.Errorf("%s:%d: pull_request.state is %q; make it open, closed or merged", name, lineOf(data, string(quoted)), text.Shorten(state, 40))
	}
	return &snapshot, nil
}

// pullStates has "", which stands for open.
var pullStates = []string{"", "open", "closed", "merged"}

func missingKey(s *Snapshot) (key, example string) {
	switch {
	case s.PullRequest.Number <= 0:
		return "pull_request.number", `the REST pull request under "pull_request"`
	case s.Version != formatVersion:
		return "version", `"version": 1`
	case s.Now.IsZero():
		return "now", `the time of gathering, such as "now": "2026-03-10T12:00:00Z"`
	case s.PullRequest.Head.SHA == "":
		return "pull_request.head.sha", `the head commit's id`
	}
	return "", ""
}

func explainJSON(data []byte, err error) (line int, problem string) {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	var badTime *time.ParseError
	switch {
	case errors.As(err, &syntax) && strings.Contains(syntax.Error(), "unexpected end"):
		return lineAt(data, len(bytes.TrimSpace(data))), "the JSON ends too early; the file is cut off, so save it again"
	case errors.As(err, &syntax):
		return lineAt(data, int(syntax.Offset)-1), fmt.Sprintf("%v; a snapshot is one JSON object, without comments or trailing commas", syntax)
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return 1, fmt.Sprintf("found a JSON %s; a snapshot is one JSON object", mismatch.Value)
	case errors.As(err, &mismatch):
		return lineAt(data, int(mismatch.Offset)-1), fmt.Sprintf("%s is a JSON %s; make it %s", mismatch.Field, mismatch.Value, jsonKind(mismatch.Type))
	case errors.As(err, &badTime):
		return lineOf(data, `"`+badTime.Value+`"`), fmt.Sprintf("%q is not a time; write it like 2026-03-10T12:00:00Z", badTime.Value)
	}
	return 1, fmt.Sprintf(`%v; write times as strings, like "2026-03-10T12:00:00Z"`, err)
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	}
	return "a whole number"
}

func lineOf(data []byte, needle string) int {
	return lineAt(data, bytes.Index(data, []byte(needle)))
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n"))
}
