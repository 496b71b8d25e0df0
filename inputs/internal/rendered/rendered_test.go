package rendered_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/rendered"
)

// flux writes one object's diff as flux-local does. Hunks start with their @@ line.
func flux(kind string, hunks ...string) string {
	label := "HelmRelease: apps/web " + kind + ": apps/web"
	out := "--- " + label + "\n\n+++ " + label + "\n\n"
	for _, h := range hunks {
		out += strings.Replace(h, "@@\n", "@@\n\n", 1) + "\n"
	}
	return out
}

// hunk puts a header that counts them before lines from the middle of a manifest.
func hunk(lines string) string {
	lines = strings.TrimPrefix(lines, "\n")
	count := func(sign string) int { return strings.Count("\n"+lines, "\n"+sign) + strings.Count("\n"+lines, "\n ") }
	return fmt.Sprintf("@@ -20,%d +20,%d @@\n%s", count("-"), count("+"), lines)
}

func fenced(diff string) string { return "```diff\n" + diff + "\n```\n" }

func parse(t testing.TB, content string) rendered.Diff {
	t.Helper()
	diff, ok := rendered.Parse(content)
	if !ok {
		t.Fatalf("not recognised:\n%s", content)
	}
	return diff
}

// describe gives a line to each resource, and to each field of a modified one and each grant.
func describe(diff rendered.Diff) string {
	var lines []string
	for _, r := range diff.Resources {
		lines = append(lines, fmt.Sprintf("%s %s, %s", r.Change, r.Title, r.Shown))
		for _, f := range r.Fields {
			if r.Change == "modified" && !strings.HasSuffix(r.Kind, "Role") {
				lines = append(lines, fmt.Sprintf("%s(%s) %s>%s", strings.Join(f.Path, "."), f.Item, f.Before, f.After))
			}
		}
		for _, g := range r.Grants {
			lines = append(lines, fmt.Sprintf("%v on %q %v%v%v unseen %v", g.Verbs, g.APIGroups, g.Resources, g.ResourceNames, g.NonResourceURLs, g.Unseen))
		}
	}
	return strings.Join(lines, "\n")
}

func TestOtherTextsAreNoDiffs(t *testing.T) {
	quoted := fenced(fluxNewRole)
	for name, content := range map[string]string{
		"nothing":          "",
		"a comment":        "No changes needed, flux-local is happy.\n\n---\n\n- one\n+ two",
		"a git diff":       fenced("--- a/role.yaml\n+++ b/role.yaml\n@@ -1 +1 @@\n-kind: Role\n+kind: ClusterRole"),
		"a quotation":      "> " + strings.ReplaceAll(quoted, "\n", "\n> "),
		"Terraform's plan": "Plan: 1 to add, 0 to change, 0 to destroy.",
		"another check":    "<!-- add-pr-comment:kustomization -->\n\nkubeconform passed.",
		"an empty list":    "[]",
		"SARIF":            `{"version": "2.1.0", "runs": []}`,
		"JUnit":            "<testsuite><testcase><failure>\n" + fluxNewRole + "</failure></testcase></testsuite>",
		"MegaLinter":       "## ❌[MegaLinter](u) analysis: Error\n\n" + quoted,
		"its marker":       quoted + "\n<!-- megalinter: github-comment-reporter -->",
		"Super-Linter":     "# Super-linter summary\n\n" + quoted,
		"a long log":       strings.Repeat("ok\n", 1<<16),
	} {
		if diff, ok := rendered.Parse(content); ok {
			t.Errorf("%s is read as %+v", name, diff)
		}
	}
}

