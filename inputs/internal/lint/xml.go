package lint

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// An xmlReader is told of each token. depth counts the open elements, and
// includes the one that a start or end token belongs to.
type xmlReader interface {
	token(r *Report, token xml.Token, depth int)
	finish(r *Report)
}

// readXML streams the file. encoding/xml expands no entities that a file
// defines, and fetches nothing.
func readXML(r *Report, data []byte) {
	decoder := xml.NewDecoder(bytes.NewReader(legalXML(data)))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var reader xmlReader
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			failXML(r, err)
			break
		}
		if start, ok := token.(xml.StartElement); ok {
			depth++
			if depth > maxDepth {
				r.fail("the XML is nested more than %d levels deep", maxDepth)
				break
			}
			if depth == 1 {
				format, next := xmlFormat(start.Name.Local)
				if reader == nil {
					r.Format, reader = format, next
				}
				if next == nil || format != r.Format {
					r.fail("the XML has the unexpected root <%s>", start.Name.Local)
					break
				}
			}
		}
		if depth > 0 {
			reader.token(r, token, depth)
		}
		if _, ok := token.(xml.EndElement); ok {
			depth--
		}
	}
	if reader != nil {
		reader.finish(r)
	}
}

func xmlFormat(root string) (string, xmlReader) {
	switch root {
	case "checkstyle":
		return "checkstyle", &checkstyle{}
	case "testsuites", "testsuite":
		return "junit", &junit{}
	}
	return "", nil
}

// legalXML replaces what test runners copy from a terminal and XML forbids:
// control characters, and bytes that are not UTF-8.
func legalXML(data []byte) []byte {
	if rest, ok := bytes.CutPrefix(data, []byte(`<?xml version="1.1"`)); ok {
		data = append([]byte(`<?xml version="1.0"`), rest...) // encoding/xml takes no other
	}
	for _, escape := range []string{"&#27;", "&#x1b;", "&#x1B;"} {
		if bytes.Contains(data, []byte(escape)) {
			data = bytes.ReplaceAll(data, []byte(escape), []byte(" "))
		}
	}
	return bytes.Map(func(c rune) rune {
		if c < ' ' && c != '\n' {
			return ' '
		}
		return c
	}, data)
}

func failXML(r *Report, err error) {
	var syntax *xml.SyntaxError
	switch {
	case errors.Is(err, io.EOF):
	case !errors.As(err, &syntax):
		r.fail("the XML cannot be read: %v", err)
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		r.fail("the XML is cut off")
	default:
		r.fail("the XML is damaged at line %d: %s", syntax.Line, syntax.Msg)
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
