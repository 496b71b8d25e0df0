//go:build !noserver

package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/limit"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/sandbox"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

const (
	settingsFile = ".github/regate.yml"
	newRuleFile  = ".github/regate/new_rule.rego"
	// maxChanges, and maxReasons for each, keep the result readable.
	maxChanges = 100
	maxReasons = 5
)

const exampleRule = `# To add a rule, write it here. For example:
package regate.rules.team.small

hold contains "it is too large" if {
	input.pr.additions > 400
}`

var (
	tryBounds = audit.Bounds{Decisions: 500, Time: 20 * time.Second}
	// tryLimits leave as much time again for loading, and give a decision as long as the engine does.
	tryLimits = sandbox.Limits{Memory: 512 << 20, Time: 2 * tryBounds.Time, Decision: 10 * time.Second}
)

type tryPage struct {
	Files []engine.File
	Limit int
	// NewRule is the name of the empty file, which shows Example.
	NewRule, Example string
	// Result is nil until the form is sent.
	Result *tryResult
}

type tryResult struct {
	// LoadError is why the files do not load, and Untried why it is not known whether they do.
	LoadError, Untried string
	// Unfinished is why a rule was stopped while it ran.
	Unfinished       string
	Summary, Failure string
	// A rule fails on Broken of the Tried decisions, on the newest with RuleError. Repaired are no longer held for that.
	Tried, Broken, Repaired int
	RuleError               string
	// Changes are the newest, and Omitted counts the rest.
	Changes []view.Change
	Omitted int
}

func (h *Handler) tryPolicy(v *visit) (err error) {
	page := tryPage{Limit: tryBounds.Decisions, NewRule: newRuleFile, Example: exampleRule}
	if v.r.Method == http.MethodPost {
		if page.Files, err = sentFiles(v.r); err == nil {
			page.Result = h.try(v, page.Files)
		}
	} else {
		page.Files, err = h.currentFiles(v)
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "try", "Try a policy · "+v.Repo.String(), page)
}

// currentFiles returns the default branch's settings and rules, and an empty file for a new rule.
func (h *Handler) currentFiles(v *visit) ([]engine.File, error) {
	if why, err := h.Backend.WhyNotGated(v.ctx(), v.Repo); err != nil || why != "" {
		return nil, cmp.Or[error](err, problem{errNotGated.Status, errNotGated.Title, why})
	}
	stored, err := v.Viewer.Client.ReadConfig(v.ctx(), v.Repo, "", "")
	if err != nil {
		return nil, err
	}
	source, _ := policy.SourceOf(stored, "") // two settings files are shown, and refused when they are tried
	if len(source.Settings) == 0 {
		source.Settings = []engine.File{{Name: settingsFile}}
	}
	files := subset.Without(slices.Concat(source.Settings, source.Policies), func(f engine.File) bool { return strings.HasSuffix(f.Name, "_test.rego") })
	for i := range files {
		files[i].Text = string(text.Decode([]byte(files[i].Text)))
	}
	if !slices.ContainsFunc(files, func(f engine.File) bool { return f.Name == newRuleFile }) {
		files = append(files, engine.File{Name: newRuleFile})
	}
	return files, nil
}

func sentFiles(r *http.Request) (files []engine.File, err error) {
	damaged := problem{http.StatusBadRequest, "The form is damaged", "Open the page again, and send it with its own button."}
	err = r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, err
	}
	names, texts := r.PostForm["name"], r.PostForm["text"]
	if err != nil || len(names) != len(texts) || len(names) == 0 {
		return nil, damaged
	}
	for i, name := range names {
		// Any other name could pass for a shared policy's, which no lock binds.
		if !strings.HasPrefix(name, ".github/regate") || name != path.Clean(name) {
			return nil, damaged
		}
		files = append(files, engine.File{Name: name, Text: strings.ReplaceAll(texts[i], "\r\n", "\n")})
	}
	return files, nil
}

