# METADATA
# title: Facts as Mergify saw them
# description: Helpers for the imported rules.
package imported.facts

import data.regate.lib

# The writers and Apps whose standing review is an approval, also of an earlier commit.
approvers := _reviewers("approved")

# The approvers who saw this change, and have not been asked to review again.
current_approvers contains review.author if {
	some review in input.reviews
	review.author in approvers
	lib.saw_change(review)
	not review.author in input.pr.requested_reviewers
}

# The writers and Apps whose standing review is a request for changes.
change_requesters := _reviewers("changes_requested")

# The writers and Apps whose standing review was dismissed.
dismissed_reviewers := _reviewers("dismissed")

# The writers and Apps who have left a review that only comments.
commenting_reviewers contains review.author if {
	some review in input.review_history
	review.state == "commented"
	_counts(review)
}

_reviewers(state) := {review.author | some review in input.reviews; review.state == state; _counts(review)}

_counts(review) if lib.writer(review.permission)

_counts(review) if review.bot

# The names of the checks and statuses that have succeeded. Of two with one name, both must have.
passed_checks := checks_in({"success"}) - checks_in({"failure", "pending", "neutral", "skipped"})

# The names of the checks and statuses that have succeeded or are neutral.
passed_or_neutral_checks := checks_in({"success", "neutral"}) - checks_in({"failure", "pending", "skipped"})

# The names of the checks and statuses that have failed, were cancelled or timed out.
failed_checks := checks_in({"failure"})

# The names of the checks and statuses that have not finished.
pending_checks := checks_in({"pending"})

# The names of the checks and statuses in any of these states.
checks_in(states) := {check.name | some check in _checks; check.state in states}

# The names of the checks with one of GitHub's conclusions, such as timed_out.
checks_ended(conclusion) := {check.name | some check in _checks; check.conclusion == conclusion}

# The names of the checks that an App has reported.
checks_by(app) := {check.name | some check in _checks; check.app == app}

_checks contains check if {
	some check in input.checks
	check.kind in {"check_run", "status"}
}

# The paths of the files that are added, modified or removed.
files_with(status) := {file.path | some file in input.files; file.status == status}

# One field of each commit, such as its message.
of_commits(field) := [commit[field] | some commit in input.commits]

# The messages of the commits that have no verified signature.
unverified_commits := [commit.message | some commit in input.commits; not commit.signed]

# The merge commits of the pull request.
merge_commits := [commit.sha | some commit in input.commits; commit.merge]

# The review threads that are resolved, or that are not.
threads(resolved) := [thread | some thread in input.threads; thread.resolved == resolved]

# The description without its HTML comments.
body := regex.replace(input.pr.body, `(?s)<!--.*?-->`, "")

# The repository's name without its owner.
repository_name := split(input.repository, "/")[1]

# The names of the dependencies that Dependabot updates.
dependabot_names contains update.name if {
	some update in _dependabot_updates
	update.announced
}

# The size of Dependabot's largest update, as a set of one. Any other kind, or none that was read, counts as major.
dependabot_update_types contains sprintf("version-update:semver-%s", [largest]) if {
	largest := min({_size(update) | some update in _dependabot_updates})
}

dependabot_update_types contains "version-update:semver-major" if {
	input.pr.author == "dependabot[bot]"
	count(input.updates) == 0
}

# The same, but major only if an update is known to be.
dependabot_known_update_types contains size if {
	some size in dependabot_update_types
	size != "version-update:semver-major"
}

dependabot_known_update_types contains "version-update:semver-major" if {
	some update in _dependabot_updates
	update.type == "major"
}

_size(update) := update.type if update.type in {"minor", "patch"}

_size(update) := "major" if not update.type in {"minor", "patch"}

# The scope of Dependabot's updates, in its words. Unless all are for development, they may be direct or indirect.
dependabot_scopes contains "direct:development" if _only_development

dependabot_scopes contains scope if {
	input.pr.author == "dependabot[bot]"
	not _only_development
	some scope in ["direct:production", "indirect"]
}

_only_development if {update.scope | some update in _dependabot_updates} == {"development"}

_dependabot_updates contains update if {
	input.pr.author == "dependabot[bot]"
	some update in input.updates
}

# Whether the regular expression matches any of the texts.
any_match(pattern, texts) if {
	some text in texts
	regex.match(pattern, text)
}

# Whether the regular expression matches every one of the texts.
all_match(pattern, texts) if {
	every text in texts {
		regex.match(pattern, text)
	}
}

# Whether one of the texts matches the first regular expression and not the second.
any_match_except(pattern, exception, texts) if {
	some text in texts
	regex.match(pattern, text)
	not regex.match(exception, text)
}

# Whether the pattern matches with one number for every <A> and one for every <B>.
# It stands in for a back-reference, as in "from 1.2 to 1.3".
matches_same_numbers(pattern, text) if {
	found := {number | some number in regex.find_n(`\d+`, text, 50)}
	some a in found
	some b in found
	regex.match(strings.replace_n({"<A>": a, "<B>": b}, pattern), text)
}

# Whether any of the logins is in the team, or is the team itself.
any_member(logins, team) if {
	some login in logins
	lib.member(login, team)
}

any_member(logins, team) if lower(team) in {lower(name) | some name in logins}

# Whether the team is requested, or a person who may be in it: regate does not read their teams.
may_be_requested(team) if any_member(input.pr.requested_reviewers, team)

may_be_requested(_) if {
	some name in input.pr.requested_reviewers
	not contains(name, "/")
}

# Whether it is one of these days and between two times of day, both included, in a time zone.
within(days, from, to, zone) if {
	now := [time.parse_rfc3339_ns(input.now), zone]
	time.weekday(now) in days
	[hour, minute, _] := time.clock(now)
	clock := sprintf("%02d:%02d", [hour, minute])
	clock >= from
	clock <= to
}

# The age of each commit, in seconds.
commit_ages := [lib.age(commit.committed_at) | some commit in input.commits]
