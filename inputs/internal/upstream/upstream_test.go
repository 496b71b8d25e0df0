package upstream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/target"
)

var (
	opened = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	eslint = Update{Name: "eslint", Ecosystem: "npm", To: "9.0.0", Breaking: true}
)

// pull has one comment a day.
func pull(comments ...string) Facts {
	facts := Facts{Repository: "acme/widgets", Number: 7, Branch: "renovate/all", Opened: opened, Updates: []Update{eslint}}
	for i, body := range comments {
		facts.Texts = append(facts.Texts, Text{Body: body, Author: "maintainer", Written: opened.AddDate(0, 0, i+1)})
	}
	return facts
}

// summary has source=target for each blocker, then source? for each unclear one.
func summary(facts Facts) string {
	var words []string
	blockers, unclear, _ := Find(facts)
	for _, b := range blockers {
		words = append(words, b.Source+"="+b.Target)
	}
	for _, u := range unclear {
		words = append(words, u.Source+"?"+u.Target)
	}
	return strings.Join(words, " ")
}

func TestDeclarations(t *testing.T) {
	const block = "/regate blocked-by "
	for _, c := range []struct {
		want     string
		comments []string
	}{
		{"command=a/b#1", []string{block + "a/b#1.", block + "A/B#1"}},
		{"command=a/b#1", []string{block + "[the fix](https://github.com/a/b/pull/1)"}},
		{"command=a/b#1 command=acme/widgets#2 command=npm:c>=3", []string{block + "<https://github.com/a/b/issues/1>, #2 and `npm:c >= 3`"}},
		{"command=a/b#1", []string{block + "a/b#1 CI/CD breaks"}},
		{"command=a/b#1", []string{block + "a/b#1 reason: peers"}},
		{"command=a/b#1", []string{block + "a/b#1 https://forge.example/log"}},
		{"command=a/b#1", []string{"We are waiting for c/d#2.\n" + block + "a/b#1"}},
		{"prose=a/b#1", []string{"We have to wait.", "Blocked by a/b#1", "Still waiting for the plugin."}},
		{"command=a/b#1", []string{"Blocked by a/b#1", block + "a/b#1"}},
		{"prose?acme/widgets#3", []string{"We have to wait.", "Blocked by #3"}},

		{"", []string{block + "a/b#1", "Blocked by c/d#2", block, "/regate unblock"}},
		{"", []string{block + "a/b#1", "/regate unblock note: we dropped the plugin"}},
		{"command=c/d#2", []string{block + "a/b#1 c/d#2", "/regate unblock a/b#1 it is out"}},
		{"command=a/b#1 command?", []string{block + "a/b#1", "/regate unblock a/b#one"}},
		{"", []string{block + "a/b#1", "/regate unblock a/b#one", "/regate unblock a/b#1"}},
		{"command?", []string{block + "a/b#1", block + "c/d", "/regate unblock a/b#1"}},
		{"command=c/d#2", []string{block + "a/b#1", "/regate unblock\n" + block + "c/d#2"}},
		{"command=a/b#1", []string{block + "a/b#1", "Blocked by c/d#2", "This is no longer blocked."}},
		{"prose=c/d#2", []string{"Blocked by a/b#1 and c/d#2", "No longer waiting for a/b#1."}},

		{"command=a/b#1 command?", []string{block + "a/b#1", "/regate unblock 13"}},
		{"command=a/b#1 command?", []string{block + "a/b#1", "/regate unblock eslint-plugin-import"}},
		{"command=a/b#1 command?", []string{block + "a/b#1", "/regate unblock once the plugin is out"}},
		{"command=a/b#1 command?", []string{block + "a/b#1", "/regate unblock a/b#13"}},
		{"", []string{block + "a/b#1", "/regate unblock a/b#1", "/regate unblock a/b#1"}},
		{"command=c/d#2", []string{block + "a/b#1 c/d#2", "/regate unblock a/b#1", "/regate unblock a/b#1"}},
		{"prose=a/b#1", []string{"Blocked by a/b#1", "The docs PR is unblocked now."}},
		{"prose?a/b#1", []string{"Sigh. " + block + "a/b#1"}},
		{"prose?a/b#1", []string{"@regate blocked-by a/b#1"}},
		{"prose?a/b#1", []string{"- " + block + "a/b#1"}},
		{"", []string{"Try `" + block + "a/b#1`", "> " + block + "a/b#1"}},
		{"command?", []string{block + "the plugin"}},
		{"command?", []string{block + "a/b#1 npm:c@3"}},
		{"command?", []string{block + "#7"}},
		{"command?", []string{"/regate blocked by a/b#1"}},
		{"command?", []string{"/regate bloked-by a/b#1"}},
		{"command?", []string{block, "No longer blocked."}},
		{"command=a/b#1", []string{block + "a/b", block + "a/b#1"}},
		{"command=a/b#1 command?", []string{block + "c/d\n" + block + "a/b#1"}},
		{"", []string{"/regate unblocked-by a/b#1", "/regate retry"}},
	} {
		if got := summary(pull(c.comments...)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.comments, got, c.want)
		}
	}
}

