package githubtest

import (
	"net/http"
	"strings"
)

// This file serves what regate never asks for, and the contract tests need to set a repository up.

func (c *call) createPull() reply {
	var body struct{ Title, Body, Head, Base string }
	c.decode(&body)
	r := c.repo
	if r.tip(body.Head) == "" || r.tip(body.Base) == "" || r.git.contains(r.tip(body.Base), r.tip(body.Head)) {
		return invalid("PullRequest", "head", "No commits between "+body.Base+" and "+body.Head)
	}
	p := r.open(PR{Author: c.token.login, Title: body.Title, Body: body.Body, Head: r.tip(body.Head), Branch: body.Head, Base: body.Base})
	return reply{http.StatusCreated, pullJSON(p)}
}

func (c *call) createIssue() reply {
	var body struct{ Title string }
	c.decode(&body)
	issue := c.repo.newIssue()
	return reply{http.StatusCreated, withAll("assignee closed_at milestone", nil, withURLs("comments events html labels repository", object{
		"id": c.newID(), "node_id": "I", "number": issue.number, "title": body.Title, "state": "open", "locked": false, "comments": 0,
		"labels": []object{}, "user": userJSON(c.token.login), "created_at": stamp(c.now), "updated_at": stamp(c.now),
	}))}
}

// createCheckRun takes every App but GitHub Actions for a private one.
func (c *call) createCheckRun() reply {
	var body struct {
		Name, Conclusion string
		SHA              string `json:"head_sha"`
	}
	c.decode(&body)
	if c.token.grants == nil {
		return refuse(http.StatusForbidden, "You must authenticate via a GitHub App.")
	}
	app := strings.TrimSuffix(c.token.login, "[bot]")
	id, suiteID := c.repo.addCheck(body.SHA, Check{Name: body.Name, State: body.Conclusion, App: app, Private: c.token.login != Actions})
	return reply{http.StatusCreated, withAll("app external_id", nil, withURLs("html details", object{
		"id": id, "node_id": "CR", "name": body.Name, "head_sha": body.SHA, "status": "completed", "conclusion": body.Conclusion,
		"started_at": stamp(c.now), "completed_at": stamp(c.now), "check_suite": object{"id": suiteID}, "pull_requests": []object{},
		"output": withAll("title summary text", nil, object{"annotations_count": 0, "annotations_url": webURL}),
	}))}
}

// createRuleset knows one branch by its full name, and required checks and approvals.
func (c *call) createRuleset() reply {
	var body struct {
		Name       string
		Conditions struct {
			RefName struct{ Include []string } `json:"ref_name"`
		}
		Rules []struct {
			Parameters struct {
				Checks  []struct{ Context string } `json:"required_status_checks"`
				Reviews int                        `json:"required_approving_review_count"`
			}
		}
	}
	c.decode(&body)
	if len(body.Conditions.RefName.Include) != 1 {
		c.t.Errorf("githubtest: a ruleset must name one branch: %s", c.body)
		return notFound()
	}
	var rules Rules
	for _, rule := range body.Rules {
		rules.Reviews += rule.Parameters.Reviews
		for _, check := range rule.Parameters.Checks {
			rules.RequiredChecks = append(rules.RequiredChecks, check.Context)
		}
	}
	r, branch := c.repo, strings.TrimPrefix(body.Conditions.RefName.Include[0], "refs/heads/")
	r.rules[branch], r.rulesets = rules, append(r.rulesets, branch)
	return reply{http.StatusCreated, object{"id": len(r.rulesets), "name": body.Name, "source": r.name.String(), "enforcement": "active"}}
}

func (c *call) deleteRuleset() reply {
	i := int(c.id("ruleset_id")) - 1
	if i < 0 || i >= len(c.repo.rulesets) {
		return notFound()
	}
	delete(c.repo.rules, c.repo.rulesets[i])
	return reply{http.StatusNoContent, nil}
}
