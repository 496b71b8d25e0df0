# METADATA
# title: Facts as policy-bot saw them
# description: Helpers for the imported rules.
package imported.facts

import data.regate.lib

# The result of an approval rule that applies: approved, or pending with what it needs.
result(name, missing) := {"status": "approved", "rules": {name}} if count(missing) == 0

result(name, missing) := {
	"status": "pending",
	"needs": {sprintf(`"%s" needs %s`, [name, concat(" and ", missing)])},
} if {
	count(missing) > 0
}

# A result that requests reviewers while it is pending, unless the pull request is a draft.
requesting(reviewers, outcome) := object.union(outcome, {"reviewers": reviewers}) if not input.pr.draft

requesting(_, outcome) := outcome if input.pr.draft

# Pending if any result is. Skipped results drop out, unless there is no other.
all_of(results) := {
	"status": _first_status(["pending", "approved"], results),
	"rules": _gathered("rules", "approved", results),
	"needs": _gathered("needs", "pending", results),
	"reviewers": _gathered("reviewers", "pending", results),
}

# Approved if any result is. Skipped results drop out, unless there is no other.
any_of(results) := {
	"status": _first_status(["approved", "pending"], results),
	"rules": _gathered("rules", "approved", results),
	"needs": {concat("; or else ", [concat(", and ", r.needs) | some r in results; r.status == "pending"])},
	"reviewers": _gathered("reviewers", "pending", results),
}

_first_status(order, results) := found[0] if {
	present := {r.status | some r in results}
	found := array.concat([status | some status in order; status in present], ["skipped"])
}

_gathered(key, status, results) := {value |
	some r in results
	r.status == status
	some value in r[key]
}

# Every review in a state, also one that the reviewer has since followed with another.
reviews(state) := {vote |
	some review in input.review_history
	review.state == state
	vote := {
		"author": review.author, "body": review.body, "edited": review.edited,
		"at": review.submitted_at, "sha": review.sha,
	}
}

# The reviews in a state whose text matches any of the patterns.
reviews_matching(state, patterns) := {vote | some vote in reviews(state); matches(patterns, vote.body)}

# The comments that have any of the texts anywhere in them.
comments_with(texts) := {vote | some vote in _comments; some text in texts; contains(vote.body, text)}

# The comments that match any of the patterns.
comments_matching(patterns) := {vote | some vote in _comments; matches(patterns, vote.body)}

# A comment that someone else has edited is nobody's word.
_comments contains vote if {
	some comment in array.concat(input.comments, input.other_comments)
	comment.review_state in {"", "commented"}
	comment.posted_by == comment.author
	vote := {"author": comment.author, "body": comment.body, "edited": comment.edited, "at": comment.created_at}
}

# The comments that have any of the texts, for a disapproval.
objections_with(texts) := {vote | some vote in _objections; some text in texts; contains(vote.body, text)}

# The comments that match any of the patterns, for a disapproval.
objections_matching(patterns) := {vote | some vote in _objections; matches(patterns, vote.body)}

# An edit by someone else does not take a disapproval away: it is then the word of both.
_objections contains vote if {
	some comment in array.concat(input.comments, input.other_comments)
	comment.review_state in {"", "commented"}
	some login in {comment.posted_by, comment.author}
	vote := {"author": login, "body": comment.body, "at": comment.created_at}
}

# The description as its author's vote, if it matches any of the patterns. It may have been edited.
description_matching(patterns) := {vote |
	pr := input.pr
	matches(patterns, pr.body)
	vote := {"author": pr.author, "edited": true, "at": pr.created_at}
}

# Each person's last vote.
latest(votes) := {vote |
	some vote in votes
	vote.at == max({other.at | some other in votes; other.author == vote.author})
}

# Whether a vote came after the last of these commits was pushed. Only the head's push has
# a time that can be trusted, so for an earlier commit a review of it must show that.
saw(vote, _) if vote.at > input.pr.pushed_at

