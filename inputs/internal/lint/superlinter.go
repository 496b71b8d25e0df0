package lint

import "strings"

func readSuperLinter(c Comment) (Report, bool) {
	isHeading := func(line string) bool { return strings.EqualFold(line, "# Super-linter summary") }
	return c.summary("super-linter", "<!-- super-linter-summary-comment", isHeading, func(r *Report, own []string) {
		table(own, "Language", func(cell func(string) string) {
			if !strings.HasPrefix(cell("Validation result"), "Pass") {
				r.add(Finding{Rule: cell("Language"), Message: "validation failed"})
			}
		})
		// A formatter may wrap the verdict.
		switch text := strings.Join(own, " "); {
		case strings.Contains(text, "Super-linter detected linting errors"):
			if r.Errors == 0 {
				r.add(Finding{Message: "Super-Linter failed without naming a language"})
			}
		case !strings.Contains(text, "All files and directories linted successfully"):
			r.fail("the summary is cut off")
		}
	})
}
