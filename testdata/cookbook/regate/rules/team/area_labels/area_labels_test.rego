package regate.rules.team.area_labels_test

import data.regate.rules.team.area_labels

test_each_area_gets_its_label if {
	area_labels.warn == {{"message": "it changes web", "labels": ["area/web"]}} with input as {"files": [{"path": "web/api/a.ts"}]}
}
