package inputs_test

import (
	"testing"

	"github.com/regate-dev/regate/inputs"
)

func blockerLine(b inputs.Blocker) []any { return []any{b.Target, b.Source, b.By, b.State} }

func TestOnlyWritersDeclareBlockers(t *testing.T) {
	in := buildWith(t, `"pr.body": "Depends on example/a#1", "upstream": {"Example/B#2": {"state": "OPEN", "released_in": null}},
		"permissions": {"maintainer": "write", "developer": "write", "triager": "triage", "ci[bot]": "write"},
		"reviews": [{"user": {"login": "maintainer"}, "state": "COMMENTED", "body": "Blocked by example/c#3", "submitted_at": "@11:00"}],
		"comments": [
			{"user": {"login": "maintainer"}, "body": "/regate blocked-by example/b#2\r\n", "created_at": "@09:00"},
			{"user": {"login": "triager"}, "body": "/regate unblock", "created_at": "@11:30"},
			{"user": {"login": "stranger"}, "body": "Blocked by example/x#1"},
			{"user": {"login": "ci[bot]"}, "body": "/regate blocked-by example/x#2"},
			{"user": {"login": "maintainer"}, "edited_by": "triager", "body": "Blocked by example/x#3"},
			{"user": {"login": "ci[bot]"}, "edited_by": "maintainer", "body": "Blocked by example/x#4"},
			{"user": {"login": "maintainer"}, "body": "<!-- regate -->\nBlocked by example/x#5"}]`)
	expectEach(t, in.Blockers, blockerLine,
		"example/a#1 prose developer unknown", "example/b#2 command maintainer open", "example/c#3 prose maintainer unknown")
}

func TestABotWithAWritersAccount(t *testing.T) {
	bot := inputs.RawUser{Login: "robot"}
	snapshot := &inputs.Snapshot{
		PullRequest: inputs.RawPull{
			Number: 7, User: bot, Title: "Bump eslint from 8.57.0 to 9.1.0",
			Body: "Bumps eslint from 8.57.0 to 9.1.0.\n\nBlocked by example/x#1\n\n/regate unblock",
		},
		Permissions: map[string]string{"robot": "write"},
		Comments:    []inputs.RawComment{{User: bot, Body: "Waiting for example/x#2"}},
		EarlierCloses: []inputs.RawClose{{
			Number: 5, Updates: []inputs.RawUpdate{{Name: "eslint", To: "9.0.0"}},
			Blockers: []inputs.RawBlocker{{Target: "example/a#1", By: "maintainer"}},
		}},
	}
	in := inputs.Build(snapshot, inputs.Options{Bots: []string{"robot"}, Blocked: []inputs.BlockerSetting{{Match: "eslint", Versions: ">=9", By: "npm:b>=2"}}})
	expectEach(t, in.Blockers, blockerLine, "example/a#1 inherited maintainer unknown", "npm:b>=2 settings  unknown")
}

func TestReleasesAreSortedAndKeptToOneLine(t *testing.T) {
	in := buildWith(t, `"releases": [{"name": "b", "deprecated_reason": "use\nc", "advisories": ["Y", "X"]}, {"name": "a"}]`)
	expectEach(t, in.Releases, func(r inputs.Release) []any { return []any{r.Name, r.Advisories, r.DeprecatedReason} }, "a []", "b [X Y] use c")
}