// An empty result replaces a risky one only if both have the same format and variant.
func TestEmptyResults(t *testing.T) {
	const marker = "<!-- add-pr-comment:7/cluster/helmrelease -->\n\n"
	for content, want := range map[string]string{
		marker + fenced(""):                                                               "flux-local helmrelease",
		marker + "_No changes_":                                                           "flux-local helmrelease",
		"### flux-local kustomization\n\nNo changes\n":                                    "flux-local kustomization",
		"### Helm diff\n\n✅ No changes detected.":                                         "helm-diff ",
		fenced("Comparing release=web, chart=charts/web"):                                 "helm-diff ",
		fenced("Comparing release=a, chart=a\n\nListing releases matching ^b$") + "By CI": "helm-diff ",
		"Plan: 0 to add, 0 to change, 0 to destroy, 0 to change ownership.":               "helm-diff ",
		` \__,_|\__, |_| |_|   returned no differences`:                                   "dyff ",
		"## Argo CD Diff Preview\n\nFound no Applications":                                "argocd-diff-preview ",
		"## Staging\n\nSummary:\n```yaml\nNo changes found\n```\n\nNo changes found":      "argocd-diff-preview Staging",
	} {
		if d := parse(t, content); d.Format+" "+d.Variant != want || d.Problem != "" || len(d.Resources) > 0 {
			t.Errorf("%q: got %+v, want an empty %s", content, d, want)
		}
	}
	for _, diff := range []string{fluxNewRole, dyffGitHub} {
		if d := parse(t, marker+fenced(diff)); d.Format != "flux-local" || d.Variant != "helmrelease" {
			t.Errorf("got %s %s", d.Format, d.Variant)
		}
	}
}

