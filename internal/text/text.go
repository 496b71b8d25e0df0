// Package text reads text as people save it, and makes untrusted text safe to
// show on one line.
package text

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's bytes as UTF-8 with LF line ends and no byte order
// mark. It recognises UTF-16, which Windows PowerShell writes, with or without
// the mark.
func Decode(data []byte) []byte {
	if order, ok := utf16Order(data); ok {
		if decoded, _, err := transform.Bytes(utf.UTF16(order, utf.UseBOM).NewDecoder(), data); err == nil {
			data = decoded
		}
	}
	data = bytes.TrimLeft(data, "\ufeff")
	switch {
	case bytes.IndexByte(data, '\r') < 0:
		return data
	case bytes.IndexByte(data, '\n') < 0:
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func utf16Order(data []byte) (utf.Endianness, bool) {
	switch {
	case len(data) < 2:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return utf.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return utf.BigEndian, true
	}
	return utf.BigEndian, false
}

// Clean is Decode for text that arrived as a string, such as a comment.
func Clean(s string) string {
	return strings.ReplaceAll(strings.TrimLeft(s, "\ufeff"), "\r\n", "\n")
}

// Line folds s into one line that cannot move a terminal's cursor or reorder
// the text around it.
func Line(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\ufffd"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// Shorten cuts s to at most limit characters, the last of which is then an ellipsis.
func Shorten(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit-1]) + "…"
}

// ContainsFold reports whether the list has the name in any letter case, which
// is how GitHub compares logins and labels.
func ContainsFold[S ~string](list []S, name string) bool {
	return slices.ContainsFunc(list, func(other S) bool { return strings.EqualFold(string(other), name) })
}

// FoldName returns a package's name in lower case, with - for each _ and dot.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '.' {
			return '-'
		}
		return r
	}, strings.ToLower(name))
}

// Closest returns the candidate that word is most likely a misspelling of, or
// "" if none is near.
func Closest(word string, candidates []string) string {
	best, least := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}
