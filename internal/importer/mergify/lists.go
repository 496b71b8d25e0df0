package mergify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/draft"
)

// list is an attribute that is several texts.
type list struct {
	noun, term string
	// field is the Input's list that it comes from. If that holds objects, key has
	// the text, and fixed what else an object needs in order to be in this list.
	field, key string
	fixed      draft.Object
	// logins is set if a value can be a team.
	logins bool
	// note says how it differs from Mergify's.
	note string
}

func reviews(noun, term, field, state string) list {
	return list{noun: noun, term: term, field: field, key: "author", logins: true, fixed: draft.Object{"state": state, "permission": "write", "current": true}}
}

func checks(noun, term, state string) list {
	return list{noun: noun + " checks", term: term, field: "checks", key: "name", fixed: draft.Object{"kind": "check_run", "state": state}}
}

func files(status string) list {
	return list{noun: status + " files", term: fmt.Sprintf("facts.files_with(%q)", status), field: "files", key: "path", fixed: draft.Object{"status": status}}
}

func commits(noun, key string) list {
	return list{noun: noun, term: fmt.Sprintf("facts.of_commits(%q)", key), field: "commits", key: key}
}

func threads(noun string, resolved bool) list {
	return list{noun: noun, term: fmt.Sprintf("facts.threads(%t)", resolved), field: "threads", fixed: draft.Object{"resolved": resolved}}
}

var lists = map[string]list{
	"label":            {noun: "labels", term: "input.pr.labels", field: "pr.labels"},
	"assignee":         {noun: "assignees", term: "input.pr.assignees", field: "pr.assignees", logins: true},
	"review-requested": {noun: "requested reviewers", term: "input.pr.requested_reviewers", field: "pr.requested_reviewers", logins: true},

	"approved-reviews-by":          reviews("approvers", "facts.approvers", "reviews", "approved"),
	"changes-requested-reviews-by": reviews("change requesters", "facts.change_requesters", "reviews", "changes_requested"),
	"dismissed-reviews-by":         reviews("dismissed reviewers", "facts.dismissed_reviewers", "reviews", "dismissed"),
	"commented-reviews-by":         reviews("commenting reviewers", "facts.commenting_reviewers", "review_history", "commented"),
	"review-threads-resolved":      threads("resolved threads", true),
	"review-threads-unresolved":    threads("unresolved threads", false),

	"check":                    checks("reported", `facts.checks_in({"success", "failure", "pending", "neutral", "skipped"})`, "success"),
	"check-success":            checks("passed", "facts.passed_checks", "success"),
	"check-success-or-neutral": checks("passed or neutral", "facts.passed_or_neutral_checks", "success"),
	"check-failure":            checks("failed", "facts.failed_checks", "failure"),
	"check-pending":            checks("pending", "facts.pending_checks", "pending"),
	"check-neutral":            checks("neutral", `facts.checks_in({"neutral"})`, "neutral"),
	"check-skipped":            checks("skipped", `facts.checks_in({"skipped"})`, "skipped"),
	"check-cancelled":          checks("cancelled", `facts.checks_ended("cancelled")`, "failure").with("conclusion", "cancelled"),
	"check-timed-out":          checks("timed out", `facts.checks_ended("timed_out")`, "failure").with("conclusion", "timed_out"),
	"check-stale":              checks("stale", `facts.checks_ended("stale")`, "failure").with("conclusion", "stale"),

	"files":          {noun: "files", term: "lib.paths", field: "files", key: "path"},
	"added-files":    files("added"),
	"modified-files": files("modified"),
	"removed-files":  files("removed"),

	"commits":                    commits("commits", "message"),
	"commits[*].commit_message":  commits("commit messages", "message"),
	"commits[*].email_author":    commits("authors' addresses", "author_email"),
	"commits[*].email_committer": commits("committers' addresses", "committer_email"),
	"commits-unverified":         {noun: "unverified commits", term: "facts.unverified_commits", field: "commits", key: "message", fixed: draft.Object{"signed": false}},

	"dependabot-dependency-name": {noun: "dependencies", term: "facts.dependabot_names", field: "updates", key: "name", fixed: draft.Object{"announced": true}},
	"dependabot-dependency-type": {noun: "dependency types", term: "facts.dependabot_scopes", field: "updates", key: "scope", note: "a group of updates is for development only if all of them are"},
	"dependabot-update-type":     {noun: "update types", term: "facts.dependabot_update_types", field: "updates", key: "type", note: "a group of updates has the type of its largest"},
}

func (l list) with(key string, value any) list {
	l.fixed = maps.Clone(l.fixed)
	l.fixed[key] = value
	return l
}

// value returns an item's text, and whether the item is in this list.
func (l list) value(item any) (string, bool) {
	object, ok := item.(draft.Object)
	if !ok {
		return item.(string), true
	}
	text, _ := object[l.key].(string)
	switch l.key {
	case "type":
		text = updatePrefix + text
	case "scope":
		text = directPrefix + text
	}
	for key, value := range l.fixed {
		ok = ok && object[key] == value
	}
	return text, ok
}

// These stand before an update's type and scope in Dependabot's words.
const (
	updatePrefix = "version-update:semver-"
	directPrefix = "direct:"
)

func (l list) add(e *draft.Example, value string) {
	if l.key == "" && l.fixed == nil {
		e.Add(l.field, value)
		return
	}
	object := draft.Object{cmp.Or(l.key, "path"): value}
	maps.Copy(object, l.fixed)
	if l.field == "updates" {
		e.Set("pr.author", "dependabot[bot]")
		if l.key == "type" && len(value) > len(updatePrefix) {
			object["type"] = value[len(updatePrefix):]
		} else if l.key == "scope" {
			object["scope"] = strings.TrimPrefix(value, directPrefix)
		}
	}
	e.Remove(l.field, func(item any) bool { return l.key != "" && item.(draft.Object)[l.key] == value })
	e.Add(l.field, object)
}

// arrange gives a test's list an item that matches, or none.
func (l list) arrange(e *draft.Example, want bool, matches func(string) bool, samples ...string) {
	matching := func(item any) bool {
		value, in := l.value(item)
		return in && matches(value)
	}
	if !want {
		e.Remove(l.field, matching)
	} else if i := slices.IndexFunc(samples, matches); i >= 0 && !slices.ContainsFunc(e.List(l.field), matching) {
		l.add(e, samples[i])
	}
}

// resize gives a test's list n items, and keeps the newest.
func (l list) resize(e *draft.Example, n int) {
	const most = 60 // a test with more is of no use
	in := func(item any) bool {
		_, in := l.value(item)
		return in
	}
	have := 0
	for _, item := range e.List(l.field) {
		if in(item) {
			have++
		}
	}
	for i := have; i < min(n, most); i++ {
		l.add(e, fmt.Sprint("other", i+1))
	}
	e.Remove(l.field, func(item any) bool {
		if !in(item) || have <= n {
			return false
		}
		have--
		return true
	})
}