func TestABlockerKeepsItsFirstDate(t *testing.T) {
	blockers, _, _ := Find(pull("Blocked by a/b#1", "/regate blocked-by a/b#1 - needs the new parser"))
	if b := blockers[0]; b.By != "maintainer" || !b.Since.Equal(opened.AddDate(0, 0, 1)) || b.Reason != "needs the new parser" {
		t.Errorf("got %+v", b)
	}
}

func TestStates(t *testing.T) {
	const runtime = "kubernetes-sigs/controller-runtime#1"
	merged := func(release string) State { return State{State: "merged", ReleasedIn: release} }
	for _, c := range []struct {
		target string
		state  State
		update string // ecosystem, name and new version
		want   string
	}{
		{"a/b#1", State{}, "", "unknown"},
		{"a/b#1", State{State: "draft"}, "", "unknown"},
		{"a/b#1", State{State: "open", ReleasedIn: "v1"}, "", "unknown"},
		{"a/b#1", State{State: "open"}, "", "open"},
		{"a/b#1", State{State: "closed"}, "", "closed"},
		{"A/B#1", merged(""), "", "merged"},
		{runtime, merged("v0.15.0"), "go k8s.io/api 0.1.0", "released"},
		{runtime, merged("v0.15.0"), "go sigs.k8s.io/controller-runtime v0.15.0", "released"},
		{runtime, merged("v0.15.0"), "go sigs.k8s.io/controller-runtime v0.14.7", "unadopted"},
		{runtime, merged("v0.15.0"), "go sigs.k8s.io/controller-runtime v0.15.0-beta.0", "unadopted"},
		{runtime, merged("v0.15.0"), "go github.com/other/controller-runtime v0.1.0", "released"},
		{"grpc/grpc-go#1", merged("v1.60.0"), "go google.golang.org/grpc v1.59.0", "unadopted"},
		{"a/b#1", merged("v3.2.0"), "go github.com/a/b/v3 v3.1.0", "unadopted"},
		{"a/b#1", merged("v3.2.0"), "go github.com/a/bc v1.0.0", "released"},
		{"a/b#1", merged("sdk/v1.2.0"), "go github.com/a/b/sdk v1.1.0", "unadopted"},
		{"a/b#1", merged("sdk/v1.2.0"), "go github.com/a/b v0.1.0", "released"},
		{"a/b#1", merged("@a/core@2.1.0"), "npm @a/core ^2.0.0", "unadopted"},
		{"babel/babel#1", merged("v7.3.0"), "npm @babel/core 7.2.0", "unadopted"},
		{"a/my-plugin#1", merged("3.1.0"), "pypi My_Plugin ==3.0.2", "unadopted"},
		{"a/b#1", merged("v4.2.0"), "actions a/b v4", "released"},
		{"a/b#1", merged("v4.2.0"), "actions a/b 0123abc", "unadopted"},
		{"a/b#1", merged("v4.2.0"), "docker ghcr.io/a/b 4.2.0-alpine", "released"},
		{"a/b#1", merged("stable"), "npm b 9.0.0", "unadopted"},
		{"npm:b>=2.31", merged("2.31.0"), "npm b ^2.30.0", "unadopted"},
		{"npm:b>=2.31", merged("2.31.0"), "pypi b 1.0", "released"},
		{"github:a/b>=1.4", merged("v1.4.0"), "go github.com/a/b v1.10.0", "released"},
		{"#3", merged("v2.0.0"), "npm widgets 1.0.0", "released"},
	} {
		facts := pull("/regate blocked-by " + c.target)
		parsed, _ := target.Parse(c.target, facts.Repository)
		facts.States = map[string]State{strings.ToLower(parsed.String()): c.state}
		if u := strings.Fields(c.update); len(u) > 0 {
			facts.Updates = append(facts.Updates, Update{Ecosystem: u[0], Name: u[1], To: u[2]})
		}
		blockers, _, _ := Find(facts)
		if b := blockers[0]; b.State != c.want || (len(b.Behind) > 0) != (c.want == "unadopted") || b.SameRepository != (c.target == "#3") {
			t.Errorf("%s with %q: got %+v, want %s", c.target, c.update, b, c.want)
		}
	}
}

