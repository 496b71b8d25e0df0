package github

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// An archive obeys .gitattributes, and so could hide a file that ReadFiles finds.
var errOtherFiles = &Error{
	Kind: pull.ErrRefused, Message: "the archive does not hold exactly the commit's files",
	Remedy: "look for a link, a submodule or a .gitattributes file on the branch, and read a clone of it instead",
}

// ReadAll streams every file of a commit to visit, from one archive, and fails
// at the end unless those were exactly the commit's files. An error from visit
// stops it and is returned as it is.
func (c *Client) ReadAll(ctx context.Context, repo pull.Repo, commit string, visit func(path string, data []byte) error) error {
	fail := func(err error) error { return failed(err, "download "+repo.String(), "contents: read") }
	want, err := c.Commit(ctx, repo, commit)
	if err != nil {
		return err
	}
	body, err := c.download(ctx, func() (*url.URL, *gh.Response, error) {
		return c.api.Repositories.GetArchiveLink(ctx, repo.Owner, repo.Name, gh.Tarball, &gh.RepositoryContentGetOptions{Ref: want.SHA}, maxRenames)
	})
	if err != nil {
		return fail(err)
	}
	defer body.Close()
	unzipped, err := gzip.NewReader(body)
	if err != nil {
		return fail(brokenDownload(ctx, err))
	}
	var got tree
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip checks its sum only at the very end.
			if _, err = io.Copy(io.Discard, unzipped); err == nil && fmt.Sprintf("%x", got.id()) != want.Tree {
				return fail(errOtherFiles)
			}
			return fail(brokenDownload(ctx, err))
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(archive)
		}
		if err != nil {
			return fail(brokenDownload(ctx, err))
		}
		// GitHub puts everything in one folder, named after the commit.
		if _, path, _ := strings.Cut(header.Name, "/"); header.Typeflag == tar.TypeReg {
			got = append(got, treeFile{path, header.Mode&0o100 != 0, objectID("blob", data)})
			if err := visit(path, data); err != nil {
				return err
			}
		}
	}
}
