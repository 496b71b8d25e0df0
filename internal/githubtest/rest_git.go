package githubtest

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// relation returns how head stands to base: its status, and how far ahead and behind.
func (s *store) relation(base, head string) (status string, ahead, behind int) {
	ahead, behind = len(s.between(base, head)), len(s.between(head, base))
	switch {
	case ahead > 0 && behind > 0:
		return "diverged", ahead, behind
	case ahead > 0:
		return "ahead", ahead, behind
	case behind > 0:
		return "behind", ahead, behind
	}
	return "identical", 0, 0
}

func (c *call) compare() reply {
	from, to, _ := strings.Cut(c.params["basehead"], "...")
	git, base, head := c.repo.git, c.repo.resolve(from), c.repo.resolve(to)
	common := git.mergeBase(base, head)
	if common == "" {
		return notFound()
	}
	if strings.HasSuffix(c.http.Header.Get("Accept"), ".diff") {
		diff, _ := git.run("diff-tree", "-r", "-M", "-p", "--abbrev", git.tree(common), git.tree(head))
		return reply{http.StatusOK, []byte(diff)}
	}
	status, ahead, behind := git.relation(base, head)
	answer := withURLs("html permalink diff patch", object{
		"status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead,
		"base_commit": commitJSON(git.commits[base]), "merge_base_commit": commitJSON(git.commits[common]),
		"commits": paginate(c, git.between(base, head), commitJSON),
	})
	if cmp.Or(c.http.URL.Query().Get("page"), "1") == "1" {
		answer["files"] = each(upTo(maxCompareFiles, git.diff(common, head)), fileJSON)
	}
	return reply{http.StatusOK, answer}
}

func (c *call) tarball() reply {
	sha := c.repo.resolve(c.params["ref"])
	if sha == "" {
		return notFound()
	}
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipped)
	root := fmt.Sprintf("%s-%s-%s/", c.repo.name.Owner, c.repo.name.Name, sha[:7])
	must(c.t, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": sha}}))
	must(c.t, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: root}))
	files := c.repo.git.files(c.repo.git.tree(sha))
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if strings.Contains("\n"+files[".gitattributes"], "\n"+path+" export-ignore\n") {
			continue // like git archive, though only for a path in full
		}
		must(c.t, archive.WriteHeader(&tar.Header{Name: root + path, Mode: 0o664, Size: int64(len(files[path]))}))
		_, err := archive.Write([]byte(files[path]))
		must(c.t, err)
	}
	must(c.t, cmp.Or(archive.Close(), zipped.Close()))
	return c.redirect(data.Bytes())
}

func (c *call) getBlob() reply {
	sha := c.params["file_sha"]
	blob := c.repo.git.get(sha)
	switch {
	case blob.kind != "blob":
		return notFound()
	case strings.Contains(c.http.Header.Get("Accept"), ".raw"):
		c.header.Set("Content-Type", "application/vnd.github.raw")
		return reply{http.StatusOK, blob.data}
	}
	return reply{http.StatusOK, withURLs("", object{"sha": sha, "node_id": "B", "size": len(blob.data), "encoding": "base64", "content": blob.data})}
}

func (c *call) createBlob() reply {
	var body struct{ Content, Encoding string }
	c.decode(&body)
	data, err := []byte(body.Content), error(nil)
	if body.Encoding == "base64" {
		if data, err = base64.StdEncoding.DecodeString(body.Content); err != nil {
			return invalid("Blob", "content", "content is not valid Base64")
		}
	}
	return reply{http.StatusCreated, withURLs("", object{"sha": c.repo.git.put("blob", data)})}
}

func (c *call) createTree() reply {
	var body struct {
		Base string `json:"base_tree"`
		Tree []struct{ Path, SHA, Content string }
	}
	c.decode(&body)
	git, files := c.repo.git, Files{}
	for _, e := range body.Tree {
		if files[e.Path] = e.Content; e.Content == "" {
			if git.get(e.SHA).kind != "blob" {
				return refuse(http.StatusUnprocessableEntity, "Must supply either tree.sha or tree.content")
			}
			files[e.Path] = string(git.get(e.SHA).data)
		}
	}
	if len(files) == 0 {
		return refuse(http.StatusUnprocessableEntity, "Invalid tree info")
	}
	sha := git.edit(body.Base, files)
	entries := git.entries(sha)
	return reply{http.StatusCreated, withURLs("", object{"sha": sha, "truncated": false, "tree": each(slices.Sorted(maps.Keys(entries)), func(name string) object {
		e := entries[name]
		return object{"path": name, "mode": fmt.Sprintf("%06s", e.mode), "type": git.get(e.sha).kind, "sha": e.sha}
	})})}
}

