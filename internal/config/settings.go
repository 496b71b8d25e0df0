// Package config reads regate's settings. [Settings] is their one description:
// the schema, the checks in [Settings.Apply] and the reference all follow from it.
package config

import (
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/text"
)

// Settings are the defaults with the repository's files laid over them.
// Policies see them at data.config.
type Settings struct {
	Version        version             `json:"version" jsonschema:"The version of the settings' format."`
	Extends        source              `json:"extends" jsonschema:"Settings and policies to start from, as OWNER/REPO[/path]@REF."`
	Deps           Deps                `json:"deps" jsonschema:"Dependency updates."`
	Checks         Checks              `json:"checks" jsonschema:"Check runs, statuses and workflow runs."`
	Reviews        Reviews             `json:"reviews" jsonschema:"Reviews."`
	Reports        Reports             `json:"reports" jsonschema:"Where linter results and rendered diffs come from."`
	Lint           Lint                `json:"lint" jsonschema:"Which linter findings hold."`
	Upstream       Upstream            `json:"upstream" jsonschema:"Updates that wait for another project."`
	Stop           Stop                `json:"stop" jsonschema:"The signs by which a person stops a merge."`
	ProtectedPaths []glob              `json:"protected_paths" jsonschema:"Paths whose change always needs an approval."`
	ReleaseNotes   bool                `json:"release_notes" jsonschema:"Require a release-note block in people's descriptions."`
	Merge          Merge               `json:"merge" jsonschema:"When and how regate merges."`
	Queue          Queue               `json:"queue" jsonschema:"The merge queue, which tests pull requests in batches."`
	Rules          Rules               `json:"rules" jsonschema:"Which rules are in force."`
	Waivers        Waivers             `json:"waivers" jsonschema:"Who may waive which rules."`
	Locked         []string            `json:"locked" jsonschema:"In shared settings: the keys, rule ids and GROUP.* that a repository which extends them can tighten, but not loosen."`
	Repositories   []repositoryPattern `json:"repositories,omitzero" jsonschema:"In the organisation's policy of regate serve: the repositories to gate even if they have no settings. * matches any text, a leading ! excludes, and the last match wins."`
	Custom         map[string]any      `json:"custom" jsonschema:"Free for your own rules, at data.config.custom."`

	places map[string]string // from a path such as rules.warn[0] to file:line
}

// Deps is the deps section.
type Deps struct {
	Bots            []login      `json:"bots" jsonschema:"The logins of the dependency bots to trust."`
	AutoMerge       []updateType `json:"auto_merge" jsonschema:"The types of update that need no review. A breaking update counts as major."`
	RequireSigned   bool         `json:"require_signed" jsonschema:"Require a verified signature on each of a bot's commits."`
	Packages        []Package    `json:"packages" jsonschema:"Exceptions to auto_merge. The last match wins."`
	FeatureReleases []glob       `json:"feature_releases" jsonschema:"The dependencies, beside the built-in ones such as Python, whose minor updates count as major."`
	FollowBot       bool         `json:"follow_bot" jsonschema:"Do not merge an update that the bot's own text says is not to merge by itself."`
	MinAge          Duration     `json:"min_age" jsonschema:"How old a release must be, such as 3d. 0s asks nothing about releases."`
	ReleasesURL     address      `json:"releases_url" jsonschema:"The deps.dev API. It is asked only for min_age, for licenses and for blockers that name a package."`
	Licenses        bool         `json:"licenses" jsonschema:"Look up the licences of new and updated dependencies, for your rules to read in input.releases."`
}

// Package is an entry of deps.packages.
type Package struct {
	Match     glob         `json:"match,omitzero" jsonschema:"The names that it is for; any if left out."`
	Ecosystem ecosystem    `json:"ecosystem,omitzero" jsonschema:"The ecosystem that it is for, such as npm; any if left out."`
	Scope     scope        `json:"scope,omitzero" jsonschema:"The dependencies that it is for; both if left out."`
	AutoMerge []updateType `json:"auto_merge" jsonschema:"The types of update that need no review."`
}

