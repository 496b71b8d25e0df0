package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
)

const blockedEntry = "upstream:\n  blocked:\n    - match: eslint\n"

func TestBlockedReachesTheInputOptions(t *testing.T) {
	settings := Defaults()
	err := settings.Apply("regate.yml", []byte(blockedEntry+"      versions: 9\n      by: https://github.com/example/plugin/pull/12\n      reason: peers\n"))
	want := []inputs.BlockerSetting{{Match: "eslint", Versions: "9", By: "example/plugin#12", Reason: "peers"}}
	if got := settings.InputOptions().Blocked; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestMalformedBlockedIsRejectedWithItsLine(t *testing.T) {
	for rest, want := range map[string][2]string{
		"      by: npm:plugin@2\n":                 {"regate.yml:4:", "npm:plugin>=2"},
		"      by: example/plugin #12\n":           {"regate.yml:4:", "example/plugin#N"},
		"      by: a/b#1\n      versions: nine\n":  {"regate.yml:5:", `">=9"`},
		"      by: a/b#1\n      ecosystem: pypy\n": {"regate.yml:5:", "pypi"},
	} {
		err := Defaults().Apply("regate.yml", []byte(blockedEntry+rest))
		if err == nil || !strings.HasPrefix(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%q: got %v, want %q", rest, err, want)
		}
	}
}
