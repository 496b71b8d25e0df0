package gate_test

import (
	"context"
	"io"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	waiting "github.com/regate-dev/regate/internal/wait"
)

// policies is shared by all tests, as by all repositories of a server.
var policies = policy.NewCache()

// process is one command's gate, which sleeps on the stand-in's clock as the command does.
type process struct {
	gate.Gate
	Reports []inputs.RawReport
	repo    pull.Repo
	store   *audit.Store
}

// gate is a new process's.
func (w *world) gate() *process {
	client := w.Client(w.token)
	p := &process{Gate: gate.Gate{Sources: gather.Sources{Client: client, Log: &logrus.Logger{Out: io.Discard}, Policies: policies}}, repo: w.repo.Name()}
	if w.store != "" {
		p.store, p.Fault = audit.Open(w.store, audit.Options{Client: client, Now: w.Now})
		p.Store = p.store
	}
	return p
}

func (p *process) request(ctx context.Context, event actions.Event, budget int) ([]gate.Result, error) {
	response, err := waiting.Handle(ctx, p.Gate, gate.Request{Repo: p.repo, Event: event, Reports: p.Reports, Budget: budget})
	return response.Results, err
}

func (p *process) Handle(ctx context.Context, event actions.Event) ([]gate.Result, error) {
	return p.request(ctx, event, 0)
}

func (p *process) Sweep(ctx context.Context, budget int) ([]gate.Result, error) {
	return p.request(ctx, actions.Event{Sweep: true}, budget)
}

func (p *process) Run(ctx context.Context, ref pull.Ref, head string) gate.Result {
	results, err := p.Handle(ctx, actions.Event{Numbers: []int{ref.Number}, SHA: head})
	if results[0].Err == nil {
		results[0].Err = err
	}
	return results[0]
}
