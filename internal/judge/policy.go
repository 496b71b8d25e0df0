package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/github"
)

// Policy is a compiled policy, with the settings that acting on it needs.
type Policy struct {
	Engine   *engine.Engine
	Settings *config.Settings
	// Broken is why the repository's own files are not in force, if they are not.
	Broken error
}

// maxExtends is how many repositories a chain of extends may lead through.
const maxExtends = 4

// Connect returns the client. It is called only when GitHub is needed.
type Connect func(context.Context) (*github.Client, error)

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

// Extend puts the files that the settings extend ahead of the source's own.
func Extend(ctx context.Context, connect Connect, source engine.Source) (engine.Source, error) {
	for depth, top := 0, source.Settings; len(top) > 0; depth++ {
		settings, err := SettingsOf(top)
		if err != nil || settings.Extends == "" {
			return source, err
		}
		var shared engine.Source
		if depth == maxExtends {
			err = fmt.Errorf("it leads through over %d repositories; look for a circle", maxExtends)
		} else {
			shared, err = readShared(ctx, connect, settings)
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

func readShared(ctx context.Context, connect Connect, settings *config.Settings) (engine.Source, error) {
	name, dir, rev := settings.Extends.Split()
	repo, err := github.ParseRepo(name)
	if err != nil {
		return engine.Source{}, err
	}
	client, err := connect(ctx)
	if err != nil {
		return engine.Source{}, err
	}
	files, err := client.ReadConfig(ctx, repo, rev, dir)
	if err != nil {
		return engine.Source{}, err
	}
	if len(files.Settings)+len(files.Policies) == 0 {
		return engine.Source{}, errors.New("there is no regate.yml or regate folder there; the path is that of their folder, .github unless given")
	}
	return SourceOf(files, name+"@"+rev+":")
}

// SettingsOf lays the files over the defaults.
func SettingsOf(files []engine.File) (*config.Settings, error) {
	settings := config.Defaults()
	for _, file := range files {
		if err := settings.Apply(file.Name, []byte(file.Text)); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

func load(source engine.Source) (*Policy, error) {
	compiled, err := engine.Load(source)
	if err != nil {
		return nil, err
	}
	settings, err := SettingsOf(source.Settings)
	return &Policy{Engine: compiled, Settings: settings}, err
}

// fallback is the policy of a default branch whose files fail to load with cause.
func fallback(source engine.Source, cause error) (*Policy, error) {
	compiled, err := engine.Fallback(source, cause)
	if err != nil {
		return nil, err
	}
	return &Policy{Engine: compiled, Settings: config.Of(compiled), Broken: cause}, nil
}

// Passing reports whether an error says nothing about the repository: the same
// request may well work later.
func Passing(err error) bool {
	return slices.ContainsFunc([]error{github.ErrTransient, github.ErrRateLimited, context.Canceled, context.DeadlineExceeded},
		func(kind error) bool { return errors.Is(err, kind) })
}
