package regate.lib

# METADATA
# description: Whether a coding agent opened it, which is any App that is in neither deps.bots nor reviews.agents.except.
by_agent if {
	input.pr.author_bot
	not lower(input.pr.author) in _other_apps
}

# METADATA
# description: |
#   Whoever set a coding agent to work, in lower case: the assignees of its pull
#   request, those whom it once assigned, and the co-authors of its commits.
# scope: document
agent_operators contains lower(login) if {
	by_agent
	some login in input.pr.assignees
}

# Taking oneself off the assignees changes nothing. Copilot has this second login.
agent_operators contains lower(event.subject) if {
	by_agent
	some event in input.events
	event.event == "assigned"
	event.by in {input.pr.author, "Copilot"}
}

agent_operators contains lower(login) if {
	some commit in input.commits
	some login in commit.co_authors
	_agent_wrote(commit)
}

# A person's commit with a co-author is most often a reviewer's suggestion.
_agent_wrote(commit) if {
	commit.author_bot
	not lower(commit.author) in _other_apps
}

_agent_wrote(commit) if {
	by_agent
	lower(commit.author) in {"", lower(input.pr.author)}
}

_other_apps contains lower(login) if some login in array.concat(data.config.deps.bots, data.config.reviews.agents.except)
