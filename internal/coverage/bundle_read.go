package coverage

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/regate-dev/regate/internal/audit"
)

// Bundle is an evidence bundle that has been opened. Close it after use.
type Bundle struct {
	manifest
	// SHA256 is that of the whole file.
	SHA256 string
	// Archives are the excerpts of the stores.
	Archives []*audit.Archive
	file     *os.File
	files    *zip.Reader
}

// IsBundle reports whether the name of a store is that of a file, which only a bundle is.
func IsBundle(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// OpenBundle reads a bundle's rows, and lists its records.
func OpenBundle(name string) (*Bundle, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	b := &Bundle{file: file}
	if err := b.read(); err != nil {
		b.Close()
		return nil, fmt.Errorf("read the evidence bundle %s: %w", name, err)
	}
	return b, nil
}

// Close closes the bundle's file.
func (b *Bundle) Close() { _ = b.file.Close() } // it was only read

func (b *Bundle) read() error {
	hash := sha256.New()
	size, err := io.Copy(hash, b.file)
	if err != nil {
		return err
	}
	b.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
	if b.files, err = zip.NewReader(b.file, size); err != nil {
		return fmt.Errorf("%w; name a file that `regate audit coverage --bundle` wrote, or a store, such as sqlite:%s", err, b.file.Name())
	}
	if err := b.readManifest(); err != nil {
		return err
	}
	if err := b.readRows(); err != nil {
		return fmt.Errorf("%s: %w", rowsFile, err)
	}
	for i, store := range b.Stores {
		files, _ := fs.Sub(b.files, storeFolder(i)) // the name is valid
		store.WithFacts = citedRecords(b.Rows)
		archive, err := audit.ReadExcerpt(files, store.Excerpt)
		if err != nil {
			return fmt.Errorf("%s: %w", storeFolder(i), err)
		}
		b.Archives = append(b.Archives, archive)
	}
	return nil
}

func (b *Bundle) readManifest() error {
	data, err := b.readFile(manifestFile)
	if err = cmp.Or(err, json.Unmarshal(data, &b.manifest)); err != nil {
		return fmt.Errorf("%s: %w", manifestFile, err)
	}
	if b.Version != bundleVersion {
		return fmt.Errorf("it has version %d, and this regate knows version %d; upgrade regate", b.Version, bundleVersion)
	}
	return nil
}

func (b *Bundle) readRows() error {
	data, err := b.readFile(rowsFile)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(data) {
		var row Row
		if err := json.Unmarshal(line, &row); err != nil {
			return fmt.Errorf("line %d: %w", len(b.Rows)+1, err)
		}
		b.Rows = append(b.Rows, row)
	}
	// Go ignores the case of a key and takes the last of two, so other programs could see another class.
	if again, err := encodeRows(b.Rows); err != nil || !bytes.Equal(again, data) {
		return errors.New("it was changed: its rows are not written as regate writes them")
	}
	return nil
}

func (b *Bundle) readFile(name string) ([]byte, error) {
	file, err := b.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBundleFile+1))
	if len(data) > maxBundleFile {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", maxBundleFile>>20)
	}
	return data, err
}
