//go:build !noserver

package pages

import (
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
	"github.com/regate-dev/regate/internal/text"
)

const (
	settingsFile = ".github/regate.yml"
	newRuleFile  = ".github/regate/new_rule.rego"
	// maxChanges keeps the result readable.
	maxChanges = 100
)

var tryBounds = audit.Bounds{Decisions: 500, Time: 20 * time.Second}

type tryPage struct {
	Files []engine.File
	Limit int
	// Result is nil until the form is sent.
	Result *tryResult
}

type tryResult struct {
	// LoadError is why the files do not load, and Untried why it is not known whether they do.
	LoadError, Untried string
	Summary, Failure   string
	// Changes are the newest, and Omitted counts the rest.
	Changes []view.Change
	Omitted int
}

func (h *Handler) tryPolicy(v *visit) (err error) {
	page := tryPage{Limit: tryBounds.Decisions}
	if v.r.Method == http.MethodPost {
		if page.Files, err = sentFiles(v.r); err == nil {
			page.Result, err = h.try(v, page.Files)
		}
	} else {
		page.Files, err = currentFiles(v)
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "try", "Try a policy · "+v.Repo.String(), page)
}

// currentFiles returns the default branch's settings and rules, and an empty file for a new rule.
func currentFiles(v *visit) ([]engine.File, error) {
	stored, err := v.Viewer.Client.ReadConfig(v.ctx(), v.Repo, "", "")
	if err != nil {
		return nil, err
	}
	source, _ := policy.SourceOf(stored, "") // two settings files are shown, and refused when they are tried
	if len(source.Settings) == 0 {
		source.Settings = []engine.File{{Name: settingsFile}}
	}
	files := slices.DeleteFunc(slices.Concat(source.Settings, source.Policies), func(f engine.File) bool { return strings.HasSuffix(f.Name, "_test.rego") })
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
			source.Policies, err = append(source.Policies, file), errors.Join(err, limit.Policy.Check(file.Name, int64(len(file.Text))))
		default:
			source.Settings, err = append(source.Settings, file), errors.Join(err, limit.Settings.Check(file.Name, int64(len(file.Text))))
		}
	}
	if len(source.Settings) > 1 {
		err = fmt.Errorf("%s and %s both exist; empty one", source.Settings[0].Name, source.Settings[1].Name)
	}
	return source, err
}

// try gives up on a policy that compiles for too long, as compiling cannot be
// cancelled. The next trial has to wait until that one has ended.
func (h *Handler) try(v *visit, files []engine.File) (*tryResult, error) {
	ctx, cancel := context.WithTimeout(v.ctx(), 2*tryBounds.Time)
	defer cancel()
	select {
	case h.trying <- struct{}{}:
	case <-ctx.Done():
		return &tryResult{Untried: "The server is busy with other trials. Send it again in a minute."}, nil
	}
	var result *tryResult
	done := make(chan error, 1)
	go func() {
		defer func() {
			<-h.trying
			// Outside the request's goroutine, a panic on somebody's Rego would end the server.
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("the trial failed; please report it: %v", cause)
			}
		}()
		var err error
		result, err = h.backtest(ctx, v.Repo, files)
		done <- err
	}()
	select {
	case err := <-done:
		if pull.IsTransient(err) {
			return &tryResult{Untried: "The shared policy cannot be read just now: " + err.Error()}, nil
		}
		return result, err
	case <-ctx.Done():
		return &tryResult{Untried: "They take too long to load. Try them with `regate backtest`."}, nil
	}
}

func (h *Handler) backtest(ctx context.Context, repo pull.Repo, files []engine.File) (*tryResult, error) {
	source, err := sourceOf(files)
	if err == nil {
		source, err = h.Backend.ResolvePolicy(ctx, repo, source)
	}
	var proposed *engine.Engine
	if err == nil {
		proposed, err = engine.Load(source)
	}
	if pull.IsTransient(err) || errors.Is(err, ErrNotGated) {
		return nil, err
	} else if err != nil {
		return &tryResult{LoadError: text.Shorten(err.Error(), 4000)}, nil //nolint:nilerr // that is the result
	}
	found, err := h.Records.Narrow(repo.String()).Backtest(ctx, proposed, tryBounds, nil)
	if err != nil && !errors.Is(err, audit.ErrNoStore) {
		return nil, err
	}
	result := &tryResult{Summary: view.BacktestSummary(found), Omitted: max(0, len(found.Changes)-maxChanges)}
	for _, change := range slices.Backward(found.Changes[result.Omitted:]) {
		shown := view.Backtested(change)
		shown.Lost, shown.Gained = shown.Lost[:min(len(shown.Lost), 5)], shown.Gained[:min(len(shown.Gained), 5)]
		result.Changes = append(result.Changes, shown)
	}
	if len(found.Failures) > 0 {
		result.Failure = text.Shorten(found.Failures[0].Error(), 600)
	}
	return result, nil
}
