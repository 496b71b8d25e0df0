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
	"slices"

	"github.com/regate-dev/regate/internal/audit"
)

// An evidence bundle is a ZIP file with these two files, and a folder for each store.
const (
	manifestFile  = "manifest.json"
	rowsFile      = "coverage.jsonl"
	bundleVersion = 1
	// maxBundleFile bounds the manifest and the rows, unpacked.
	maxBundleFile = 1 << 30
)

type manifest struct {
	Version int `json:"version"`
	Report
	// Commits is the number of rows.
	Commits int            `json:"commits"`
	Stores  []bundledStore `json:"stores"`
}

type bundledStore struct {
	Name string `json:"name"`
	audit.Excerpt
}

func storeFolder(index int) string { return fmt.Sprint("stores/", index+1) }

// citedRecords returns the sorted IDs of the records that the rows rest on.
func citedRecords(rows []Row) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row.Record)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// SaveBundle writes the evidence bundle to a file that must not exist, and returns its SHA-256.
func (a *Auditor) SaveBundle(name string) (sum string, err error) {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists; name a new file for the bundle", name)
	} else if err != nil {
		return "", err
	}
	hash := sha256.New()
	if err := errors.Join(a.WriteBundle(io.MultiWriter(out, hash)), out.Close()); err != nil {
		return "", errors.Join(fmt.Errorf("write %s: %w", name, err), os.Remove(name))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// WriteBundle writes the evidence bundle, which is a ZIP file.
func (a *Auditor) WriteBundle(w io.Writer) error {
	archive := zip.NewWriter(w)
	put := func(name string, data []byte) error {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(data)
		}
		return err
	}
	m, cited := manifest{Version: bundleVersion, Report: a.Report, Commits: len(a.Rows)}, citedRecords(a.Rows)
	for _, store := range a.stores {
		if store.archive.IsEmpty() {
			continue
		}
		folder := storeFolder(len(m.Stores))
		excerpt, err := store.archive.WriteExcerpt(a.stepsIn(store), cited, func(name string, data []byte) error { return put(folder+"/"+name, data) })
		if err != nil {
			return fmt.Errorf("%s: %w", store.name, err)
		}
		m.Stores = append(m.Stores, bundledStore{store.name, excerpt})
	}
	var rows bytes.Buffer
	for _, row := range a.Rows {
		if err := json.NewEncoder(&rows).Encode(row); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(m, "", "  ")
	return cmp.Or(err, put(manifestFile, text), put(rowsFile, rows.Bytes()), archive.Close())
}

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
	if err := b.decode(manifestFile, func(d *json.Decoder) error { return d.Decode(&b.manifest) }); err != nil {
		return err
	}
	if b.Version != bundleVersion {
		return fmt.Errorf("it has version %d, and this regate knows version %d; upgrade regate", b.Version, bundleVersion)
	}
	err = b.decode(rowsFile, func(d *json.Decoder) error {
		b.Rows = append(b.Rows, Row{})
		return d.Decode(&b.Rows[len(b.Rows)-1])
	})
	if err != nil {
		return err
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

// decode calls next for each JSON value in a file.
func (b *Bundle) decode(name string, next func(*json.Decoder) error) error {
	file, err := b.files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBundleFile))
	for decoder := json.NewDecoder(bytes.NewReader(data)); err == nil && decoder.More(); {
		err = next(decoder)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
