package rendered_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/rendered"
)

var (
	fluxNewRole = flux("ClusterRole", `@@ -0,0 +1,10 @@
+---
+apiVersion: rbac.authorization.k8s.io/v1
+kind: ClusterRole
+metadata:
+  name: web
+rules:
+- apiGroups: ['']
+  resources: [secrets]
+  verbs: [get]
+`)
	fluxBump = flux("Deployment", hunk(`
       containers:
       - name: web
-        image: web:1
+        image: web:2
         env:`))
)

const (
	newRole = "added ClusterRole web, whole\n[get] on [\"\"] [secrets][][] unseen []"
	bump    = "modified Deployment apps/web, part\ncontainers.image(web) web:1>web:2"

	dyffGitHub = `
@@ spec.template.spec.containers.web.securityContext @@
# apps/v1/Deployment/apps/web
! - one map entry removed:
- runAsUser: 1000
! + two map entries added:
+ privileged: true
+ capabilities:
    add: [NET_ADMIN]
`
	dyffWant = `modified Deployment apps/web, part
spec.template.spec.containers.securityContext.privileged(web) >true
spec.template.spec.containers.securityContext.capabilities.add(web) >NET_ADMIN
spec.template.spec.containers.securityContext.runAsUser(web) 1000>`
)

func argo(summary, details string) string {
	return "## Argo CD Diff Preview\n\nSummary:\n```yaml\nModified (1):\n" + summary + "\n```\n\n<details>\n<summary>web (apps/web.yaml)</summary>\n<br>\n\n" +
		details + "\n</details>\n\n_Skipped resources_:\n- Applications: `2` (base) -> `2` (target)\n"
}

func listing(diff string) string {
	encoded, _ := json.Marshal([]any{map[string]any{"namespace": "apps", "diffs": []any{map[string]string{"diff": diff}}}})
	return string(encoded)
}