func (c *call) getCommit() reply {
	if commit := c.repo.git.commits[c.params["commit_sha"]]; commit != nil {
		return reply{http.StatusOK, gitCommitJSON(commit)}
	}
	return notFound()
}

func (c *call) createCommit() reply {
	var body struct {
		Message, Tree string
		Parents       []string
		Author        struct{ Name string }
	}
	c.decode(&body)
	git := c.repo.git
	if git.get(body.Tree).kind != "tree" || slices.ContainsFunc(body.Parents, func(sha string) bool { return git.commits[sha] == nil }) {
		return refuse(http.StatusUnprocessableEntity, "Tree or parent SHA does not exist")
	}
	if login := body.Author.Name; login != "" { // GitHub signs no commit with an author of the caller's choice
		sha := git.commit(commit{tree: body.Tree, parents: body.Parents, message: body.Message, author: login, committer: login, at: c.now})
		return reply{http.StatusCreated, gitCommitJSON(git.commits[sha])}
	}
	return reply{http.StatusCreated, gitCommitJSON(git.commits[c.repo.githubCommit(c.token.login, body.Message, body.Tree, body.Parents...)])}
}

func (c *call) createRef() reply {
	var body struct{ Ref, SHA string }
	c.decode(&body)
	branch, ok := strings.CutPrefix(body.Ref, "refs/heads/")
	if !ok {
		c.t.Errorf("githubtest: only branches can be created, not %s", body.Ref)
	}
	for name := range c.repo.refs {
		switch {
		case name == body.Ref:
			return refuse(http.StatusUnprocessableEntity, "Reference already exists")
		case strings.HasPrefix(body.Ref, name+"/"), strings.HasPrefix(name, body.Ref+"/"):
			return refuse(http.StatusUnprocessableEntity, "Reference update failed")
		}
	}
	return c.moveRef(http.StatusCreated, branch, body.SHA)
}

func (c *call) updateRef() reply {
	var body struct {
		SHA   string
		Force bool
	}
	c.decode(&body)
	switch tip := c.repo.refs["refs/"+c.params["ref"]]; {
	case tip == "":
		return refuse(http.StatusUnprocessableEntity, "Reference does not exist")
	case !body.Force && c.repo.git.commits[body.SHA] != nil && !c.repo.git.contains(body.SHA, tip):
		return refuse(http.StatusUnprocessableEntity, "Update is not a fast forward")
	}
	return c.moveRef(http.StatusOK, strings.TrimPrefix(c.params["ref"], "heads/"), body.SHA)
}

func (c *call) moveRef(status int, branch, sha string) reply {
	if c.repo.git.commits[sha] == nil {
		return refuse(http.StatusUnprocessableEntity, "Object does not exist")
	}
	if c.repo.bringsWorkflow(sha) && !c.token.can(c.repo, "workflows: write") {
		c.header.Set(acceptedPermissions, "contents=write; contents=write,workflows=write")
		return refuse(http.StatusForbidden, "%s", c.token.denial())
	}
	if refusal := c.repo.pushRefusal(c.token.login, branch, sha); refusal != "" {
		return refuse(http.StatusUnprocessableEntity, "%s", refusal)
	}
	c.repo.setBranch(branch, sha, c.token.login)
	return reply{status, withURLs("", object{"ref": "refs/heads/" + branch, "node_id": "REF", "object": withURLs("", object{"type": "commit", "sha": sha})})}
}

func (c *call) deleteRef() reply {
	branch := strings.TrimPrefix(c.params["ref"], "heads/")
	switch refusal := c.repo.pushRefusal(c.token.login, branch, ""); {
	case c.repo.tip(branch) == "":
		return refuse(http.StatusUnprocessableEntity, "Reference does not exist")
	case branch == c.repo.settings.DefaultBranch:
		return refuse(http.StatusUnprocessableEntity, "Cannot delete the default branch")
	case refusal != "":
		return refuse(http.StatusUnprocessableEntity, "%s", refusal)
	}
	c.repo.setBranch(branch, "", c.token.login)
	return reply{http.StatusNoContent, nil}
}
