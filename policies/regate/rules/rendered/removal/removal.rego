# METADATA
# title: Removals are reviewed
# description: |
#   Holds, until approved, rendered manifests that lose a workload, a volume or its
#   claim, a CRD, a namespace, or a release that holds them. To rename one, or move
#   it to another parent, removes it too. Helm's hooks come and go, and do not count.
# custom:
#   remedy: Check that nothing needs it or its data, then approve the pull request.
#   pending: true
package regate.rules.rendered.removal

import data.regate.lib

hold contains message if {
	_to_review
	some message in array.slice(sort(_removals), 0, _shown)
}

hold contains sprintf("the manifests have %d such removals in all", [count(_removals)]) if {
	_to_review
	count(_removals) > _shown
}

_to_review if {
	count(input.resources) > 0
	not lib.approved
}

_shown := 20

_removals contains concat("", [resource.title, " is removed", _loss(resource)]) if {
	some resource in input.resources
	resource.change == "removed"
	not _hook(resource)
}

_removals contains sprintf("%s loses the volume claim template %s", [resource.title, field.before]) if {
	some resource in input.resources
	some field in resource.fields
	field.before != ""
	array.slice(field.path, count(field.path) - 3, count(field.path)) == ["volumeClaimTemplates", "metadata", "name"]
}

_loss(resource) := sprintf(" from %s and added to %s, which can delete it first", [resource.parent, parent]) if {
	_losses[resource.kind]
	parent := max(_new_parents[resource.title] - {resource.parent})
} else := _losses[resource.kind]

# A comprehension, because OPA would run a rule with a key again for each key asked for.
# regal ignore:prefer-set-or-object-rule
_new_parents := {title: parents |
	some resource in input.resources
	resource.change == "added"

	# OPA groups the inner comprehension by this variable, and runs it once.
	title := resource.title # regal ignore:comprehension-term-assignment
	parents := {other.parent | some other in input.resources; other.change == "added"; other.title == title}
}

_losses := {
	"CronJob": "", "DaemonSet": "", "Deployment": "", "DeploymentConfig": "", "Job": "", "Pod": "",
	"ReplicaSet": "", "ReplicationController": "", "Rollout": "", "StatefulSet": "",
	"PersistentVolume": ", which can delete its data",
	"PersistentVolumeClaim": ", which can delete its data",
	"CustomResourceDefinition": ", with every object of that kind",
	"Namespace": ", with everything in it",
	"Application": ", which can delete all that it deploys",
	"HelmRelease": ", which uninstalls its chart",
	"Kustomization": ", which can delete all that it deploys",
	"": ", and its kind is out of view",
}

_hook(resource) if {
	resource.kind in {"Job", "Pod"}
	resource.object.metadata.annotations["helm.sh/hook"]
}
