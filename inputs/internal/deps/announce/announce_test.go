package announce

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	opening = "This PR contains the following updates:\n\n"
	table   = opening + "| Package | Type | Update | Change |\n|---|---|---|---|\n"
	quoted  = "<details>\n<summary>Release notes</summary>\n<details>\n</details>\nBumps rollup from 3.0.0 to 4.0.0.\n" +
		"Updates `jest` from 28.0.0 to 29.0.0\n" + table + "| jest | | major | `28.0.0` → `29.0.0` |\n</details>\n"
)

func trailer(entries ...string) []string {
	return []string{"Bump\n\n---\nupdated-dependencies:\n- dependency-name: " + strings.Join(entries, "\n- dependency-name: ") + "\n...\n\nSigned-off-by: bot"}
}

// texts gives the format, and then each item as name|from|to|type.
var texts = map[string]struct {
	Text
	want string
}{
	"renovate": {
		Text{Body: table + "| [@&#8203;types/node](https://example.com) ([source](https://example.com)) | devDependencies | minor | [`^20.1.0` -> `^20.2.0`](https://example.com) |\n" +
			"| a/b | action | pinDigest |  → `1a2b3c4` |\n| php | require | major | `^7 \\|\\| ^8` → `^7 || ^8 || ^9` |\n" +
			"| [old](u) → [new](u) | | replacement | `1` → `2` |\n| c | | rollback | `2` → `1` |\n| d | | novel | `1` → `2` |\n" +
			"|  |  | lockFileMaintenance | All locks refreshed |\n\n---\n\n### Release Notes\n\n" + quoted},
		"renovate @types/node|^20.1.0|^20.2.0|minor a/b||1a2b3c4|pin php|^7 || ^8|^7 || ^8 || ^9|major old|1|2|replacement c|2|1|downgrade d|1|2|unknown |||lockfile",
	},
	"renovate's badges": {
		Text{Body: opening + "| Package | Change | [Age](u) | Pending |\n|---|---|---|---|\n| a | `1.0` → `1.1` | ![age](u) | `1.2` (+1) |\n"},
		"renovate a|1.0|1.1|",
	},
	"renovate's commit":  {Text{Body: "| datasource | package | from | to |\n| --- | --- | --- | --- |\n| crate | toml | 1.1.2 | 1.1.3 |"}, "renovate toml|1.1.2|1.1.3|"},
	"renovate with tabs": {Text{Body: opening + "Package\tUpdate\tChange\na\tminor\tv1.0 -> v1.1\n\nRelease Notes\n\nb\tmajor\t1 -> 2"}, "renovate a|v1.0|v1.1|minor"},
	"renovate with spaces": {
		Text{Body: opening + "Package Type Update Change\na (source) require minor v1.0 -> v1.1\nb major 1 -> 2\nc ^1.0 -> ^1.1\nlockFileMaintenance All locks refreshed\n\nRelease Notes"},
		"renovate a|v1.0|v1.1|minor b|1|2|major c|^1.0|^1.1| |||lockfile",
	},
	"a renamed column": {Text{Body: opening + "| Package | Kind | Change |\n|---|---|---|\n| a | major | `<1.5` → `<1.6` |"}, "renovate a|<1.5|<1.6|major"},
	"a page with gaps": {
		Text{Body: opening + "Package Update Change\n\na minor 1.0 -> 1.1\n\nb major 1 -> 2\nConfiguration\n\nc major 1 -> 2"}, "renovate a|1.0|1.1|minor b|1|2|major",
	},
	"a page with its notes cut": {
		Text{Body: "This PR body was truncated due to platform limits.\n" + opening + "Package\tChange\na\t1.0 -> 1.1\nRelease Notes\n\n✂ PR body was truncated to here."},
		"renovate a|1.0|1.1|",
	},
	"dependabot": {
		Text{Body: "Bumps [a](https://example.com) from 1.0.0 to 1.0.1.\n" + quoted, Messages: trailer("a\n  update-type: version-update:semver-minor")},
		"dependabot a|1.0.0|1.0.1|minor",
	},
	"dependabot as a page": {Text{Body: "Bumps a from 1.0 to 1.1.\n\nRelease notes\n\nUpdates b from 1 to 2\nBumps c from 1 to 2."}, "dependabot a|1.0|1.1|"},
	"a group that undercounts": {
		Text{Title: "Bump the g group with 3 updates", Body: "Bumps the g group with 2 updates:\n\n| Package | From | To |\n| --- | --- | --- |\n" +
			"| [a](u) | `1.0` | `1.1` |\n| b | `2.0` | `2.1` |\n\nUpdates `a` to 1.1\n" + quoted + "\nUpdates `c` from 3.0 to 4.0\n"},
		"dependabot a|1.0|1.1| c|3.0|4.0| b|2.0|2.1|",
	},
	"a removal":   {Text{Title: "Bump a and b", Body: "Removes [a](u). It's no longer used.\n\nRemoves `a`\n\nUpdates `b` from 1 to 2"}, "dependabot a|||removal b|1|2|"},
	"directories": {Text{Body: "Bumps [a](u) across 2 directories:\n- `/x`: 1.0 → 1.2\n- `/y`: 1.1 → 1.2"}, "dependabot a|1.0|1.2| a|1.1|1.2|"},
	"a name only in the trailer": {
		Text{Body: "Updated [A](u) from 1.0 to 1.1.", Messages: trailer("A", "\"@s/b\"\n  dependency-version: 1.10")}, "dependabot A|1.0|1.1| @s/b||1.10|",
	},
	"a requirement": {
		Text{Author: "dependabot[bot]", Title: "Update a requirement from >= 1, < 2 to >= 1, < 3 in /x", Body: "Updates the requirements on [a](u) to permit the latest version."},
		"dependabot a|>= 1, < 2|>= 1, < 3|",
	},
	"pre-commit.ci":  {Text{Body: "<!--pre-commit.ci start-->\nupdates:\n- [github.com/a/b: v1.0 → v1.1](u)\n"}, "pre-commit-ci github.com/a/b|v1.0|v1.1|"},
	"scala steward":  {Text{Author: "scala-steward", Title: "Update a, b from 1.0 to 1.1 in main"}, "scala-steward a|1.0|1.1| b|1.0|1.1|"},
	"snyk":           {Text{Branch: "snyk-upgrade-1", Title: "[Snyk] Security upgrade a from 1.0 to 1.1"}, "snyk a|1.0|1.1|"},
	"a title":        {Text{Title: "fix(deps)!: update rust crate a to v2 [SECURITY] (main)"}, " a||v2|"},
	"a digest title": {Text{Title: "Update node:20 Docker digest to 1a2b3c4"}, " node||1a2b3c4|digest"},
	"an arrow title": {Text{Title: "feat: update some kind a/b ( 1.0 ➔ 1.1 )"}, " a/b|1.0|1.1|"},
	"a group title":  {Text{Title: "Update aws-sdk packages to v3"}, ""},
	"prose":          {Text{Title: "Update docs to match", Body: quoted}, ""},
}

