package githubtest

import (
	"cmp"
	"net/http"
	"slices"
)

// This file serves who may do what: branch rules and permissions.

func (c *call) listRules() reply {
	if c.repo.settings.FreePlan {
		return refuse(http.StatusForbidden, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
	}
	rules, protected := c.repo.rules[c.params["branch"]]
	var list []object
	add := func(applies bool, kind string, parameters object) {
		if applies && protected && !rules.Classic {
			rule := object{"type": kind, "ruleset_source_type": "Repository", "ruleset_source": c.repo.name.String(), "ruleset_id": 1}
			if parameters != nil {
				rule["parameters"] = parameters
			}
			list = append(list, rule)
		}
	}
	add(true, "deletion", nil)
	add(true, "non_fast_forward", nil)
	add(rules.LinearHistory, "required_linear_history", nil)
	add(rules.RequiredChecks != nil || rules.UpToDate, "required_status_checks", object{
		"required_status_checks":               each(rules.RequiredChecks, func(name string) object { return object{"context": name} }),
		"strict_required_status_checks_policy": rules.UpToDate,
	})
	methods := rules.Methods
	if methods == nil {
		methods = []string{"merge", "squash", "rebase"}
	}
	add(rules.Reviews > 0 || rules.Methods != nil || rules.TeamReviews != nil, "pull_request", object{
		"required_reviewers": each(rules.TeamReviews, func(t TeamReview) object {
			return object{"file_patterns": []string{t.Pattern}, "minimum_approvals": 1, "reviewer": object{"id": userID(t.Team), "type": "Team"}}
		}),
		"required_approving_review_count": rules.Reviews, "dismiss_stale_reviews_on_push": rules.DismissStale, "allowed_merge_methods": methods,
		"require_code_owner_review": false, "require_last_push_approval": false, "required_review_thread_resolution": false,
	})
	add(rules.MergeQueue, "merge_queue", object{
		"check_response_timeout_minutes": 60, "grouping_strategy": "ALLGREEN", "merge_method": "SQUASH",
		"max_entries_to_build": 5, "max_entries_to_merge": 5, "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 5,
	})
	return reply{http.StatusOK, paginate(c, list, func(rule object) object { return rule })}
}

// getBranch shows the required checks of classic protection, and nothing of rulesets.
func (c *call) getBranch() reply {
	name := c.params["branch"]
	tip := c.repo.git.commits[c.repo.tip(name)]
	if tip == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	rules, protected := c.repo.rules[name]
	contexts := []string{}
	if rules.Classic {
		contexts = append(contexts, rules.RequiredChecks...)
	}
	checks := each(contexts, func(name string) object { return object{"context": name, "app_id": nil} })
	return reply{http.StatusOK, object{
		"name": name, "commit": commitJSON(tip), "protected": protected, "protection_url": webURL, "_links": object{"html": webURL, "self": webURL},
		"protection": object{"enabled": rules.Classic, "required_status_checks": object{"contexts": contexts, "checks": checks}},
	}}
}

func (c *call) getProtection() reply {
	rules := c.repo.rules[c.params["branch"]]
	if !rules.Classic {
		return refuse(http.StatusNotFound, "Branch not protected")
	}
	contexts := append([]string{}, rules.RequiredChecks...)
	return c.forAdmins(object{
		"required_status_checks": object{
			"strict": rules.UpToDate, "contexts": contexts,
			"checks": each(contexts, func(name string) object { return object{"context": name, "app_id": nil} }),
		},
		"required_pull_request_reviews": object{
			"required_approving_review_count": rules.Reviews, "dismiss_stale_reviews": rules.DismissStale, "require_code_owner_reviews": false,
		},
		"required_linear_history": object{"enabled": rules.LinearHistory},
	})
}

// baseRole returns the built-in role that a login has or that its role is built on.
func (r *Repo) baseRole(login string) string {
	if role := r.roles[login]; slices.Contains([]string{"", "read", "triage", "maintain", "admin"}, role) {
		return role
	}
	return "write"
}

func (c *call) getPermission() reply {
	login := c.params["username"]
	if c.token.grants == nil && !c.repo.canWrite(c.token.login) {
		return refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
	}
	role := c.repo.baseRole(login)
	legacy := cmp.Or(map[string]string{"": "none", "triage": "read", "maintain": "write"}[role], role)
	user := userJSON(login)
	user["role_name"] = c.repo.roles[login]
	return reply{http.StatusOK, object{"permission": legacy, "role_name": c.repo.roles[login], "user": user}}
}
