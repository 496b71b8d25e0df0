package githubtest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
)

// recorder keeps the failures that a server reports, instead of failing.
type recorder struct {
	*testing.T
	mu       sync.Mutex
	failures string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures += fmt.Sprintf(format, args...) + "\n"
}

func (r *recorder) take() (failures string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	failures, r.failures = r.failures, ""
	return failures
}

type fixture struct {
	*githubtest.Server
	t    *testing.T
	seen *recorder
	repo *githubtest.Repo
	pr   *githubtest.Pull
}

func setUp(t *testing.T) fixture {
	f := fixture{t: t, seen: &recorder{T: t}}
	f.Server = githubtest.New(f.seen)
	f.repo = f.Repo("acme/app", githubtest.Files{"a/b": "1\n", "a.txt": "1\n"})
	f.pr = f.repo.Open(githubtest.PR{Fork: true, Files: githubtest.Files{"a/b": "2\n"}})
	t.Cleanup(func() {
		if failures := f.seen.take(); failures != "" {
			t.Error(failures)
		}
	})
	return f
}

// send makes a request by hand, and returns the status and the body.
func (f fixture) send(method, path, body string) string {
	req, err := http.NewRequestWithContext(f.t.Context(), method, f.URL+path, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	req.Header = http.Header{"Authorization": {"Bearer " + f.ActionsToken()}, "X-Github-Api-Version": {"2022-11-28"}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.t.Fatal(err)
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", string(answer))
}

func (f fixture) query(document string) string {
	body, _ := json.Marshal(map[string]any{"query": document, "variables": map[string]any{"n": 1}})
	return f.send("POST", "/graphql", string(body))
}

func (f fixture) want(got, phrase string) {
	f.t.Helper()
	if !strings.Contains(got, phrase) {
		f.t.Errorf("got %.500q, want %q in it", got, phrase)
	}
}

const inRepo = `{ repository(owner: "acme", name: "app") { %s } }`

func TestSurprisesFailTheTest(t *testing.T) {
	f := setUp(t)
	f.send("GET", "/gists", "")
	f.want(f.seen.take(), "unknown route GET /gists")
	for fields, phrase := range map[string]string{
		"stargazerCount":                          "unknown GraphQL field stargazerCount",
		"pullRequests { totalCount }":             "first or last",
		"pullRequests(first: 101) { totalCount }": "first or last",
		"pullRequests(first: 100) { nodes { commits(first: 100) { nodes { commit { parents(first: 100) { totalCount } } } } } }": "500,000",
	} {
		f.query(fmt.Sprintf(inRepo, fields))
		f.want(f.seen.take(), phrase)
	}
}

func TestSchemaChecksCanFail(t *testing.T) {
	if os.Getenv(githubtest.SchemasVariable) == "" {
		t.Skip(githubtest.SchemasVariable + " is not set")
	}
	f := setUp(t)
	f.send("GET", "/repos/acme/app/pulls/1/files?perpage=1", "")
	f.want(f.seen.take(), `no parameter "perpage"`)
	f.send("POST", "/repos/acme/app/statuses/"+f.pr.Head(), `{"state": "green"}`)
	f.want(f.seen.take(), "allowed values")
	f.send("POST", "/repos/acme/app/statuses/"+f.pr.Head(), `{"state": "success", "text": "x"}`)
	f.want(f.seen.take(), `no property "text"`)
	f.query(fmt.Sprintf(inRepo, `pullRequest(number: "1") { id }`))
	f.want(f.seen.take(), "Int cannot represent")

	f.repo.Protect("main", githubtest.Rules{Methods: []string{"octopus"}})
	f.send("GET", "/repos/acme/app/rules/branches/main", "")
	f.want(f.seen.take(), "response body doesn't match")
	f.pr.Review("reviewer", "LIKED", "")
	f.query(fmt.Sprintf(inRepo, `pullRequest(number: 1) { reviews(first: 1) { nodes { state } } }`))
	f.want(f.seen.take(), "which is no PullRequestReviewState")
}

func TestGraphQL(t *testing.T) {
	f := setUp(t)
	f.pr.Label("maintainer", "a")
	f.pr.Label("maintainer", "b")
	f.want(f.query(`query Q($n: Int!) { r: repository(owner: "acme", name: "app") {
			one: pullRequest(number: $n) { ...labels author { login } author { ... on Bot { id } __typename } }
			two: pullRequest(number: 2) { id } } }
		fragment labels on PullRequest { labels(last: 1) { totalCount nodes { name } } }`),
		`200 {"data":{"r":{"one":{"author":{"__typename":"User","login":"contributor"},"labels":{"nodes":[{"name":"b"}],"totalCount":2}},"two":null}},`+
			`"errors":[{"message":"Could not resolve to a PullRequest with the number of 2.","path":["r","two"],"type":"NOT_FOUND"}]}`)
}

func TestLimitsThatTheClientNeverReaches(t *testing.T) {
	f := setUp(t)
	status := func(description string) string {
		return f.send("POST", "/repos/acme/app/statuses/"+f.pr.Head(), `{"state": "success", "description": "`+description+`"}`)
	}
	f.want(status(strings.Repeat("é", 140)), "201 ")
	f.want(status(strings.Repeat("é", 141)), "too long")
	f.want(status("🚀"), "4-byte")
	f.want(f.send("POST", "/repos/acme/app/issues/1/comments", `{"body": "`+strings.Repeat("x", 65537)+`"}`), "too long")
	f.want(f.send("POST", "/repos/acme/app/pulls/1/reviews", `{}`), `"state":"PENDING"`)
	f.want(f.send("PUT", "/repos/acme/app/pulls/1/merge", `{"commit_title": null}`), "422 ")
	f.seen.take() // with the schemas on, null is also reported as a failure
	for range 100 {
		f.pr.Push(githubtest.Commit{})
	}
	f.want(f.send("PUT", "/repos/acme/app/pulls/1/merge", `{"merge_method": "rebase"}`), "can't be rebased")
}

func TestRequiredChecks(t *testing.T) {
	f := setUp(t)
	f.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"test"}, UpToDate: true})
	merge := func() string { return f.send("PUT", "/repos/acme/app/pulls/1/merge", `{}`) }
	f.repo.Check(f.pr.Head(), githubtest.Check{Name: "test", State: "success", Event: "workflow_run"})
	f.want(merge(), "is expected")
	f.pr.Check("test", "cancelled")
	f.want(merge(), "is failing")
	f.repo.Check(f.pr.Head(), githubtest.Check{Name: "test", State: "skipped", NewRun: true})
	f.repo.SetStatus(f.pr.Head(), githubtest.Status{Context: "test", State: "pending"})
	f.want(merge(), "is in progress")
	f.repo.SetStatus(f.pr.Head(), githubtest.Status{Context: "test", State: "success"})
	base := f.repo.Tip("main")
	f.repo.Commit("main", githubtest.Commit{})
	f.want(merge(), "is expected")
	f.repo.SetBranch("main", base)
	f.want(merge(), "200 ")
}

