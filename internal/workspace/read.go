package workspace

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/limit"
	"github.com/regate-dev/regate/internal/text"
)

// ReadSnapshot reads a snapshot file.
func ReadSnapshot(name string) (*inputs.Snapshot, error) {
	data, err := read(name, limit.Snapshot)
	if err != nil {
		return nil, err
	}
	return inputs.ParseSnapshot(name, data)
}

// ReadSnapshotFrom reads a snapshot from standard input.
func ReadSnapshotFrom(stdin io.Reader) (*inputs.Snapshot, error) {
	const name = "standard input"
	data, err := limit.Snapshot.Read(name, stdin)
	if err != nil {
		return nil, err
	}
	return inputs.ParseSnapshot(name, data)
}

// ReadReports reads the files that the globs match. The caller says which commit they describe.
func ReadReports(globs []string) (reports []inputs.RawReport, err error) {
	var names []string
	for _, glob := range globs {
		matches := []string{glob}
		if !exists(glob) {
			matches, _ = doublestar.FilepathGlob(glob, doublestar.WithFilesOnly()) // a malformed glob matches nothing
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("no report file matches %s; check the path, and that the linter wrote it", glob)
		}
		for _, match := range matches {
			names = append(names, filepath.Clean(match))
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		data, err := read(name, limit.Report)
		if err != nil {
			return nil, err
		}
		reports = append(reports, inputs.RawReport{Name: filepath.ToSlash(name), Content: string(text.Decode(data))})
	}
	return reports, nil
}

func readAll(names []string, size limit.Size) (files []engine.File, err error) {
	for _, name := range names {
		data, err := read(name, size)
		if err != nil {
			return nil, err
		}
		files = append(files, engine.File{Name: filepath.ToSlash(name), Text: string(data)})
	}
	return files, nil
}

func read(name string, size limit.Size) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give the path of a %s", name, cause(err), size.Of)
	}
	defer file.Close()
	if isFolder(name) {
		return nil, fmt.Errorf("%s is a folder; give the path of a %s", name, size.Of)
	}
	return size.Read(name, file)
}
