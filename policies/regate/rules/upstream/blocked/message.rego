package regate.rules.upstream.blocked

import data.regate.lib

_message(blocker) := sprintf("waits for %s, which %s (%s%s)%s%s", [
	blocker.target, _progress(blocker),
	_origin(blocker), _reason(blocker), _edit(blocker), _history(blocker),
])

_progress(blocker) := "is not released yet" if {
	blocker.state == "open"
	blocker.kind != "issue"
} else := sprintf("is released in %s, but the update of %s stops short of that", [blocker.released_in, lib.list(blocker.behind)]) if {
	blocker.state == "unadopted"
} else := object.get(_states, blocker.state, "could not be looked up")

_states := {
	"open": "is still open",
	"released": "is released",
	"merged": "is merged but in no stable release yet",
	"closed": "was closed without being merged or linked to a fix",
}

_origin(blocker) := sprintf("upstream.blocked lists %s", [lib.list(blocker.updates)]) if {
	blocker.source == "settings"
} else := sprintf("%s said so on %s", [blocker.by, substring(blocker.since, 0, 10)]) if {
	blocker.by != ""
} else := "declared earlier"

_reason(blocker) := concat("", [": ", trim_suffix(blocker.reason, ".")]) if blocker.reason != ""

else := ""

_history(blocker) := sprintf("; parked, since #%d was closed for the same update", [blocker.earlier_close]) if _parked(blocker)

else := ""

_edit(blocker) := sprintf("; %s has edited that comment", [blocker.edited_by]) if _edited(blocker)

else := ""
