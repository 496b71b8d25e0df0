package draft

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
)

// Quote returns text as a Rego string. Characters that do not show are escaped.
func Quote(s string) string {
	var quoted, out strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	for _, r := range strings.TrimSuffix(quoted.String(), "\n") {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// Pattern returns a regular expression as a Rego string, raw where it can be.
func Pattern(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r == '`' || !unicode.IsGraphic(r) }) {
		return Quote(s)
	}
	return "`" + s + "`"
}

// Array returns texts as a Rego array.
func Array(texts []string) string { return Enclose("[", convert(texts, Quote), "]") }

// Patterns returns regular expressions as a Rego array.
func Patterns(patterns []string) string { return Enclose("[", convert(patterns, Pattern), "]") }

// Set returns texts as a Rego set.
func Set(texts []string) string {
	if len(texts) == 0 {
		return "set()"
	}
	return Enclose("{", convert(texts, Quote), "}")
}

// Enclose joins terms between brackets, one a line if they are long.
func Enclose(left string, terms []string, right string) string {
	if line := strings.Join(terms, ", "); len(line) <= 64 && !strings.Contains(line, "\n") {
		return left + line + right
	}
	return left + "\n" + strings.Join(terms, ",\n") + ",\n" + right
}

// EscapeFormat returns text for use in the first argument of sprintf.
func EscapeFormat(s string) string { return strings.ReplaceAll(s, "%", "%%") }

// convert maps a list.
func convert[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}

// printable folds text into one line for a comment.
func printable(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}

// metadata returns one key of a METADATA comment, or nothing for no text.
func metadata(key, value string) string {
	const width = 100
	if value = printable(value); value == "" {
		return ""
	}
	if line, err := yaml.Marshal(value); err == nil && len(line) <= width && strings.Count(string(line), "\n") == 1 && line[0] != '"' {
		return "# " + key + ": " + string(line)
	}
	out, line := "# "+key+": >-\n", "#  "
	for _, word := range strings.Fields(value) {
		if len(line)+len(word) > width && line != "#  " {
			out, line = out+line+"\n", "#  "
		}
		line += " " + word
	}
	return out + line + "\n"
}
