# METADATA
# title: Labels follow the paths
# description: This is Mergify's `label` action. A warning with no remedy draws no comment.
package regate.rules.team.area_labels

import data.regate.lib

warn contains {"message": sprintf("it changes %s", [area]), "labels": [sprintf("area/%s", [area])]} if {
	some area in ["api", "web"]
	lib.touches([sprintf("/%s", [area])])
}
