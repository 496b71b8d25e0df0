package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// byApp stands in place of the permission of a route that takes an App's JWT.
const byApp = "app"

func init() {
	routes = append(routes,
		route{"GET", "/app", byApp, (*call).getApp},
		route{"GET", "/app/installations", byApp, (*call).listInstallations},
		route{"GET", "/app/installations/{installation_id}", byApp, (*call).getInstallation},
		route{"POST", "/app/installations/{installation_id}/access_tokens", byApp, (*call).createToken},
		route{"GET", "/app/hook/deliveries", byApp, (*call).listDeliveries},
		route{"POST", "/app/hook/deliveries/{delivery_id}/attempts", byApp, (*call).redeliver},
		route{"GET", "/installation/repositories", "metadata: read", (*call).listInstalled},
	)
}

// serveAsApp checks the JWT, and serves the route.
func (c *call) serveAsApp() reply {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(strings.TrimPrefix(c.http.Header.Get("Authorization"), "Bearer "), &claims, func(*jwt.Token) (any, error) {
		key, err := appKey()
		return key.Public(), err
	}, jwt.WithValidMethods([]string{"RS256"}))
	i := slices.IndexFunc(c.apps, func(a *App) bool { return fmt.Sprint(a.ID) == claims.Issuer })
	switch {
	case err != nil || i < 0 || claims.IssuedAt == nil || claims.ExpiresAt == nil:
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	case time.Until(claims.ExpiresAt.Time) > 10*time.Minute:
		return refuse(http.StatusUnauthorized, "'Expiration time' claim ('exp') is too far in the future")
	}
	c.app = c.apps[i]
	return c.route.serve(c)
}

func (c *call) getApp() reply {
	return reply{http.StatusOK, c.app.registration.addGrants(object{
		"id": c.app.ID, "slug": c.app.Slug, "name": c.app.Slug, "node_id": "A_" + c.app.Slug, "owner": userJSON("maintainer"), "description": nil,
		"external_url": webURL, "html_url": webURL + "apps/" + c.app.Slug, "created_at": stamp(c.now), "updated_at": stamp(c.now),
	})}
}

func installationJSON(i *Installation) object {
	now := stamp(i.app.server.now)
	// The description wants an account to have the fields of an enterprise too.
	account := withAll("created_at updated_at", now, withAll("name slug", i.account, userJSON(i.account)))
	o := withURLs("access_tokens html repositories", object{
		"id": i.ID, "app_id": i.app.ID, "app_slug": i.app.Slug, "account": account, "target_id": userID(i.account), "target_type": "Organization",
		"repository_selection": "selected", "created_at": now, "updated_at": now,
	})
	if withAll("single_file_name suspended_by suspended_at", nil, o); i.suspended {
		o["suspended_at"] = now
	}
	return i.accepted.addGrants(o)
}

func (c *call) listInstallations() reply {
	return reply{http.StatusOK, paginate(c, c.app.installations, installationJSON)}
}

func (c *call) installation() *Installation {
	if i := slices.IndexFunc(c.app.installations, func(i *Installation) bool { return i.ID == c.id("installation_id") }); i >= 0 {
		return c.app.installations[i]
	}
	return nil
}

func (c *call) getInstallation() reply {
	if i := c.installation(); i != nil {
		return reply{http.StatusOK, installationJSON(i)}
	}
	return notFound()
}

func (c *call) createToken() reply {
	var asked struct {
		RepositoryIDs []int64 `json:"repository_ids"`
		Permissions   map[string]string
	}
	c.decode(&asked)
	i := c.installation()
	switch {
	case i == nil:
		return notFound()
	case i.suspended:
		return refuse(http.StatusForbidden, "This installation has been suspended")
	}
	t := &token{login: i.app.Slug + "[bot]", installation: i}
	for name, level := range asked.Permissions {
		t.grants = append(t.grants, strings.ReplaceAll(name, "_", "-")+": "+level)
	}
	if t.grants == nil {
		t.grants = append([]string{"workflows: write", "members: read"}, everyGrant...)
	}
	for _, id := range asked.RepositoryIDs {
		n := slices.IndexFunc(i.repos, func(r *Repo) bool { return i.app.ids[r] == id })
		if n < 0 {
			return refuse(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
		}
		t.repos = append(t.repos, i.repos[n])
	}
	secret := fmt.Sprintf("ghs_%d_eyJhbGciOiJub25lIn0.standin%d", i.app.ID, c.newID())
	c.tokens[secret] = t
	return reply{http.StatusCreated, object{"token": secret, "expires_at": stamp(time.Now().Add(time.Hour).UTC())}}
}

func (a *App) repoJSON(r *Repo) object {
	o, open := repoJSON(r), 0
	for _, p := range r.pulls {
		if !p.closed {
			open++
		}
	}
	o["id"], o["archived"], o["open_issues_count"] = a.ids[r], a.archived[r], open
	o["pushed_at"] = stamp(r.moves[len(r.moves)-1].at)
	return o
}

func (c *call) listInstalled() reply {
	i := c.token.installation
	if i == nil {
		return refuse(http.StatusForbidden, "You must authenticate with an installation access token")
	}
	repos := slices.DeleteFunc(slices.Clone(i.repos), func(r *Repo) bool { return !c.token.sees(r) })
	return reply{http.StatusOK, object{"total_count": len(repos), "repositories": paginate(c, repos, i.app.repoJSON)}}
}

// listDeliveries pages backwards. Its cursor is the number of older deliveries.
func (c *call) listDeliveries() reply {
	query := c.http.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	end, _ := strconv.Atoi(query.Get("cursor"))
	end = cmp.Or(end, len(c.app.deliveries))
	start := max(end-min(cmp.Or(size, 30), 100), 0)
	if start > 0 {
		query.Set("cursor", strconv.Itoa(start))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.http.Host, c.http.URL.EscapedPath(), query.Encode()))
	}
	page := each(c.app.deliveries[start:end], func(d delivery) object {
		o := object{
			"id": d.id, "guid": d.GUID, "delivered_at": stamp(d.at), "redelivery": false, "duration": 0.1, "status": http.StatusText(d.status),
			"status_code": d.status, "event": d.Event, "action": orNull(d.Action), "installation_id": d.installation, "repository_id": nil,
		}
		if d.repository != 0 {
			o["repository_id"] = d.repository
		}
		return o
	})
	slices.Reverse(page)
	return reply{http.StatusOK, page}
}

func (c *call) redeliver() reply {
	i := slices.IndexFunc(c.app.deliveries, func(d delivery) bool { return d.id == c.id("delivery_id") })
	if i < 0 {
		return notFound()
	}
	c.app.pending = append(c.app.pending, c.app.deliveries[i].Webhook)
	return reply{http.StatusAccepted, object{}}
}
