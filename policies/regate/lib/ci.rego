package regate.lib

# METADATA
# description: |
#   The checks that count and are CI. Left out are those that pass without testing anything: a bot's own
#   status, an AI review, a CLA, a labeller and the like, and those in checks.not_ci. checks.required brings one back.
ci_checks contains check if {
	some check in checks
	_is_ci(check)
	not _summarises_other_jobs(check)
}

_is_ci(check) if not _proves_nothing(check)

_is_ci(check) if check in _required_by_settings

# A workflow's run is CI only through its jobs, where it has any.
_summarises_other_jobs(run) if {
	run.kind == "workflow_run"
	[run.workflow, run.event] in _job_workflows
	not [run.workflow, run.event] in _ci_workflows
}

_job_workflows contains [job.workflow, job.event] if {
	some job in input.checks
	job.kind == "check_run"
}

_ci_workflows contains [job.workflow, job.event] if {
	some job in checks
	job.kind == "check_run"
	job.state != "skipped"
	_is_ci(job)
}

_proves_nothing(check) if {
	# GitHub names a reusable workflow's job "caller / job".
	some name in {check.name, check.workflow, regex.replace(check.name, `^.* / (label)$`, "$1")}
	_is_not_ci_name(name)
}

_proves_nothing(check) if regex.match(_not_ci_apps, lower(check.app))

_proves_nothing(check) if check in _not_ci_by_settings

# A bot does not vouch for its own update. These two accounts also run real tests.
_proves_nothing(check) if {
	input.pr.trusted_bot
	bot := trim_suffix(lower(input.pr.author), "[bot]")
	bot == trim_suffix(lower(check.app), "[bot]")
	not bot in {"github-actions", "pre-commit-ci"}
}

_not_ci_by_settings contains check if {
	some i in _positions(data.config.checks.not_ci, ["name", "workflow", "app"])
	check := input.checks[i]
}

_is_not_ci_name(name) if regex.match(_not_ci_names, trim_space(regex.replace(lower(name), `[^a-z0-9/]+`, " ")))

# Each is a whole name, in lower case, with one space for each run of punctuation other than a slash.
_not_ci_names := sprintf(`^(?:%s)$`, [concat("|", [
	# Dependency bots and merge bots.
	`renovate/.*|dependabot|.*\bauto ?(?:merge|approve|assign)\b.*|mergify\b.*|kodiakhq\b.*|policy bot\b.*|tide`,
	`(?:dependabot|fetch) metadata|mergeable|graphite / .*|pullapprove\d?|code review/reviewable|gitstream\b.*`,
	# AI reviews.
	`.*\b(?:copilot|claude|gemini|codex|cursor|devin|seer|gpt|llm|ai)\b.*\breview(?:er|s)?`,
	`(?:coderabbit(?:ai)?|greptile|sourcery|qodo|codeant|ellipsis|korbit|cubic|(?:cursor )?bugbot|gemini code assist|pr agent)\b.*`,
	`claude(?: code)?|copilot|amazon q developer`,
	# Agreements and sign-offs.
	`.*\b(?:cla|easycla|cla ?(?:assistant|bot|check)|dco|contributor licen[cs]e agreement)\b.*`,
	`eclipsefdn/eca|(?:check )?sign(?:ed)? ?off(?: by)?(?: check)?`,
	# Labellers, greeters and checks of the description.
	`.*\b(?:auto ?)?labell?(?:er|ing)\b.*|triage|greetings?|welcome|wip|task list completed|(?:update )?release draft(?:er)?`,
	`(?:(?:add|apply|auto|check|enforce|require|required|size|sync|verify|pr|pull request) ?)*labels?(?: (?:check|checker|size|prs?|pull requests?))*`,
	`(?:pr )?size/(?:x*[sl]|m)|stale|(?:assign|add|request) (?:author|assignees?|reviewers?)|add to project|commitlint|conventional commits?(?: check)?`,
	`semantic (?:pr|pull request)\b.*|.*\b(?:pr|pull request) title\b.*`,
	# Scans for secrets and advisories, and a preview site's side notes.
	`dependency review|gitleaks|trufflehog`,
	`gitguardian\b.*|socket security\b.*|(?:security|licen[cs]e)/snyk\b.*|vercel preview comments|(?:header rules|redirect rules|pages changed) .*`,
])])

_not_ci_apps := sprintf(`^(?:%s)(?:\[bot\])?$`, [concat("|", [
	`renovate|dependabot|mergify|kodiakhq`,
	`copilot-pull-request-reviewer|coderabbitai|cursor|gemini-code-assist|greptile-apps|sourcery-ai|qodo-[a-z-]+|ellipsis-dev|cubic-dev-ai`,
	`cla-assistant|cla-bot|google-cla|linux-foundation-easycla|dco|dco-2|wip|semantic-prs|gitguardian|socket-security`,
])])
