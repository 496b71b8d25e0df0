package audit

import (
	"cmp"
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
// records into place, then the head. Moving the last record commits the write:
// if that record exists, nextHeadFile is the head. If not, the write is abandoned,
// with its earlier records, which batchFile lists.
type directory string

const (
	nextHeadFile = ".next"
	batchFile    = ".batch"
	partialFile  = ".partial"
)

func (d directory) path(name string) string {
	return filepath.Join(string(d), filepath.FromSlash(name))
}

func (d directory) contents(ctx context.Context) (*contents, error) {
	c := &contents{release: func() {}, read: func(name string) ([]byte, error) { return readRegularFile(os.DirFS(string(d)), name) }}
	err := d.inspect(ctx, prefetch{}, func(v view) (err error) {
		if c.ends, err = v.read(ctx, formatFile, headFile); err == nil {
			c.names, err = d.files()
		}
		return err
	})
	if isAbsent(err) {
		return nil, ErrNoStore
	}
	return c, err
}

func (d directory) inspect(ctx context.Context, _ prefetch, look func(view) error) error {
	if lock, err := awaitLock(ctx, lockedfile.Open, d.path(formatFile)); err == nil {
		defer lock.Close()
	} else if !isAbsent(err) {
		return err
	}
	return look(diskView{directory: d, abandoned: d.abandonedRecords()})
}

func (d directory) update(ctx context.Context, _ prefetch, plan func(view) (*change, error)) error {
	lock, format, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := cmp.Or(ctx.Err(), d.finishLastWrite()); err != nil {
		return err
	}
	c, err := plan(diskView{directory: d, format: format})
	if err != nil || c == nil {
		return err
	}
	for _, f := range c.diskSteps() {
		if err := d.put(f); err != nil {
			return err
		}
	}
	return d.finishLastWrite()
}

// diskSteps returns the files that a directory gets, in order.
func (c *change) diskSteps() []file {
	steps := []file{{nextHeadFile, c.head}}
	if len(c.records) > 1 {
		var names []byte
		for _, r := range c.records {
			names = fmt.Appendln(names, r.name)
		}
		steps = append(steps, file{batchFile, names})
	}
	return slices.Concat(steps, c.blobs, c.records)
}

// finishLastWrite completes the last write if all its records are in place, and else takes them back.
func (d directory) finishLastWrite() error {
	if d.lastWriteLanded() {
		if err := d.move(nextHeadFile, headFile); err != nil {
			return err
		}
	}
	for _, name := range append(d.abandonedRecords(), batchFile) {
		if err := os.Remove(d.path(name)); err != nil && !isAbsent(err) {
			return err
		}
	}
	return nil
}

// awaitLock is open, which waits for a file's lock, but it returns when ctx ends.
func awaitLock(ctx context.Context, open func(string) (*lockedfile.File, error), name string) (*lockedfile.File, error) {
	type opened struct {
		lock *lockedfile.File
		err  error
	}
	done := make(chan opened)
	go func() {
		lock, err := open(name)
		select {
		case done <- opened{lock, err}:
		case <-ctx.Done():
			if err == nil {
				_ = lock.Close() // nothing was written
			}
		}
	}()
	select {
	case o := <-done:
		return o.lock, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// lock starts the store if there is none, and returns the text of formatFile.
func (d directory) lock(ctx context.Context) (_ io.Closer, format []byte, err error) {
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(d.path(formatFile)); err != nil {
		names, _ := diskView{directory: d}.list(ctx, ".") // opening the lock reports the same error
		names = slices.DeleteFunc(names, isIgnored)
		// Another writer may have started the store meanwhile.
		if _, err := os.Stat(d.path(formatFile)); err != nil && len(names) > 0 {
			return nil, nil, fmt.Errorf("it holds %s and no %s, so it is no audit store; name a new or empty directory", names[0], formatFile)
		}
	}
	lock, err := awaitLock(ctx, lockedfile.Edit, d.path(formatFile))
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

// isIgnored reports whether a name at the top of a directory is not the store's concern.
func isIgnored(name string) bool {
	return strings.HasPrefix(name, ".") || name == "lost+found"
}

// lastWriteLanded reports whether the record that nextHeadFile names is in place.
func (d directory) lastWriteLanded() bool {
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

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
