package lint

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// FailedTest is a row of Prow's table.
type FailedTest struct {
	// Name is the context of the test's status.
	Name string
	// SHA is the commit that failed, which need not be the head.
	SHA        string
	URL, Rerun string
}

var prowOpening = lazy.New(`^@\S+: (?:The following tests? \*\*failed\*\*|all tests \*\*passed!\*\*)`)

// ParseProw reads Prow's or Lighthouse's report of failed tests. problem says
// why the rows may not be all, and ok is false for any other comment.
func ParseProw(c Comment) (tests []FailedTest, problem string, ok bool) {
	if len(c.own) == 0 || c.own[0][0] != '@' || !prowOpening.Match(c.own[0]) {
		return nil, "", false
	}
	table(c.own, "Test name", func(cell func(string) string) {
		_, url := link(cell("Details"))
		sha, _ := link(cell("Commit"))
		rerun, _ := link(cell("Rerun command"))
		tests = append(tests, FailedTest{Name: oneLine(cell("Test name"), maxName), SHA: sha, URL: url, Rerun: oneLine(rerun, maxName)})
	})
	const shortestSHA = 7
	rows := len(tests)
	tests = slices.DeleteFunc(tests, func(test FailedTest) bool { return test.Name == "" || len(test.SHA) < shortestSHA })
	// Prow always writes a footer under the table.
	endsInTable := rows > 0 && strings.Contains(c.lines[len(c.lines)-1], "|")
	if endsInTable || len(tests) < rows || rows == 0 && strings.Contains(c.own[0], "**failed**") {
		problem = "the table of failed tests is cut off or damaged"
	}
	return tests, problem, true
}