func TestSettings(t *testing.T) {
	for setting, want := range map[Setting]string{
		{Match: "ESLint", By: "a/b#1"}:                                     "settings=a/b#1",
		{Match: "k8s.io*", Ecosystem: "go", Versions: "0.27", By: "a/b#1"}: "settings=a/b#1",
		{Match: "{vite,eslint}", Versions: ">=9", By: "a/b#1"}:             "settings=a/b#1",
		{Match: "eslint", Versions: ">=10", By: "a/b#1"}:                   "",
		{Match: "eslint", Ecosystem: "pypi", By: "a/b#1"}:                  "",
		{Match: "eslint-*", By: "a/b#1"}:                                   "",
		{Match: "eslint", By: "soon"}:                                      "settings?",
		{Match: "eslint", Versions: "nine", By: "a/b#1"}:                   "settings?",
	} {
		for _, comments := range [][]string{nil, {"/regate unblock"}} {
			facts := pull(comments...)
			facts.Updates = append(facts.Updates, Update{Name: "k8s.io/api", Ecosystem: "go", To: "v0.27.3"})
			facts.Settings = []Setting{setting}
			if got := summary(facts); comments == nil && got != want || comments != nil && got != "" {
				t.Errorf("%+v after %q: got %q", setting, comments, got)
			}
		}
	}
}

func TestSettingsWithOneTargetShareABlocker(t *testing.T) {
	facts := pull()
	facts.Updates = append(facts.Updates, Update{Name: "@eslint/js", To: "9.0.0"}, Update{Name: "vite", To: "6.0.0"})
	facts.Settings = []Setting{{Match: "eslint", By: "a/b#1"}, {Match: "@eslint/*", By: "a/b#1"}}
	if blockers, _, _ := Find(facts); len(blockers) != 1 || !slices.Equal(blockers[0].Updates, []string{"@eslint/js", "eslint"}) {
		t.Errorf("got %+v", blockers)
	}
}

