package lint

import (
	"cmp"
	"encoding/xml"
	"strings"
)

type checkstyle struct{ file string }

func (c *checkstyle) token(r *Report, token xml.Token, depth int) {
	element, ok := token.(xml.StartElement)
	if !ok {
		return
	}
	if depth <= 2 {
		c.file = ""
	}
	switch severity := attribute(element, "severity"); element.Name.Local {
	case "file":
		c.file = attribute(element, "name")
	case "exception":
		r.fail("the tool crashed on %s", cmp.Or(clip(c.file, maxPath), "a file"))
	case "error":
		if !strings.EqualFold(severity, "ignore") {
			r.add(Finding{
				Rule: attribute(element, "source"), Severity: severity, Message: attribute(element, "message"),
				Path: c.file, Line: number(attribute(element, "line")),
			})
		}
	}
}

// finish has nothing to check: a clean run is an empty <checkstyle>.
func (*checkstyle) finish(*Report) {}
