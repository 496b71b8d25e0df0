package regate.lib.deps

# METADATA
# description: |
#   Whether it is a trusted bot's pull request from the same repository, with only
#   the bot's own commits and update-branch merges, a diff that its updates explain,
#   and no notice of an install script.
verified if {
	input.pr.trusted_bot
	input.pr.fork == false
	input.unexplained == []
	{fact.what | some fact in input.unknown} & {"commits", "files", "updates"} == set()
	count(foreign_commits) == 0
	count(new_scripts) == 0
	some commit in input.commits
	_own(commit)
}

# METADATA
# description: The commits that are neither provably the author's own, nor GitHub's update-branch merges.
foreign_commits contains commit if {
	some commit in input.commits
	not commit.update_branch
	not _own(commit)
}

# METADATA
# description: |
#   The install scripts that the bot says are new or changed, by the update. A package's
#   prepare script does not run when it is installed from a registry, and is left out.
new_scripts[describe(update)] contains name if {
	some update in input.updates
	some name in update.install_scripts
	name != "prepare"
}

# A signature vouches only for the committer, so that must be the bot, or GitHub on its behalf.
_own(commit) if {
	lower(commit.author) == lower(input.pr.author)
	lower(commit.committer) in {lower(input.pr.author), "web-flow"}
	_signed_enough(commit)
}

_signed_enough(commit) if commit.signed

_signed_enough(_) if data.config.deps.require_signed == false
