package queue

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Place is where a member stands, as people are told.
type Place struct {
	Base string `json:"base"`
	Pull
	// Place counts from 1. It is 0 for a member that is out.
	Place    int  `json:"place"`
	Priority int  `json:"priority"`
	Alone    bool `json:"alone"`
	// State is waiting, testing, landing, paused or out.
	State string `json:"state"`
	// Batch and Commit are those of the batch that it is in.
	Batch  int    `json:"batch,omitzero"`
	Commit string `json:"commit,omitzero"`
	// Detail is a few words on the state.
	Detail string `json:"detail,omitzero"`
	// Problem is a sentence on what a person must do, and URL is its evidence.
	Problem string `json:"problem,omitzero"`
	URL     string `json:"url,omitzero"`
}

// Places lists the members of the queue of base in the order of their turns, and then those that are out.
func (s State) Places(base string) (places []Place) {
	q := s[base]
	if q == nil {
		return nil
	}
	var order []Pull
	if q.Batch != nil {
		order = q.Batch.Pulls()
	}
	suspects := q.suspects().Pulls
	for _, pull := range slices.Concat(suspects, q.waiting()) {
		if !slices.Contains(order, pull) {
			order = append(order, pull)
		}
	}
	for _, pull := range order {
		if !q.absent(pull) {
			m := q.Member(pull.Number)
			place := Place{Base: base, Pull: pull, Place: len(places) + 1, Priority: m.Priority, Alone: m.Alone, State: "waiting"}
			q.describe(&place, m, slices.Contains(suspects, pull))
			places = append(places, place)
		}
	}
	for _, m := range q.Members {
		if m.Out.Cause != "" {
			place := Place{Base: base, Pull: m.Pull, Priority: m.Priority, Alone: m.Alone, State: "out", URL: m.Out.URL}
			place.Detail, place.Problem = m.Out.words(base)
			places = append(places, place)
		}
	}
	return places
}

func (q *Queue) describe(p *Place, m *Member, suspect bool) {
	switch b := q.Batch; {
	case q.Pause != nil:
		p.State, p.URL = "paused", q.Pause.URL
		p.Detail, p.Problem = q.Pause.words(p.Base)
	case b == nil:
	case slices.Contains(b.Pulls(), m.Pull):
		p.State, p.Batch, p.Commit = "testing", b.ID, b.Commit
		p.Detail = fmt.Sprintf("in batch %d (PRs %s)", b.ID, List(b.Pulls()))
		if !b.Passed.IsZero() {
			p.State = "landing"
		}
	case suspect && len(b.Members) == 0:
		p.Detail = fmt.Sprintf("its batch failed, so batch %d tests the base alone", b.ID)
	case suspect:
		p.Detail = "its batch failed and is being split"
	case m.ConflictsWith == b.ID:
		p.Detail = fmt.Sprintf("it conflicts with batch %d and waits for the next", b.ID)
	}
}

func (o Out) words(base string) (detail, problem string) {
	const retry = "a writer can comment `/regate retry` to queue it again."
	switch o.Cause {
	case CauseConflict:
		return "it conflicts with the base", fmt.Sprintf("It conflicts with `%s`, so the queue cannot test it. Rebase it, or merge `%[1]s` into it.", base)
	case CauseRefused:
		return "GitHub refused it", fmt.Sprintf("GitHub would not let the queue %s. Once that is put right, %s", o.Why, retry)
	default:
		return "it failed a run of its own", fmt.Sprintf("It failed when tested alone on `%s`: %s. Running that job again does not count. Push a fix, or %s", base, o.Why, retry)
	}
}

func (p *Pause) words(base string) (detail, problem string) {
	const retry = "a writer can comment `/regate retry` on a queued pull request."
	switch p.Cause {
	case CauseNoCI:
		return "paused, as CI did not run", fmt.Sprintf("The queue is paused, as CI did not run in full on `%s%s`: %s. Have CI run on pushes to `%[1]s**`, with no path filter, "+
			"and list the checks that run only on pull requests in `queue.head_only`. A commit to `%[2]s` ends the pause, or %[4]s", StagingPrefix, base, p.Why, retry)
	case CauseRefused:
		return "paused, as GitHub refused a push", fmt.Sprintf("The queue is paused: GitHub would not let it %s. Once that is put right, %s", p.Why, retry)
	default:
		return "paused, as the base is red", fmt.Sprintf("The queue is paused, because `%s` fails by itself: %s. Merge a fix by hand, or %s", base, p.Why, retry)
	}
}

// Rows makes a table of places, with a heading.
func Rows(places []Place) [][]string {
	rows := [][]string{{"BASE", "PLACE", "PR", "HEAD", "PRIORITY", "STATE", "DETAIL"}}
	for _, p := range places {
		place, priority := "-", strconv.Itoa(p.Priority)
		if p.Place > 0 {
			place = strconv.Itoa(p.Place)
		}
		if p.Alone {
			priority += ", alone"
		}
		rows = append(rows, []string{p.Base, place, strconv.Itoa(p.Number), fmt.Sprintf("%.7s", p.Head), priority, p.State, p.Detail})
	}
	return rows
}

// Problems lists what people must do, each once.
func Problems(places []Place) (problems []string) {
	for _, p := range places {
		problem := strings.TrimSpace(p.Problem + " " + p.URL)
		if p.Place == 0 {
			problem = fmt.Sprintf("#%d: %s", p.Number, problem)
		}
		if problem != "" && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return problems
}
