package depsdev

import (
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/depsdev/depsdevtest"
	"github.com/regate-dev/regate/internal/target"
)

func start(t *testing.T) (*depsdevtest.Server, *Client) {
	server := depsdevtest.New(t)
	for _, line := range []string{
		"npm @scope/plugin 2.30.0 2.31.0-rc.1 2.32.0 2.31.0 3.0.0-beta.1",
		"go example.com/lib v1.4.0 v1.5.0",
		"go example.com/old v2.0.0+incompatible",
		"maven org.example:core 6.4 6.4.1.Final",
		"pypi tool 1.9 2.0 2.4.1 3.0",
		"cargo crate 0.9.0 0.9.3 0.10.0",
		"rubygems gem 7.1.0 7.2.1 8.0.0",
		"nuget Example.Core 8.0.1",
	} {
		words := strings.Fields(line)
		for _, v := range words[2:] {
			server.Publish(words[0], words[1], depsdevtest.Version{Version: v})
		}
	}
	client := New(server.URL + "/")
	client.pause = 0
	return server, client
}

// lookUp renders the state as one string.
func lookUp(t *testing.T, client *Client, written string) string {
	parsed, err := target.Parse(written, "")
	if err != nil {
		t.Fatal(err)
	}
	switch raw, err := client.Upstream(t.Context(), parsed); {
	case err != nil:
		return "error: " + err.Error()
	case raw.ReleasedIn != nil:
		return raw.State + " " + *raw.ReleasedIn
	default:
		return raw.State
	}
}

func TestUpstream(t *testing.T) {
	_, client := start(t)
	for written, want := range map[string]string{
		"npm:@scope/plugin>=2.31":    "merged 2.31.0",
		"npm:@scope/plugin>=3":       "open",
		"go:example.com/lib>1.4":     "merged v1.5.0",
		"go:example.com/old>=3":      "open",
		"maven:org.example:core>6.4": "merged 6.4.1.Final",
		"go:example.com/lib>=2":      "error: look up go:example.com/lib>=2: that version would be of another module, example.com/lib/v2",
		"npm:private>=1":             "error: look up npm:private>=1: the release index does not know it",
		"example/plugin#12":          "error: look up example/plugin#12: it is not a package",
	} {
		if got := lookUp(t, client, written); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestRetriesAndRemembers(t *testing.T) {
	server, client := start(t)
	server.Fail(http.StatusTooManyRequests, http.StatusBadGateway)
	if got := lookUp(t, client, "pypi:tool>=2") + ", " + lookUp(t, client, "pypi:tool>=4"); got != "merged 2.0, open" || len(server.Requests()) != 3 {
		t.Errorf("got %q after %q", got, server.Requests())
	}
	server.Fail(500, 500, 503)
	if got := lookUp(t, client, "cargo:crate>=1"); !strings.HasSuffix(got, "answered 503 Service Unavailable") {
		t.Errorf("got %q", got)
	}
}

func TestAnotherServicesAnswerIsAnError(t *testing.T) {
	for _, body := range []string{"", "<html>Sign in</html>", "{}", `{"versions": [{}]}`, `{"versions": [`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		client := New(server.URL)
		releases := client.Releases(t.Context(), []inputs.Update{{Direct: true, Ecosystem: "npm", Name: "a", To: "1.0.0"}})
		if got := lookUp(t, client, "npm:a>=1"); !strings.HasPrefix(got, "error") || releases[0].Status != "failed" {
			t.Errorf("%q gave %q and %+v", body, got, releases)
		}
		server.Close()
	}
}

func TestReleasesFindsTheVersionMeant(t *testing.T) {
	_, client := start(t)
	for _, c := range [][4]string{
		{"npm", "@scope/plugin", "^2.31.0", "2.31.0"},
		{"npm", "@scope/plugin", "2.x", "2.32.0"},
		{"go", "example.com/lib", "1.5.0", "v1.5.0"},
		{"go", "example.com/old", "v2.0.0+incompatible", "v2.0.0+incompatible"},
		{"maven", "org.example:core", "6.4", "6.4"},
		{"pypi", "tool", "==2.0", "2.0"},
		{"pypi", "tool", "<3,>=1.9", "2.4.1"},
		{"cargo", "crate", "0.9", "0.9.3"},
		{"rubygems", "gem", "~> 7.1", "7.2.1"},
		{"nuget", "Example.Core", "8.0.1", "8.0.1"},
	} {
		got := client.Releases(t.Context(), []inputs.Update{{Direct: true, Ecosystem: c[0], Name: c[1], To: c[2]}})[0]
		if got.Status != "found" || got.Version != c[3] {
			t.Errorf("%q: got %+v", c, got)
		}
	}
}

func TestReleasesFollowsTheLockFileAndAReplacement(t *testing.T) {
	_, client := start(t)
	got := client.Releases(t.Context(), []inputs.Update{{Direct: true, Ecosystem: "npm", Name: "old", ReplacedBy: "@scope/plugin", To: "^2", Version: "2.30.0"}})[0]
	if got.Name != "@scope/plugin" || got.To != "^2" || got.Version != "2.30.0" {
		t.Errorf("got %+v", got)
	}
}

func TestReleases(t *testing.T) {
	server, client := start(t)
	published := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	server.Publish("npm", "@scope/old", depsdevtest.Version{Version: "1.0.0", Published: published, Deprecated: "use new", Advisories: []string{"GHSA-1"}, Licenses: []string{"MIT OR Apache-2.0"}})
	old := inputs.Update{Direct: true, Ecosystem: "npm", Name: "@scope/old", To: "1.0.0"}
	got := client.Releases(t.Context(), []inputs.Update{
		old, old,
		{Ecosystem: "npm", Name: "only-locked", To: "1.0.0"},
		{Direct: true, Ecosystem: "npm", Name: "private", To: "1.0.0"},
		{Direct: true, Ecosystem: "docker", Name: "image", To: "1.0.0"},
		{Direct: true, Ecosystem: "go", Name: "toolchain", To: "1.26.0"},
		{Direct: true, Name: "mystery", To: "1.0.0"},
		{Direct: true, Ecosystem: "npm", Name: "gone", Type: "removal"},
	})
	want := inputs.Release{
		Ecosystem: "npm", Name: "@scope/old", To: "1.0.0", Status: "found", Version: "1.0.0",
		PublishedAt: published, Deprecated: true, DeprecatedReason: "use new", Advisories: []string{"GHSA-1"}, Licenses: []string{"MIT OR Apache-2.0"},
	}
	if !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %+v, want %+v", got[0], want)
	}
	var statuses []string
	for _, release := range got {
		statuses = append(statuses, release.Status)
	}
	if want := "found not_found unsupported unsupported failed"; strings.Join(statuses, " ") != want {
		t.Errorf("got %q, want %s", statuses, want)
	}
	asked := []string{"/v3/systems/npm/packages/%40scope%2Fold/versions/1.0.0", "/v3/systems/npm/packages/private/versions/1.0.0"}
	if got := slices.Sorted(slices.Values(server.Requests())); !slices.Equal(got, asked) {
		t.Errorf("asked for %q, want %q", got, asked)
	}
}
