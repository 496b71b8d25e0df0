package rendered_test

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/rendered"
)

// A cut may leave a text that is no diff, or one that is not whole, or take only
// the footer. Bare output has no end mark, so it is tried as workflows post it.
func TestNoDiffCutAtALineIsWholeWithLessInIt(t *testing.T) {
	wrap := func(diff string) string {
		switch {
		case strings.Contains(diff, "<details>"):
			return diff
		case strings.Contains(diff, "```"):
			return "<details>\n\n" + diff + "\n</details>\n"
		}
		return fenced(diff)
	}
	samples := []string{
		argo("± web (+2|-2)", "#### Pod: a\n"+fenced("-a: 1\n+a: 2")+"#### Pod: b\n"+fenced("-b: 1\n+b: 2")),
		"<details>\n<summary>Diff</summary>\n\n" + fenced(fluxNewRole) + "\n" + fenced(flux("Pod", hunk("-a: 1\n+a: 2"))) + "</details>\n",
	}
	for _, c := range formats {
		samples = append(samples, wrap(c.content))
	}
	for _, content := range samples {
		whole, cut := describe(parse(t, content)), ""
		for line := range strings.Lines(content) {
			cut += line
			if d, ok := rendered.Parse(cut); ok && d.Problem == "" && describe(d) != whole {
				t.Errorf("this passes for whole:\n%s", cut)
			}
		}
	}
}

func TestBareDyffOutputThatShowsItsCut(t *testing.T) {
	const change = "\nspec.replicas  (apps/v1/Deployment/apps/web)\n  ± value change\n    - 1\n    + 2\n"
	const banner = ` \__,_|\__, |_| |_|   returned two differences` + "\n"
	oneEntry, _, _ := strings.Cut(dyffGitHub, "+ capabilities")
	for _, content := range []string{
		banner, banner + change, oneEntry, dyffGitHub + "\n@@ spec.paused @@\n",
		dyffGitHub + "\n@@ spec.paused @@\n# apps/v1/Deployment/apps/web\n", change + "\nspec.paused  (apps/v1/Deployment/apps/web)\n",
	} {
		if parse(t, content).Problem == "" {
			t.Errorf("this passes for whole:\n%s", content)
		}
	}
	if d := parse(t, banner+change+change); d.Problem != "" {
		t.Error(d.Problem)
	}
}
