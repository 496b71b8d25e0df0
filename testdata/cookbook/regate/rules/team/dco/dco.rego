# METADATA
# title: Every commit is signed off by its author
# description: This is the Developer Certificate of Origin. Merges and Apps' commits are exempt.
# custom:
#   remedy: Run `git rebase --signoff` on the base, and push again.
package regate.rules.team.dco

hold contains sprintf("commit %s is not signed off by %s", [substring(commit.sha, 0, 7), commit.author_email]) if {
	some commit in input.commits
	not commit.merge
	not commit.author_bot
	not _signed_off(commit)
}

_signed_off(commit) if {
	some trailer in commit.trailers
	trailer.key == "signed-off-by"
	endswith(lower(trailer.value), lower(sprintf("<%s>", [commit.author_email])))
}
