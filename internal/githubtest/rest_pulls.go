package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// GitHub's limits.
const (
	maxFiles        = 3000
	maxCommits      = 250
	maxCompareFiles = 300
	maxPatchLines   = 2000
	maxComment      = 65536
	maxDescription  = 140
	maxStatuses     = 1000
	maxBlobText     = 512 << 10
)

func upTo[T any](limit int, items []T) []T { return items[:min(limit, len(items))] }

func (c *call) getPull() reply { return reply{http.StatusOK, pullJSON(c.pull)} }

func (c *call) updatePull() reply {
	var body struct{ State, Title string }
	c.decode(&body)
	switch body.State {
	case "closed":
		c.pull.close(c.token.login)
	case "open":
		if reason := c.pull.reopen(c.token.login); reason != "" {
			return invalid("PullRequest", "state", reason)
		}
	default:
		if c.pull.title = body.Title; body.Title == "" {
			c.t.Errorf("githubtest: only a pull request's state or title can be changed: %s", c.body)
		}
	}
	return c.getPull()
}

func (c *call) listFiles() reply {
	return reply{http.StatusOK, paginate(c, upTo(maxFiles, c.pull.files()), fileJSON)}
}

func (c *call) createReview() reply {
	var body struct {
		Commit      string `json:"commit_id"`
		Event, Body string
	}
	c.decode(&body)
	p := c.pull
	switch {
	case body.Event == "APPROVE" && c.token.login == Actions && !c.repo.settings.ActionsCanApprove:
		return unprocessable("GitHub Actions is not permitted to approve pull requests.")
	case body.Event == "APPROVE" && c.token.login == p.author:
		return unprocessable("Can not approve your own pull request")
	case body.Commit != "" && c.repo.git.commits[body.Commit] == nil:
		return unprocessable("The commitOID is not part of the pull request")
	}
	states := map[string]string{"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", "": "PENDING"}
	review := &Review{p.newComment(c.token.login, body.Body), states[body.Event], cmp.Or(body.Commit, p.head)}
	p.reviews = append(p.reviews, review)
	return reply{http.StatusOK, reviewJSON(p, review)}
}

// unprocessable is the shape of a refusal whose errors are plain strings.
func unprocessable(reason string) reply {
	r := refuse(http.StatusUnprocessableEntity, "Unprocessable Entity")
	r.body.(object)["errors"] = []string{reason}
	return r
}

func (c *call) dismissReview() reply {
	var body struct{ Message string }
	c.decode(&body)
	for _, review := range c.pull.reviews {
		switch {
		case review.ID != c.id("review_id"):
		case body.Message == "" || review.State != "APPROVED" && review.State != "CHANGES_REQUESTED":
			return unprocessable("Can not dismiss this pull request review")
		default:
			review.State = "DISMISSED"
			return reply{http.StatusOK, reviewJSON(c.pull, review)}
		}
	}
	return notFound()
}

// commentBody returns the body that was sent, and the refusal if it will not do.
func (c *call) commentBody() (string, *reply) {
	var body struct{ Body string }
	c.decode(&body)
	switch {
	case body.Body == "":
		return "", new(invalid("IssueComment", "body", "Body cannot be blank"))
	case utf8.RuneCountInString(body.Body) > maxComment:
		return "", new(invalid("IssueComment", "body", "Body is too long (maximum is 65536 characters)"))
	}
	return body.Body, nil
}

func (c *call) createComment() reply {
	body, refusal := c.commentBody()
	if refusal != nil {
		return *refusal
	}
	comment := c.pull.newComment(c.token.login, body)
	c.pull.comments = append(c.pull.comments, &comment)
	return reply{http.StatusCreated, commentJSON(c.pull, &comment)}
}

func (c *call) changeComment() reply {
	for _, p := range c.repo.pulls {
		i := slices.IndexFunc(p.comments, func(comment *Comment) bool { return comment.ID == c.id("comment_id") })
		if i < 0 {
			continue
		}
		if c.http.Method == http.MethodDelete {
			p.comments = slices.Delete(p.comments, i, i+1)
			return reply{http.StatusNoContent, nil}
		}
		body, refusal := c.commentBody()
		if refusal != nil {
			return *refusal
		}
		comment := p.comments[i]
		comment.edit(body, c.token.login, c.now)
		return reply{http.StatusOK, commentJSON(p, comment)}
	}
	return notFound()
}

func (c *call) addLabels() reply {
	var body struct{ Labels []string }
	c.decode(&body)
	for _, name := range body.Labels {
		if !c.repo.labels[strings.ToLower(name)] && !c.token.can(c.repo, "issues: write") {
			return refuse(http.StatusForbidden, "You do not have permission to create labels on this repository.")
		}
	}
	for _, name := range body.Labels {
		c.pull.label(c.token.login, name)
	}
	return reply{http.StatusOK, each(c.pull.labels, labelJSON)}
}

func (c *call) removeLabel() reply {
	if !c.pull.unlabel(c.token.login, c.params["name"]) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	return reply{http.StatusOK, each(c.pull.labels, labelJSON)}
}

// listPulls lists the open ones, newest first.
func (c *call) listPulls() reply {
	open := slices.DeleteFunc(slices.Clone(c.repo.pulls), func(p *Pull) bool { return p.closed })
	slices.Reverse(open)
	return reply{http.StatusOK, paginate(c, open, pullJSON)}
}
