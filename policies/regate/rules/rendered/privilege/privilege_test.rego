package regate.rules.rendered.privilege_test

import data.regate.fixture
import data.regate.rules.rendered.privilege

test_new_powerful_kinds_are_held[kind] if {
	some kind, what in {
		"ClusterRole": "cluster-wide role",
		"ClusterRoleBinding": "cluster-wide binding",
		"MutatingWebhookConfiguration": "admission webhook",
	}
	_holds(kind, {"change": "added"}) == {sprintf("x is a new %s", [what])}
	_holds(kind, {"change": "removed"}) == set()
	_holds(kind, {"fields": [_changed("metadata/labels/version", "1", "2")]}) == set()
}

test_settings_that_are_held[want] if {
	some want, field in {
		"now runs a privileged container (web)": fixture.but(_changed("securityContext/privileged", "false", "true"), {"item": "web"}),
		"now shares the node's network": _changed("hostNetwork", "", "true"),
		"now runs as root": _changed("runAsUser", "1000", "0"),
		"may now run as root": _changed("runAsNonRoot", "true", ""),
		"now allows privilege escalation": _changed("allowPrivilegeEscalation", "false", "null"),
		"now mounts the node's /run": _changed("volumes/hostPath/path", "/tmp", "/run"),
		"now mounts the node's /dev": _changed("values/hostPath", "", "/dev"),
		"now listens on the node's port 53": _changed("ports/hostPort", "", "53"),
		"gains the capability NET_ADMIN": _changed("capabilities/add", "", "NET_ADMIN"),
		"gains the capability BPF": _changed("add", "", "BPF"),
		"may gain the capability SYS_ADMIN, in a list whose key is out of view": _changed("", "", "SYS_ADMIN"),
		"no longer drops the capability ALL": _changed("capabilities/drop", "ALL", ""),
		"now admits privileged pods": fixture.but(_changed("labels/x", "", "privileged"), {"key": "pod-security.kubernetes.io/enforce"}),
	}
	_holds("Deployment", {"fields": [field]}) == {concat(" ", ["x", want])}
}

test_bumps_and_lost_privileges_pass[field.path] if {
	some field in [
		_changed("containers/image", "web:1", "web:2"),
		_changed("privileged", "true", "false"),
		_changed("hostPID", "true", ""),
		_changed("runAsUser", "0", "1000"),
		_changed("hostPath/path", "/run", ""),
		_changed("httpGet/path", "/", "/health"),
		_changed("capabilities/add", "NET_ADMIN", ""),
		_changed("capabilities/drop", "", "ALL"),
		_changed("", "", "--verbose"),
	]
	_holds("Deployment", {"fields": [field]}) == set()
}

test_data_is_no_setting if _holds("ConfigMap", {"fields": [_changed("privileged", "", "true")]}) == set()

test_a_restriction_may_move_to_the_pod if {
	moved := fixture.but(_changed("spec/securityContext/runAsNonRoot", "", "true"), {"hunk": 1})
	_holds("Pod", {"fields": [fixture.but(_changed("runAsUser", "1000", ""), {"item": "web"}), moved]}) == set()
}

test_only_a_restriction_nearby_stands_in_for_another[hunk] if {
	some hunk, want in [set(), {"x may now run as root", "x no longer drops the capability NET_RAW"}]
	fields := [_changed("runAsNonRoot", "true", ""), _changed("drop", "NET_RAW", "")]
	kept := [fixture.but(field, {"hunk": hunk}) | some field in [_changed("runAsUser", "7", "7"), _changed("drop", "ALL", "ALL")]]
	_holds("Pod", {"fields": fields, "unchanged": kept}) == want
}

test_rights_that_are_held[want] if {
	some want, grant in {
		"can now read secrets": {"resources": ["pods", "secrets"]},
		"can now read and write secrets named tls": {"resources": ["secrets"], "api_groups": ["*"], "verbs": ["get", "patch"], "resource_names": ["tls"]},
		"can now access secrets": {"resources": ["secrets"], "api_groups": [], "verbs": [], "unseen": ["api_groups", "verbs"]},
		"can now write pods/exec": {"resources": ["pods/exec"], "verbs": ["create"]},
		"can now read every resource of apps": {"resources": ["*"], "api_groups": ["apps"]},
		"can now read pods of every API group": {"api_groups": ["*"]},
		"can now do anything to pods of the core API": {"verbs": ["*"]},
		"can now bind resources (out of view)": {"verbs": ["bind"], "resources": [], "unseen": ["resources"]},
		"can now impersonate users": {"verbs": ["impersonate"], "resources": ["users"], "api_groups": []},
		"can now read the URLs *": {"resources": [], "non_resource_urls": ["*"]},
		"gains get in a rule whose resources are not all in view, and may include secrets": {"unseen": ["resources"]},
		"gains rights in a rule whose resources are not all in view, and may include secrets": {"verbs": [], "unseen": ["resources", "verbs"]},
		"gains pods in a rule whose verbs are not all in view": {"verbs": [], "unseen": ["verbs"]},
		"gains roles in a rule whose verbs are not all in view": {"resources": ["roles"], "unseen": ["verbs"]},
	}
	_holds("Role", {"grants": [_grant(grant)]}) == {concat(" ", ["x", want])}
}