func TestPushesByGitHubTokenStartNoCI(t *testing.T) {
	f := setUp(t)
	f.OnPush(func(push githubtest.Push) {
		if push.StartsCI {
			push.Repo.SetStatus(push.After, githubtest.Status{Context: push.Branch, State: "success"})
		}
	})
	for branch, token := range map[string]string{"actions": f.ActionsToken(), "app": f.AppToken("gate"), "user": f.UserToken("reviewer")} {
		if err := f.Client(token).CreateBranch(t.Context(), f.repo.Name(), branch, f.pr.Head()); err != nil {
			t.Fatal(err)
		}
		if ran := f.pr.Status(branch).State == "success"; ran == (branch == "actions") {
			t.Errorf("CI ran for %s: %t", branch, ran)
		}
	}
	f.want(fmt.Sprint(f.Client(f.UserToken("stranger")).CreateBranch(t.Context(), f.repo.Name(), "x", f.pr.Head())), "403")
}

func TestGitAcceptsTheRepository(t *testing.T) {
	f := setUp(t)
	f.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"a/c": "3\n"}})
	if _, err := f.Client(f.ActionsToken()).Merge(t.Context(), f.pr.Ref(), github.Merge{SHA: f.pr.Head(), Method: "merge"}); err != nil {
		t.Fatal(err)
	}
	clone := t.TempDir()
	for _, args := range [][]string{{"clone", "--config", "core.autocrlf=false", f.repo.Dir(), clone}, {"-C", clone, "fsck", "--strict"}} {
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	b, _ := os.ReadFile(filepath.Join(clone, "a", "b"))
	c, _ := os.ReadFile(filepath.Join(clone, "a", "c"))
	f.want(string(b)+string(c), "2\n3\n")
}

func TestFaultsAndTheLog(t *testing.T) {
	f := setUp(t)
	f.Fail(githubtest.Fault{When: func(r githubtest.Request) bool { return r.Write }, Skip: 1})
	f.Fail(githubtest.Fault{Match: "/comments", Skip: 1, After: true, Status: 500})
	client := f.Client(f.ActionsToken())
	trips := f.RoundTrips(func() {
		for _, body := range []string{"a", "b", "c"} {
			_, _ = client.CreateComment(t.Context(), f.pr.Ref(), body)
		}
	})
	var statuses []int
	for _, r := range f.Writes() {
		statuses = append(statuses, r.Status)
	}
	if comments := f.pr.State().Comments; trips != 3 || !slices.Equal(statuses, []int{201, 502, 500}) || len(comments) != 2 || comments[1].Body != "c" {
		t.Errorf("%d round trips, statuses %v, comments %v", trips, statuses, comments)
	}
}
