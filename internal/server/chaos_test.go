//go:build !noserver

package server

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
)

// TestChaos has people work on pull requests while webhooks are repeated, held back
// and lost, GitHub limits and fails, the database goes away and replicas are killed.
// A seed fixes those events, but not how the replicas interleave. REGATE_TEST_SEEDS is how many to run.
func TestChaos(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(os.Getenv("REGATE_TEST_SEEDS"))
	for seed := range uint64(max(seeds, 1)) {
		for _, kind := range databasetest.Kinds {
			t.Run(fmt.Sprint(kind, "/", seed), func(t *testing.T) {
				t.Parallel()
				c := &chaos{world: newWorld(t, kind), random: rand.New(rand.NewPCG(seed, 18))}
				c.run()
			})
		}
	}
}

type chaos struct {
	*world
	random   *rand.Rand
	settings processOptions
	replicas []*process
	cable    *cable
	held     []githubtest.Webhook
}

// story is what people do to a pull request, and the status in which that must end.
type story struct {
	pr    *githubtest.Pull
	steps []func()
	state string
}

func (c *chaos) newStory(repo *githubtest.Repo, kind int) *story {
	s := &story{}
	start := func() { s.pr = repo.Open(githubtest.PR{}) }
	check := func(state string) func() { return func() { s.pr.Check("test", state) } }
	approve := func() { s.pr.Approve("reviewer") }
	push := func() {
		s.pr.Push(githubtest.Commit{Files: githubtest.Files{fmt.Sprint("more-", s.pr.Number()): "more\n"}})
	}
	switch kind % 4 {
	case 0:
		s.state, s.steps = "success", []func(){start, check("in_progress"), approve, check("success")}
	case 1:
		s.state, s.steps = "success", []func(){start, check("failure"), push, check("success"), approve}
	case 2:
		s.state, s.steps = "failure", []func(){start, check("in_progress"), approve, check("failure")}
	case 3: // the approval is of an earlier head
		s.state, s.steps = "pending", []func(){start, check("in_progress"), approve, push, check("success")}
	}
	return s
}

func (c *chaos) run() {
	c.patience = 5 * time.Minute
	c.settings = processOptions{Database: c.dbName, Timeout: 8 * time.Second, Repeat: time.Second, WriteInterval: 5 * time.Millisecond}
	replicas := 1
	if c.db.Kind == database.Postgres {
		c.cable, c.settings.Database = newCable(c.t, c.dbName)
		replicas = 2
	}
	passBatches(c.github)
	var stories []*story
	for _, repo := range []*githubtest.Repo{c.repo("direct", merges), c.repo("queued", queues)} {
		for kind := range 4 {
			stories = append(stories, c.newStory(repo, kind))
		}
	}
	for range replicas {
		c.replicas = append(c.replicas, c.spawn(c.settings))
	}
	troubles := map[int]func(){}
	for i, trouble := range []func(){c.kill, c.limit, c.failMerge, c.interruptDatabase, c.kill} {
		troubles[6+6*i+c.random.IntN(6)] = trouble
	}
	for step, busy := 0, slices.Clone(stories); len(busy) > 0; step++ {
		s := busy[c.random.IntN(len(busy))]
		s.steps[0]()
		s.steps = s.steps[1:]
		busy = slices.DeleteFunc(busy, func(s *story) bool { return len(s.steps) == 0 })
		c.misdeliver()
		time.Sleep(time.Duration(c.random.IntN(200)) * time.Millisecond)
		if trouble := troubles[step]; trouble != nil {
			trouble()
		}
	}
	for _, hook := range c.held {
		c.app.Deliver(c.url+"/webhook", hook)
	}
	c.recover()
	c.until("every status", func() bool {
		return !slices.ContainsFunc(stories, func(s *story) bool {
			return s.pr.Status(own.Status).State != s.state || s.state == "success" && !s.pr.Merged()
		})
	})
	c.settle()
	for _, s := range stories {
		c.check(s)
	}
	c.verify(audit.Trust{Keys: []ed25519.PublicKey{signingKey.Public().(ed25519.PublicKey)}})
}

