package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// directory is a store on disk. Writers take turns by a lock that ends with
// their process.
//
// A write first puts the new head in nextHeadFile, then moves the blobs and the
// record into place, then the head. The record's move is what counts: wherever
// a write stops, nextHeadFile is the head if its record exists, and else void.
type directory string

const (
	nextHeadFile = ".next"
	partialFile  = ".partial"
)

func (d directory) path(name string) string {
	return filepath.Join(string(d), filepath.FromSlash(name))
}

func (d directory) local(context.Context) (directory, func(), error) {
	return d, func() {}, nil
}

func (d directory) inspect(_ context.Context, look func(view) error) error {
	if lock, err := lockedfile.Open(d.path(formatFile)); err == nil {
		defer lock.Close()
	} else if !absent(err) {
		return err
	}
	return look(diskView{directory: d})
}

func (d directory) update(ctx context.Context, plan func(view) (*change, error)) error {
	lock, format, err := d.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	if d.headIsNext() {
		if err := d.move(nextHeadFile, headFile); err != nil {
			return err
		}
	}
	c, err := plan(diskView{directory: d, format: format})
	if err != nil || c == nil {
		return err
	}
	for _, f := range slices.Concat([]file{{nextHeadFile, c.head}}, c.blobs, []file{c.record}) {
		if err := d.put(f); err != nil {
			return err
		}
	}
	return d.move(nextHeadFile, headFile)
}

// lock starts the store if there is none, and returns the text of formatFile.
func (d directory) lock() (_ io.Closer, format []byte, err error) {
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(d.path(formatFile)); err != nil {
		names, _ := diskView{directory: d}.list(context.Background(), ".") // opening the lock fails alike
		names = slices.DeleteFunc(names, ignored)
		// Another writer may have started the store meanwhile.
		if _, err := os.Stat(d.path(formatFile)); err != nil && len(names) > 0 {
			return nil, nil, fmt.Errorf("it holds %s and no %s, so it is no audit store; name a new or empty directory", names[0], formatFile)
		}
	}
	lock, err := lockedfile.Edit(d.path(formatFile))
	if err != nil {
		return nil, nil, err
	}
	if format, err = io.ReadAll(lock); err == nil && len(format) == 0 {
		format = []byte(formatText)
		if _, err = lock.Write(format); err == nil {
			err = lock.Sync()
		}
	}
	if err == nil {
		err = checkFormat(format)
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return lock, format, nil
}

// ignored reports whether a name at the top of a directory is not the store's concern.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || name == "lost+found"
}

func (d directory) headIsNext() bool {
	data, _ := os.ReadFile(d.path(nextHeadFile)) // what cannot be read names no record
	next, _, err := decodeHead(data)
	if err == nil {
		_, err = os.Stat(d.path(next.file))
	}
	return err == nil
}

// put makes a file appear whole or not at all.
func (d directory) put(f file) error {
	partial, err := os.Create(d.path(partialFile))
	if err != nil {
		return err
	}
	_, err = partial.Write(f.data)
	if err = errors.Join(err, partial.Sync(), partial.Close()); err == nil {
		err = d.move(partialFile, f.name)
	}
	if err != nil {
		_ = os.Remove(partial.Name()) // gives the space back; the next write would reuse the name
	}
	return err
}

func (d directory) move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(d.path(to)), 0o777); err != nil {
		return err
	}
	return os.Rename(d.path(from), d.path(to))
}

// diskView reads a directory that is locked.
type diskView struct {
	directory
	// format is set for a writer, which on Windows cannot open its lock again.
	format []byte
}

func (v diskView) list(_ context.Context, folder string) (names []string, err error) {
	entries, err := os.ReadDir(v.path(folder))
	if absent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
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
		} else if name == headFile && v.headIsNext() {
			source = nextHeadFile
		}
		if data, err := os.ReadFile(v.path(source)); err == nil {
			files[name] = data
		} else if !absent(err) {
			return nil, err
		}
	}
	return files, nil
}

// empty looks for records, since a first write that died may have left blobs.
func (v diskView) empty() (bool, error) {
	names, err := v.files()
	return !slices.ContainsFunc(names, func(name string) bool {
		_, isRecord := parseLink(name)
		return isRecord
	}), err
}

// files returns the name of every file of the store.
func (d directory) files() (names []string, err error) {
	err = fs.WalkDir(os.DirFS(string(d)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case ignored(name) && entry.IsDir():
			return fs.SkipDir
		case !ignored(name) && !entry.IsDir() && entry.Name() != ".DS_Store":
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
