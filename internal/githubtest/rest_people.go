package githubtest

import (
	"net/http"
	"slices"
)

// requestReviewers refuses the whole request for one name that cannot be asked.
func (c *call) requestReviewers() reply {
	var body struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}
	c.decode(&body)
	names := slices.Clone(body.Reviewers)
	for _, login := range body.Reviewers {
		switch {
		case login == c.pull.author:
			return refuse(http.StatusUnprocessableEntity, "Review cannot be requested from pull request author.")
		case c.repo.roles[login] == "":
			return refuse(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators. One or more of the users or teams you specified is not a collaborator of the repository.")
		}
	}
	for _, slug := range body.Teams {
		team := c.repo.name.Owner + "/" + slug
		if _, exists := c.teams[team]; !exists || !c.token.can(c.repo, "members: read") {
			return refuse(http.StatusUnprocessableEntity, "Could not resolve to a node with the global id of 'T_%s'.", slug)
		}
		names = append(names, team)
	}
	for _, name := range names {
		c.pull.request(c.token.login, name)
	}
	return reply{http.StatusCreated, pullJSON(c.pull)}
}

// addAssignees passes over those who have no access, without an error.
func (c *call) addAssignees() reply {
	var body struct{ Assignees []string }
	c.decode(&body)
	p := c.pull
	for _, login := range body.Assignees {
		if c.repo.roles[login] != "" || login == p.author {
			p.assign(c.token.login, login)
		}
	}
	issue := withURLs("repository labels comments events", object{
		"id": p.number, "node_id": p.nodeID(), "number": p.number, "html_url": p.url(), "title": p.title, "state": "open",
		"user": userJSON(p.author), "labels": each(p.labels, labelJSON), "assignees": each(p.assignees, userJSON),
		"locked": false, "comments": len(p.comments), "created_at": stamp(p.createdAt), "updated_at": stamp(p.updatedAt()),
	})
	return reply{http.StatusCreated, withAll("assignee milestone closed_at", nil, issue)}
}
