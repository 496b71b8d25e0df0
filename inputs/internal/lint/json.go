package lint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
)

// maxItems bounds the items in all of a file's lists. Three bytes of JSON can
// make an item that takes a hundred times as much memory.
const maxItems = 2_000_000

// A jsonReader reads the decoder's next value into the report.
type jsonReader func(*Report, *json.Decoder) error

// readJSON reads every value in data, since both rdjsonl and reports that were
// appended to one file hold several.
func readJSON(r *Report, data []byte) {
	if !withinLimits(r, data) {
		return
	}
	var read jsonReader
	r.Format, read = sniffJSON(data)
	if read == nil {
		read = func(_ *Report, d *json.Decoder) error { return d.Decode(new(json.RawMessage)) }
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for rest := data; len(rest) > 0; rest = bytes.TrimSpace(data[decoder.InputOffset():]) {
		// golangci-lint prints its statistics after the JSON.
		if r.Format == "golangci" && rest[0] != '{' && !bytes.Contains(rest, []byte(`"Issues"`)) {
			return
		}
		if err := read(r, decoder); err != nil {
			failJSON(r, data, err)
			return
		}
	}
}

func withinLimits(r *Report, data []byte) bool {
	var open []byte
	items, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{', c == '[':
			if open = append(open, c); len(open) > maxDepth {
				r.Fail("the JSON is nested more than %d levels deep", maxDepth)
				return false
			}
		case len(open) == 0:
		case c == '}', c == ']':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			if items++; items > maxItems {
				r.Fail("the JSON's lists have more than %d items", maxItems)
				return false
			}
		}
	}
	return true
}

// sniffJSON tells the format by the keys of the first object. It stops at the
// first key that decides, so it is cheap and works on a file that is cut off.
func sniffJSON(data []byte) (string, jsonReader) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	token, _ := decoder.Token()
	list := token == json.Delim('[')
	if list {
		if token, _ = decoder.Token(); token == json.Delim(']') {
			return "codeclimate", readCodeClimate // how it says that there are no issues
		}
	}
	if token != json.Delim('{') {
		return "", nil
	}
	has := map[json.Token]bool{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			break
		}
		has[key] = true
		if format, read := formatWith(has, list); read != nil {
			return format, read
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	// Other tools have results too, so ESLint's must show themselves.
	if !list && has["results"] && bytes.Contains(data, []byte(`"filePath"`)) {
		return "eslint", readESLintWithMetadata
	}
	return "", nil
}

func formatWith(has map[json.Token]bool, list bool) (string, jsonReader) {
	switch {
	case list && has["filePath"]:
		return "eslint", readESLint
	case list && (has["check_name"] || has["description"] && has["location"]):
		return "codeclimate", readCodeClimate
	case list:
	case has["runs"]:
		return "sarif", readSARIF
	case has["Issues"]:
		return "golangci", readGolangCI
	case has["diagnostics"]:
		return "rdjson", readRDJSON
	case has["linters"]:
		return "megalinter", readMegaLinterJSON
	case has["message"] && (has["location"] || has["severity"]):
		return "rdjsonl", readRDJSONLine
	}
	return "", nil
}

func failJSON(r *Report, data []byte, err error) {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.Fail("the JSON is cut off")
	case errors.As(err, &syntax):
		before := data[:min(int(syntax.Offset), len(data))]
		r.Fail("the JSON is damaged near line %d: %v", 1+bytes.Count(before, []byte("\n")), err)
	case errors.As(err, &mismatch):
		r.Fail("%s is a JSON %s, which %s does not allow", cmp.Or(mismatch.Field, "an entry"), mismatch.Value, r.Format)
	default:
		r.Fail("%v", err)
	}
}

// scalar is a value that tools write as a string or as a number.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*s = scalar(bytes.Trim(data, `"`))
	}
	return nil
}

func (s scalar) int() int { return number(string(s)) }

// number reads a line number or a count. Anything else is 0.
func number(s string) int {
	if s == "" {
		return 0
	}
	if n, err := strconv.ParseFloat(strings.TrimSpace(s), 64); err == nil && n > 0 {
		return int(min(n, maxNumber))
	}
	return 0
}