func TestInheritance(t *testing.T) {
	to := func(name, version string, breaking bool) func(*Facts) {
		return func(f *Facts) { f.Updates = []Update{{Name: name, To: version, Breaking: breaking}} }
	}
	say := func(comment string) func(*Facts) { return func(f *Facts) { f.Texts = pull(comment).Texts } }
	const inherited = "inherited=a/b#1 5"
	for name, c := range map[string]struct {
		change func(*Facts)
		want   string
	}{
		"the same version":  {to("eslint", "9.1.0", true), inherited},
		"the same line":     {to("eslint", "^9.0.0", true), inherited},
		"a later major":     {to("eslint", "10.0.0", true), inherited},
		"from that line on": {func(f *Facts) { f.Updates = []Update{{Name: "eslint", From: "9.0.0", To: "10.0.0", Breaking: true}} }, ""},
		"from its pre-release": {func(f *Facts) {
			f.Updates = []Update{{Name: "eslint", From: "9.0.0-rc.1", To: "9.1.0", Breaking: true}}
		}, inherited},
		"an earlier major":        {to("eslint", "8.57.0", true), ""},
		"a patch of the old line": {to("eslint", "8.57.1", false), ""},
		"the same 0.x line":       {to("lib", "0.27.0", true), inherited},
		"an earlier 0.x line":     {to("lib", "0.26.0", true), ""},
		"a harmless member":       {to("left-pad", "1.3.1", false), ""},
		"another on that branch":  {to("vite", "6.0.0", true), ""},
		"unreadable, same branch": {func(f *Facts) { f.Updates = nil }, inherited},
		"the closed one itself":   {func(f *Facts) { f.Number = 5 }, ""},
		"lifted":                  {say("/regate unblock"), ""},
		"prose does not lift it":  {say("No longer blocked."), inherited},
		"declared again":          {say("/regate unblock\n/regate blocked-by a/b#1"), "command=a/b#1 5"},
		"a setting that stands":   {func(f *Facts) { f.Closes[0].Blockers, f.Settings = nil, []Setting{{Match: "*", By: "c/d#2"}} }, "settings=c/d#2 5"},
	} {
		facts := pull()
		facts.Closes = []Close{{
			Number: 5, Branch: facts.Branch,
			Updates:  []Update{{Name: "eslint", To: "9.1.0", Breaking: true}, {Name: "lib", To: "v0.27.3", Breaking: true}, {Name: "left-pad", To: "1.3.1", Breaking: true}},
			Blockers: []Blocker{{Target: "a/b#1", Source: byProse}, {Target: "c/d#2", Source: bySettings}},
		}}
		c.change(&facts)
		got := summary(facts)
		if blockers, _, _ := Find(facts); len(blockers) > 0 {
			got += fmt.Sprint(" ", blockers[0].EarlierClose)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhichStepsRepeatAClosedOne(t *testing.T) {
	for steps, want := range map[[4]string]bool{
		{">=4,<5", ">=4,<6", ">=4,<5", ">=4,<6"}:             true,
		{">=4,<5", ">=4,<6", "<5,>=4.1", "<7,>=4.1"}:         true,
		{">=4,<5", ">=4,<6", ">=4,<6", ">=4,<7"}:             false,
		{"<0.7", "<0.8", "<0.7", "<=0.7.2"}:                  true,
		{"^8", "^8 || ^9", "^8.1", "^8.1 || ^9"}:             true,
		{"^8", "^8 || ^9", "^8 || ^9", "^8 || ^9 || ^10"}:    false,
		{"5.0.0", "4.2.0", "5.0.0", "4.2.0"}:                 true,
		{"1.2-jdk17", "1.2-jdk21", "1.2-jdk17", "1.2-jdk21"}: true,
	} {
		closed := Close{Updates: []Update{{Name: "lib", From: steps[0], To: steps[1], Breaking: true}}}
		if got := closed.RepeatedBy("", []Update{{Name: "lib", From: steps[2], To: steps[3], Breaking: true}}); got != want {
			t.Errorf("%q: got %v", steps, got)
		}
	}
}

func TestASettingMatchesAnySpelling(t *testing.T) {
	for update, want := range map[Update]bool{
		{Ecosystem: "pypi", Name: "My_Lib[extra]"}:              true,
		{Ecosystem: "docker", Name: "docker.io/library/my-lib"}: true,
		{Ecosystem: "npm", Name: "my_lib"}:                      false,
	} {
		if got := len((Setting{Match: "my-lib"}).covered([]Update{update})) > 0; got != want {
			t.Errorf("%+v: got %v", update, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("/regate blocked-by a/b#1, npm:c >= 2 and #3 why", "v1.2.0", "^1.1")
	f.Add("Blocked by a/b#1.\n\n/regate unblock #2", "b/v2", ">=1,<3")
	f.Fuzz(func(t *testing.T, comment, release, to string) {
		facts := pull("/regate blocked-by a/b#1", comment)
		facts.States = map[string]State{"a/b#1": {State: "merged", ReleasedIn: release}}
		facts.Updates = []Update{{Name: "b", To: to, Breaking: true}}
		facts.Settings = []Setting{{Match: "*", Versions: release, By: "c/d#1"}}
		facts.Closes = []Close{{Number: 1, Updates: []Update{{Name: "b", To: release}}}}
		blockers, _, _ := Find(facts)
		for _, b := range blockers {
			if parsed, err := target.Parse(b.Target, ""); err != nil || parsed.String() != b.Target {
				t.Errorf("the target %q cannot be looked up: %v", b.Target, err)
			}
		}
		facts.Texts = append(facts.Texts, Text{Body: "/regate unblock"})
		if left := summary(facts); left != "" {
			t.Errorf("unblock left %q", left)
		}
	})
}
