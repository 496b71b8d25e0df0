package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

// maxFoldersWithText is how many pull requests' folders are fetched with all
// their records. For more, it is cheaper to list them and then read the few
// records that are needed.
const maxFoldersWithText = 4

// branchView reads one commit of the branch, and nothing twice. With no commit it is empty.
type branchView struct {
	client *github.Client
	repo   pull.Repo
	commit string
	// entries has all that was fetched, absent paths included.
	entries map[github.PathQuery]github.PathEntry
}

// view reads the branch's tip and all of the hint together.
func (b *branch) view(ctx context.Context, hint prefetch) (*branchView, error) {
	folderDetail := github.DetailText
	if len(hint.folders) > maxFoldersWithText {
		folderDetail = github.DetailNames
	}
	v := &branchView{client: b.client, repo: b.repo, entries: map[github.PathQuery]github.PathEntry{}}
	return v, v.fetch(ctx, slices.Concat(
		queries(github.DetailID, nextHeadFile), queries(github.DetailID, hint.blobs...),
		queries(github.DetailText, hint.files...), queries(folderDetail, hint.folders...)))
}

func queries(detail github.Detail, paths ...string) []github.PathQuery {
	list := make([]github.PathQuery, len(paths))
	for i, name := range paths {
		list[i] = github.PathQuery{Path: name, Detail: detail}
	}
	return list
}

func (v *branchView) fetch(ctx context.Context, wanted []github.PathQuery) error {
	commit, entries, err := v.client.ReadPaths(ctx, v.repo, cmp.Or(v.commit, "refs/heads/"+Branch), wanted)
	if err == nil && v.commit != "" && commit == "" {
		err = fmt.Errorf("GitHub no longer finds the commit %s of the branch %s; try again", ShortID(v.commit), Branch)
	}
	if err != nil {
		return err
	}
	v.commit = commit
	for i, entry := range entries {
		q := wanted[i]
		v.entries[q] = entry
		if q.Detail == github.DetailText {
			v.entries[github.PathQuery{Path: q.Path, Detail: github.DetailNames}] = entry
			for name, child := range entry.Children() {
				v.entries[github.PathQuery{Path: q.Path + "/" + name, Detail: github.DetailText}] = child
			}
		}
	}
	return nil
}

// get returns the paths' entries in order, and fetches those that it lacks.
func (v *branchView) get(ctx context.Context, detail github.Detail, paths ...string) ([]github.PathEntry, error) {
	wanted := queries(detail, paths...)
	unread := subset.Without(wanted, func(q github.PathQuery) bool {
		_, known := v.entries[q]
		return known
	})
	if len(unread) > 0 && v.commit != "" {
		if err := v.fetch(ctx, unread); err != nil {
			return nil, err
		}
	}
	entries := make([]github.PathEntry, len(wanted))
	for i, q := range wanted {
		entries[i] = v.entries[q]
	}
	return entries, nil
}

func (v *branchView) isNew() (bool, error) { return v.commit == "" || v.awaitsFirstRecord(), nil }

func (v *branchView) awaitsFirstRecord() bool {
	return v.entries[github.PathQuery{Path: nextHeadFile, Detail: github.DetailID}].Equal([]byte(startText))
}

func (v *branchView) list(ctx context.Context, folder string) ([]string, error) {
	entries, err := v.get(ctx, github.DetailNames, folder)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(entries[0].Children())), nil
}

func (v *branchView) read(ctx context.Context, names ...string) (map[string][]byte, error) {
	entries, err := v.get(ctx, github.DetailText, names...)
	files := map[string][]byte{}
	for i, entry := range entries {
		if !entry.IsFile() {
			continue
		}
		if files[names[i]], err = v.client.Content(ctx, v.repo, entry); err != nil {
			return nil, err
		}
	}
	return files, err
}

func (v *branchView) holds(ctx context.Context, f file) (bool, error) {
	entries, err := v.get(ctx, github.DetailID, f.name)
	return err == nil && entries[0].Equal(f.data), err
}
