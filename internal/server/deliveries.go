//go:build !noserver

package server

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/server/jobs"
)

const (
	// maxDeliveries is the most that one look at the App's deliveries reads.
	maxDeliveries = 3000
	// deliveryLag is how far each look goes back over the last, since GitHub lists a delivery only once it has ended.
	deliveryLag = time.Minute
	// deliveriesKept is a little less than github.com keeps them.
	deliveriesKept = 70 * time.Hour
)

// deliveriesMark is how far the deliveries have been read.
type deliveriesMark struct {
	// Newest is the time of the newest, and Read that of the look.
	Newest, Read time.Time
	// Handled are the failed ones within deliveryLag of Newest.
	Handled []int64
}

// catchUp makes up for the webhooks that GitHub could not deliver, which it never
// sends again by itself. Sweeping their repositories costs less than asking for each.
func (r *run) catchUp(ctx context.Context) error {
	var mark deliveriesMark
	stored, err := r.value(ctx, deliveriesValue)
	if err != nil {
		return err
	}
	_ = json.Unmarshal([]byte(stored), &mark) // without one, all that GitHub has is read
	deliveries, whole, err := r.app.Deliveries(ctx, mark.Newest.Add(-deliveryLag), maxDeliveries)
	if err != nil {
		return err
	}
	next := deliveriesMark{Newest: mark.Newest, Read: r.now()}
	delivered := map[string]bool{}
	for _, d := range deliveries {
		if delivered[d.GUID] = delivered[d.GUID] || !d.Failed; d.At.After(next.Newest) {
			next.Newest = d.At
		}
	}
	var lost []github.Delivery
	for _, d := range deliveries {
		if d.Failed && !d.At.Before(next.Newest.Add(-deliveryLag)) {
			next.Handled = append(next.Handled, d.ID)
		}
		if !delivered[d.GUID] && !slices.Contains(mark.Handled, d.ID) {
			lost, delivered[d.GUID] = append(lost, d), true
		}
	}
	if err := r.makeUpFor(ctx, lost); err != nil {
		return err
	}
	// A first start sweeps everything anyway.
	if gap := r.now().Sub(mark.Read); stored != "" && (gap > deliveriesKept || !whole && (len(lost) > 0 || gap > 3*r.options.catchUpEvery)) {
		r.log.Warn("more webhooks may have been lost than can be listed, so every repository is swept")
		if err := r.resurvey(ctx, "TRUE"); err != nil {
			return err
		}
	}
	data, _ := json.Marshal(next) // it has only times and numbers
	return r.db.Exec(ctx, setValue, deliveriesValue, string(data))
}

func (r *run) makeUpFor(ctx context.Context, lost []github.Delivery) error {
	if len(lost) == 0 {
		return nil
	}
	r.log.WithField("webhooks", len(lost)).Warn("catching up on webhooks that were not delivered")
	subjects, repositories := map[jobs.Subject]bool{}, map[int64]bool{}
	for _, d := range lost {
		switch d.Event {
		case "merge_group":
			// No sweep finds a group. One that is an hour old has timed out.
			if !r.options.DryRun && r.now().Sub(d.At) < time.Hour {
				if err := r.app.Redeliver(ctx, d.ID); err != nil {
					return err
				}
			}
			continue
		case "push":
			subjects[key{kind: sharedKind, id: d.Repository}.subject(jobs.Events)] = true
		case "membership", "organization", "team":
			subjects[key{kind: membersKind, id: d.Installation}.subject(jobs.Events)] = true
			subjects[installationOf(d.Installation)] = true // the organisation may have been renamed
		case "installation", "installation_repositories", "installation_target", "repository":
			subjects[installationOf(d.Installation)] = true
		}
		if d.Repository != 0 {
			repositories[d.Repository] = true
		}
	}
	for id := range repositories {
		repo, err := findRepository(ctx, r.db.Read, id)
		if err == nil {
			err = r.resurvey(ctx, "id = $1", id)
		}
		if err != nil {
			return err
		}
		if repo.queueActive { // CI's result for a batch may be among them
			subjects[queueOf(id)] = true
		}
	}
	return r.wake(ctx, slices.Collect(maps.Keys(subjects))...)
}
