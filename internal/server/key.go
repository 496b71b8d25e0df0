//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/server/jobs"
)

// The kinds of subject.
const (
	pullKind  = "pull"
	queueKind = "queue"
	// groupKind is a group of GitHub's own merge queue.
	groupKind = "group"
	sweepKind = "sweep"
	// sharedKind tells the users of a repository's shared policy that it has changed.
	sharedKind = "shared"

	installationKind = "installation"
	// membersKind follows a change to an installation's teams.
	membersKind = "members"

	appKind        = "app"
	deliveriesKind = "deliveries"
	tickKind       = "tick"
)

// key names a subject. Jobs that wait through an upgrade hold its text, so that must stay readable.
type key struct {
	kind string
	// id is a repository's or an installation's, and number a pull request's.
	id     int64
	number int
	// detail is a group's commit and base, or the revisions of a shared policy.
	detail string
}

func pullKey(repository int64, number int) key {
	return key{kind: pullKind, id: repository, number: number}
}

func (k key) String() string { return fmt.Sprintf("%s/%d/%d/%s", k.kind, k.id, k.number, k.detail) }

func parseKey(text string) (k key) {
	if parts := strings.SplitN(text, "/", 4); len(parts) == 4 {
		k.kind, k.detail = parts[0], parts[3]
		k.id, _ = strconv.ParseInt(parts[1], 10, 64)
		k.number, _ = strconv.Atoi(parts[2])
	}
	return k
}

func (k key) ofRepository() bool {
	return slices.Contains([]string{pullKind, queueKind, groupKind, sweepKind, sharedKind}, k.kind)
}

// subject counts only pull requests against a repository's share of a lane. It has one queue, and few groups.
func (k key) subject(lane jobs.Lane) jobs.Subject {
	subject := jobs.Subject{Key: k.String(), Lane: lane}
	if k.kind == pullKind {
		subject.Repository = k.id
	}
	return subject
}

func sweepOf(repository int64) jobs.Subject {
	return key{kind: sweepKind, id: repository}.subject(jobs.Sweeps)
}

func queueOf(repository int64) jobs.Subject {
	return key{kind: queueKind, id: repository}.subject(jobs.Events)
}

func installationOf(id int64) jobs.Subject {
	return key{kind: installationKind, id: id}.subject(jobs.Events)
}

// wakeIn locks the subjects in the order of their keys, so that two transactions cannot deadlock on them.
func (s *Server) wakeIn(ctx context.Context, tx *sql.Tx, subjects ...jobs.Subject) error {
	slices.SortFunc(subjects, func(a, b jobs.Subject) int { return strings.Compare(a.Key, b.Key) })
	for _, subject := range slices.Compact(subjects) {
		if err := s.jobs.Wake(ctx, tx, subject); err != nil {
			return err
		}
	}
	return nil
}

// chunk keeps a transaction short enough that webhooks do not wait for it.
const chunk = 25

func (s *Server) wake(ctx context.Context, subjects ...jobs.Subject) error {
	for some := range slices.Chunk(subjects, chunk) {
		if err := s.db.Update(ctx, func(tx *sql.Tx) error { return s.wakeIn(ctx, tx, some...) }); err != nil {
			return err
		}
	}
	return nil
}