func TestWhatIsNotWholeSaysWhy(t *testing.T) {
	added := func(lines string) string {
		return "apps, web, Pod (v1) has been added:\n+ " + strings.ReplaceAll(lines, "\n", "\n+ ")
	}
	indented := func(text string) string { return "- diff:\n\n  " + strings.ReplaceAll(text, "\n", "\n  ") }
	laughs := "a0: &a0 [x, x]"
	for i := range 40 {
		laughs += fmt.Sprintf("\na%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i)
	}
	words := "[a"
	for i := range 500 {
		words += fmt.Sprint(",a", i)
	}
	words += "]"
	for _, c := range []struct{ content, want string }{
		{flux("Pod", "@@ -0,0 +1,9 @@\n+---\n[Diff truncated by flux-local]") + fluxNewRole, "Pod web at --limit-bytes"},
		{fluxNewRole[:len(fluxNewRole)-20], "ClusterRole web is cut off"},
		{flux("Pod"), "is cut off"},
		{flux("Pod", "@@ what @@\n+a: b"), "is cut off"},
		{"```diff\n" + fluxNewRole, "ends inside a code block"},
		{fenced(fluxNewRole) + "\n---\n**This message was truncated.**", "size limit"},
		{`[{"namespace": "apps", "diffs": [{"diff": "--- `, "JSON cannot be read"},
		{"- kind: Kustomization\n  diffs:\n  - diff: what\n", "cannot be read"},
		{"<!-- add-pr-comment:helmrelease -->\n" + fenced("Traceback"), "layout"},
		{dyffGitHub + "\n[Diff truncated by flux-local]", "--limit-bytes"},
		{"@@ spec.replicas @@\n! ± value change\n- 1", "spec.replicas is cut off"},
		{"spec\n  + one map entry added:\n", "spec is cut off"},
		{"apps, web, Pod (v1) has changed:\n", "Pod web is cut off"},
		{"Comparing release=web, chart=web\nError: no such chart", "error"},
		{"Comparing release=web, chart=web\n[{\"kind\": \"Pod\"}]", "layout"},
		{"Comparing release=web, chart=web\nin ./helmfile.yaml: failed processing release web", "reported an error"},
		{added("a: b") + "\nin ./helmfile.yaml: command \"helm\" exited with non-zero status:", "reported an error"},
		{"Comparing release=web, chart=web\nError: plugin \"diff\" exited with error", "shows none"},
		{fenced("Comparing release=web, chart=web\nKilled"), "shows an error"},
		{fenced(added("a: b") + "\n... (truncated)"), "size limit"},
		{fenced(added("a: b")) + "\n⚠️ Output truncated. [All of it](u)", "size limit"},
		{added("spec:\n  replicas: 1\n  templ"), "Pod web is cut off"},
		{indented(fenced(fluxNewRole)), "indented"},
		{indented(fenced(added("a: b"))), "indented"},
		{indented(fenced(dyffGitHub)), "indented"},
		{argo("± web (+1|-1)", indented(fenced("+a: b"))), "indented"},
		{"<pre>" + fluxNewRole + fluxBump + "</pre>", "shares a line"},
		{"Diff: " + added("a: b") + "\n" + added("a: b"), "shares a line"},
		{"Plan: 1 to add, 0 to change, 0 to destroy, 0 to change ownership.", "more objects"},
		{argo("± web (+1|-1)", "_Skipped_"), "Application web is left out"},
		{argo("± web (+1|-1)\n± db (+1|-1)", ""), "more applications"},
		{argo("- web (-9)", "#### Pod: web\n"+fenced("-apiVersion: v")+"\n🚨 Diff is too long"), "--max-diff-length"},
		{argo("- web (-9\n... Summary truncated to fit", ""), "--max-diff-length"},
		{"## Argo CD Diff Preview\n\nError", "shows no diff"},
		{flux("Pod", hunk("+  securityContext: *root")), "*root is out of view"},
		{flux("Role", hunk("     \"pods\",\n+    \"secrets\",")), "rules cannot be read"},
		{added("a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200)), "nested"},
		{added("a: &a [*a]"), "nested"},
		{added(laughs), "too repetitive"},
		{strings.Replace(added("rules:\n- {apiGroups: "+words+", resources: "+words+", verbs: "+words+"}"), "Pod", "Role", 1), "too repetitive"},
	} {
		if got := parse(t, c.content).Problem; !strings.Contains(got, c.want) {
			t.Errorf("%.200q: the problem is %q, want %q", c.content, got, c.want)
		}
	}
}

func TestADiffPastTheLimitIsNamedAndNotRead(t *testing.T) {
	padding := strings.Repeat("\n", rendered.MaxSize)
	check := func(name, format, content string) {
		if d := parse(t, content); d.Format != format || d.Problem != "it is larger than 16 MiB" || d.Resources != nil {
			t.Errorf("%s: got %+v", name, d)
		}
	}
	for _, c := range formats {
		check(c.name, c.format, c.content+padding)
	}
	check("after a long log", "flux-local", strings.Repeat("ok\n", 1<<20)+fluxBump+padding)
	if d, ok := rendered.Parse(`{"runs": [], "log": "` + fluxBump + padding); ok {
		t.Errorf("a large SARIF file is read as %+v", d)
	}
}

func TestSavedAndColouredTextReadsLikePlain(t *testing.T) {
	for _, c := range formats {
		coloured := "\x1b[1m" + strings.ReplaceAll(c.content, "\n", "\x1b[0m\n\x1b[38;2;1;2;3m")
		for _, content := range []string{"\ufeff" + strings.ReplaceAll(c.content, "\n", "\r\n"), coloured} {
			if d := parse(t, content); describe(d) != describe(parse(t, c.content)) || d.Problem != "" {
				t.Errorf("%s: %s\n%s", c.name, d.Problem, describe(d))
			}
		}
	}
}

func TestASecretsValuesAreLeftOut(t *testing.T) {
	for _, content := range []string{
		"apps, web, Secret (v1) has been added:\n+ kind: Secret\n+ stringData:\n+   image: hunter2",
		flux("Secret", hunk("   old: hunter2\n+  new: hunter2")),
	} {
		if got, _ := json.Marshal(parse(t, content)); strings.Contains(string(got), "hunter2") {
			t.Errorf("got %s", got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range formats {
		f.Add(c.content)
	}
	for _, c := range hunks {
		f.Add(flux(c.kind, hunk(c.lines)))
	}
	f.Fuzz(func(t *testing.T, content string) {
		diff, ok := rendered.Parse(content)
		if ok == (diff.Format == "") {
			t.Fatalf("recognised: %v, as %q", ok, diff.Format)
		}
		for _, r := range diff.Resources {
			if r.Shown != "whole" && len(r.Object) > 0 || r.Change == "removed" && len(r.Fields)+len(r.Grants) > 0 {
				t.Fatalf("%+v", r)
			}
			if _, err := json.Marshal(r.Object); err != nil || r.Object == nil {
				t.Fatalf("%v: %+v", err, r)
			}
			r.Object = map[string]any{}
			if encoded, _ := json.Marshal(r); strings.Contains(string(encoded), `":null`) && !strings.Contains(string(encoded), `\":null`) {
				t.Fatalf("a list is null: %s", encoded)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, objects := range []int{100, 10_000} {
		content := strings.Repeat(fluxNewRole+fluxBump, objects/2)
		b.Run(fmt.Sprint(objects, " objects"), func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				parse(b, content)
			}
		})
	}
	b.Run("an ordinary comment", func(b *testing.B) {
		content := strings.Repeat("This looks right to me, thank you.\n", 20)
		for b.Loop() {
			rendered.Parse(content)
		}
	})
}
