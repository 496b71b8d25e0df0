# METADATA
# title: A bot's pull request is only what it claims
# description: |
#   Holds, until approved, a trusted bot's pull request with a fork head, a
#   foreign or unsigned commit, a diff that its updates do not explain, or
#   Dependabot's notice of a new install script.
# custom:
#   remedy: Read the commits and the diff yourself, and approve the pull request.
#   pending: true
package regate.rules.deps.unverified

import data.regate.lib
import data.regate.lib.deps

hold contains "its head is in a fork, where others can push" if {
	_unreviewed
	input.pr.fork
}

hold contains _commit_finding(commit) if {
	_unreviewed
	some commit in deps.foreign_commits
}

hold contains {"message": sprintf("%s: %s", [_place(change), change.why]), "file": change.path, "line": change.line} if {
	_unreviewed
	some change in array.slice(input.unexplained, 0, _most)
}

hold contains sprintf("no update explains %s either", [lib.plural(count(input.unexplained) - _most, "further change")]) if {
	_unreviewed
	count(input.unexplained) > _most
}

hold contains {
	"message": sprintf("%s adds or changes an install script: %s", [update, lib.list(names)]),
	"remedy": "Read the script in the published package, and approve the pull request.",
} if {
	_unreviewed
	some update, names in deps.new_scripts
}

_most := 10

_unreviewed if {
	input.pr.trusted_bot
	not lib.approved
}

_place(change) := change.path if change.line == 0

else := sprintf("%s:%d", [change.path, change.line])

_commit_finding(commit) := sprintf("commit %s is by %s, not %s", [_id(commit), _who(commit.author), input.pr.author]) if {
	lower(commit.author) != lower(input.pr.author)
}

else := sprintf("commit %s names %s as its author, but %s committed it", [_id(commit), commit.author, _who(commit.committer)]) if {
	not lower(commit.committer) in {lower(input.pr.author), "web-flow"}
}

else := {
	"message": sprintf("commit %s is not signed, so anyone can have made it", [_id(commit)]),
	"remedy": "Approve the pull request. From now on have the bot sign its commits, or set deps.require_signed to false.",
}

_id(commit) := substring(commit.sha, 0, 7)

_who(login) := login if login != ""

else := "an address with no account"
