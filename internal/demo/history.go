//go:build !noserver

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/server/standing"
)

var policies = policy.NewCache()

// judge runs the gate as the server would have. The server itself cannot go back in time.
func (d *demo) judge(ctx context.Context, p *githubtest.Pull) {
	sources := gather.Sources{Client: d.github.Client(d.github.AppToken(appSlug)), Log: d.log, Policies: policies}
	request := gate.Request{Repo: p.Ref().Repo, Event: actions.Event{Numbers: []int{p.Number()}}, NoQueue: true}
	response, err := gate.Gate{Sources: sources, Store: d.records()}.Handle(ctx, request)
	for _, result := range response.Results {
		err = errors.Join(err, result.Err)
	}
	d.must(errors.Join(err, standing.Store{DB: d.db}.Save(ctx, response.Results)))
}

// after lets up to that much time pass, does something to a pull request, and judges it.
func (d *demo) after(ctx context.Context, most time.Duration, p *githubtest.Pull, do func()) {
	d.github.Advance(time.Minute + time.Duration(d.random.Int64N(int64(most))).Truncate(time.Second))
	do()
	d.judge(ctx, p)
}

var (
	verbs    = []string{"Speed up", "Simplify", "Add tests for", "Fix a crash in", "Log errors of", "Document", "Cache"}
	subjects = map[string][]string{
		"storefront": {"the basket", "product search", "the checkout form", "image resizing"},
		"payments":   {"refunds", "the nightly settlement", "currency rounding"},
		"platform":   {"the backup job", "certificate renewal", "the staging cluster"},
	}
)

func pick[T any](d *demo, from ...T) T { return from[d.random.IntN(len(from))] }

// makeHistory fills the working days with pull requests that have ended, and the last of them with exceptions.
func (d *demo) makeHistory(ctx context.Context, days int) {
	first := d.github.Now().Truncate(24 * time.Hour)
	for day := 1; day < days; day++ {
		morning := first.AddDate(0, 0, day).Add(8 * time.Hour)
		if morning.Weekday() == time.Saturday || morning.Weekday() == time.Sunday || morning.Before(d.github.Now()) {
			continue
		}
		d.github.SetNow(morning)
		for range 1 + d.random.IntN(2) {
			d.pastPull(ctx, day)
		}
	}
	d.exceptions(ctx)
}

func (d *demo) pastPull(ctx context.Context, day int) {
	r := pick(d, d.storefront, d.storefront, d.payments, d.platform)
	if d.random.IntN(5) < 2 {
		p := d.update(r, pick(d, packages[:4]...), "minor")
		d.after(ctx, time.Minute, p, func() { setChecks(p, "in_progress") })
		d.after(ctx, 25*time.Minute, p, func() { setChecks(p, "success") })
		return
	}
	author := "teammate"
	if r != d.payments {
		author = pick(d, "writer", "teammate")
	}
	title := pick(d, verbs...) + " " + pick(d, subjects[r.Name().Name]...)
	p := change(r, author, title, fmt.Sprintf("src/day%d_%d.py", day, d.random.IntN(1e6)), 10+d.random.IntN(300))
	if d.random.IntN(4) == 0 {
		d.after(ctx, 10*time.Minute, p, func() { setChecks(p, "failure") })
		p.Push(githubtest.Commit{Message: "Fix the test", Files: githubtest.Files{fmt.Sprintf("tests/pull%d.py", p.Number()): "# fixed\n"}})
	}
	d.after(ctx, 30*time.Minute, p, func() { setChecks(p, "success") })
	d.after(ctx, pick(d, time.Hour, 3*time.Hour, 9*time.Hour), p, func() { p.Approve("reviewer") })
	if !p.Merged() {
		d.after(ctx, 20*time.Minute, p, func() { p.Merge(author) })
	}
}

// exceptions are what an auditor looks for: a waiver, a merge over a hold, and a push with no pull request.
func (d *demo) exceptions(ctx context.Context) {
	waived := change(d.storefront, "writer", "Import the spring catalogue", "data/catalogue.csv", 900)
	d.after(ctx, time.Hour, waived, func() { setChecks(waived, "success"); waived.Approve("reviewer") })
	d.after(ctx, time.Hour, waived, func() { waived.Comment("admin", "/regate waive shop.size it is generated data") })

	overridden := change(d.platform, "teammate", "Raise the ingress timeout during the outage", "ingress/timeout.yaml", 3)
	d.after(ctx, time.Hour, overridden, func() { setChecks(overridden, "failure") })
	d.after(ctx, 5*time.Minute, overridden, func() { overridden.Merge("admin") })

	d.payments.Commit("main", githubtest.Commit{Author: "admin", Message: "Rotate the acquirer's key id", Files: githubtest.Files{"config/acquirer.txt": "2\n"}})
}
