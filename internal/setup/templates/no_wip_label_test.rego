package regate.rules.team.no_wip_label_test

import data.regate.rules.team.no_wip_label

test_the_label_holds if {
	no_wip_label.hold == {"it has the label wip"} with input.pr.labels as ["bug", "wip"]
}

test_other_labels_pass if {
	count(no_wip_label.hold) == 0 with input.pr.labels as ["bug"]
}