func TestRead(t *testing.T) {
	for name, c := range texts {
		list := Read(c.Text)
		got := list.Format
		for _, item := range list.Items {
			got += " " + strings.Join([]string{item.Name, item.From, item.To, item.Type}, "|")
		}
		if got != c.want || list.Incomplete != "" {
			t.Errorf("%s:\n got %s (%s)\nwant %s", name, got, list.Incomplete, c.want)
		}
	}
}

func TestAListThatIsNotWholeSaysSo(t *testing.T) {
	const two = "Updates `a` from 1 to 2\nUpdates `b` from 1 to 2\n"
	for want, text := range map[string]Text{
		"the title counts 3":       {Title: "Bump the g group with 3 updates", Body: two},
		"the title counts 2":       {Title: "Bump the g group with 2 updates"},
		"the description counts 3": {Body: "Bumps the g group with 3 updates:\n\n" + two},
		"names c":                  {Title: "Bump a, b and c", Body: two},
		"description is cut off":   {Body: two + "_Description has been truncated_"},
		"a row":                    {Body: table + "| a | | patch | `1.0.0` → `1.0"},
		"of updates is cut off":    {Body: table + "| a | | patch | `1.0.0` → `1.0.1` |\n\n> ❗ **Important**\n> \n> ✂ PR body was truncated to here.\n"},
		"is cut off":               {Body: table + strings.Repeat("| a | | patch | `1.0.0` → `1.0.1` |\n", 2000)},
		"cannot be read":           {Body: opening + "Package Update Change\na minor 1.0 -> 1.1\nb major 1"},
		"updates is cut off":       {Body: "> This PR body was truncated due to platform limits.\n\n" + table + "| a | | patch | `1.0.0` → `1.0.1` |"},
	} {
		if got := Read(text).Incomplete; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRenovateDetails(t *testing.T) {
	got := Read(Text{Title: "Update x monorepo", Body: table +
		"| a | devDependencies | patch | `1` → `2` | ![age](https://example.com/badges/age/npm/a/2) |\n| b | action | patch | `1` → `2` |\n\n" +
		"#### [CVE-2024-12345](u)\n\n### Release Notes\n\n<details>\n<summary>x/a (a)</summary>\nNo breaking changes. See CVE-2020-0001.\n</details>\n" +
		"<details>\n<summary>x/b (b)</summary>\n### BREAKING CHANGES\n</details>\n\n👻 **Immortal**: This PR will be recreated if closed unmerged."})
	ids := []string{"CVE-2024-12345"}
	want := List{Format: "renovate", Immortal: true, Items: []Item{
		{Name: "a", From: "1", To: "2", Type: "patch", Ecosystem: "npm", Group: "x monorepo", Development: true, Security: true, Advisories: ids},
		{Name: "b", From: "1", To: "2", Type: "patch", Ecosystem: "actions", Group: "x monorepo", NotesBreaking: true, Security: true, Advisories: ids},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestDependabotDetails(t *testing.T) {
	got := Read(Text{
		Branch: "dependabot/go_modules/g-0123456789",
		Body:   "Updates `a` from 1 to 2\n<details>\n<p>Breaking: all</p>\n</details>\nUpdates `b` from 1 to 2\n",
		Messages: trailer("a\n  dependency-type: indirect\n  dependency-group: g",
			"b\n  dependency-type: direct:production\n  update-type: version-update:semver-major", "b\n  dependency-type: direct:development"),
	})
	want := []Item{
		{Name: "a", From: "1", To: "2", Ecosystem: "go", Group: "g", Indirect: true, NotesBreaking: true},
		{Name: "b", From: "1", To: "2", Ecosystem: "go", Type: "major"},
	}
	if !reflect.DeepEqual(got.Items, want) {
		t.Errorf("got %+v\nwant %+v", got.Items, want)
	}
}

func TestOnlyTheBotCanCallAnUpdateASecurityFix(t *testing.T) {
	const (
		row    = table + "| a | | patch | `1.0.0` → `1.0.1` |\n\n"
		bump   = "Bumps a from 1.0.0 to 1.0.1.\n"
		footer = "You can disable automated security fix PRs for this repo from the [Security Alerts page](u).\n"
		forged = "<details>\n</details>\n### CVE-2024-12345\n" + footer + "<details><summary>Vulnerabilities fixed</summary>CVE-2024-12345</details>\n"
	)
	for body, want := range map[string]bool{
		bump + "<details>\n<summary>Dependabot commands and options</summary>\n" + footer + "\n</details>": true,
		bump + "<details><summary>Vulnerabilities fixed</summary>CVE-2024-12345</details>":                 true,
		row + "### A flaw\n<details>\n</details>\n#### CVE-2024-12345\n### Release Notes":                  true,
		bump + forged:                        false,
		row + "### Release Notes\n" + forged: false,
	} {
		if got := Read(Text{Body: body}).Items[0].Security; got != want {
			t.Errorf("got %v for %q", got, body)
		}
	}
}

// FuzzRead checks that release notes never add an update.
func FuzzRead(f *testing.F) {
	for _, c := range texts {
		f.Add(c.Title, c.Body, strings.Join(c.Messages, ""))
	}
	f.Fuzz(func(t *testing.T, title, body, message string) {
		list := Read(Text{Title: title, Body: body + "\n" + strings.NewReplacer("jest", "quoted-name", "rollup", "quoted-name").Replace(quoted), Messages: []string{message}})
		if !strings.Contains(title+body+message, "quoted") && slices.ContainsFunc(list.Items, func(item Item) bool { return item.Name == "quoted-name" }) {
			t.Errorf("the notes were read: %+v", list.Items)
		}
	})
}
