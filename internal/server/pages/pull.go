//go:build !noserver

package pages

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/server/standing"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

type pullPage struct {
	standing.Pull
	Path string
	// Lead is the most urgent group of holds, if there is one, and Holds are the others.
	Lead  *findingGroup
	Holds []findingGroup
	// Notes are the allows and warnings.
	Notes []findingGroup
	// AwaitsAnyone is set if it waits for a review, but for nobody's in particular.
	AwaitsAnyone bool
	Place        *queue.Place
	Story        paged[storyStep]
	Damaged      bool
	// Merge is the recorded merge, if there is one.
	Merge *audit.Done
	// Behind says why the page may be out of date.
	Behind   string
	NotGated bool
	// JobFailure and QueueFailure tell of the last job on it, and on its repository's merge queues, if that failed.
	JobFailure, QueueFailure string
	// Asked is set from a request for a fresh judgement until it has been made.
	Asked, Answered bool
}

func (v *visit) ref() (pull.Ref, error) {
	number, err := strconv.ParseInt(v.r.PathValue("number"), 10, 32)
	if err != nil || number < 1 {
		return pull.Ref{}, errNotFound
	}
	return pull.Ref{Repo: v.Repo, Number: int(number)}, nil
}

func (h *Handler) pullRequest(v *visit) error {
	ref, err := v.ref()
	if err != nil {
		return err
	}
	page := pullPage{Path: PullPath(ref.Repo.String(), ref.Number)}
	steps, err := h.Records.History(v.ctx(), ref.Repo.String(), ref.Number)
	if page.Damaged = errors.Is(err, audit.ErrDamaged); err != nil && !page.Damaged {
		return err
	}
	if page.Pull, err = h.standings.Pull(v.ctx(), ref.Repo.String(), ref.Number); err != nil && !errors.Is(err, standing.ErrNotFound) {
		return err
	}
	if page.Decision.Verdict == "" && len(steps) > 0 {
		if page.Pull, err = h.fromRecords(v, steps, page.Pull); err != nil {
			return err
		}
	}
	page.Repository, page.Number = ref.Repo.String(), ref.Number
	page.followJudgement(v)
	if page.Open || page.Decision.Verdict == "" {
		if err := h.setDelay(v, ref, &page); err != nil {
			return err
		}
	}
	if page.Decision.Verdict == "" {
		return v.render(http.StatusNotFound, "unjudged", ref.String(), page)
	}
	if !v.CanWrite {
		page.Teams = nil
	}
	page.setFindings(steps)
	page.Story, page.Merge = v.story(steps, page.Path), mergeOf(steps)
	if page.Place, err = h.place(v, page.Pull); err != nil {
		return err
	}
	return v.render(http.StatusOK, "pull", fmt.Sprintf("%s · %s", report.Plain(page.Title), ref), page)
}

func (h *Handler) setDelay(v *visit, ref pull.Ref, page *pullPage) error {
	why, err := h.Backend.WhyNotGated(v.ctx(), ref.Repo)
	if page.NotGated = why != ""; err != nil || page.NotGated {
		page.Behind = errNotGated.Title + ". " + why
		return err
	}
	delay, err := h.Backend.Delay(v.ctx(), ref)
	if err != nil {
		return err
	}
	page.Behind = v.explain(delay)
	// A failure of the gate itself is also the job's, and has a box of its own.
	if page.Error == "" || !strings.Contains(delay.Problem, text.Line(page.Error)) {
		page.JobFailure = v.failure("regate's last job on this pull request failed", delay.Problem)
	}
	page.QueueFailure = v.failure("The last run of this repository's merge queue failed", delay.QueueProblem)
	if page.Stage == standing.Ready && page.Decision.AutoMerge && page.JobFailure+page.QueueFailure != "" {
		page.Stage, page.WaitsFor = standing.Action, "no rule holds it, but the failure above may keep regate from merging it"
	}
	return nil
}

// failure returns "" without a message. Only writers get the message, which can quote what readers may not see.
func (v *visit) failure(what, message string) string {
	switch {
	case message == "":
		return ""
	case v.CanWrite:
		return what + ": " + message
	}
	return what + ". Somebody who can write to the repository sees the cause here."
}

// usualDelay is the wait for a run that is not worth telling of.
const usualDelay = time.Minute

func (v *visit) explain(delay Delay) string {
	switch {
	case delay.Suspended:
		return "regate's App is suspended, so nothing is judged. An owner of the organisation can unsuspend it."
	case delay.Since.IsZero():
		return ""
	case delay.LimitedUntil.After(v.Now):
		return "A new judgement is due, but GitHub's rate limit is used up. regate goes on by itself " + v.Ago(delay.LimitedUntil) + "."
	case v.Now.Sub(delay.Since) > usualDelay:
		return "A new judgement fell due " + v.Ago(delay.Since) + ", and regate has not finished it. An owner of the organisation can see why under Health."
	}
	return ""
}

// TeamURL returns the page on GitHub that lists a team's members, or "" for a person's name.
func (p pullPage) TeamURL(name string) string {
	organization, team, isTeam := strings.Cut(name, "/")
	site, err := url.Parse(webLink(p.URL))
	if !isTeam || err != nil || site.Host == "" {
		return ""
	}
	return site.Scheme + "://" + site.Host + "/orgs/" + url.PathEscape(organization) + "/teams/" + url.PathEscape(team)
}