// Checks is the checks section.
type Checks struct {
	Required []glob   `json:"required" jsonschema:"Checks that must succeed, beside those that the branch requires. Skipped and neutral do not do."`
	Ignore   []glob   `json:"ignore" jsonschema:"Checks or workflows that do not count, unless they are required. A workflow is still waited for while an ignored job of it runs."`
	NotCI    []glob   `json:"not_ci" jsonschema:"Checks, workflows or Apps whose success is not CI, beside the built-in list of bots, AI reviews, CLAs and labellers. Their failure still holds."`
	Settle   Duration `json:"settle" jsonschema:"How long after a push to wait for checks to appear."`
}

// Reviews is the reviews section.
type Reviews struct {
	Required       count        `json:"required" jsonschema:"How many approvals allow a pull request."`
	Labels         []string     `json:"labels" jsonschema:"Labels that together count as approval, such as Prow's lgtm and approved."`
	Threads        bool         `json:"threads" jsonschema:"Hold while a review thread is unresolved."`
	Rules          []ReviewRule `json:"rules" jsonschema:"Approvals that a change to certain paths needs from certain people, even if it is a safe update."`
	Bots           []login      `json:"bots" jsonschema:"The Apps whose reviews count as a writer's."`
	Agents         Agents       `json:"agents" jsonschema:"Pull requests of coding agents, which are all Apps but those in deps.bots."`
	KeepOnSameDiff bool         `json:"keep_on_same_diff" jsonschema:"Keep approvals and the label automerge over an update-branch merge or a rebase that leaves the diff the same but for line numbers."`
	DismissStale   bool         `json:"dismiss_stale" jsonschema:"Dismiss on GitHub the approvals that are of an earlier change."`
}

// Reports is the reports section.
type Reports struct {
	Required    []glob  `json:"required" jsonschema:"Reports that must describe the head: a file's name, or a tool such as megalinter or flux-local."`
	Authors     []login `json:"authors" jsonschema:"The logins, beside Apps, whose comments can be reports."`
	Artifacts   []glob  `json:"artifacts" jsonschema:"The head's workflow artifacts whose files are reports."`
	Annotations []glob  `json:"annotations" jsonschema:"The check runs whose annotations are a report."`
}

// Lint is the lint section.
type Lint struct {
	Scope            lintScope `json:"scope" jsonschema:"Where a finding must be to count."`
	Severity         severity  `json:"severity" jsonschema:"The lowest severity that holds."`
	SecuritySeverity count     `json:"security_severity" jsonschema:"The lowest security-severity, out of 10, at which a SARIF result holds whatever its level. 0 turns that off."`
	IgnoreRules      []glob    `json:"ignore_rules" jsonschema:"Linters' rules whose findings do not count."`
	IgnorePaths      []glob    `json:"ignore_paths" jsonschema:"Paths whose findings do not count."`
}

// Upstream is the upstream section.
type Upstream struct {
	Close   bool      `json:"close" jsonschema:"Close a bot's breaking update while its blocker is unreleased, rather than hold it."`
	Blocked []Blocked `json:"blocked" jsonschema:"Blockers for updates yet to come."`
}

// Blocked is an entry of upstream.blocked.
type Blocked struct {
	Match     glob         `json:"match" jsonschema:"The names of the dependencies that wait."`
	Ecosystem ecosystem    `json:"ecosystem,omitzero" jsonschema:"Their ecosystem; any if left out."`
	Versions  versionRange `json:"versions,omitzero" jsonschema:"The new versions that wait, such as >=9; any if left out."`
	By        blocker      `json:"by" jsonschema:"What they wait for, as in /regate blocked-by."`
	Reason    string       `json:"reason,omitzero" jsonschema:"Why, for the people who read the finding."`
}

// Stop is the stop section.
type Stop struct {
	Labels []glob `json:"labels" jsonschema:"Labels that hold, beside do not merge and its like."`
	Titles []glob `json:"titles" jsonschema:"Whole titles that hold, such as *[experiment]*, beside those that say WIP or DO NOT MERGE."`
}

