package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// acceptedPermissions is the header that lists the sets of permissions that would do for a request.
const acceptedPermissions = "X-Accepted-GitHub-Permissions"

// object is a JSON object, or a GraphQL one.
type object = map[string]any

// call is a request being served, under the server's lock.
type call struct {
	*Server
	http  *http.Request
	body  []byte
	token *token
	// app is set in place of token for a route that takes a JWT.
	app *App
	// header is the answer's.
	header http.Header

	route  *route
	params map[string]string
	repo   *Repo
	pull   *Pull

	query *operation
	// brokenField is the GraphQL field that a fault fails.
	brokenField string
}

// reply is an answer. A body of bytes goes out as it is, and any other as JSON.
type reply struct {
	status int
	body   any
}

func refuse(status int, format string, args ...any) reply {
	return reply{status, object{"message": fmt.Sprintf(format, args...), "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)}}
}

func invalid(resource, field, message string) reply {
	r := refuse(http.StatusUnprocessableEntity, "Validation Failed")
	r.body.(object)["errors"] = []object{{"resource": resource, "code": "custom", "field": field, "message": message}}
	return r
}

func notFound() reply { return refuse(http.StatusNotFound, "Not Found") }

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	if req.Method == http.MethodPost && manifestFormPath.MatchString(req.URL.Path) {
		s.serveManifestForm(w, req)
		return
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return // the client is gone
	}
	c := &call{Server: s, http: req, body: body, header: w.Header()}
	entry, hooks, wave := c.identify()
	if wave != nil {
		wave.wait()
	}
	for _, hook := range hooks {
		hook(entry)
	}
	answer := c.answer(entry)
	if answer.status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body.([]byte))
}

// identify works out what is asked, and by whom.
func (c *call) identify() (Request, []func(Request), *barrier) {
	defer c.look()()
	_, secret, _ := strings.Cut(c.http.Header.Get("Authorization"), " ")
	entry := Request{Body: string(c.body), Write: c.http.Method != http.MethodGet, At: c.now}
	if c.token = c.tokens[secret]; c.token != nil {
		entry.Login = c.token.login
	}
	root, graphql := "", "/graphql"
	if c.enterprise {
		root, graphql = "/api/v3", "/api/graphql"
	}
	entry.Name = c.http.Method + " " + strings.TrimPrefix(c.http.URL.Path, root)
	if path, ok := strings.CutPrefix(c.http.URL.EscapedPath(), root); ok {
		c.route, c.params = findRoute(c.http.Method, path)
	}
	if c.http.URL.Path == graphql && c.http.Method == http.MethodPost {
		c.query = c.parseOperation()
		entry.Name, entry.Write, entry.Points = c.query.name, strings.HasPrefix(c.query.name, "mutation"), c.query.points()
	}
	return entry, slices.Clone(c.before), c.barrier
}

// answer serves and logs the request. A status of 0 drops the connection.
func (c *call) answer(entry Request) reply {
	defer c.look()()
	fault := c.faultFor(entry)
	if fault != nil && fault.Field != "" {
		c.brokenField, fault = fault.Field, nil
	}
	var answer reply
	if fault == nil || fault.After {
		if entry.Write {
			c.tick()
		}
		answer = c.encode(c.dispatch(entry))
		if c.route != nil && c.schemas != nil {
			if err := c.schemas.checkREST(c, answer); err != nil {
				c.t.Errorf("githubtest: %s breaks GitHub's OpenAPI description: %v", entry.Name, err)
			}
		}
	}
	if fault != nil {
		answer = c.encode(c.injected(fault))
	}
	entry.Status = answer.status
	c.log = append(c.log, entry)
	return answer
}

func (c *call) encode(r reply) reply {
	if _, raw := r.body.([]byte); raw {
		return r
	}
	if r.body == nil {
		return reply{r.status, []byte{}}
	}
	data, err := json.Marshal(r.body)
	must(c.t, err)
	c.header.Set("Content-Type", "application/json; charset=utf-8")
	return reply{r.status, data}
}

func (c *call) injected(f *Fault) reply {
	status := cmp.Or(f.Status, http.StatusBadGateway)
	message := cmp.Or(f.Message, http.StatusText(status))
	if f.RetryAfter > 0 {
		c.header.Set("Retry-After", strconv.Itoa(int(f.RetryAfter/time.Second)))
	}
	switch {
	case f.Drop:
		return reply{}
	case status == http.StatusOK:
		return reply{status, object{"data": nil, "errors": []object{{"message": message}}}}
	}
	return refuse(status, "%s", message)
}

