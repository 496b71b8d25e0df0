package inputs_test

import (
	"fmt"
	"strings"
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
		"example/a#1 prose developer unknown", "example/x#3 prose maintainer unknown", "example/b#2 command maintainer open", "example/c#3 prose maintainer unknown")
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

func TestANonWritersEditTakesNoBlockerAway(t *testing.T) {
	const edited = `{"user": {"login": "maintainer"}, "edited_by": "triager", "created_at": "@10:00", `
	const declared = edited + `"body": "/regate blocked-by a/b#1"}`
	then := func(body string) string {
		return `, {"user": {"login": "maintainer"}, "created_at": "@11:00", "body": "` + body + `"}`
	}
	for comments, want := range map[string][]string{
		declared: {"a/b#1 triager"},
		edited + `"body": "never mind", "author_body": "Blocked by a/b#1"}`:                   {"a/b#1 triager"},
		edited + `"body": "<!-- regate -->", "author_body": "/regate blocked-by a/b#1"}`:      {"a/b#1 triager"},
		edited + `"body": "/regate blocked-by a/b#1", "author_body": "Thanks!"}`:              nil,
		declared + then("/regate unblock"):                                                    nil,
		declared + then("/regate blocked-by a/b#1"):                                           {"a/b#1"},
		declared + ", " + edited + `"id": 2, "body": "/regate unblock"}`:                      {"a/b#1 triager"},
		`{"user": {"login": "stranger"}, "edited_by": "triager", "body": "Blocked by a/b#1"}`: nil,
	} {
		t.Run(comments, func(t *testing.T) {
			in := buildWith(t, `"comments": [`+comments+`]`)
			expectEach(t, in.Blockers, func(b inputs.Blocker) []any { return []any{b.Target, b.EditedBy} }, want...)
		})
	}
}

func TestLinksThatDeclareNoBlocker(t *testing.T) {
	for bodies, want := range map[string][]string{
		"See https://github.com/a/b/pull/1/files, a/b#1 and #3|> Also github.com/c/d/issues/2 and e/f/pull/3": {"c/d#2", "e/f#3", "a/b#1"},
		"See acme/widgets#3|    a/b#1|See https://forge.example/a/b/issues/1":                                 nil,
		"See a/b#1|/regate blocked-by a/b#1":                                                                  nil,
		"See a/b#1|/regate unblock":                                                                           nil,
		"Blocked by a/b#1.\\n\\nThe changelog is in c/d#2.":                                                   nil,
		"This is no longer blocked by a/b#1.":                                                                 nil,
	} {
		var comments []string
		for i, body := range strings.Split(bodies, "|") {
			comments = append(comments, fmt.Sprintf(`{"id": %d, "user": {"login": "maintainer"}, "body": "%s"}`, i, body))
		}
		in := buildWith(t, `"pr.body": "See x/y#1", "comments": [{"user": {"login": "stranger"}, "body": "See x/y#2"}, `+strings.Join(comments, ",")+`]`)
		expectEach(t, in.UpstreamLinks, func(l inputs.UpstreamLink) []any { return []any{l.Target} }, want...)
	}
}
