package plan_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
)

const account = "gate[bot]"

var now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// A change alters the facts of a plan.
type change func(*plan.Open)

// open returns a pull request that may merge, and on which regate has written nothing.
func open(changes ...change) plan.Open {
	o := plan.Open{Digest: "facts", Facts: plan.Facts{
		Snapshot: &inputs.Snapshot{Account: account, Comments: []inputs.RawComment{}, Merging: inputs.RawMerging{BaseTip: "tip"}},
		Input: &inputs.Input{Now: now, Merging: inputs.Merging{Methods: []string{"merge", "rebase"}}, PR: inputs.PullRequest{
			Number: 7, State: "open", URL: "https://github.example/7", HeadSHA: "head", HeadRef: "topic", BaseRef: "main", Mergeability: "mergeable",
		}},
		Decision: engine.Decision{Verdict: engine.VerdictMerge, Findings: []engine.Finding{{Rule: "a.allow", Effect: engine.EffectAllow, Message: "fine"}}},
		Settings: config.Defaults(),
	}}
	for _, change := range changes {
		change(&o)
	}
	return o
}

func auto(o *plan.Open)   { o.Decision.AutoMerge = true }
func queued(o *plan.Open) { o.Settings.Queue.Enabled = true }

func listed(o *plan.Open) {
	o.Input.Merging.Queue = inputs.QueueEntry{Head: "head", Base: "main", Standing: "place 1 in the queue"}
}

func landingAt(tip string) change {
	return func(o *plan.Open) {
		o.Landing = &plan.Landing{Pull: queue.Pull{Number: 7, Head: "head"}, Base: "main", Tip: tip}
	}
}

func finding(verdict engine.Verdict, f engine.Finding) change {
	return func(o *plan.Open) {
		f.Rule, f.Message = "a.rule", "it is not so"
		o.Decision.Verdict, o.Decision.Findings = verdict, append(o.Decision.Findings, f)
	}
}

func hold(f engine.Finding) change {
	f.Effect = engine.EffectHold
	return finding(engine.VerdictHold, f)
}

func obstacle(quiet bool) change {
	return finding(engine.VerdictMerge, engine.Finding{Effect: engine.EffectWarn, Obstacle: true, Quiet: quiet, Remedy: "Do this."})
}

func labelled(names ...string) change { return func(o *plan.Open) { o.Input.PR.Labels = names } }

func remembers(memory inputs.RawMemory) change {
	return func(o *plan.Open) { o.Snapshot.Memory = memory }
}

func merging(edit func(*inputs.Merging)) change { return func(o *plan.Open) { edit(&o.Input.Merging) } }

func ownReview(state string) change {
	return func(o *plan.Open) {
		o.Snapshot.Reviews = []inputs.RawReview{{ID: 1, User: inputs.RawUser{Login: account}, Body: own.Marker, State: state, CommitID: "head", SubmittedAt: now}}
	}
}

// describe lists the actions, and after a bar the final one.
func describe(p plan.Plan) string {
	var words []string
	for _, a := range p.Actions {
		words = append(words, strings.TrimSuffix(a.Kind+":"+a.Name, ":"))
	}
	if p.Final.Kind != "" {
		words = append(words, "|", strings.TrimSuffix(p.Final.Kind+":"+p.Final.Name, ":"))
	}
	return strings.Join(words, " ")
}

