package limit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileIsReadWholeOrRefused(t *testing.T) {
	atLimit := strings.Repeat("x", int(Settings.Bytes))
	if data, err := Settings.Read("a.yml", strings.NewReader(atLimit)); err != nil || string(data) != atLimit {
		t.Errorf("at the limit: %d bytes, %v", len(data), err)
	}
	const want = "a.yml: a settings file may have at most 1 MiB; check that it is the right file"
	if _, err := Settings.Read("a.yml", strings.NewReader(atLimit+"x")); err == nil || err.Error() != want {
		t.Errorf("a stream past it: %v", err)
	}

	file, err := os.Create(filepath.Join(t.TempDir(), "a.yml"))
	if err != nil || file.Truncate(Settings.Bytes+1) != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if data, err := Settings.Read("a.yml", file); err == nil || len(data) > 0 {
		t.Errorf("a file past it: read %d bytes, %v", len(data), err)
	}
}
