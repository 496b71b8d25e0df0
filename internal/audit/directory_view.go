package audit

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// diskView reads a directory that is locked.
type diskView struct {
	directory
	// format is set for a writer, which on Windows cannot open its lock again.
	format []byte
	// abandoned are the records of a write that stopped midway. They are no part of the store.
	abandoned []string
}

func (v diskView) list(_ context.Context, folder string) (names []string, err error) {
	entries, err := os.ReadDir(v.path(folder))
	if isAbsent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if !slices.Contains(v.abandoned, folder+"/"+entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (v diskView) read(_ context.Context, names ...string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range names {
		source := name
		if name == formatFile && v.format != nil {
			files[name] = v.format
			continue
		} else if name == headFile && v.lastWriteLanded() {
			source = nextHeadFile
		}
		if data, err := os.ReadFile(v.path(source)); err == nil {
			files[name] = data
		} else if !isAbsent(err) {
			return nil, err
		}
	}
	return files, nil
}

func (v diskView) holds(ctx context.Context, f file) (bool, error) {
	files, err := v.read(ctx, f.name)
	return bytes.Equal(files[f.name], f.data), err
}

// isNew allows for a first write that died. That leaves blobs, but only after its next head.
func (v diskView) isNew() (bool, error) {
	names, err := v.files()
	_, noNextHead := os.Stat(v.path(nextHeadFile))
	return !slices.ContainsFunc(names, func(name string) bool {
		_, isRecord := parseLink(name)
		_, isBlob := blobHash(name)
		return isRecord || isBlob && noNextHead != nil
	}), err
}

// files returns the name of every file of the store.
func (d directory) files() (names []string, err error) {
	abandoned := d.abandonedRecords()
	err = fs.WalkDir(os.DirFS(string(d)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case isIgnored(name) && entry.IsDir():
			return fs.SkipDir
		case !isIgnored(name) && !entry.IsDir() && entry.Name() != ".DS_Store" && !slices.Contains(abandoned, name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// abandonedRecords returns the records of a batch whose last record was never written.
func (d directory) abandonedRecords() []string {
	data, _ := os.ReadFile(d.path(batchFile)) // what cannot be read names no record
	names := strings.Fields(string(data))
	if len(names) == 0 || d.lastWriteLanded() {
		return nil
	}
	data, _ = os.ReadFile(d.path(headFile)) // a new store has none
	head, _, err := decodeHead(data)
	if err != nil && len(data) > 0 {
		return nil
	}
	return slices.DeleteFunc(names, func(name string) bool {
		l, isRecord := parseLink(name)
		return !isRecord || !fs.ValidPath(name) || l.sequence <= head.sequence
	})
}

// readRegularFile refuses a name that leads out of the store, and what is not a plain file.
func readRegularFile(files fs.FS, name string) ([]byte, error) {
	info, err := fs.Lstat(files, name)
	switch {
	case isAbsent(err):
		return nil, errMissing
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFacts:
		return nil, errForeign
	}
	return fs.ReadFile(files, name)
}
