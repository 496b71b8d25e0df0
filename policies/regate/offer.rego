package regate

import data.regate.effects

# The grammar misses many ways to say that an update waits, so a link is answered with the command.
# It is a note and no rule, because only the verdict shows that the update is held.
_notes contains {
	"rule": "upstream.blocked",
	"effect": "warn",
	"message": sprintf("a comment links to %s, and declares no blocker", [concat(", ", targets)]),
	"url": links[0].url,
	"remedy": sprintf("If this update waits for that, comment %s.", [concat(" or ", commands)]),
} if {
	input.pr.trusted_bot
	count(input.upstream_links) > 0
	_verdict == "hold"
	effects.mode("upstream", "blocked") != "off"
	links := array.slice(input.upstream_links, 0, 5)
	targets := [link.target | some link in links]
	commands := [sprintf("`/regate blocked-by %s`", [target]) | some target in targets]
}
