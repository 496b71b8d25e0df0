package draft

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/open-policy-agent/opa/v1/ast"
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
func Array(texts []string) string { return Enclose("[", each(texts, Quote), "]") }

// Patterns returns regular expressions as a Rego array.
func Patterns(patterns []string) string { return Enclose("[", each(patterns, Pattern), "]") }

// Set returns texts as a Rego set.
func Set(texts []string) string {
	if len(texts) == 0 {
		return "set()"
	}
	return Enclose("{", each(texts, Quote), "}")
}

// Enclose joins terms between brackets, one a line if they are long.
func Enclose(left string, terms []string, right string) string {
	if line := strings.Join(terms, ", "); len(line) <= 64 && !strings.Contains(line, "\n") {
		return left + line + right
	}
	return left + "\n" + strings.Join(terms, ",\n") + ",\n" + right
}

// Format returns text for use in the first argument of sprintf.
func Format(s string) string { return strings.ReplaceAll(s, "%", "%%") }

func each[T, U any](list []T, f func(T) U) []U {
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

var (
	nonWord = regexp.MustCompile(`[^a-z0-9]+`)
	// reserved are Rego's keywords, and the names that the written files use.
	reserved = slices.Concat(ast.Keywords, strings.Fields(`and or in if every contains input data lib facts fixture queues
		allow hold warn close applies result missing approvers example pull rules vote commit login need`))
)

// names hands out Rego names, each once.
type names map[string]bool

// take returns a new name made of the text's words, or else of the fallback's.
func (n names) take(text, fallback string) string {
	longest := 56
	if fallback == "test" {
		longest = 80 // nothing refers to a test
	}
	name := strings.Trim(nonWord.ReplaceAllString(strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(text)), "_"), "_")
	if len(name) > longest {
		name = name[:longest+1]
		name = name[:max(strings.LastIndex(name, "_"), longest/2)]
	}
	if len(name) < 3 {
		name = strings.TrimSuffix(fallback+"_"+name, "_")
	}
	if name[0] <= '9' {
		name = fallback + "_" + name
	}
	if slices.Contains(reserved, name) || isBuiltin(name) || strings.HasSuffix("_"+name, "_test") {
		name += "_rule"
	}
	unique := name
	for i := 2; n[unique]; i++ {
		unique = fmt.Sprintf("%s_%d", name, i)
	}
	n[unique] = true
	return unique
}

func isBuiltin(name string) bool {
	return slices.ContainsFunc(ast.Builtins, func(b *ast.Builtin) bool { return strings.HasPrefix(b.Name+".", name+".") })
}