test_a_cluster_role_reaches_every_namespace if {
	_holds("ClusterRole", {"grants": [_grant({"resources": ["secrets"]})]}) == {"x can now read secrets in every namespace"}
}

test_ordinary_rights_pass[grant] if {
	some grant in [
		{},
		{"unseen": ["api_groups", "verbs"]},
		{"api_groups": ["vault.example"], "resources": ["secrets"]},
		{"resources": [], "non_resource_urls": ["/metrics"]},
	]
	_holds("ClusterRole", {"grants": [_grant(grant)]}) == set()
}

test_a_new_role_with_no_rules_in_view_is_held if _holds("Role", {"change": "added"}) == {"x is new, and its rules are out of view"}

test_changes_to_bindings_roles_and_webhooks[[kind, want]] if {
	group := fixture.but(_changed("subjects/name", "", "all"), {"item": "all"})
	moved := fixture.but(_changed("subjects/namespace", "a", "b"), {"item": "web"})
	hook := fixture.but(_changed("name", "", "a.b.example"), {"item": "a.b.example"})
	some [kind, field, want] in [
		["ClusterRoleBinding", group, "now grants its cluster-wide role to all"],
		["ClusterRoleBinding", _changed("namespace", "a", "b"), "now grants its cluster-wide role to a subject with the namespace b"],
		["ClusterRoleBinding", moved, "now grants its cluster-wide role to web in the namespace b"],
		["ClusterRoleBinding", _changed("roleRef/name", "a", "b"), "now grants the role b"],
		["RoleBinding", _changed("roleRef/name", "view", "edit"), "now grants the role edit"],
		["RoleBinding", group, "now grants a role that is out of view to all"],
		["", _changed("kind", "", "Group"), "now grants a role that is out of view to a subject with the kind Group"],
		["ClusterRole", _changed("clusterRoleSelectors/matchLabels/a", "", "b"), "now shares rules with other cluster-wide roles"],
		["ClusterRole", fixture.but(_changed("a", "", "true"), {"key": "rbac/aggregate-to-view"}), "now shares rules with other cluster-wide roles"],
		["ValidatingWebhookConfiguration", _changed("webhooks/name", "", "a"), "gains the admission webhook a"],
		["MutatingWebhookConfiguration", hook, "gains the admission webhook a.b.example"],
		["", hook, "gains the admission webhook a.b.example"],
	]
	_holds(kind, {"fields": [field]}) == {concat(" ", ["x", want])}
}

test_a_new_role_binding_is_held_for_a_broad_role[role] if {
	some role, want in {"cluster-admin": {"x now grants cluster-admin to web"}, "leader-election": set()}
	fields := [_changed("roleRef/name", "", role), fixture.but(_changed("subjects/name", "", "web"), {"item": "web"})]
	_holds("RoleBinding", {"change": "added", "fields": fields}) == want
}

test_a_lost_subject_passes if _holds("ClusterRoleBinding", {"fields": [_changed("subjects/name", "web", "")]}) == set()

test_a_long_list_is_counted if {
	messages := _holds("Pod", {"fields": [_changed("hostPort", "", format_int(port, 10)) | some port in numbers.range(1, 30)]})
	count(messages) == 21
	"the manifests gain 30 privileges in all" in messages
}

test_an_approval_releases_it if {
	resources := [{"kind": "ClusterRole", "title": "x", "change": "added"}]
	count(privilege.hold) == 1 with input as fixture.pull({"resources": resources})
	count(privilege.hold) == 0 with input as fixture.pull({"resources": resources, "reviews": [fixture.approval]})
}

test_missing_input_is_left_to_reports_missing if count(privilege.hold) == 0 with input as {}

_holds(kind, changes) := messages if {
	resource := {"kind": kind, "title": "x", "change": "modified", "shown": "part", "fields": [], "unchanged": [], "grants": []}
	messages := privilege.hold with input as fixture.pull({"resources": [fixture.but(resource, changes)]})
}

_changed(path, before, after) := {
	"path": [key | some key in split(path, "/"); key != ""], "key": regex.replace(path, `.*/`, ""),
	"rooted": false, "item": "", "hunk": 0, "before": before, "after": after,
	"change": object.get({[true, false]: "added", [false, true]: "removed"}, [[before == "", after == ""]], "modified"),
}

_grant(changes) := fixture.but(
	{"api_groups": [""], "resources": ["pods"], "resource_names": [], "non_resource_urls": [], "verbs": ["get"], "unseen": []},
	changes,
)