var formats = []struct{ name, format, content, want string }{
	{"flux-local", "flux-local", fenced(fluxBump + fluxNewRole), newRole + "\n" + bump},
	{"flux-local and a name with spaces", "flux-local", strings.ReplaceAll(fluxNewRole, "Role: apps/web", "Role: apps/a b"), strings.Replace(newRole, "web", "a b", 1)},
	{"flux-local, trimmed", "flux-local", flux("Service", "@@ -1,4 +1,4 @@\n ---\n spec:\n-  type: A\n+  type: B"), "modified Service apps/web, whole\nspec.type() A>B"},
	{"flux-local's JSON", "flux-local", listing(fluxBump), bump},
	{"flux-local's JSON in a comment", "flux-local", "```json\n" + listing(fluxBump) + "\n```\n```json\n" + listing(fluxNewRole) + "\n```", newRole + "\n" + bump},
	{"flux-local's YAML", "flux-local", "---\n- kind: HelmRelease\n  diffs:\n  - diff: |-\n      " + strings.ReplaceAll(fluxNewRole, "\n", "\n      "), newRole},
	{"flux-local's earliest layout", "flux-local", "---\n\n+++\n\n" + hunk(`
     name: web
-- apiVersion: v1
-  kind: Namespace
-  metadata:
-    name: apps
 - apiVersion: v1`), "removed Namespace apps, whole"},

	{"dyff for GitHub", "dyff", dyffGitHub, dyffWant},
	{"dyff for Gitea", "dyff", strings.Replace(dyffGitHub, "# ", "= ", 1), dyffWant},
	{"dyff for GitLab", "dyff", strings.NewReplacer("@@ ", "= ", " @@", "", "# ", "= ", "! ", "# ").Replace(dyffGitHub), dyffWant},
	{"dyff side by side", "dyff", `
/spec/template/spec/containers/name=web/securityContext  (Deployment/apps/web)
  - one map entry removed:     + two map entries added:
    runAsUser: 1000              privileged: true
                                 capabilities:
                                   add: [NET_ADMIN]
`, dyffWant},
	{"dyff's kinds of change", "dyff", `
metadata.labels.helm.sh/chart  (v1/Pod/web)
  ± value change
    - web-1
    + web-2

spec.securityContext  (v1/Pod/web)
  ± type change from <nil> to map
    - <nil>
    + fsGroup: 2
      runAsUser: 0

spec.tolerations  (v1/Pod/web)
  ⇆ order changed
    - a, b
    + b, a

rules.0.verbs  (rbac.authorization.k8s.io/v1/Role/apps/web)
  + one list entry added:
    - list
`, `modified Pod web, part
metadata.labels.helm.sh/chart() web-1>web-2
spec.securityContext.fsGroup() >2
spec.securityContext.runAsUser() >0
spec.securityContext() null>
modified Role apps/web, part
[list] on [] [][][] unseen [api_groups resources]`},
	{"dyff's documents", "dyff", `
(file level)
  - two documents removed:
    ---
    apiVersion: batch/v1beta1
    kind: CronJob
    metadata: {name: web}
    ---
    kind: Namespace
    metadata: {name: apps}

  + one document added:
    ---
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: web}
`, "modified CronJob web, whole\napiVersion() batch/v1beta1>batch/v1\nremoved Namespace apps, whole"},
	{"dyff's one document is renamed", "dyff", "metadata.name\n  ± value change\n    - a\n    + b\n", "removed the object a, part\nadded the object b, part"},

	{"helm diff", "helm-diff", `Comparing release=web, chart=charts/web
apps, web, Deployment (apps) has changed:
...
        containers:
          - name: web
-           image: "web:1"
+           image: "web:2"
...
apps, web, Secret (v1) has changed:
+ Changes suppressed on sensitive content of type Secret
apps, web, Pod (v1) has been removed:
- # Source: web/templates/pod.yaml
- kind: Pod
+
Error: identified at least one change, exiting with non-zero exit code`, bump + "\nremoved Pod apps/web, whole\nmodified Secret apps/web, none"},
	{"helm diff with anchors and brackets", "helm-diff", `apps, web, Pod (v1) has changed:
  defaults: &root {privileged: yes, runAsUser: 0x0}
  spec:
+   securityContext:
+     <<: *root
    name: "a
      b"`, "modified Pod apps/web, whole\nspec.securityContext.privileged() >true\nspec.securityContext.runAsUser() >0"},
	{"helm diff's simple output", "helm-diff", "apps, web, Job (batch) to be added.\nPlan: 1 to add, 0 to change, 0 to destroy, 0 to change ownership.", "added Job apps/web, none"},
	{"helm diff and an indented role with an odd name", "helm-diff", "apps, a, (b) c, Role (rbac) has been added:\n+   rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]",
		strings.Replace(newRole, "ClusterRole web, whole", "Role apps/a, (b) c, part", 1)},
	{"helm diff and words that are no notice", "helm-diff", "apps, truncated, Pod (v1) has been added:\n+ note: truncated", "added Pod apps/truncated, whole"},
	{"helm diff ends before a rule's verbs", "helm-diff", "apps, web, Role (rbac) has changed:\n...\n  - apiGroups: ['']\n-   resourceNames: [tls]\n    resources: [secrets]\n    verbs:",
		"modified Role apps/web, part\n[] on [\"\"] [secrets][][] unseen [verbs]"},
	{"helm diff with dyff", "helm-diff", "Comparing release=web, chart=web\n" + dyffGitHub, dyffWant},

	{"Argo CD", "argocd-diff-preview", argo("± web (+1|-1)", "#### Deployment: apps/web\n"+
		fenced(" spec:\n@@ skipped 9 lines (2 -> 10) @@\n       containers:\n-      - image: web:1\n+      - image: web:2\n         name: web")+
		"#### Pod: old\n"+fenced("-apiVersion: v1\n-kind: Pod")), bump + "\nremoved Pod old, whole"},
	{"Argo CD's new kind", "argocd-diff-preview", argo("± web (+1|-1)", "#### Role → ClusterRole: apps/web → web\n"+
		fenced(" apiVersion: v1\n-kind: Role\n+kind: ClusterRole")), "added ClusterRole web, part\nremoved Role apps/web, part"},
	{"Argo CD's older layout", "argocd-diff-preview", argo("± web (+1|-5)", fenced(`@@ Application modified: web (apps/web.yaml) @@
       hostname: web
+      hostPID: true
 ---
 apiVersion: v1
-kind: PersistentVolumeClaim
-metadata:
-  name: data
----
-apiVersion: v1
 kind: Service
 metadata:
@@ skipped 9 lines (2 -> 10) @@
     app: web
-  name: a
+  name: b
 spec:`)), `modified an unnamed object of Application web, part
hostPID() >true
removed the object a, part
added the object b, part
removed PersistentVolumeClaim data, whole`},
}

func TestFormats(t *testing.T) {
	for _, c := range formats {
		t.Run(c.name, func(t *testing.T) {
			if d := parse(t, c.content); d.Format != c.format || d.Problem != "" || describe(d) != c.want {
				t.Errorf("got %s, problem %q:\n%s\nwant:\n%s", d.Format, d.Problem, describe(d), c.want)
			}
		})
	}
}

func TestAResourceInFull(t *testing.T) {
	field := func(change, before, after string, path ...string) []rendered.Field {
		return []rendered.Field{{Path: path, Key: path[len(path)-1], Rooted: true, Item: "web", Change: change, Before: before, After: after}}
	}
	want := rendered.Diff{Format: "flux-local", Variant: "helmrelease", Resources: []rendered.Resource{{
		Kind: "Pod", Namespace: "apps", Name: "web", Title: "Pod apps/web", Parent: "HelmRelease apps/web", Change: "modified", Shown: "whole",
		Object:    map[string]any{"containers": []any{map[string]any{"name": "web", "image": "web:2"}}},
		Fields:    field("modified", "web:1", "web:2", "containers", "image"),
		Unchanged: field("unchanged", "web", "web", "containers", "name"),
		Images:    []rendered.Image{{Container: "web", Before: "web:1", After: "web:2"}},
		Grants:    []rendered.Grant{},
	}}}
	got := parse(t, flux("Pod", "@@ -1,5 +1,5 @@\n ---\n containers:\n - name: web\n-  image: web:1\n+  image: web:2\n "))
	if want.Work = got.Work; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
