package text

import "testing"

func TestMatchName(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"lint*", "Lint / go", true},
		{"renovate[bot]", "Renovate[bot]", true},
		{"*[bot]", "robot", false},
		{"{test,lint}-?", "lint-1", true},
		{"*.gemfile.lock", "Gemfile.lock", false},
		{"test {", "test {", true},
	} {
		if got := MatchName(c.glob, c.name); got != c.want {
			t.Errorf("MatchName(%q, %q) = %v", c.glob, c.name, got)
		}
	}
}
