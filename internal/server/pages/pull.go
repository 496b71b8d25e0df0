//go:build !noserver

package pages

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/server/standing"
)

type pullPage struct {
	standing.Pull
	Path string
	// Record is the last decision that was recorded, if there is one.
	Record string
	// Holds are most urgent first, and Notes are the allows and warnings.
	Holds, Notes []finding
	Place        *queue.Place
	Story        paged[storyStep]
	Damaged      bool
	// Asked is set from a request for a fresh judgement until it has been made.
	Asked, Answered bool
}

// finding is a finding with the address of its rule's Rego.
type finding struct {
	engine.Finding
	RulePath string
}

type storyStep struct {
	audit.Step
	News     string
	Findings []finding
	// Chosen marks the step that the address names.
	Chosen bool
}

// maxFindings keeps a linter with thousands of errors from swelling the page.
const maxFindings = 50

func linked(findings []engine.Finding, pullPath, record string) (all []finding) {
	for _, f := range findings[:min(len(findings), maxFindings)] {
		shown := finding{Finding: f}
		if record != "" {
			shown.RulePath = pullPath + "/rules/" + url.PathEscape(f.Rule) + "?record=" + audit.ShortID(record)
		}
		all = append(all, shown)
	}
	return all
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
	page.Pull, err = h.standings.Pull(v.ctx(), ref.Repo.String(), ref.Number)
	if errors.Is(err, standing.ErrNotFound) && len(steps) > 0 {
		page.Pull, err = h.fromRecords(v, steps)
	}
	page.followJudgement(v)
	if errors.Is(err, standing.ErrNotFound) {
		page.Repository, page.Number = ref.Repo.String(), ref.Number
		return v.render(http.StatusNotFound, "unjudged", ref.String(), page)
	} else if err != nil {
		return err
	}
	if !v.CanWrite {
		page.Teams = nil
	}
	page.setFindings(steps)
	page.setStory(v, steps)
	if page.Place, err = h.place(v, page.Pull); err != nil {
		return err
	}
	return v.render(http.StatusOK, "pull", fmt.Sprintf("%s · %s", report.Plain(page.Title), ref), page)
}

// fromRecords describes a pull request that no run of this server has seen, as after an import.
func (h *Handler) fromRecords(v *visit, steps []audit.Step) (standing.Pull, error) {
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
	merged := slices.ContainsFunc(steps, func(s audit.Step) bool { _, ok := s.Merge(); return ok })
	closed := slices.ContainsFunc(last.Done, func(d audit.Done) bool { return d.Kind == plan.Close && d.Error == "" })
	if merged || closed || last.Pull.State != "open" {
		p.End(merged)
	}
	return p, nil
}

func (p *pullPage) setFindings(steps []audit.Step) {
	for _, step := range steps {
		if step.Decision.Policy == p.Decision.Policy {
			p.Record = step.ID
		}
	}
	holds, notes := report.Holds(p.Decision), slices.DeleteFunc(slices.Clone(p.Decision.Findings), engine.Finding.Blocks)
	p.Holds, p.Notes = linked(holds, p.Path, p.Record), linked(notes, p.Path, p.Record)
	p.Shortened = p.Shortened || max(len(holds), len(notes)) > maxFindings
}

func (p *pullPage) setStory(v *visit, steps []audit.Step) {
	story, chosen := make([]storyStep, len(steps)), v.Param("record")
	for i, step := range steps {
		story[i] = storyStep{
			Step: step, News: view.News(steps[max(i-1, 0)], step), Findings: linked(step.Decision.Findings, p.Path, step.ID),
			Chosen: chosen != "" && strings.HasPrefix(step.ID, chosen),
		}
	}
	slices.Reverse(story)
	// A link to one record opens the page of the story that has it.
	if i := slices.IndexFunc(story, func(s storyStep) bool { return s.Chosen }); i >= pageSize && v.Param("page") == "" {
		v.r.URL.RawQuery += "&page=" + strconv.Itoa(i/pageSize+1)
	}
	p.Story = pageOf(v, "page", story)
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
	if err := h.Backend.Judge(v.ctx(), ref); err != nil {
		return err
	}
	h.Log.WithField("pull_request", ref.String()).WithField("by", v.Viewer.Login).Info("asked for a fresh judgement")
	return v.redirect(fmt.Sprintf("%s?after=%d", PullPath(ref.Repo.String(), ref.Number), before.JudgedAt.Unix()))
}

// followJudgement reloads the page until it has a judgement later than the parameter after.
func (p *pullPage) followJudgement(v *visit) {
	after, err := strconv.ParseInt(v.Param("after"), 10, 64)
	if err != nil {
		return
	}
	p.Answered = p.JudgedAt.Unix() > after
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
	steps, err := h.Records.History(v.ctx(), ref.Repo.String(), ref.Number)
	if err != nil && !errors.Is(err, audit.ErrDamaged) {
		return audit.Record{}, err
	}
	for _, step := range slices.Backward(steps) {
		if strings.HasPrefix(step.ID, v.Param("record")) {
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
