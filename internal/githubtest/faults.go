package githubtest

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Request is one request to the API.
type Request struct {
	// Name is "METHOD /path" for REST, and "query NAME" or "mutation NAME" for GraphQL.
	Name string
	// Body is the JSON that was sent.
	Body string
	// Login is the token's account.
	Login string
	Write bool
	// Status is 0 while the request is under way, and if it got no answer.
	Status int
	// Points is what a GraphQL request costs of the hour's limit.
	Points int
	At     time.Time
}

func (r Request) String() string { return r.Name }

// Requests returns the log, oldest first.
func (s *Server) Requests() []Request {
	defer s.look()()
	return slices.Clone(s.log)
}

// Writes returns the log's writes, refused ones included.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.Write })
}

// ClearLog empties the log.
func (s *Server) ClearLog() {
	defer s.look()()
	s.log = nil
}

// Before calls f ahead of each request, so that it can change the world between
// two of them. Parallel requests call it in parallel.
func (s *Server) Before(f func(Request)) {
	defer s.look()()
	s.before = append(s.before, f)
}

// BeforeOnce calls f ahead of the next request whose Name contains match.
func (s *Server) BeforeOnce(match string, f func()) {
	var once sync.Once
	s.Before(func(r Request) {
		if strings.Contains(r.Name, match) {
			once.Do(f)
		}
	})
}

// Fault makes requests fail. The zero Fault answers the next one with 502.
type Fault struct {
	// Match is a part of the Name of the requests concerned, and When a further test.
	// When must not call the Server.
	Match string
	When  func(Request) bool
	// Skip lets that many of them pass first. Times of them then fail: one if it
	// is 0, and all if it is Always.
	Skip, Times int
	// After lets the request take effect, and loses only its answer.
	After bool

	// Status is 502 unless set. With 200, a GraphQL request gets Message as its one error.
	Status  int
	Message string
	// RetryAfter sets that header.
	RetryAfter time.Duration
	// Drop closes the connection instead of answering.
	Drop bool
	// Field leaves a GraphQL answer whole but for the fields of this name, which fail.
	Field string
}

// Always is the Times of a lasting fault.
const Always = -1

// Fail adds a fault.
func (s *Server) Fail(f Fault) {
	defer s.look()()
	if f.Times == 0 {
		f.Times = 1
	}
	s.faults = append(s.faults, &f)
}

// Heal removes all faults.
func (s *Server) Heal() {
	defer s.look()()
	s.faults = nil
}

func (s *Server) faultFor(r Request) *Fault {
	for _, f := range s.faults {
		switch {
		case f.Times == 0 || !strings.Contains(r.Name, f.Match) || f.When != nil && !f.When(r):
		case f.Skip > 0:
			f.Skip--
		default:
			f.Times--
			return f
		}
	}
	return nil
}