// Merge is the merge section.
type Merge struct {
	Auto          autoMode `json:"auto" jsonschema:"Which allowed pull requests regate merges itself: safe updates and those labelled automerge, all, or none."`
	Method        method   `json:"method" jsonschema:"How to merge. auto is the first that the repository allows of squash, merge and rebase."`
	Approve       bool     `json:"approve" jsonschema:"Approve a safe update, or whatever else an allow with auto covers, when GitHub's wish for a review is all that holds it."`
	CommitTitle   Template `json:"commit_title" jsonschema:"The merge commit's title; GitHub's own if empty."`
	CommitMessage Template `json:"commit_message" jsonschema:"The merge commit's body; GitHub's own if empty."`
	UpdateBranch  bool     `json:"update_branch" jsonschema:"Merge the base into a head that must be up to date and is not."`
	DeleteBranch  bool     `json:"delete_branch" jsonschema:"Delete the head branch after merging."`
	Timezone      timezone `json:"timezone" jsonschema:"The time zone of windows and freezes, such as Europe/Berlin."`
	Windows       []Window `json:"windows" jsonschema:"The times of the week when merging is allowed; always if empty."`
	Freezes       []Freeze `json:"freezes" jsonschema:"The periods when nothing may merge."`
}

// Window is an entry of merge.windows.
type Window struct {
	Days []weekday `json:"days,omitzero" jsonschema:"The days on which it opens; every day if left out."`
	From clock     `json:"from,omitzero" jsonschema:"When it opens, such as 09:00; midnight if left out."`
	To   clock     `json:"to,omitzero" jsonschema:"When it closes, on the next day if that is no later than from; midnight if left out."`
}

// Freeze is an entry of merge.freezes.
type Freeze struct {
	From   date   `json:"from" jsonschema:"Its first day, or its start as 2026-12-20T18:00."`
	To     date   `json:"to" jsonschema:"Its last day, or its end as 2027-01-04T08:00."`
	Reason string `json:"reason,omitzero" jsonschema:"Why, for the people who read the finding."`
}

// Queue is the queue section.
type Queue struct {
	Enabled      bool     `json:"enabled" jsonschema:"Queue the pull requests that regate would merge, and test them together first."`
	BatchSize    size     `json:"batch_size" jsonschema:"The most pull requests in one CI run."`
	Retries      count    `json:"retries" jsonschema:"How many more runs a pull request, or the base, gets after it has failed alone."`
	Timeout      Duration `json:"timeout" jsonschema:"How long a batch's checks may take before it counts as failed."`
	StartTimeout Duration `json:"start_timeout" jsonschema:"How long to wait for a batch's checks to start before pausing the queue."`
	HeadOnly     []glob   `json:"head_only" jsonschema:"Checks that run only on pull requests, and so do not count for a batch even if they are required."`
}

// Rules is the rules section.
type Rules struct {
	Disable []string `json:"disable" jsonschema:"The ids of rules to turn off. GROUP.* stands for a whole group."`
	Warn    []string `json:"warn" jsonschema:"The ids of rules to report without enforcing them."`
}

// Place returns the file and line that set a path such as rules.warn[0].
func (s *Settings) Place(path string) string {
	return s.places[path]
}

// InputOptions returns what building an Input needs to know.
func (s *Settings) InputOptions() inputs.Options {
	return inputs.Options{
		Bots:          Strings(s.Deps.Bots),
		ReportAuthors: Strings(s.Reports.Authors),
		NeedThreads:   s.Reviews.Threads,
		Blocked:       s.Upstream.packages(),
		Groups:        s.teams(),
	}
}

// Strings returns a list of settings as plain strings.
func Strings[S ~string](values []S) []string {
	plain := make([]string, len(values))
	for i, value := range values {
		plain[i] = string(value)
	}
	return plain
}

// TrustsBot reports whether deps.bots has the login.
func (s *Settings) TrustsBot(name string) bool {
	return text.ContainsFold(s.Deps.Bots, name)
}
