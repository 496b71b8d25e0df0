# METADATA
# title: New privileges are reviewed
# description: |
#   Holds, until approved, rendered manifests that gain privileges: a cluster-wide
#   role or binding, dangerous RBAC rights, access to the node, root, or an admission
#   webhook. A gain that the diff cannot rule out counts. Losing a privilege does not.
# custom:
#   remedy: Read the rendered diff, and approve the pull request if the privilege is needed.
#   pending: true
package regate.rules.rendered.privilege

import data.regate.lib

hold contains concat(" ", [title, gain]) if {
	_to_review
	some [title, gain] in array.slice(sort(_gains), 0, _shown)
}

hold contains sprintf("the manifests gain %d privileges in all", [count(_gains)]) if {
	_to_review
	count(_gains) > _shown
}

_to_review if {
	count(input.resources) > 0
	not lib.approved
}

_shown := 20

_gains contains [resource.title, concat(" ", ["is a new", _powerful_kinds[resource.kind]])] if {
	some resource in input.resources
	resource.change == "added"
}

_gains contains [resource.title, concat(" ", ["gains the admission webhook", field.after])] if {
	some resource in input.resources
	resource.change == "modified"
	resource.kind in {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", ""}
	some field in resource.fields
	field.change != "removed"
	_webhook_name(resource.kind, field)
}

_gains contains [resource.title, "now admits privileged pods"] if {
	some resource in input.resources
	some field in resource.fields
	[field.key, field.after] == ["pod-security.kubernetes.io/enforce", "privileged"]
}

_powerful_kinds := {
	"ClusterRole": "cluster-wide role",
	"ClusterRoleBinding": "cluster-wide binding",
	"MutatingAdmissionPolicy": "admission policy that rewrites objects",
	"MutatingWebhookConfiguration": "admission webhook",
	"ValidatingWebhookConfiguration": "admission webhook",
}

_webhook_name(_, field) if field.path == ["webhooks", "name"]

_webhook_name(kind, field) if {
	kind != ""
	field.path == ["name"]
	field.item == field.after
}

# Where the kind is out of view, every webhook's name has at least three parts.
_webhook_name("", field) if {
	field.path == ["name"]
	field.item == field.after
	count(split(field.after, ".")) > 2
}
