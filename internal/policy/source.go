// Package policy finds a repository's settings and rules, follows what they
// extend, and compiles them. Start at [Resolve] and [Cache].
package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// maxExtends is how many repositories a chain of extends may lead through.
const maxExtends = 4

// Reader reads the settings and policies in a folder of a repository, as [github.Client.ReadConfig] does.
type Reader func(ctx context.Context, repo pull.Repo, rev, dir string) (github.Config, error)

// SourceOf returns the files of a commit as the engine takes them, each name after prefix.
func SourceOf(files github.Config, prefix string) (source engine.Source, err error) {
	for _, file := range files.Settings {
		source.Settings = append(source.Settings, engine.File{Name: prefix + file.Name, Text: file.Text})
	}
	for _, file := range files.Policies {
		source.Policies = append(source.Policies, engine.File{Name: prefix + file.Name, Text: file.Text})
	}
	if len(source.Settings) > 1 {
		err = fmt.Errorf("%s and %s both exist; keep one", source.Settings[0].Name, source.Settings[1].Name)
	}
	return source, err
}

// Resolve puts the files that the settings extend ahead of the source's own.
// With an error it returns as much as it has followed.
func Resolve(ctx context.Context, read Reader, source engine.Source) (engine.Source, error) {
	for depth, top := 0, source.Settings; len(top) > 0; depth++ {
		settings, err := settingsOf(top[0])
		if err != nil || settings.Extends == "" {
			return source, err
		}
		var shared engine.Source
		if depth == maxExtends {
			err = fmt.Errorf("it leads through over %d repositories; look for a circle", maxExtends)
		} else {
			shared, err = readShared(ctx, read, settings)
		}
		if err != nil {
			return source, fmt.Errorf("%s: extends %s: %w", settings.Place("extends"), settings.Extends, err)
		}
		if top = shared.Settings; len(top) == 0 {
			// The engine takes an earlier file as the sign that extends has been followed.
			shared.Settings = []engine.File{{Name: string(settings.Extends)}}
		}
		source = engine.Source{Settings: slices.Concat(shared.Settings, source.Settings), Policies: slices.Concat(shared.Policies, source.Policies)}
	}
	return source, nil
}

// settingsOf reads one file by itself, for what it extends.
func settingsOf(file engine.File) (*config.Settings, error) {
	settings := config.Defaults()
	return settings, settings.Apply(file.Name, []byte(file.Text))
}

func readShared(ctx context.Context, read Reader, settings *config.Settings) (engine.Source, error) {
	name, dir, rev := settings.Extends.Split()
	repo, err := pull.ParseRepo(name)
	if err != nil {
		return engine.Source{}, err
	}
	files, err := read(ctx, repo, rev, dir)
	if err != nil {
		return engine.Source{}, err
	}
	if len(files.Settings)+len(files.Policies) == 0 {
		return engine.Source{}, errors.New("there is no regate.yml or regate folder there; the path is that of their folder, .github unless given")
	}
	return SourceOf(files, name+"@"+rev+":")
}

// EditedBy reports whether a pull request changes regate's settings or policies.
func EditedBy(input *inputs.Input) bool {
	isPolicy := func(path string) bool {
		return path == ".github/regate.yml" || path == ".github/regate.yaml" || strings.HasPrefix(path, ".github/regate/")
	}
	return slices.ContainsFunc(input.Files, func(f inputs.File) bool { return isPolicy(f.Path) || isPolicy(f.OldPath) })
}

// Proposed returns the resolved settings and policies at a pull request's head.
// current are the settings in force.
func Proposed(ctx context.Context, read Reader, repo pull.Repo, pr inputs.PullRequest, current *config.Settings) (engine.Source, error) {
	files, err := read(ctx, repo, pr.HeadSHA, "")
	if err != nil {
		return engine.Source{}, err
	}
	source, err := SourceOf(files, "")
	if err != nil || len(source.Settings) == 0 {
		return source, err
	}
	settings, err := settingsOf(source.Settings[0])
	if err != nil {
		return source, nil //nolint:nilerr // loading them reports it
	}
	// Errors quote the files, and the token may see repositories that the author may not.
	if settings.Extends != "" && settings.Extends != current.Extends && pr.Fork {
		return source, errors.New("a new extends is not followed for a fork")
	}
	return Resolve(ctx, read, source)
}