func mergeOf(steps []audit.Step) *audit.Done {
	for _, step := range steps {
		if merge, ok := step.Merge(); ok {
			return &merge
		}
	}
	return nil
}

// fromRecords describes a pull request that no run of this server has judged, as after an import.
// seen is what such runs have stored, if there were any.
func (h *Handler) fromRecords(v *visit, steps []audit.Step, seen standing.Pull) (standing.Pull, error) {
	last := steps[len(steps)-1]
	facts, err := h.Records.Facts(v.ctx(), last.Record)
	if err != nil {
		return standing.Pull{}, err
	}
	var input inputs.Input
	if err := json.Unmarshal(facts.Input, &input); err != nil {
		return standing.Pull{}, err
	}
	p := standing.Of(&input, last.Decision, config.Defaults())
	merged := mergeOf(steps) != nil || seen.Stage == standing.Merged
	closed := slices.ContainsFunc(last.Done, func(d audit.Done) bool { return d.Kind == plan.Close && d.Error == "" })
	if merged || closed || last.Pull.State != "open" || seen.Stage == standing.Closed {
		p.End(merged)
	}
	p.Runs, p.Error = seen.Runs, seen.Error
	return p, nil
}

func (p *pullPage) setFindings(steps []audit.Step) {
	links := findingLinks{pullPath: p.Path, pullURL: p.URL, head: p.Head}
	for _, step := range steps {
		if step.Decision.Policy == p.Decision.Policy {
			links.record = step.ID
		}
	}
	p.Holds, p.Notes = links.group(report.Holds(p.Decision)), links.group(subset.Without(p.Decision.Findings, engine.Finding.Blocks))
	needsReview := slices.ContainsFunc(p.Holds, func(g findingGroup) bool { return g.Stage() == standing.Review })
	p.AwaitsAnyone = p.Open && needsReview && len(p.Awaited) == 0
	if len(p.Holds) > 0 && p.WaitsFor != "" {
		p.Lead, p.Holds = &p.Holds[0], p.Holds[1:]
	}
}

func (h *Handler) place(v *visit, p standing.Pull) (*queue.Place, error) {
	repositories, err := h.standings.Repositories(v.ctx(), []string{strings.ToLower(v.Repo.String())})
	if err != nil || len(repositories) == 0 || !p.Open {
		return nil, err
	}
	for _, place := range repositories[0].Queues.Places(p.Base) {
		if place.Number == p.Number && place.Head == p.Head {
			return &place, nil
		}
	}
	return nil, nil
}

// maxReloads is how often a page reloads itself while it waits for a judgement.
const maxReloads = 15

func (h *Handler) judge(v *visit) error {
	ref, err := v.ref()
	if err != nil {
		return err
	}
	before, err := h.standings.Pull(v.ctx(), ref.Repo.String(), ref.Number)
	if err != nil && !errors.Is(err, standing.ErrNotFound) {
		return err
	}
	if before.Runs == 0 {
		// After any other error the run may still succeed, as it has a token of its own.
		if _, err := v.Viewer.Client.OpenHead(v.ctx(), ref); errors.Is(err, pull.ErrNotFound) {
			return problem{http.StatusNotFound, fmt.Sprint("GitHub has no #", ref.Number), "No pull request of " + ref.Repo.String() + " has that number."}
		}
	}
	if err := h.Backend.Judge(v.ctx(), ref); err != nil {
		return err
	}
	h.Log.WithField("pull_request", ref.String()).WithField("by", v.Viewer.Login).Info("asked for a fresh judgement")
	return v.redirect(fmt.Sprintf("%s?after=%d", PullPath(ref.Repo.String(), ref.Number), before.Runs))
}

// followJudgement reloads the page until there have been more runs than the parameter after says.
func (p *pullPage) followJudgement(v *visit) {
	after, err := strconv.Atoi(v.Param("after"))
	if err != nil {
		return
	}
	p.Answered = p.Runs > after
	p.Asked = !p.Answered
	if reloads, _ := strconv.Atoi(v.Param("reloads")); p.Asked && reloads < maxReloads {
		v.w.Header().Set("Refresh", "2; url="+v.With("reloads", strconv.Itoa(reloads+1)))
	}
}

// record returns the decision that the parameter record names, or else the last.
func (h *Handler) record(v *visit) (audit.Record, error) {
	ref, err := v.ref()
	if err != nil {
		return audit.Record{}, err
	}
	return h.findRecord(v.ctx(), ref.Repo.String(), ref.Number, v.Param("record"))
}

// findRecord returns a pull request's last decision whose id starts with prefix.
func (h *Handler) findRecord(ctx context.Context, repository string, number int, prefix string) (audit.Record, error) {
	steps, err := h.Records.History(ctx, repository, number)
	if err != nil && !errors.Is(err, audit.ErrDamaged) {
		return audit.Record{}, err
	}
	for _, step := range slices.Backward(steps) {
		if strings.HasPrefix(step.ID, prefix) {
			return step.Record, nil
		}
	}
	return audit.Record{}, errNotFound
}

func (h *Handler) snapshot(v *visit) error {
	record, err := h.record(v)
	if err != nil {
		return err
	}
	facts, err := h.Records.Facts(v.ctx(), record)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	if err := json.Indent(&out, facts.Snapshot, "", "  "); err != nil {
		return err
	}
	return v.download(fmt.Sprintf("%s-%d.json", v.Repo.Name, record.Pull.Number), "application/json", out.Bytes())
}
