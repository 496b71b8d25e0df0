//go:build !noserver

// Package sandbox runs a policy that nobody has reviewed in a process of its own.
//
// Inside the server that would not be safe: OPA's compiler cannot be cancelled, and
// one call of a built-in function can take all memory. The process is this same
// program, on one core, with no environment and so no credentials. It reads a policy
// and then snapshots from its input, and answers each with a value of JSON.
package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/regate-dev/regate/engine"
)

// Limits are those at which the process is ended.
type Limits struct {
	// Memory is the size of its heap, in bytes.
	Memory uint64
	// Time counts from its start.
	Time time.Duration
	// Decision is the time for one snapshot.
	Decision time.Duration
}

// ErrStopped is the error of a policy that went over a limit, or crashed its process.
var ErrStopped = errors.New("the policy was stopped")

// opening is the first message to the process. Each later one is a snapshot.
type opening struct {
	Source engine.Source
	Limits Limits
}

type answer struct {
	Decision engine.Decision
	Error    string
}

// Policy is a policy that has loaded in its process. It is safe for concurrent use.
type Policy struct {
	process *exec.Cmd
	stderr  bytes.Buffer

	mu      sync.Mutex
	in      io.Writer
	out     *json.Decoder
	stopped error
}

// Load starts a process for a resolved source. An error of the policy's own is a
// [LoadError] or [ErrStopped]. Without an error, the caller must close the Policy.
func Load(ctx context.Context, source engine.Source, limits Limits) (*Policy, error) {
	p, err := start()
	if err != nil {
		return nil, fmt.Errorf("start a process for the policy: %w", err)
	}
	loaded, err := p.ask(ctx, opening{source, limits})
	if err == nil && loaded.Error != "" {
		err = LoadError(loaded.Error)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// LoadError is why a source does not load.
type LoadError string

func (e LoadError) Error() string { return string(e) }

func start() (*Policy, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &Policy{process: exec.Command(program)}
	p.process.Env, p.process.Stderr = []string{childVariable + "=1", "GOMAXPROCS=1", "GOTRACEBACK=none"}, &p.stderr
	if p.in, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = json.NewDecoder(out)
	return p, p.process.Start()
}

// Decide judges a stored snapshot. The decision has only the first few findings of
// each rule, shortened. If ctx ends meanwhile, so does the process.
func (p *Policy) Decide(ctx context.Context, snapshot []byte) (engine.Decision, error) {
	decided, err := p.ask(ctx, snapshot)
	if err == nil && decided.Error != "" {
		err = errors.New(decided.Error)
	}
	return decided.Decision, err
}

func (p *Policy) ask(ctx context.Context, message any) (a answer, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped != nil {
		return a, p.stopped
	}
	defer context.AfterFunc(ctx, p.kill)()
	if err = json.NewEncoder(p.in).Encode(message); err == nil {
		err = p.out.Decode(&a)
	}
	if err == nil {
		return a, nil
	}
	p.Close()
	if ctx.Err() != nil {
		return a, ctx.Err()
	}
	why, _, _ := strings.Cut(p.stderr.String(), "\n")
	if why == "" {
		why = p.process.ProcessState.String()
	}
	p.stopped = fmt.Errorf("%w: %s", ErrStopped, why)
	return a, p.stopped
}

func (p *Policy) kill() { _ = p.process.Process.Kill() } // it may have ended by itself

// Close ends the process. No call of Decide may be running.
func (p *Policy) Close() {
	p.kill()
	_ = p.process.Wait() // it reports the kill
}
