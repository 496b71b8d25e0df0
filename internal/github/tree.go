package github

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
)

// objectID is the id that git gives an object.
func objectID(kind string, data []byte) []byte {
	hash := sha1.New()
	fmt.Fprintf(hash, "%s %d\x00", kind, len(data))
	hash.Write(data)
	return hash.Sum(nil)
}

// tree is all the files in and below a folder.
type tree []treeFile

type treeFile struct {
	path       string
	executable bool
	id         []byte
}

// id is the one that git gives the folder. Git orders a folder as if its name
// ended in a slash, which is the order of the whole paths.
func (t tree) id() []byte {
	slices.SortFunc(t, func(x, y treeFile) int { return strings.Compare(x.path, y.path) })
	var entries []byte
	for len(t) > 0 {
		name, _, isFolder := strings.Cut(t[0].path, "/")
		if !isFolder {
			mode := "100644"
			if t[0].executable {
				mode = "100755"
			}
			entries, t = fmt.Appendf(entries, "%s %s\x00%s", mode, name, t[0].id), t[1:]
			continue
		}
		var folder tree
		for ; len(t) > 0 && strings.HasPrefix(t[0].path, name+"/"); t = t[1:] {
			folder = append(folder, treeFile{t[0].path[len(name)+1:], t[0].executable, t[0].id})
		}
		entries = fmt.Appendf(entries, "40000 %s\x00%s", name, folder.id())
	}
	return objectID("tree", entries)
}
