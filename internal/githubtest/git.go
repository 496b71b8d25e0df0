package githubtest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// run runs git on the store, and reports whether it exited 0 rather than 1.
func (s *store) run(args ...string) (string, bool) {
	s.save()
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"--git-dir", s.dir}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "LC_ALL=C"}
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		s.t.Fatalf("githubtest: git %s (2.38 or later is needed): %v: %s", args[0], err, &stderr)
	}
	return string(out), err == nil
}

// merge returns the tree of two commits merged, or "" if they conflict.
func (s *store) merge(ours, theirs string) string {
	key := [2]string{ours, theirs}
	tree, known := s.merges[key]
	if known {
		return tree
	}
	switch s.mergeBase(ours, theirs) {
	case "":
	case ours:
		tree = s.tree(theirs)
	case theirs:
		tree = s.tree(ours)
	default:
		if out, clean := s.run("merge-tree", "--write-tree", ours, theirs); clean {
			tree = strings.TrimSpace(out)
		}
	}
	s.merges[key] = tree
	return tree
}

// pick returns the tree of a commit replayed on another, or "" if it conflicts.
func (s *store) pick(c *commit, onto string) string {
	// Before git 2.40 the merge base cannot be named, so this gives onto the same parent.
	return s.merge(s.commit(commit{tree: s.tree(onto), parents: c.parents, author: webFlow, committer: webFlow, at: c.at}), c.sha)
}

type changedFile struct {
	path, oldPath, status, blob, patch string
	additions, deletions               int
}

var fileStatuses = map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed", 'T': "changed"}

// diffs has the diffs of all servers, by their two trees. Tests make the same ones
// over and over, and each costs a git process.
var diffs, _ = lru.New[[2]string, []changedFile](4096) // it fails only for a size below 1

// diff lists the files that differ between two commits.
func (s *store) diff(from, to string) []changedFile {
	key := [2]string{s.tree(from), s.tree(to)}
	files, known := diffs.Get(key)
	if known || key[0] == key[1] {
		return files
	}
	out, _ := s.run("diff-tree", "-r", "-M", "-z", "--raw", "--numstat", "-p", key[0], key[1])
	next := func() (field string) {
		field, out, _ = strings.Cut(out, "\x00")
		return field
	}
	for strings.HasPrefix(out, ":") {
		raw := strings.Fields(next())
		f := changedFile{status: fileStatuses[raw[4][0]], blob: raw[3], path: next()}
		if f.status == "renamed" {
			f.oldPath, f.path = f.path, next()
		}
		files = append(files, f)
	}
	for i := range files {
		counts := strings.Split(next(), "\t")
		files[i].additions, _ = strconv.Atoi(counts[0]) // a binary has "-"
		files[i].deletions, _ = strconv.Atoi(counts[1])
		if files[i].status == "renamed" {
			next()
			next()
		}
	}
	for i, part := range strings.Split("\n"+strings.Trim(out, "\x00"), "\ndiff --git ")[1:] {
		if _, hunks, ok := strings.Cut(part, "\n@@"); ok {
			files[i].patch = "@@" + strings.TrimSuffix(hunks, "\n")
		}
	}
	diffs.Add(key, files)
	return files
}
