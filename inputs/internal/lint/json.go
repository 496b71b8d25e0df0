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

// maxKeys bounds the search for a key that tells the format.
const maxKeys = 1000

// A jsonReader reads the decoder's next value into the report.
type jsonReader func(*Report, *json.Decoder) error

// readJSON reads every value in data, since both rdjsonl and reports that were
// appended to one file hold several.
func readJSON(r *Report, data []byte) {
	if !withinLimits(r, data) {
		return
	}
	format, read, keys := sniffJSON(data)
	r.Format = format
	if read == nil {
		read = func(_ *Report, d *json.Decoder) error { return d.Decode(new(json.RawMessage)) }
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for rest := data; len(rest) > 0; rest = bytes.TrimSpace(data[decoder.InputOffset():]) {
		if r.Format == "golangci" && rest[0] != '{' {
			readGolangCILog(r, rest)
			return
		}
		if err := read(r, decoder); err != nil {
			failJSON(r, data, err)
			return
		}
	}
	if format == "" && len(keys) > 0 {
		r.fail("%s: it is JSON with the keys %s", unknownFormat, strings.Join(keys[:min(len(keys), 5)], ", "))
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
				r.fail("the JSON is nested more than %d levels deep", maxDepth)
				return false
			}
		case len(open) == 0:
		case c == '}', c == ']':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
			if items > maxItems {
				r.fail("the JSON's lists have more than %d items", maxItems)
				return false
			}
		}
	}
	return true
}

// sniffJSON tells the format by the keys of the first object. It stops at the
// first key that decides, so it is cheap and works on a file that is cut off.
func sniffJSON(data []byte) (format string, read jsonReader, keys []string) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	token, _ := decoder.Token()
	list := token == json.Delim('[')
	if list {
		if token, _ = decoder.Token(); token == json.Delim(']') {
			return "codeclimate", readCodeClimate, nil // how it says that there are no issues
		}
	}
	if token != json.Delim('{') {
		return "", nil, nil
	}
	has := map[string]bool{}
	for decoder.More() && len(keys) < maxKeys {
		token, _ = decoder.Token()
		key, ok := token.(string)
		if !ok {
			break
		}
		has[key], keys = true, append(keys, key)
		if format, read := formatWith(has, list); read != nil {
			return format, read, keys
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	// Other tools have results too, so ESLint's must have a filePath.
	if !list && has["results"] && bytes.Contains(data, []byte(`"filePath"`)) {
		return "eslint", readESLintWithMetadata, keys
	}
	if !list && has["source"] && len(keys) == 1 {
		return "rdjson", readRDJSON, keys
	}
	return "", nil, keys
}

func formatWith(has map[string]bool, list bool) (string, jsonReader) {
	switch {
	case list && has["filePath"]:
		return "eslint", readESLint
	case list && (has["check_name"] || has["description"] && has["location"]):
		return "codeclimate", readCodeClimate
	case list:
	case has["runs"]:
		return "sarif", readSARIF
	case has["Issues"] && !has["Golang errors"]: // which gosec writes first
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
		r.fail("the JSON is cut off")
	case errors.As(err, &syntax):
		before := data[:min(int(syntax.Offset), len(data))]
		r.fail("the JSON is damaged near line %d: %v", 1+bytes.Count(before, []byte("\n")), err)
	case errors.As(err, &mismatch):
		r.fail("%s is a JSON %s, which %s does not allow", cmp.Or(mismatch.Field, "an entry"), mismatch.Value, r.Format)
	default:
		r.fail("%v", err)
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
