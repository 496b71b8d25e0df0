package glob

import (
	"flag"
	"path"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyAgreesWithPathMatch(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := rapid.StringMatching(`[ab*]{1,5}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,5}`).Draw(t, "name")
		if want, _ := path.Match(pattern, name); Any("c "+pattern, name) != want {
			t.Fatalf("want %v", want)
		}
	})
}