func (c *chaos) misdeliver() {
	c.held = append(c.held, c.app.Webhooks()...)
	c.random.Shuffle(len(c.held), func(i, j int) { c.held[i], c.held[j] = c.held[j], c.held[i] })
	c.held = slices.DeleteFunc(c.held, func(hook githubtest.Webhook) (done bool) {
		fate, to := c.random.IntN(10), c.replicas[c.random.IntN(len(c.replicas))]
		if fate == 0 {
			c.app.Lose(hook)
		} else if fate > 2 {
			c.app.Deliver(to.url+"/webhook", hook)
		}
		return fate == 0 || fate > 4 // the others come late, or again
	})
}

// kill waits a moment for a run to be under way.
func (c *chaos) kill() {
	for tries := 0; tries < 50 && c.count(`server_subjects WHERE owner <> ''`) == 0; tries++ {
		time.Sleep(10 * time.Millisecond)
	}
	i := c.random.IntN(len(c.replicas))
	c.replicas[i].kill()
	c.replicas[i] = c.spawn(c.settings)
}

func (c *chaos) limit() {
	c.github.Fail(githubtest.Fault{Match: "query", Times: 3, Status: http.StatusForbidden, Message: "You have exceeded a secondary rate limit", RetryAfter: time.Second})
}

// failMerge loses the answer to a merge that GitHub has made.
func (c *chaos) failMerge() {
	c.github.Fail(githubtest.Fault{Match: "PUT ", After: true, Drop: true})
}

// interruptDatabase cuts PostgreSQL off for a second, as its restart would. SQLite
// restarts with its process, and here is locked by another.
func (c *chaos) interruptDatabase() {
	if c.cable != nil {
		c.cable.cut(time.Second)
	} else {
		tx := must(c.db.Write.BeginTx(c.t.Context(), nil))
		time.AfterFunc(time.Second, func() { _ = tx.Rollback() })
	}
	c.misdeliver()
	time.Sleep(1200 * time.Millisecond)
}

// recover restarts PostgreSQL's replicas once the leases of the dead have run
// out. That only spares the test the 30 seconds between River's rescues.
func (c *chaos) recover() {
	if c.cable != nil {
		for end := time.Now().Add(c.settings.Timeout * 3 / 2); time.Now().Before(end) && !c.idle(); time.Sleep(100 * time.Millisecond) {
			c.deliver()
		}
		for _, p := range c.replicas {
			p.stop()
		}
		c.spawn(c.settings)
	}
}

func (c *chaos) check(s *story) {
	ref, state, steps := s.pr.Ref(), s.pr.State(), c.history(s.pr)
	merges := slices.DeleteFunc(c.requests(fmt.Sprintf("PUT /repos/%s/pulls/%d/merge", ref.Repo, ref.Number)), func(r githubtest.Request) bool { return r.Status != http.StatusOK })
	if got := s.pr.Status(own.Status); got.State != s.state || s.pr.Merged() != (s.state == "success") || len(merges) > 1 {
		c.t.Errorf("%s is %s after %d merges, and shows %s %q; want %s", ref, state.State, len(merges), got.State, got.Description, s.state)
	}
	if len(state.Comments) > 1 {
		c.t.Errorf("%s has %d comments", ref, len(state.Comments))
	}
	if !slices.ContainsFunc(steps, func(step audit.Step) bool {
		_, merged := step.Merge()
		return step.Pull.HeadSHA == state.Head && step.Pull.State == "open" && merged == s.pr.Merged() && (step.Decision.Verdict == engine.VerdictMerge) == merged
	}) {
		c.t.Errorf("%s is %s, and no record shows that", ref, state.State)
	}
}

// cable is a proxy to the tests' PostgreSQL.
type cable struct {
	mu        sync.Mutex
	open      []net.Conn
	downUntil time.Time
}

// newCable also returns the database's name through it.
func newCable(t testing.TB, name string) (*cable, string) {
	c, address := &cable{}, must(url.Parse(name))
	listener, target := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), address.Host
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			c.join(near, far)
		}
	}()
	address.Host = listener.Addr().String()
	return c, address.String()
}

func (c *cable) join(near, far net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open = append(c.open, near, far); time.Now().Before(c.downUntil) {
		_ = near.Close()
	}
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			_ = ends[0].Close()
		}()
	}
}

func (c *cable) cut(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.open {
		_ = conn.Close()
	}
	c.open, c.downUntil = nil, time.Now().Add(d)
}