func (c *call) dispatch(entry Request) reply {
	switch version := c.http.Header.Get("X-GitHub-Api-Version"); {
	case c.route == nil && c.query == nil:
		c.t.Errorf("githubtest: unknown route %s", entry.Name)
		return notFound()
	case c.route != nil && c.route.permission == byAnyone:
		return c.route.serve(c)
	case c.route != nil && c.route.permission == byApp:
		return c.serveAsApp()
	case c.token == nil || c.token.revoked() || !c.token.expires.IsZero() && !c.now.Before(c.token.expires):
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case c.query != nil && !c.token.spend("graphql", entry.Points, c.now, c.header):
		return reply{http.StatusOK, object{"errors": []object{{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}}}}
	case c.query != nil:
		return reply{http.StatusOK, c.execute()}
	case version != "2022-11-28":
		c.t.Errorf("githubtest: %s asks for API version %q, and only 2022-11-28 is served", entry.Name, version)
		return refuse(http.StatusBadRequest, "Unsupported API version")
	case !c.token.spend("core", 1, c.now, c.header):
		return refuse(http.StatusForbidden, "API rate limit exceeded")
	}
	if c.repo = c.repos[strings.ToLower(c.params["owner"]+"/"+c.params["repo"])]; c.route.ofRepository() && !c.token.sees(c.repo) {
		return notFound()
	}
	if !c.token.can(c.repo, c.route.permission) {
		c.header.Set(acceptedPermissions, strings.NewReplacer("-", "_", ": ", "=").Replace(c.route.permission))
		return refuse(http.StatusForbidden, "%s", c.token.denial())
	}
	if number := cmp.Or(c.params["pull_number"], c.params["issue_number"]); number != "" {
		n, _ := strconv.Atoi(number)
		if c.pull = c.repo.pull(n); c.pull == nil {
			return notFound()
		}
	}
	return c.route.serve(c)
}

// decode reads the request's body.
func (c *call) decode(into any) {
	if err := json.Unmarshal(c.body, into); err != nil {
		c.t.Errorf("githubtest: the body of %s %s: %v", c.http.Method, c.http.URL.Path, err)
	}
}

func (c *call) id(param string) int64 {
	id, _ := strconv.ParseInt(c.params[param], 10, 64)
	return id
}

// paginate renders the page of items that was asked for, and sets the Link header.
func paginate[T any](c *call, items []T, render func(T) object) []object {
	query := c.http.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(cmp.Or(size, 30), 100), max(number, 1)
	if last := (len(items) + size - 1) / size; number < last {
		link := func(page int) string {
			q := maps.Clone(query)
			q.Set("page", strconv.Itoa(page))
			return "http://" + c.http.Host + c.http.URL.EscapedPath() + "?" + q.Encode()
		}
		c.header.Set("Link", fmt.Sprintf(`<%s>; rel="next", <%s>; rel="last"`, link(number+1), link(last)))
	}
	return each(items[min((number-1)*size, len(items)):min(number*size, len(items))], render)
}

func each[T any](items []T, render func(T) object) []object {
	rendered := make([]object, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

type download struct {
	data    []byte
	expires time.Time
}

// redirect sends the client to another host, where data waits for a minute.
func (c *call) redirect(data []byte) reply {
	signature := fmt.Sprint("signed", c.newID())
	c.downloads[signature] = download{data, c.now.Add(time.Minute)}
	c.header.Set("Location", c.storageURL+"/download?sig="+signature)
	return reply{http.StatusFound, nil}
}

// serveDownload is the other host. Faults see its requests as "GET /download".
func (s *Server) serveDownload(w http.ResponseWriter, req *http.Request) {
	defer s.look()()
	if req.Header.Get("Authorization") != "" {
		s.t.Errorf("githubtest: the token was sent to the download host")
	}
	d := s.downloads[req.URL.Query().Get("sig")]
	switch f := s.faultFor(Request{Name: "GET /download"}); {
	case f != nil && f.Drop:
		w.Header().Set("Content-Length", strconv.Itoa(len(d.data)))
		_, _ = w.Write(d.data[:len(d.data)/2])
	case f != nil:
		w.WriteHeader(cmp.Or(f.Status, http.StatusBadGateway))
	case !s.now.Before(d.expires):
		w.WriteHeader(http.StatusForbidden)
	default:
		_, _ = w.Write(d.data)
	}
}