func TestThePlanForAnOpenPullRequest(t *testing.T) {
	closes := finding(engine.VerdictClose, engine.Finding{Effect: engine.EffectClose, Blocker: "a/b#1"})
	approvable := hold(engine.Finding{Approve: true, Pending: true, Quiet: true})
	for name, c := range map[string]struct {
		changes         []change
		actions, status string
	}{
		"may merge":          {nil, "status", "success May merge: fine"},
		"the first method":   {[]change{auto}, "status | merge:merge", "success May merge: fine"},
		"a rule's method":    {[]change{auto, func(o *plan.Open) { o.Decision.Method = "rebase" }}, "status | merge:rebase", "success"},
		"behind":             {[]change{auto, merging(func(m *inputs.Merging) { m.Behind = true })}, "status | update-branch", "success"},
		"GitHub's queue":     {[]change{auto, merging(func(m *inputs.Merging) { m.MergeQueue = true })}, "status | enqueue", "success"},
		"in GitHub's queue":  {[]change{auto, merging(func(m *inputs.Merging) { m.InMergeQueue = true })}, "status", "success May merge: in the merge queue"},
		"held in that queue": {[]change{hold(engine.Finding{}), merging(func(m *inputs.Merging) { m.InMergeQueue = true })}, "status dequeue comment", "failure"},
		"joins the queue":    {[]change{auto, queued}, "status", "success May merge: joining the queue"},
		"waits in the queue": {[]change{auto, queued, listed}, "status", "success May merge: place 1 in the queue"},
		"lands":              {[]change{auto, queued, listed, landingAt("tip")}, "status | merge:merge", "success"},
		"the base has moved": {[]change{auto, queued, listed, landingAt("other")}, "status", "success"},
		"an obstacle":        {[]change{obstacle(false)}, "status comment", "success May merge, but it is not so"},
		"a quiet obstacle":   {[]change{obstacle(true)}, "status", "success May merge, but it is not so"},
		"a quiet hold":       {[]change{hold(engine.Finding{Pending: true, Quiet: true})}, "status", "pending a.rule: it is not so"},
		"a hold's label":     {[]change{hold(engine.Finding{Labels: []string{"a", "B"}}), labelled("b")}, "status comment label:a", "failure"},
		"a hold has ended":   {[]change{remembers(inputs.RawMemory{Labels: []string{"a", "gone"}}), labelled("A", "b")}, "status unlabel:a", "success"},
		"comments unknown":   {[]change{hold(engine.Finding{}), func(o *plan.Open) { o.Snapshot.Comments = nil }}, "status", "failure"},
		"approves":           {[]change{approvable}, "status approve", "pending"},
		"has approved":       {[]change{approvable, ownReview("APPROVED")}, "status", "pending"},
		"was dismissed":      {[]change{approvable, ownReview("DISMISSED")}, "status comment", "pending"},
		"closes to wait":     {[]change{closes}, "status comment label:regate/blocked | close", "failure"},
		"a shared head": {[]change{merging(func(m *inputs.Merging) {
			m.SharedHead = []inputs.SharedHead{{Number: 9, State: pull.Pending, Description: "no review"}}
		}), obstacle(true)}, "status", "pending #9, at this commit: no review"},
		"the wait is over": {[]change{labelled("parked"), remembers(inputs.RawMemory{Labels: []string{"parked"}, Waiting: &inputs.RawClose{HeadSHA: "head"}}), func(o *plan.Open) {
			o.Input.PR.TrustedBot, o.Input.Bot.Format = true, plan.Renovate
		}}, "status unlabel:parked ask-rebase:rebase", "success"},
		"the wait may be over": {[]change{labelled("parked"), remembers(inputs.RawMemory{Labels: []string{"parked"}, Waiting: &inputs.RawClose{}}), func(o *plan.Open) {
			o.Input.Unknown = []inputs.Unknown{{What: "comments", Why: "502"}}
		}}, "status comment", "success"},
	} {
		p := open(c.changes...).Plan()
		if status := p.Status.State + " " + p.Status.Description; describe(p) != c.actions || !strings.HasPrefix(status, c.status) {
			t.Errorf("%s: got %q and %q, want %q and %q", name, describe(p), status, c.actions, c.status)
		}
	}
}

// show leaves the plan's status and comment on the pull request.
func show(o plan.Open, p plan.Plan) {
	for _, a := range p.Actions {
		switch a.Kind {
		case plan.Status:
			o.Snapshot.Statuses = []inputs.RawStatus{{Context: own.Status, State: a.Status.State, Description: a.Status.Description, TargetURL: a.Status.TargetURL}}
		case plan.Comment:
			o.Snapshot.Comments = []inputs.RawComment{{ID: 1, User: inputs.RawUser{Login: account}, Body: a.Text}}
		}
	}
}

func TestWhatIsShownIsNotWrittenAgainAndTheStampSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		change change
		want   plan.Freshness
	}{
		"a hold":     {hold(engine.Finding{}), plan.Settled},
		"volatile":   {func(o *plan.Open) { o.Volatile = true }, plan.Outstanding},
		"to be done": {auto, plan.Outstanding},
	} {
		o := open(c.change)
		show(o, o.Plan())
		if again := o.Plan(); len(again.Actions) > 0 {
			t.Errorf("%s: it plans %s again", name, describe(again))
		}
		if same, other := plan.FreshnessOf(o.Snapshot, account, "facts"), plan.FreshnessOf(o.Snapshot, account, "news"); same != c.want || other != plan.Changed {
			t.Errorf("%s: the freshness is %d, and with other facts %d", name, same, other)
		}
	}
}

func TestWhatFollowsFromTheFinalAction(t *testing.T) {
	o := open(auto, func(o *plan.Open) { o.Settings.Merge.DeleteBranch = true })
	p := o.Plan()
	for refusal, want := range map[string]string{"": "delete-branch:topic status", "merge it: no": "status comment"} {
		next := o.FollowUp([]plan.Tried{{Action: p.Actions[0]}, {Action: p.Final, Refusal: refusal}})
		if describe(next) != want || !strings.HasSuffix(next.Obstacle, refusal) {
			t.Errorf("after %q: %s, with the obstacle %q", refusal, describe(next), next.Obstacle)
		}
	}
}

