package policy

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

// Organization names a policy that lies beneath a repository's own, whether or
// not that extends it. The zero Organization is none.
type Organization struct {
	Repo pull.Repo
	// Dir is the folder of its files, and Rev is HEAD for the default branch.
	Dir, Rev string
}

// ParseOrganization reads OWNER/REPO[/path][@REF].
func ParseOrganization(name string) (Organization, error) {
	full := strings.TrimSpace(name)
	if !strings.Contains(full, "@") {
		full += "@HEAD"
	}
	settings, err := settingsOf(extending(full))
	repoName, dir, rev := settings.Extends.Split()
	repo, repoErr := pull.ParseRepo(repoName)
	if err != nil || repoErr != nil {
		return Organization{}, fmt.Errorf("%q does not name a policy: write OWNER/REPO, and if need be /path and @REF", name)
	}
	return Organization{Repo: repo, Dir: cleanDir(dir), Rev: rev}, nil
}

func cleanDir(dir string) string { return path.Clean(cmp.Or(dir, ".github")) }

func (o Organization) String() string {
	if o.Dir == cleanDir("") {
		return o.Repo.String() + "@" + o.Rev
	}
	return o.Repo.String() + "/" + o.Dir + "@" + o.Rev
}

func extending(name string) engine.File {
	return engine.File{Name: "--org-policy", Text: fmt.Sprintf("extends: %q\n", name)}
}

// Read returns the policy's files, after those that it extends. With an error it
// returns a source that the engine knows to lack its shared policy.
func (o Organization) Read(ctx context.Context, read Reader) (engine.Source, error) {
	if o == (Organization{}) {
		return engine.Source{}, nil
	}
	missing := engine.Source{Settings: []engine.File{extending(o.String())}}
	source, err := Resolve(ctx, read, missing)
	if err != nil {
		return missing, err
	}
	source.Settings = source.Settings[:len(source.Settings)-1]
	return source, nil
}

// Bind lays a repository's resolved source over the policy, read afresh. With an error it still returns the files to fall back on.
func (o Organization) Bind(ctx context.Context, read Reader, own engine.Source) (engine.Source, error) {
	if o == (Organization{}) {
		return own, nil
	}
	files, err := o.Read(ctx, read)
	return o.Beneath(files, own), err
}

// Beneath lays a repository's resolved source over files, which Read gave. If the
// repository also extends this policy, at whatever ref, that copy is left out.
func (o Organization) Beneath(files, own engine.Source) engine.Source {
	isCopy := func(file engine.File) bool {
		return o.has(file.Name) || slices.Contains(files.Settings, file) || slices.Contains(files.Policies, file)
	}
	return engine.Source{
		Settings: slices.Concat(files.Settings, subset.Without(own.Settings, isCopy)),
		Policies: slices.Concat(files.Policies, subset.Without(own.Policies, isCopy)),
	}
}

// has reports whether a file named OWNER/REPO@REF:PATH is one of this policy's.
func (o Organization) has(name string) bool {
	repo, rest, _ := strings.Cut(name, "@")
	_, file, _ := strings.Cut(rest, ":")
	suffix, ok := strings.CutPrefix(file, path.Join(o.Dir, "regate"))
	return ok && strings.EqualFold(repo, o.Repo.String()) && (suffix == ".yml" || suffix == ".yaml" || strings.HasPrefix(suffix, "/"))
}

// IsOwnPolicyOf reports whether the policy's files are also the repository's own, which they do not bind.
func (o Organization) IsOwnPolicyOf(repo pull.Repo) bool {
	return strings.EqualFold(repo.String(), o.Repo.String()) && o.Dir == cleanDir("")
}

// Names reports whether the setting repositories, in the files that Read gave, names a repository.
func Names(files engine.Source, repo pull.Repo) (named bool, err error) {
	settings := config.Defaults()
	for _, file := range files.Settings {
		if err := settings.Apply(file.Name, []byte(file.Text)); err != nil {
			return false, err
		}
	}
	for _, entry := range settings.Repositories {
		pattern, excludes := strings.CutPrefix(strings.ToLower(string(entry)), "!")
		if matches, _ := path.Match(pattern, strings.ToLower(repo.Name)); matches { // Apply has checked the pattern
			named = !excludes
		}
	}
	return named, nil
}