// sourceOf leaves out the files that were emptied.
func sourceOf(files []engine.File) (source engine.Source, err error) {
	for _, file := range files {
		switch {
		case strings.TrimSpace(file.Text) == "":
		case path.Ext(file.Name) == ".rego":
			source.Policies = append(source.Policies, file)
		default:
			source.Settings = append(source.Settings, file)
			err = limit.Settings.Check(file.Name, int64(len(file.Text)))
		}
	}
	if len(source.Settings) > 1 {
		err = fmt.Errorf("%s and %s both exist; empty one", source.Settings[0].Name, source.Settings[1].Name)
	}
	return source, err
}

// try runs one trial at a time. Whatever keeps it from a result is told above the form, so that the edits are not lost.
func (h *Handler) try(v *visit, files []engine.File) *tryResult {
	if !h.trying.take(v.ctx()) {
		return &tryResult{Untried: "The server is busy with other trials. Send it again in a minute."}
	}
	defer h.trying.release()
	source, err := sourceOf(files)
	if err == nil {
		source, err = h.Backend.ResolvePolicy(v.ctx(), v.Repo, source)
	}
	switch {
	case pull.IsTransient(err):
		return &tryResult{Untried: "The shared policy cannot be read just now: " + err.Error()}
	case errors.Is(err, ErrNotGated):
		return &tryResult{Untried: errNotGated.Title + ". " + errNotGated.Advice}
	case err != nil:
		return &tryResult{LoadError: text.Shorten(err.Error(), 4000)}
	}
	proposed, err := sandbox.Load(v.ctx(), source, tryLimits)
	if why, ok := errors.AsType[sandbox.LoadError](err); ok {
		return &tryResult{LoadError: string(why)}
	} else if errors.Is(err, sandbox.ErrStopped) {
		return &tryResult{Untried: sentence(err.Error()) + "."}
	} else if err != nil {
		return &tryResult{Untried: h.problemOf(v, err).Advice}
	}
	defer proposed.Close()
	switch found, err := h.backtest(v.ctx(), v.Repo, proposed); {
	case errors.Is(err, sandbox.ErrStopped):
		return &tryResult{Unfinished: sentence(err.Error()) + "."}
	case err != nil:
		return &tryResult{Untried: h.problemOf(v, err).Advice}
	default:
		return resultOf(found)
	}
}

func (h *Handler) backtest(ctx context.Context, repo pull.Repo, proposed *sandbox.Policy) (audit.Backtest, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	decide := func(ctx context.Context, _ string, snapshot []byte) (engine.Decision, error) {
		decision, err := proposed.Decide(ctx, snapshot)
		if errors.Is(err, sandbox.ErrStopped) {
			stop(err)
		}
		return decision, err
	}
	found, err := h.Records.Narrow(repo.String()).BacktestWith(ctx, decide, tryBounds, nil)
	if errors.Is(err, audit.ErrNoStore) {
		return found, nil
	}
	return found, cmp.Or(context.Cause(ctx), err)
}

func resultOf(found audit.Backtest) *tryResult {
	if found.OutOfTime && found.Tried == 0 {
		return &tryResult{Untried: "It loads, but time ran out before a decision was tried. Send it again, or use `regate backtest`."}
	}
	result := &tryResult{
		Summary: view.BacktestSummary(found), Omitted: max(0, len(found.Changes)-maxChanges),
		Tried: found.Tried, Broken: len(found.Broken), Repaired: found.Repaired,
	}
	if len(found.Broken) > 0 {
		result.RuleError = found.Broken[0]
	}
	for _, change := range slices.Backward(found.Changes[result.Omitted:]) {
		shown := view.Backtested(change)
		shown.Lost, shown.Gained = atMost(shown.Lost, maxReasons), atMost(shown.Gained, maxReasons)
		result.Changes = append(result.Changes, shown)
	}
	if len(found.Failures) > 0 {
		result.Failure = text.Shorten(found.Failures[0].Error(), 600)
	}
	return result
}
