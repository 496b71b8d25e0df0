# METADATA
# title: Nothing upstream blocks it
# description: |
#   Closes a trusted bot's verified, breaking update while a blocker is confirmed
#   as unreleased. Holds any other pull request with a standing blocker, and parks
#   an update that was closed before. Holds on a malformed command, and
#   warns of a sentence that says the change waits but names no other repository.
#   On a bot's held update, it offers the command for a writer's link to another repository.
# custom:
#   remedy: Wait for it, or comment `/regate unblock` to go on without it.
#   pending: true
package regate.rules.upstream.blocked

import data.regate.lib
import data.regate.lib.deps

close contains object.union(_finding(blocker), {"remedy": _after_close}) if {
	some blocker in _standing
	_closes(blocker)
}

hold contains object.union_n([_finding(blocker), _needs_a_person(blocker), _parking(blocker)]) if {
	some blocker in _standing
	not _closes(blocker)
}

hold contains {
	"message": sprintf("`%s` cannot be followed: %s", [replace(attempt.text, "`", ""), attempt.problem]),
	"url": attempt.url,
	"remedy": "Write it again with a valid target, or comment `/regate unblock` to withdraw it.",
	"pending": false,
} if {
	some attempt in input.unclear_blockers
	attempt.source != "prose"
}

warn contains {
	"message": sprintf("%s seems to say that this waits, but %s: %s", [attempt.by, _lack(attempt), attempt.text]),
	"url": attempt.url,
	"remedy": sprintf("To hold it until then, comment `/regate blocked-by %s`.", [_suggestion(attempt)]),
} if {
	some attempt in input.unclear_blockers
	attempt.source == "prose"
	not _has_offer(attempt)
}

# The decision offers the command for the links of the same comment.
_has_offer(attempt) if {
	input.pr.trusted_bot
	attempt.problem == ""
	attempt.url in _linking_comments
}

_linking_comments contains link.url if some link in input.upstream_links

_finding(blocker) := {"message": _message(blocker), "url": blocker.url, "blocker": blocker.target}

_standing contains blocker if {
	some blocker in input.blockers
	not _cleared(blocker)
}

# The editor may have put a target that is released in the place of one that is not.
_standing contains blocker if {
	some blocker in input.blockers
	_edited(blocker)
}

_edited(blocker) if blocker.edited_by != ""

_cleared(blocker) if blocker.state == "released"

_cleared(blocker) if [blocker.same_repository, blocker.kind, blocker.state] == [true, "issue", "merged"]

_closes(blocker) if {
	data.config.upstream.close
	not _edited(blocker)
	blocker.state in {"open", "merged"}
	blocker.same_repository == false

	# The bot would only open it a third time.
	blocker.earlier_close == 0

	deps.verified
	count(_breaking) > 0
	_concerns_breaking(blocker)
}

_breaking contains update.name if some update in deps.breaking

_concerns_breaking(blocker) if blocker.updates == []

_concerns_breaking(blocker) if {
	some name in blocker.updates
	name in _breaking
}

# The decision keeps a reopened pull request open, and one with unknown facts.
default _after_close := "Wait for the release, or comment `/regate unblock` to go on without it."

_after_close := concat(" ", [
	"regate will bring this update back when the release is out.",
	"To have it back now, comment `/regate unblock`. To drop it, remove the label `regate/blocked`.",
]) if {
	input.pr.reopened_by == ""
	input.unknown == []
}

_needs_a_person(blocker) := {
	"remedy": sprintf("Comment `/regate unblock` to lift it, or `/regate blocked-by %s` to confirm it.", [blocker.target]),
	"pending": false,
} if {
	_edited(blocker)
} else := {
	"remedy": "If it is fixed all the same, comment `/regate unblock`. If something else took its place, add `/regate blocked-by TARGET`.",
	"pending": false,
} if {
	blocker.state == "closed"
} else := {"remedy": sprintf("Update %s to %s or later in this pull request.", [lib.list(blocker.behind), blocker.released_in])} if {
	blocker.state == "unadopted"
} else := {"remedy": "regate looks again on its next run. If the target is wrong or private, comment `/regate unblock`."} if {
	blocker.state == "unknown"
} else := {"remedy": sprintf("Wait, or comment `/regate unblock`: here, or on #%d to free later ones too.", [blocker.earlier_close])} if {
	blocker.earlier_close > 0
	blocker.source == "inherited"
} else := {}

_parking(blocker) := {"labels": ["stop-updating"]} if _parked(blocker)

# Left closed, these would wait for ever.
else := {"reopen": true} if blocker.state in {"closed", "unadopted"}

else := {"reopen": true} if _cleared(blocker)

else := {}

# To adopt the release, the bot has to update the branch.
_parked(blocker) if {
	blocker.earlier_close > 0
	blocker.state != "unadopted"
}

_suggestion(attempt) := attempt.target if attempt.target != ""

else := "OWNER/REPO#N"

_lack(attempt) := attempt.problem if attempt.problem != ""

else := "links to nothing in another repository"
