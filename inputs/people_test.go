package inputs

import (
	"reflect"
	"testing"
	"time"
)

func minute(n int) time.Time {
	return time.Date(2026, 3, 10, 10, n, 0, 0, time.UTC)
}

// updatedBranch is a pull request whose head "merge" is a person's update-branch merge onto "first".
func updatedBranch(first, merge RawDiffDigest) *Snapshot {
	signed := RawGitCommit{Verification: RawVerification{Verified: true}, Committer: RawGitUser{Date: minute(30)}}
	return &Snapshot{
		Now:         minute(59),
		PullRequest: RawPull{Head: RawBranch{SHA: "merge"}, Labels: []RawLabel{{Name: "automerge"}}},
		Commits: []RawCommit{{SHA: "first"}, {
			SHA: "merge", Author: RawUser{Login: "maintainer"}, Committer: RawUser{Login: "web-flow"},
			Parents: []RawParent{{SHA: "first"}, {SHA: "base"}}, Commit: signed,
		}},
		Reviews:     []RawReview{{User: RawUser{Login: "reviewer"}, State: "APPROVED", CommitID: "first", SubmittedAt: minute(20)}},
		Timeline:    []RawEvent{{Event: "labeled", Label: RawLabel{Name: "automerge"}, CreatedAt: minute(20)}},
		Pushes:      []RawPush{{After: "merge", Timestamp: minute(30)}, {After: "first", Timestamp: minute(10)}},
		DiffDigests: map[string]RawDiffDigest{"first": first, "merge": merge},
	}
}

