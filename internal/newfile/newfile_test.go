package newfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesNoFileAndNoneIsReplaced(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	if err := Stream(name, 0o600, func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failed write gives %v", err)
	}
	if err := Write(name, []byte("first"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Write(name, []byte("second"), 0o600)
	if data, _ := os.ReadFile(name); !errors.Is(err, fs.ErrExist) || string(data) != "first" {
		t.Errorf("a second write gives %v, and leaves %q", err, data)
	}
}
