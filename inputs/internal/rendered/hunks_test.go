package rendered_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/regate-dev/regate/inputs/internal/rendered"
)

var hunks = []struct{ name, kind, lines, want string }{
	{"a line that stays comes under another key", "Pod", `
       capabilities:
-        drop:
+        add:
         - ALL`, "capabilities.add() >ALL\ncapabilities.drop() ALL>"},
	{"a setting moves to another container", "Pod", `
   - name: a
-    privileged: true
   - name: b
+    privileged: true`, "privileged(b) >true\nprivileged(a) true>"},
	{"a removed container is its name alone", "Pod", `
-    image: a:1
-    name: a
-    runAsNonRoot: true
-  - args: []
     image: b:1
     name: b`, "name(a) a>\nargs(b) []>"},
	{"it starts and ends inside strings", "Pod", `
       of a sentence: with a colon: or two'
+    hostPID: true
     note: 'and another`, "hostPID() >true"},
	{"it is inside JSON", "Pod", `
     "a": "b",
     "securityContext": {
+      "privileged": true,
       "c": [`, "securityContext.privileged() >true"},
	{"a script is text", "Pod", `
     script: |
+      privileged: true
     name: a`, "script() >privileged: true\n"},

	{"a verb, with the resources cut", "Role", `
   - nodes
   verbs:
   - get
+  - list`, "[list] on [] [nodes][][] unseen [api_groups resources]"},
	{"a verb, with its key cut", "Role", `
   - get
+  - '*'
 - apiGroups:`, "[*] on [] [][][] unseen [api_groups resources]"},
	{"a resource, with the verbs cut", "Role", `
 - apiGroups: ['']
   resources:
+  - secrets
   - services`, `[] on [""] [secrets][][] unseen [verbs]`},
	{"a resource, with its key cut", "Role", `
   - pods
+  - secrets
   verbs: [get]`, "[get] on [] [secrets][][] unseen [api_groups]"},
	{"a name, with its key cut", "Role", `
   - web-tls
+  - root-ca
   verbs: [get]`, "[get] on [] [][root-ca][] unseen [api_groups resources]"},
	{"a limit is lifted", "Role", `
   resources: [secrets]
-  resourceNames: [web]
   verbs: [get]`, "[get] on [] [secrets][][] unseen [api_groups]"},
	{"a limit is set", "Role", `
   resources: [secrets]
+  resourceNames: [web]
   verbs: [get]`, ""},
	{"a wildcard is narrowed", "Role", `
   verbs:
-  - '*'
+  - get
 - apiGroups:`, ""},
	{"a rule is removed across another's start", "Role", `
   - get
 - apiGroups:
-  - ''
-  resources: [secrets]
-  verbs: [get]
-- apiGroups:
   - apps
   resources:`, ""},
	{"a URL", "ClusterRole", `
 rules:
+- nonResourceURLs: [/metrics]
+  verbs: [get]
 - apiGroups:`, "[get] on [] [][][/metrics] unseen []"},
	{"a label", "Role", `
-    version: a
+    version: b
 rules:
 - apiGroups:`, ""},
}

func TestHunks(t *testing.T) {
	for _, c := range hunks {
		t.Run(c.name, func(t *testing.T) {
			d := parse(t, flux(c.kind, hunk(c.lines)))
			if _, got, _ := strings.Cut(describe(d), "\n"); got != c.want || d.Problem != "" {
				t.Errorf("problem %q, got:\n%s\nwant:\n%s", d.Problem, got, c.want)
			}
		})
	}
}

// However little context a hunk has, a resource or verb added to a rule shows
// as a grant, which either names the rest of the right or says that it is unseen.
func TestNoGainIsLostToTheEdgeOfAHunk(t *testing.T) {
	pools := map[string][]string{
		"apiGroups": {"apps", "batch.example"},
		"resources": {"configmaps", "events", "nodes", "pods", "secrets"},
		"verbs":     {"create", "delete", "get", "list", "watch"},
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.Permutation([]string{"apiGroups", "resources", "verbs"}).Draw(t, "keys")
		indent := rapid.SampledFrom([]string{"", "  "}).Draw(t, "indent")
		lines, places := []string{" rules:"}, map[int]string{}
		for range rapid.IntRange(1, 3).Draw(t, "rules") {
			for i, key := range keys {
				lines = append(lines, fmt.Sprintf(" %s%c %s:", indent, "-  "[i], key))
				for _, entry := range rapid.SliceOfNDistinct(rapid.SampledFrom(pools[key]), 1, -1, rapid.ID).Draw(t, key) {
					lines = append(lines, " "+indent+indent+"  - "+entry)
					places[len(lines)] = key
				}
			}
		}
		at := rapid.IntRange(1, len(lines)).Filter(func(i int) bool { return places[i] != "" && places[i] != "apiGroups" }).Draw(t, "at")
		key, context := places[at], rapid.IntRange(1, 6).Draw(t, "context")
		gain := map[string]string{"resources": "roles", "verbs": "escalate"}[key]
		lines = slices.Insert(lines, at, "+"+indent+indent+"  - "+gain)
		content := flux("Role", hunk(strings.Join(lines[max(0, at-context):min(len(lines), at+1+context)], "\n")))

		diff, _ := rendered.Parse(content)
		if !slices.ContainsFunc(diff.Resources[0].Grants, func(g rendered.Grant) bool {
			if key == "verbs" {
				return slices.Contains(g.Verbs, gain) && (len(g.Resources) > 0 || slices.Contains(g.Unseen, "resources"))
			}
			return slices.Contains(g.Resources, gain) && (len(g.Verbs) > 0 || slices.Contains(g.Unseen, "verbs"))
		}) {
			t.Fatalf("%s\n%s", content, describe(diff))
		}
	})
}
