package regate.rules.rendered.privilege

_gains contains [resource.title, concat("", [_setting(field), _item(field)])] if {
	some resource in input.resources
	not resource.kind in _podless
	some field in resource.fields
	field.key in _keys
	field.change != "removed"
}

_gains contains [resource.title, concat("", [gain, _item(field)])] if {
	some i, resource in input.resources
	not resource.kind in _podless
	some field in resource.fields
	field.after in {"", "null"}
	gain := _lifted(field)
	not _still_guarded(i, field)
}

# Any other kind may hold a pod's settings: an operator's resource, or a HelmRelease's values.
_podless := {"ConfigMap", "CustomResourceDefinition", "Secret"}

_keys := object.keys(_settings) | {"", "add", "hostPath", "hostPort", "path"}

_settings := {
	"privileged": {"true": "now runs a privileged container"},
	"allowPrivilegeEscalation": {"true": "now allows privilege escalation"},
	"hostNetwork": {"true": "now shares the node's network"},
	"hostPID": {"true": "now shares the node's processes"},
	"hostIPC": {"true": "now shares the node's IPC namespace"},
	"hostProcess": {"true": "now runs as a process of the node"},
	"runAsUser": {"0": "now runs as root"},
	"runAsNonRoot": {"false": "may now run as root"},
	"procMount": {"Unmasked": "now sees all of /proc"},
	"type": {"Unconfined": "now runs without a seccomp or AppArmor profile"},
}

_setting(field) := gain if gain := _settings[field.key][field.after]

else := sprintf("now mounts the node's %s", [field.after]) if _host_path(field)

else := sprintf("now listens on the node's port %s", [field.after]) if {
	field.key == "hostPort"
	not field.after in {"0", "null", "false"}
}

else := sprintf("gains the capability %s", [field.after]) if {
	_under(field, "capabilities", "add")
	not field.after in {"[]", "null"}
}

else := sprintf("may gain the capability %s, in a list whose key is out of view", [field.after]) if {
	field.key == ""
	regex.match(_capability, field.after)
}

_capability := concat("", [
	`^(CAP_)?((AUDIT|DAC|IPC|MAC|NET|SYS)_[A-Z_]+|SET(FCAP|GID|PCAP|UID)|BLOCK_SUSPEND|BPF|CHECKPOINT_RESTORE|`,
	`CHOWN|FOWNER|FSETID|KILL|LEASE|LINUX_IMMUTABLE|MKNOD|PERFMON|SYSLOG|WAKE_ALARM|ALL)$`,
])

_host_path(field) if _under(field, "hostPath", "path")

_host_path(field) if [field.key, startswith(field.after, "/")] == ["hostPath", true]

# Whether the path ends in these two keys, or in the second where the first is out of view.
_under(field, parent, key) if array.slice(field.path, count(field.path) - 2, count(field.path)) == [parent, key]

_under(field, "capabilities", key) if [field.rooted, field.path] == [false, [key]]

# What a restriction kept from the pod.
_lifted(field) := "may now run as root" if [field.key, field.before] == ["runAsNonRoot", "true"]

else := "may now run as root" if {
	field.key == "runAsUser"
	not field.before in {"", "0", "null"}
}

else := "now allows privilege escalation" if [field.key, field.before] == ["allowPrivilegeEscalation", "false"]

else := sprintf("no longer drops the capability %s", [field.before]) if {
	_under(field, "capabilities", "drop")
	not field.before in {"", "[]", "null"}
}

# Whether the same restriction is in view on the whole pod, or on the same container.
_still_guarded(i, field) if {
	some scope in {["pod"], _scope(field)}
	some guard in _guards_for(field)
	[i, scope, guard] in _guards
}

_scope(field) := ["container", field.item] if field.item != ""

else := ["pod"] if array.slice(field.path, count(field.path) - 3, count(field.path) - 1) == ["spec", "securityContext"]

else := ["hunk", field.hunk]

_guards_for(field) := {"non-root"} if startswith(field.key, "runAs")

else := {concat(" ", [field.key, "ALL"]), concat(" ", [field.key, upper(field.before)])}

_guards contains [i, _scope(field), _guard(field)] if {
	some i, resource in input.resources
	some field in array.concat(resource.fields, resource.unchanged)
	field.key in {"allowPrivilegeEscalation", "drop", "runAsNonRoot", "runAsUser"}
	not field.after in {"", "null"}
}

_guard(field) := "non-root" if [field.key, field.after] == ["runAsNonRoot", "true"]

else := "non-root" if [field.key, field.after != "0"] == ["runAsUser", true]

else := concat(" ", [field.key, upper(field.after)])

_item(field) := sprintf(" (%s)", [field.item]) if field.item != ""

else := ""
