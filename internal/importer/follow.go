package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/pull"
)

var (
	errNoToken = errors.New("there is no GITHUB_TOKEN")
	errNoOwner = errors.New("its owner is not known without --repo")
)

// follow reads the first of some paths that another repository has.
func follow(ctx context.Context, opts Options, repository, ref string, paths []string) (*document.Node, error) {
	if opts.Fetch == nil {
		return nil, errNoToken
	}
	path, data, err := opts.Fetch(ctx, repository, ref, paths)
	if err != nil {
		return nil, err
	}
	return document.Parse(repository+":"+path, data)
}

func pointerError(at *document.Node, target string, cause error) error {
	return fmt.Errorf("%s:%d: %s points to %s; import a copy of that file, since regate could not read it: %w", at.File, at.Line, at.Key, target, cause)
}

// FromGitHub returns an [Options.Fetch] that reads with a client.
func FromGitHub(client *github.Client) func(context.Context, string, string, []string) (string, []byte, error) {
	return func(ctx context.Context, repository, ref string, paths []string) (string, []byte, error) {
		repo, err := pull.ParseRepo(repository)
		if err != nil {
			return "", nil, err
		}
		if ref == "" {
			tip, err := client.ResolveBranch(ctx, repo, "")
			if err != nil {
				return "", nil, err
			}
			ref = tip.Commit
		}
		files, err := client.ReadFiles(ctx, repo, ref, paths...)
		if err != nil {
			return "", nil, err
		}
		for _, path := range paths {
			if data, ok := files[path]; ok {
				return path, data, nil
			}
		}
		return "", nil, fmt.Errorf("%s has none of %s", repository, strings.Join(paths, ", "))
	}
}
