package importer

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheSummaryNamesWhatWouldSurprise(t *testing.T) {
	for _, c := range []struct {
		file        string
		says, omits []string
	}{
		{`
queue_rules: [{name: main, queue_conditions: [check-success=quick], merge_conditions: [check-success=quick, check-success=slow]}]
pull_request_rules:
  - {name: hurry, conditions: [label=hurry], actions: {merge: {}}}
  - {name: bots, conditions: [author=a, author=b], actions: {queue: {}}}`,
			[]string{"include slow, now on the pull request itself", "line 4: merge\n      Mergify merged this at once", "the author to be a and the author to be b"},
			[]string{"include quick"}},
		{`pull_request_rules: [{name: bots, conditions: [author=a, author!=b, base=b], actions: {merge: {}}}]`,
			[]string{"reviews.required"}, []string{"never matches", "at once"}},
		{`pull_request_rules:
  - {name: one, conditions: [], actions: {backport: {}}}
  - {name: two, conditions: [], actions: {backport: {}}}`,
			[]string{"  in 2 places: regate does not make backports.", "alone.\n      line 2: backport in one\n      line 3: backport in two\n"},
			[]string{"App's token"}},
	} {
		var out strings.Builder
		imported(t, c.file).Print(&out)
		for _, words := range c.says {
			if !strings.Contains(out.String(), words) {
				t.Errorf("%q is missing from\n%s", words, &out)
			}
		}
		for _, words := range c.omits {
			if strings.Contains(out.String(), words) {
				t.Errorf("%q is in\n%s", words, &out)
			}
		}
	}
}

func TestTheCommentOfAClosingRuleIsItsReason(t *testing.T) {
	r := imported(t, `pull_request_rules:
  - {name: stable, conditions: [], actions: {comment: {message: "{{author}}, use develop."}, close: }}
  - {name: both, conditions: [], actions: {close: {message: Closed.}, comment: {message: Sorry.}}}`)
	expect(t, r,
		expectation{`imported.stable.close == {"contributor, use develop."}`, "{}"},
		expectation{`imported.both.close == {"Closed."}`, "{}"},
		expectation{`imported.both.warn[_].comment == "Sorry."`, "{}"})
	if len(r.Left) > 0 {
		t.Errorf("left: %v", r.Left)
	}
}

func TestASecondImportNamesAllOfTheFirst(t *testing.T) {
	dir := t.TempDir()
	must(t, imported(t, `pull_request_rules: [{name: old, conditions: [label=a], actions: {merge: {}}}]`).Write(dir))
	err := imported(t, `pull_request_rules: [{name: renamed, conditions: [label=a], actions: {merge: {}}}]`).Write(dir)
	if want := " and " + filepath.Join(dir, "regate", "rules", "imported"); err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestARuleThatForbidsDeletionsGetsItsTests(t *testing.T) {
	r := imported(t, `policy: {approval: [notes]}
approval_rules: [{name: notes, if: {changed_files: {paths: [^notes/]}, file_not_deleted: {paths: [.*]}}}]`)
	if r.Untested != 0 {
		t.Errorf("%d tests were left out", r.Untested)
	}
}

func TestKodiaksFileIsSentToTheManual(t *testing.T) {
	_, err := Import(t.Context(), ".kodiak.toml", []byte("version = 1\n[merge]\n"), Options{})
	if err == nil || !strings.Contains(err.Error(), "For Kodiak") {
		t.Errorf("got %v", err)
	}
}

func TestAFindingThatOnlyActsIsQuietAndSaysSo(t *testing.T) {
	expect(t, imported(t, `pull_request_rules: [{name: tidy, conditions: [], actions: {dismiss_reviews: {}}}]`),
		expectation{`imported.tidy.warn[_].quiet == true`, "{}"},
		expectation{`imported.tidy.warn[_].message == "tidy (an action, not an objection)"`, "{}"})
}

func TestTheOriginIsAPathOnlyInsideTheRepository(t *testing.T) {
	for name, want := range map[string]string{"../.mergify/config.yml": ".mergify/config.yml", "../../other/rules.yml": "rules.yml"} {
		if got := origin("..", name); got != want {
			t.Errorf("%s is recorded as %s, want %s", name, got, want)
		}
	}
}
