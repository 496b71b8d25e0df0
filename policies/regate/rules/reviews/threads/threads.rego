# METADATA
# title: Threads are resolved
# description: With reviews.threads, holds while a review thread is unresolved.
# custom:
#   remedy: Resolve them.
package regate.rules.reviews.threads

import data.regate.lib

hold contains sprintf("%s, in %s", [lib.plural(count(paths), "unresolved review thread"), lib.list({path | some path in paths})]) if {
	data.config.reviews.threads
	paths := [thread.path | some thread in input.threads; not thread.resolved]
	count(paths) > 0
}
