package lazy

import "testing"

func TestPattern(t *testing.T) {
	p := New(`(a)|(b)`)
	if !p.Match("b") || p.First("b") != "b" || p.Groups("c") != nil {
		t.Errorf("got %q for b, and %q for c", p.Groups("b"), p.Groups("c"))
	}
}

func TestANilPatternMatchesNothing(t *testing.T) {
	var p Pattern
	if p.Match("") || p.First("a") != "" {
		t.Error("it matches")
	}
}
