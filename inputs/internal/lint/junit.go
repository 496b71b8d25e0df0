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
	open          []junitSuite

	test       Finding
	testDepth  int // of the open test case, or 0
	failed     bool
	saysFailed bool // its status attribute does
	textDepth  int  // of the open failure whose text stands in for its message, or 0
}

// junitSuite is a suite whose end is still to come.
type junitSuite struct {
	name          string
	depth         int
	claimsFailure bool
	// entries counts the test cases and findings that came before it.
	entries int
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
		if last := len(j.open) - 1; last >= 0 && j.open[last].depth == depth {
			if suite := j.open[last]; suite.claimsFailure && suite.entries == j.cases+r.Errors {
				r.fail("%s failed and lists no tests", cmp.Or(suite.name, "a suite"))
			}
			j.open = j.open[:last]
		}
	}
}

func (j *junit) start(r *Report, element xml.StartElement, depth int) {
	switch element.Name.Local {
	case "testsuite":
		j.suites++
		failures := number(attribute(element, "failures")) + number(attribute(element, "errors"))
		j.open = append(j.open, junitSuite{attribute(element, "name"), depth, failures > 0, j.cases + r.Errors})
	case "testcase":
		j.endTest(r)
		j.cases++
		j.testDepth = depth
		status := strings.ToLower(attribute(element, "status"))
		j.saysFailed = strings.HasPrefix(status, "fail") || status == "error"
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
		if j.test.Message = attribute(element, "message"); strings.EqualFold(j.test.Message, "failed") {
			j.test.Message = "" // the text says more
		}
		if file := attribute(element, "file"); file != "" {
			j.test.Path, j.test.Line = file, number(attribute(element, "line"))
		}
	}
}

func (j *junit) endTest(r *Report) {
	if j.failed {
		j.test.Message = cmp.Or(j.test.Message, "the test failed")
		r.add(j.test)
	} else if j.saysFailed {
		r.fail("the test %s is marked as failed and has no failure", j.test.Rule)
	}
	j.test, j.testDepth, j.textDepth, j.failed, j.saysFailed = Finding{}, 0, 0, false, false
}

func (j *junit) finish(r *Report) {
	j.endTest(r)
	if j.suites+j.cases+r.Errors == 0 {
		r.fail("it lists no tests; if it is a linter's, have that write SARIF or Checkstyle, which can show a clean run")
	}
}
