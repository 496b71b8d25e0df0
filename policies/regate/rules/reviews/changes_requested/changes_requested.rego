# METADATA
# title: No changes requested
# description: Holds while a writer's request for changes stands, also over later pushes.
# custom:
#   remedy: Have them approve it, or dismiss their review.
#   pending: true
package regate.rules.reviews.changes_requested

import data.regate.lib

hold contains sprintf("%s requested changes", [login]) if some login in _objectors

hold contains "GitHub reports a request for changes" if {
	input.pr.review_decision == "changes_requested"
	count(_objectors) == 0
}

_objectors contains review.author if {
	some review in input.reviews
	review.state == "changes_requested"
	_may_object(review)
}

_may_object(review) if lib.writer(review.permission)

_may_object(review) if lib.reviewer(review)