func TestWhenToComeBack(t *testing.T) {
	later := now.Add(time.Hour)
	unknown := func(o *plan.Open) {
		hold(engine.Finding{})(o)
		o.Decision.Findings[len(o.Decision.Findings)-1].Rule, o.Input.PR.Mergeability = "pr.conflict", "unknown"
	}
	for name, c := range map[string]struct {
		changes []change
		want    pull.Retry
	}{
		"nothing holds":           {nil, pull.Retry{}},
		"the last of two times":   {[]change{hold(engine.Finding{Until: later}), hold(engine.Finding{Until: now})}, pull.Retry{At: later.Add(time.Second)}},
		"a time and a person":     {[]change{hold(engine.Finding{Until: later}), hold(engine.Finding{})}, pull.Retry{}},
		"mergeability":            {[]change{unknown}, pull.PollAfter(now)},
		"mergeability and a hold": {[]change{unknown, hold(engine.Finding{})}, pull.Retry{}},
	} {
		if got := open(c.changes...).Plan().Retry; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestTheOldestLiveClaimWins(t *testing.T) {
	claim := func(id int64, number int, age time.Duration) inputs.RawStatus {
		return inputs.RawStatus{ID: id, Context: own.Status, CreatedAt: now.Add(-age), TargetURL: own.Link{Page: "https://a.example", Claim: number}.String()}
	}
	for name, c := range map[string]struct {
		other inputs.RawStatus
		mine  int64
		lost  bool
	}{
		"an earlier one":         {claim(4, 7, 0), 5, true},
		"a later one":            {claim(6, 7, 0), 5, false},
		"one that was there":     {claim(4, 7, time.Second), 0, true},
		"one that has run out":   {claim(4, 7, time.Minute), 0, false},
		"another pull request's": {claim(4, 8, 0), 5, false},
	} {
		if got := open().LostClaim([]inputs.RawStatus{c.other}, c.mine); got != c.lost {
			t.Errorf("%s: lost is %t", name, got)
		}
	}
}

func TestAnErrorStatusHandsOnTheHeldReports(t *testing.T) {
	o := open(hold(engine.Finding{}), func(o *plan.Open) { o.HeldReports = []string{"a b&c.xml"} })
	show(o, o.Plan())
	link := own.ParseLink(plan.Unjudged(pull.Error, "failed", own.Link{HeldReports: []string{"d.xml"}}, o.Snapshot.Statuses).TargetURL)
	if link.Stamp != "" || link.Page != o.Input.PR.URL || !slices.Equal(link.HeldReports, []string{"a b&c.xml", "d.xml"}) {
		t.Errorf("%+v", link)
	}
}

func TestAPullRequestsTextIsInertInTheMergeCommit(t *testing.T) {
	o := open()
	if err := o.Settings.Apply("regate.yml", []byte(`merge: {commit_title: "{title} (#{number})", commit_message: "{body}\n\nRegate-Record: {record}"}`)); err != nil {
		t.Fatal(err)
	}
	o.Input.PR.Title = "Fix\x1b[2J it\n[Skip CI] [no issue]"
	o.Input.PR.Body = "  regate-record : 1\n[ci\x00 skip] ***NO_CI*** {record}\u202e\n\nskip-checks: true\nRegate-Record: 2"
	title, message := o.MergeText("real", nil)
	const wantTitle = "Fix [2J it (Skip CI) [no issue] (#7)"
	const wantMessage = "regate-record (quoted): 1\n(ci skip) (NO_CI) {record}\n\nskip-checks (quoted): true\nRegate-Record (quoted): 2\n\nRegate-Record: real"
	if title != wantTitle || message != wantMessage {
		t.Errorf("got %q\n%q", title, message)
	}
}

func TestTheOrderAndSizeOfASweepsRuns(t *testing.T) {
	green := &inputs.Snapshot{Statuses: []inputs.RawStatus{{Context: own.Status, State: pull.Success}}}
	var backlog plan.Backlog
	backlog.Add(0, green, plan.Outstanding)
	backlog.Add(1, &inputs.Snapshot{}, plan.Changed)
	for i := 2; i < 5; i++ {
		backlog.Add(i, green, plan.Changed)
	}
	take := func(requestsLeft int, affordable bool, want ...int) []plan.Item {
		t.Helper()
		items, ok := backlog.Take(requestsLeft)
		if ok != affordable || !slices.EqualFunc(items, want, func(item plan.Item, index int) bool { return item.Index == index }) {
			t.Errorf("with %d requests: %+v, %t", requestsLeft, items, ok)
		}
		return items
	}
	take(plan.RunCost+1, false, 2) // two more green statuses may need withdrawing
	backlog.PutBack(take(plan.RunCost+11, true, 3, 4))
	take(1000, true, 3)
	take(1000, true, 4)
	take(1000, true, 1, 0)
}

func TestUnknownMergeabilityChangesNoOtherHoldsWords(t *testing.T) {
	o := open(hold(engine.Finding{}))
	show(o, o.Plan())
	o.Input.PR.Mergeability = "unknown"
	o.Decision.Findings = append(o.Decision.Findings, engine.Finding{Rule: "pr.conflict", Effect: engine.EffectHold, Message: "wait", Pending: true, Quiet: true})
	if again := o.Plan(); len(again.Actions) > 0 {
		t.Errorf("it plans %s", describe(again))
	}
}
