// Package depsdevtest stands in for the deps.dev API on loopback. It serves
// GetPackage and GetVersion with the routes and the JSON field names that the Go
// module deps.dev/api/v3 defines, and fails the test on any other request.
package depsdevtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Version is a release of a package.
type Version struct {
	Version string
	// Published is left out of the answer if it is zero.
	Published time.Time
	// Deprecated is the reason, and empty for a version that is not.
	Deprecated string
	Advisories []string
	Licenses   []string
}

// Server is the stand-in. Its methods can be called while it serves.
type Server struct {
	// URL is the value for the setting deps.releases_url.
	URL string

	t        testing.TB
	mu       sync.Mutex
	packages map[key][]Version
	failures []int
	requests []string
}

type key struct {
	System  string `json:"system"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

// New starts a server that knows no package, and stops it when the test ends.
func New(t testing.TB) *Server {
	s := &Server{t: t, packages: map[key][]Version{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v3/systems/{system}/packages/{name}", s.serve)
	mux.HandleFunc("GET /v3/systems/{system}/packages/{name}/versions/{version}", s.serve)
	mux.HandleFunc("/", s.reject)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Publish adds versions to a package. The last one published is its default.
func (s *Server) Publish(ecosystem, name string, versions ...Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := key{System: strings.ToUpper(ecosystem), Name: name}
	s.packages[k] = append(s.packages[k], versions...)
}

// Fail answers the next requests with these status codes, one each.
func (s *Server) Fail(codes ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = append(s.failures, codes...)
}

// Requests returns the paths that were asked for, as they were sent.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) reject(w http.ResponseWriter, r *http.Request) {
	s.t.Errorf("deps.dev stand-in: unexpected %s %s", r.Method, r.RequestURI)
	http.Error(w, "bad request", http.StatusBadRequest)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.RequestURI)
	k := key{System: strings.ToUpper(r.PathValue("system")), Name: r.PathValue("name")}
	if !slices.Contains([]string{"GO", "RUBYGEMS", "NPM", "CARGO", "MAVEN", "PYPI", "NUGET"}, k.System) || r.Header.Get("Authorization") != "" {
		s.reject(w, r)
		return
	}
	if len(s.failures) > 0 {
		http.Error(w, http.StatusText(s.failures[0]), s.failures[0])
		s.failures = s.failures[1:]
		return
	}
	answer := s.answer(k, r.PathValue("version"))
	if answer == nil {
		http.Error(w, "not found", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

// answer returns the message Version, or Package if wanted is empty.
func (s *Server) answer(k key, wanted string) map[string]any {
	var listed []map[string]any
	for i, v := range s.packages[k] {
		message := map[string]any{
			"versionKey": key{k.System, k.Name, v.Version}, "isDefault": i == len(s.packages[k])-1,
			"isDeprecated": v.Deprecated != "", "deprecatedReason": v.Deprecated,
		}
		if !v.Published.IsZero() {
			message["publishedAt"] = v.Published.UTC()
		}
		if v.Version == wanted {
			advisories := []map[string]string{}
			for _, id := range v.Advisories {
				advisories = append(advisories, map[string]string{"id": id})
			}
			message["advisoryKeys"], message["licenses"] = advisories, append([]string{}, v.Licenses...)
			return message
		}
		listed = append(listed, message)
	}
	if wanted != "" || listed == nil {
		return nil
	}
	return map[string]any{"packageKey": k, "versions": listed}
}
