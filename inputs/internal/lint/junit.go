package lint

import (
	"cmp"
	"encoding/xml"
	"strings"
)

// junit makes one finding of each test case that has a failure or an error.
// Retries that passed in the end have other elements, such as flakyFailure.
type junit struct {
	suites, cases int
	claimsFailure bool

	test      Finding
	testDepth int // of the open test case, or 0
	failed    bool
	textDepth int // of the open failure whose text stands in for its message, or 0
}

func (j *junit) token(r *Report, token xml.Token, depth int) {
	switch token := token.(type) {
	case xml.StartElement:
		j.start(r, token, depth)
	case xml.CharData:
		if j.textDepth > 0 && j.test.Message == "" {
			j.test.Message = strings.TrimSpace(string(token))
		}
	case xml.EndElement:
		if depth == j.textDepth {
			j.textDepth = 0
		}
		if depth == j.testDepth {
			j.endTest(r)
		}
	}
}

func (j *junit) start(r *Report, element xml.StartElement, depth int) {
	switch element.Name.Local {
	case "testsuite":
		j.suites++
		j.claimsFailure = j.claimsFailure || number(attribute(element, "failures"))+number(attribute(element, "errors")) > 0
	case "testcase":
		j.endTest(r)
		j.cases++
		j.testDepth = depth
		j.test = Finding{
			Rule: strings.Trim(attribute(element, "classname")+"."+attribute(element, "name"), "."),
			Path: attribute(element, "file"), Line: number(attribute(element, "line")),
		}
	case "failure", "error":
		if j.failed {
			return
		}
		// Outside a test case it is the suite's own, such as a failed set-up.
		j.failed, j.testDepth, j.textDepth = true, cmp.Or(j.testDepth, depth), depth
		j.test.Message = attribute(element, "message")
		if file := attribute(element, "file"); file != "" {
			j.test.Path, j.test.Line = file, number(attribute(element, "line"))
		}
	}
}

func (j *junit) endTest(r *Report) {
	if j.failed {
		j.test.Message = cmp.Or(j.test.Message, "the test failed")
		r.add(j.test)
	}
	j.test, j.testDepth, j.textDepth, j.failed = Finding{}, 0, 0, false
}

func (j *junit) finish(r *Report) {
	j.endTest(r)
	if j.cases == 0 && r.Errors == 0 && (j.suites == 0 || j.claimsFailure) {
		r.Fail("it lists no tests")
	}
}