saw(_, commits) if count(commits) == 0

saw(vote, commits) if {
	some review in input.review_history
	review.submitted_at <= vote.at
	review.sha in _from_last(commits)
}

_from_last(commits) := {commit.sha | some commit in array.slice(all_commits, last, count(all_commits))} if {
	all_commits := input.commits
	last := max({i | some i, commit in all_commits; commit in commits})
}

# Who wrote or committed a commit. GitHub itself is left out, as is an address that no account has.
people(commit) := {commit.author, commit.committer} - {"", "web-flow"}

# The author, and whoever wrote or committed a commit.
contributors := {input.pr.author} | {login | some commit in input.commits; some login in people(commit)}

# Who wrote or committed any of these commits, other than the author.
other_contributors(commits) := {login |
	some commit in commits
	some login in people(commit)
	login != input.pr.author
}

# Whether the author wrote every commit, and committed it unless GitHub did.
author_is_only_contributor if {
	every commit in input.commits {
		commit.author == input.pr.author
		commit.committer in {input.pr.author, "web-flow"}
	}
}

# Whether someone who takes part in the pull request has one of these permissions.
has_permission(login, permissions) if {
	some permission in permissions
	[login, permission] in _permissions
}

_permissions contains [input.pr.author, input.pr.author_permission]

_permissions contains [item.author, item.permission] if {
	some items in [input.review_history, input.comments, input.other_comments]
	some item in items
}

_permissions contains [commit.author, commit.author_permission] if some commit in input.commits

_permissions contains [commit.committer, commit.committer_permission] if some commit in input.commits

# Whether GitHub has verified the signature of every commit.
all_signed if {
	every commit in input.commits {
		commit.signed
	}
}

# Whether every commit has a verified signature by one of these keys.
all_signed_with(key_ids) if {
	every commit in input.commits {
		commit.key_id in key_ids
	}
}

# The head branch's name, after OWNER: for a fork.
head := input.pr.head_ref if not input.pr.fork

head := concat(":", [split(input.pr.head_repository, "/")[0], input.pr.head_ref]) if input.pr.fork

# Whether any of the regular expressions matches anywhere in the text.
matches(patterns, text) if {
	some pattern in patterns
	regex.match(pattern, text)
}

# The changed paths that match any of the patterns. A rename changes both of its paths.
changed(patterns) := {path | some path in lib.paths; matches(patterns, path)}

# Whether some path changes, and every one matches one of the patterns.
only_changed(patterns) if {
	count(lib.paths) > 0
	changed(patterns) == lib.paths
}

# The new paths that match any of the patterns. A rename adds its new path.
added(patterns) := {file.path |
	some file in input.files
	file.status in {"added", "renamed"}
	matches(patterns, file.path)
}

# The paths that are gone and match any of the patterns. A rename deletes its old path.
deleted(patterns) := {path | some path in _deleted_paths; matches(patterns, path)}

_deleted_paths contains file.path if {
	some file in input.files
	file.status == "removed"
}

_deleted_paths contains file.old_path if {
	some file in input.files
	file.status == "renamed"
}

# The sum of additions, deletions or both over the files with these paths.
lines(kinds, paths) := sum([file[kind] | some file in input.files; file.path in paths; some kind in kinds])

# Whether a check or status has reported, and ended in one of these ways.
status_in(name, conclusions) if {
	_all_in([check | some check in input.checks; check.kind in {"check_run", "status"}; check.name == name], conclusions)
}

# Whether the workflow in a file has run, and ended in one of these ways for each event.
workflow_in(path, conclusions) if {
	_all_in([check | some check in input.checks; check.kind == "workflow_run"; check.workflow_path == path], conclusions)
}

_all_in(checks, conclusions) if {
	count(checks) > 0
	every check in checks {
		_conclusion(check) in conclusions
	}
}

_conclusion(check) := "pending" if check.state == "pending"

_conclusion(check) := check.conclusion if check.state != "pending"
