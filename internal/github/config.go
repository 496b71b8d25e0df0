package github

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/pull"
)

// Config is regate's settings and policies as one commit has them.
type Config struct {
	// Commit is where they were read.
	Commit string
	// Settings has regate.yml and regate.yaml, whichever exist, in that order.
	Settings []File
	// Policies has the .rego files, tests included, sorted by name.
	Policies []File
}

// File is a file's path from the repository's root, and its bytes as stored.
type File struct{ Name, Text string }

const (
	configDir = ".github"
	// treeDepth is how many levels of folders one query descends.
	treeDepth   = 4
	symlinkMode = 0o120000
)

func treeFields(depth int) string {
	if depth == 0 {
		return blobFields
	}
	return blobFields + " ... on Tree { entries { name type mode object { " + treeFields(depth-1) + " } } }"
}

func configFields(rev, dir string) string {
	return fmt.Sprintf(" %s yml: %s yaml: %s policies: %s ", commitAt(rev),
		blobAt(rev, path.Join(dir, "regate.yml")), blobAt(rev, path.Join(dir, "regate.yaml")),
		objectAt(rev, path.Join(dir, "regate"), treeFields(treeDepth)))
}

type configNode struct {
	Commit struct {
		Oid    string
		Target oid
	}
	Yml, Yaml, Policies object
}

// ReadConfig reads dir/regate.yml (or .yaml) and dir/regate/**/*.rego at a
// branch, tag or commit. An empty dir is .github, "." is the root, and an empty
// rev is the default branch. A pull request's head, even a fork's, is read from
// the base repository by its SHA.
func (c *Client) ReadConfig(ctx context.Context, repo pull.Repo, rev, dir string) (Config, error) {
	rev, dir = cmp.Or(rev, "HEAD"), strings.Trim(path.Clean("/"+cmp.Or(dir, configDir)), "/")
	var node configNode
	var config Config
	err := c.queryRepo(ctx, repo, "Config", configFields(rev, dir), &node)
	if err == nil && node.Commit.Oid == "" {
		err = noRevision(rev)
	}
	if err == nil {
		config, err = c.resolveConfig(ctx, repo, dir, node)
	}
	return config, failed(err, fmt.Sprintf("read the settings and policies of %s@%s", repo, rev), "contents: read")
}

// resolveConfig fetches what the first answer did not hold in full.
func (c *Client) resolveConfig(ctx context.Context, repo pull.Repo, dir string, node configNode) (Config, error) {
	config := Config{Commit: cmp.Or(node.Commit.Target.Oid, node.Commit.Oid)}
	for i, blob := range []object{node.Yml, node.Yaml} {
		if !blob.isBlob() {
			continue
		}
		data, err := c.content(ctx, repo, blob)
		if err != nil {
			return Config{}, err
		}
		config.Settings = append(config.Settings, File{path.Join(dir, []string{"regate.yml", "regate.yaml"}[i]), string(data)})
	}
	if node.Policies.isBlob() {
		return config, notFolder(path.Join(dir, "regate"))
	}
	if err := c.collectPolicies(ctx, repo, path.Join(dir, "regate"), node.Policies, &config); err != nil {
		return config, err
	}
	slices.SortFunc(config.Policies, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return config, nil
}

var errNotFolder = fmt.Errorf("not a folder: %w", pull.ErrRefused)

// notFolder is the error for an entry that is no plain folder, and so may hide policies.
func notFolder(name string) error {
	return &Error{Kind: errNotFolder, Message: name + " is a file, a link or a submodule", Remedy: "keep policies in plain folders, or share them with extends"}
}

func (c *Client) collectPolicies(ctx context.Context, repo pull.Repo, name string, o object, config *Config) error {
	if o.isBlob() && path.Ext(name) == ".rego" {
		data, err := c.content(ctx, repo, o)
		config.Policies = append(config.Policies, File{name, string(data)})
		return err
	}
	if o.Typename == "Tree" && o.Entries == nil {
		deeper, err := c.objects(ctx, repo, config.Commit, []string{name}, treeFields(treeDepth))
		if err != nil {
			return err
		}
		o = deeper[name]
	}
	for _, entry := range o.Entries {
		if entry.Type == "commit" || entry.Mode == symlinkMode {
			return notFolder(path.Join(name, entry.Name))
		}
		if err := c.collectPolicies(ctx, repo, path.Join(name, entry.Name), entry.Object, config); err != nil {
			return err
		}
	}
	return nil
}