func TestWhatSurvivesAMergeOfTheBase(t *testing.T) {
	type outcome struct{ review, label, sameDiff, updateBranch bool }
	digest := RawDiffDigest{Patch: "p", Lines: "l"}
	for name, c := range map[string]struct {
		merge  RawDiffDigest
		change func(*Snapshot)
		want   outcome
	}{
		"the same diff":       {digest, func(*Snapshot) {}, outcome{true, true, true, true}},
		"other lines around":  {RawDiffDigest{Patch: "q", Lines: "l"}, func(*Snapshot) {}, outcome{updateBranch: true}},
		"a resolved conflict": {RawDiffDigest{Patch: "q", Lines: "m"}, func(*Snapshot) {}, outcome{}},
		"unreadable diffs":    {RawDiffDigest{}, func(s *Snapshot) { s.DiffDigests["first"] = RawDiffDigest{} }, outcome{}},
		"an App's merge":      {RawDiffDigest{Patch: "q", Lines: "m"}, func(s *Snapshot) { s.Commits[1].Author.Type = "Bot" }, outcome{updateBranch: true}},
		"an old snapshot":     {digest, func(s *Snapshot) { s.DiffDigests, s.Pushes = nil, nil }, outcome{updateBranch: true}},
		"another base": {digest, func(s *Snapshot) {
			s.Timeline = append(s.Timeline, RawEvent{Event: "base_ref_changed", CreatedAt: minute(25)})
		}, outcome{sameDiff: true, updateBranch: true}},
		"a label before the push": {digest, func(s *Snapshot) { s.Timeline[0].CreatedAt = minute(5) }, outcome{true, false, true, true}},
		"a label with the push":   {digest, func(s *Snapshot) { s.Timeline[0].CreatedAt = minute(10) }, outcome{true, false, true, true}},
		"two pushes in a second": {digest, func(s *Snapshot) {
			s.Pushes = append(s.Pushes, RawPush{After: "other", Timestamp: minute(10)})
		}, outcome{true, false, true, true}},
	} {
		s := updatedBranch(digest, c.merge)
		c.change(s)
		in := Build(s, Options{})
		if got := (outcome{in.Reviews[0].SameDiff, in.Labels[0].SameDiff, in.Commits[1].SameDiff, in.Commits[1].UpdateBranch}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
		if in.Reviews[0].Current || in.Labels[0].Current {
			t.Errorf("%s: what saw an earlier head is current", name)
		}
	}
}

func unknownFacts(in *Input, wanted ...string) (found []string) {
	for _, fact := range in.Unknown {
		for _, what := range wanted {
			if fact.What == what {
				found = append(found, what)
			}
		}
	}
	return found
}

func TestAGroupThatIsAbsentIsUnknown(t *testing.T) {
	s := &Snapshot{Teams: map[string][]string{"Acme/Leads": {}, "acme/null": nil}, Organizations: map[string][]string{"acme": {"developer"}}}
	for group, want := range map[string][]string{"acme/leads": nil, "ACME": nil, "acme/null": {"teams"}, "acme/other": {"teams"}, "other": {"organizations"}} {
		if got := unknownFacts(Build(s, Options{Groups: []string{group}}), "teams", "organizations"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", group, got, want)
		}
	}
}

func TestACostlyFactIsMissedOnlyIfItIsRead(t *testing.T) {
	s := &Snapshot{WorkflowRuns: []RawWorkflowRun{{Name: "CI", Event: "push"}}}
	all, reads := []string{"behind_by", "updated_at", "workflow_paths"}, Options{Reads: []string{"pr.behind_by", "pr.updated_at", "checks.workflow_path"}}
	if unread, read := unknownFacts(Build(s, Options{}), all...), unknownFacts(Build(s, reads), all...); unread != nil || !reflect.DeepEqual(read, all) {
		t.Errorf("got %v and %v", unread, read)
	}
	s.BehindBy, s.PullRequest.UpdatedAt, s.WorkflowRuns[0].Path = new(3), minute(1), ".github/workflows/ci.yml@main"
	s.CheckRuns = []RawCheckRun{{Name: "test", Workflow: "CI", Event: "push"}}
	in := Build(s, reads)
	if unknownFacts(in, all...) != nil || in.PR.BehindBy != 3 || in.Checks[0].WorkflowPath != ".github/workflows/ci.yml" || in.Checks[1].WorkflowPath != in.Checks[0].WorkflowPath {
		t.Errorf("got %+v", in)
	}
}

func TestOnlyNamedPeopleAreHeard(t *testing.T) {
	s := &Snapshot{Permissions: map[string]string{"maintainer": "write"}, Teams: map[string][]string{"acme/legal": {"counsel"}}}
	for i, login := range []string{"maintainer", "Auditor", "counsel", "stranger"} {
		s.Comments = append(s.Comments, RawComment{User: RawUser{Login: login}, Body: "/regate retry", CreatedAt: minute(i)})
	}
	s.Reviews = []RawReview{
		{User: RawUser{Login: "auditor"}, State: "APPROVED", Body: "fine", SubmittedAt: minute(10)},
		{User: RawUser{Login: "auditor"}, State: "CHANGES_REQUESTED", Body: "fine", EditedBy: "stranger", SubmittedAt: minute(11)},
		{User: RawUser{Login: "stranger"}, State: "APPROVED", Body: "fine", SubmittedAt: minute(12)},
	}
	in := Build(s, Options{People: []string{"auditor"}, Groups: []string{"acme/legal"}})
	var heard, history []string
	for _, comment := range in.OtherComments {
		heard = append(heard, comment.Author+":"+comment.ReviewState)
	}
	for _, review := range in.ReviewHistory {
		history = append(history, review.State+":"+review.Body)
	}
	if !reflect.DeepEqual(heard, []string{"Auditor:", "counsel:", "auditor:approved"}) || len(in.Comments) != 1 || len(in.Commands) != 1 {
		t.Errorf("heard %v, with the comments %v and the commands %v", heard, in.Comments, in.Commands)
	}
	if !reflect.DeepEqual(history, []string{"approved:fine", "changes_requested:", "approved:"}) || len(in.Reviews) != 2 {
		t.Errorf("the history is %v", history)
	}
}

func TestTrailersAndCoAuthors(t *testing.T) {
	const message = "fix: retry\r\n\r\nNote: not a trailer\r\n\r\nProse.\r\n\r\nSigned-off-by: Developer <dev@example.com> \r\n\r\n" +
		"Co-Authored-By: A Reviewer <2+reviewer@users.noreply.github.com>\r\nco-authored-by: maintainer <m@example.com>\r\n"
	s := &Snapshot{Commits: []RawCommit{
		{Commit: RawGitCommit{Message: message, Verification: RawVerification{Signer: "developer", KeyID: "AB"}}},
		{Commit: RawGitCommit{Message: message}, CoAuthors: []RawUser{{Login: "lead"}}},
		{Commit: RawGitCommit{Message: "fix: retry", Verification: RawVerification{Verified: true, Signer: "developer", KeyID: "AB"}}},
	}}
	commits := Build(s, Options{}).Commits
	want := []Trailer{
		{"signed-off-by", "Developer <dev@example.com>"},
		{"co-authored-by", "A Reviewer <2+reviewer@users.noreply.github.com>"},
		{"co-authored-by", "maintainer <m@example.com>"},
	}
	if !reflect.DeepEqual(commits[0].Trailers.Items(), want) || len(commits[2].Trailers.Items()) > 0 {
		t.Errorf("got %v and %v", commits[0].Trailers, commits[2].Trailers)
	}
	if got := [][]string{commits[0].CoAuthors.Items(), commits[1].CoAuthors.Items()}; !reflect.DeepEqual(got, [][]string{{"maintainer", "reviewer"}, {"lead", "reviewer"}}) {
		t.Errorf("the co-authors are %v", got)
	}
	if commits[0].Signer+commits[0].KeyID != "" || commits[2].Signer+commits[2].KeyID != "developerAB" {
		t.Errorf("only a verified signature has a signer: %+v", commits)
	}
}

func TestCommitsAndCommentsSayWhoIsBehindThem(t *testing.T) {
	in := Build(&Snapshot{
		Permissions: map[string]string{"ann": "admin", "bob": "triage"},
		Commits:     []RawCommit{{Author: RawUser{Login: "ann"}, Committer: RawUser{Login: "bob"}}},
		Comments:    []RawComment{{User: RawUser{Login: "bob"}, EditedBy: "ann", Body: "LGTM"}},
	}, Options{})
	got := []string{in.Commits[0].AuthorPermission, in.Commits[0].CommitterPermission, in.Comments[0].Author, in.Comments[0].PostedBy}
	if want := []string{"admin", "triage", "ann", "bob"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
