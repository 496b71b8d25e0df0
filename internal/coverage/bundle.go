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
	"slices"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/newfile"
)

// An evidence bundle is a ZIP file with these three files, and a folder for each store.
const (
	manifestFile = "manifest.json"
	rowsFile     = "coverage.jsonl"
	// checksumsFile lists every other file, as sha256sum does.
	checksumsFile = "SHA256SUMS"
)

const (
	bundleVersion = 1
	// maxBundleFile bounds each file, unpacked.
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
	hash := sha256.New()
	err = newfile.Stream(name, 0o666, func(w io.Writer) error { return a.WriteBundle(io.MultiWriter(w, hash)) })
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists; name a new file for the bundle", name)
	} else if err != nil {
		return "", fmt.Errorf("write %s: %w", name, err)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// WriteBundle writes the evidence bundle, which is a ZIP file.
func (a *Auditor) WriteBundle(w io.Writer) error {
	archive := zip.NewWriter(w)
	var checksums []byte
	put := func(name string, data []byte) error {
		checksums = append(checksums, checksumLine(name, data)...)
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
	text, manifestErr := json.MarshalIndent(m, "", "  ")
	rows, rowsErr := encodeRows(a.Rows)
	if err := cmp.Or(manifestErr, rowsErr, put(manifestFile, text), put(rowsFile, rows)); err != nil {
		return err
	}
	return cmp.Or(put(checksumsFile, checksums), archive.Close())
}

func checksumLine(name string, data []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
}

func encodeRows(rows []Row) ([]byte, error) {
	var out bytes.Buffer
	for _, row := range rows {
		if err := json.NewEncoder(&out).Encode(row); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
