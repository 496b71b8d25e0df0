package gate_test

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/queue"
)

// The texts in this file are version 1 of what regate stores on GitHub. Add to them, and never rewrite them.

func storedComment(memory string) string {
	return "<!-- regate -->\n<!-- regate:" + base64.StdEncoding.EncodeToString([]byte(memory)) + " -->\n**regate** holds this pull request."
}

func TestACommentOfVersion1IsStillRemembered(t *testing.T) {
	w := newWorld(t, "")
	held, revived := w.update("1.2.1"), w.update("1.2.1")
	held.Label(githubtest.Actions, "parked")
	held.Comment(githubtest.Actions, storedComment(`{"labels":["parked"],"reports":{"head_sha":"`+held.Head()+`","names":["lint.xml"]},"refusal":"No."}`))
	revived.Comment(githubtest.Actions, storedComment(`{"revived":{"words":"The wait is over.","at":"`+w.Now().UTC().Format(time.RFC3339)+`"}}`))
	w.sweep(400)
	w.expectStatus(held, "failure", "lint.xml held this commit")
	w.expectStatus(revived, "success", "older than the release")
	if w.expectComment(revived, "The wait is over."); len(held.State().Labels) > 0 {
		t.Errorf("its own label stays: %q", held.State().Labels)
	}
}

func TestAQueueOfVersion1GoesOn(t *testing.T) {
	w := newQueueWorld(t, "")
	pulls := w.proposeAll("a", "b")
	tip := w.tip()
	state := fmt.Sprintf(`{"version": 1, "queues": {"main": {
		"members": [{"number": 1, "head": %q, "out": {"cause": "failed", "why": "test failed", "tree": %q}}, {"number": 2, "head": %q}],
		"batches": 7, "tree": %[2]q, "pause": {"cause": "refused", "why": "push", "commit": %[4]q}}}}`, pulls[0].Head(), tip.Tree, pulls[1].Head(), tip.SHA)
	w.repo.Commit(queue.StateBranch, githubtest.Commit{Message: "[skip ci]", Files: githubtest.Files{queue.StateFile: state}})
	w.sweep()
	w.expectStatus(pulls[0], "success", "is out of the queue")
	w.expectStatus(pulls[1], "success", "paused")

	w.Advance(queue.MaxPause)
	w.sweep()
	w.expectStatus(pulls[1], "success", "in batch 8")
	w.drain()
	w.expectMerged(pulls, 2)
}
