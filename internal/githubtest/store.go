package githubtest

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// store holds the git objects of a repository and its forks. It builds objects
// itself, and puts them on disk only when git is to look at them.
type store struct {
	t       TB
	dir     string
	objects map[string]gitObject
	unsaved []string
	commits map[string]*commit
	merges  map[[2]string]string
}

type gitObject struct {
	kind string
	data []byte
}

// commit adds to git's fields the accounts and signature that GitHub would find.
type commit struct {
	sha, tree, message string
	parents            []string
	author, committer  string
	signed             bool
	at                 time.Time
	order              int
}

type entry struct{ mode, sha string }

const (
	modeFile = "100644"
	modeLink = "120000"
	modeTree = "40000"
)

func newStore(t TB, dir string) *store {
	return &store{t: t, dir: dir, objects: map[string]gitObject{}, commits: map[string]*commit{}, merges: map[[2]string]string{}}
}

func must(t TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatalf("githubtest: %v", err)
	}
}

func writeFile(t TB, name string, data []byte) {
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, data, 0o644))
}

func (o gitObject) encoded() []byte {
	return append(fmt.Appendf(nil, "%s %d\x00", o.kind, len(o.data)), o.data...)
}

func (s *store) put(kind string, data []byte) string {
	o := gitObject{kind, data}
	sha := fmt.Sprintf("%x", sha1.Sum(o.encoded()))
	if s.get(sha).kind == "" {
		s.objects[sha], s.unsaved = o, append(s.unsaved, sha)
	}
	return sha
}

func (s *store) file(sha string) string { return filepath.Join(s.dir, "objects", sha[:2], sha[2:]) }

// get returns an object, which git may have written, or a zero one.
func (s *store) get(sha string) gitObject {
	if o, ok := s.objects[sha]; ok || len(sha) != 40 {
		return o
	}
	packed, err := os.ReadFile(s.file(sha))
	if err != nil {
		return gitObject{}
	}
	r, err := zlib.NewReader(bytes.NewReader(packed))
	must(s.t, err)
	raw, err := io.ReadAll(r)
	must(s.t, err)
	header, data, _ := bytes.Cut(raw, []byte{0})
	s.objects[sha] = gitObject{strings.Fields(string(header))[0], data}
	return s.objects[sha]
}

func (s *store) save() {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
	for _, sha := range s.unsaved {
		packed.Reset()
		w.Reset(&packed)
		_, err := w.Write(s.objects[sha].encoded())
		must(s.t, cmp.Or(err, w.Close()))
		writeFile(s.t, s.file(sha), packed.Bytes())
	}
	s.unsaved = nil
}

// entries returns one level of a tree.
func (s *store) entries(tree string) map[string]entry {
	entries := map[string]entry{}
	for data := s.get(tree).data; len(data) > 0; {
		header, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(header), " ")
		entries[name], data = entry{mode, hex.EncodeToString(rest[:20])}, rest[20:]
	}
	return entries
}

// lookup returns the object at a path under a tree, or "".
func (s *store) lookup(tree, path string) string {
	for name := range strings.SplitSeq(path, "/") {
		if s.get(tree).kind != "tree" {
			return ""
		}
		if name != "" {
			tree = s.entries(tree)[name].sha
		}
	}
	return tree
}

// files returns every file under a tree.
func (s *store) files(tree string) Files {
	files := Files{}
	for name, e := range s.entries(tree) {
		if e.mode != modeTree {
			files[name] = string(s.get(e.sha).data)
			continue
		}
		for path, content := range s.files(e.sha) {
			files[name+"/"+path] = content
		}
	}
	return files
}

// edit returns the tree with the files written or deleted.
func (s *store) edit(tree string, files Files) string {
	entries, nested := s.entries(tree), map[string]Files{}
	for path, content := range files {
		switch dir, rest, ok := strings.Cut(path, "/"); {
		case ok && nested[dir] == nil:
			nested[dir] = Files{rest: content}
		case ok:
			nested[dir][rest] = content
		case content == Deleted:
			delete(entries, path)
		case strings.HasPrefix(content, LinkTo):
			entries[path] = entry{modeLink, s.put("blob", []byte(content[len(LinkTo):]))}
		default:
			entries[path] = entry{modeFile, s.put("blob", []byte(content))}
		}
	}
	for dir, files := range nested {
		old := ""
		if entries[dir].mode == modeTree {
			old = entries[dir].sha
		}
		if entries[dir] = (entry{modeTree, s.edit(old, files)}); len(s.get(entries[dir].sha).data) == 0 {
			delete(entries, dir)
		}
	}
	// git sorts a folder as if its name ended in a slash.
	key := func(name string) string {
		if entries[name].mode == modeTree {
			return name + "/"
		}
		return name
	}
	var data []byte
	for _, name := range slices.SortedFunc(maps.Keys(entries), func(a, b string) int { return cmp.Compare(key(a), key(b)) }) {
		id, _ := hex.DecodeString(entries[name].sha)
		data = append(fmt.Appendf(data, "%s %s\x00", entries[name].mode, name), id...)
	}
	return s.put("tree", data)
}

func address(login string) string {
	if login == webFlow {
		return "noreply@github.com"
	}
	return fmt.Sprintf("%d+%s@users.noreply.github.com", userID(login), login)
}

func (s *store) commit(c commit) string {
	data := []byte("tree " + c.tree + "\n")
	for _, parent := range c.parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	data = fmt.Appendf(data, "author %s <%s> %d +0000\ncommitter %s <%s> %[3]d +0000\n\n%[6]s\n",
		c.author, address(c.author), c.at.Unix(), c.committer, address(c.committer), c.message)
	if c.sha, c.order = s.put("commit", data), len(s.commits); s.commits[c.sha] == nil {
		s.commits[c.sha] = &c
	}
	return c.sha
}

// tree returns a commit's tree, or "" for no commit.
func (s *store) tree(sha string) string {
	if c := s.commits[sha]; c != nil {
		return c.tree
	}
	return ""
}

// history returns a commit and all its ancestors.
func (s *store) history(sha string) map[string]bool {
	seen := map[string]bool{}
	for queue := []string{sha}; len(queue) > 0; queue = queue[1:] {
		if c := s.commits[queue[0]]; c != nil && !seen[c.sha] {
			seen[c.sha], queue = true, append(queue, c.parents...)
		}
	}
	return seen
}

func (s *store) contains(sha, ancestor string) bool { return s.history(sha)[ancestor] }

// between returns the commits of head that base lacks, oldest first.
func (s *store) between(base, head string) []*commit {
	had := s.history(base)
	var commits []*commit
	for sha := range s.history(head) {
		if !had[sha] {
			commits = append(commits, s.commits[sha])
		}
	}
	slices.SortFunc(commits, func(a, b *commit) int { return a.order - b.order })
	return commits
}

// mergeBase returns the newest common ancestor, or "".
func (s *store) mergeBase(a, b string) string {
	ours, best := s.history(a), ""
	for sha := range s.history(b) {
		if ours[sha] && (best == "" || s.commits[sha].order > s.commits[best].order) {
			best = sha
		}
	}
	return best
}
