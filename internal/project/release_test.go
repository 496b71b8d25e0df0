package project

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/workspace"
)

// This file makes releases as .goreleaser.yaml describes them, for the action to download.

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needTools(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip("needs " + name)
		}
	}
}

func projectRoot(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	noError(t, err)
	return root
}

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(projectRoot(t), name))
	noError(t, errors.Join(err, yaml.Unmarshal(data, into)))
}

type releaseConfig struct {
	Builds   []struct{ Goos, Goarch []string }
	Archives []struct {
		Name      string `yaml:"name_template"`
		Formats   []string
		Overrides []struct {
			Goos    string
			Formats []string
		} `yaml:"format_overrides"`
	}
	Checksum struct {
		Name string `yaml:"name_template"`
	}
}

// release is the files of acme/regate's release v1.2.3 for one platform, on loopback.
type release struct {
	serverURL, archive, checksums, sum string
}

func newRelease(t *testing.T, goos, goarch string, binary []byte) release {
	t.Helper()
	var config releaseConfig
	readYAML(t, ".goreleaser.yaml", &config)
	archive := config.Archives[0]
	format := archive.Formats[0]
	for _, override := range archive.Overrides {
		if override.Goos == goos {
			format = override.Formats[0]
		}
	}
	var name strings.Builder
	noError(t, template.Must(template.New("").Option("missingkey=error").Parse(archive.Name+"."+format)).
		Execute(&name, map[string]string{"Version": "1.2.3", "Os": goos, "Arch": goarch}))
	data := pack(t, format, "regate"+map[string]string{"windows": ".exe"}[goos], binary)

	root := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(root)))
	t.Cleanup(server.Close)
	dir := filepath.Join(root, "acme/regate/releases/download/v1.2.3")
	r := release{server.URL, filepath.Join(dir, name.String()), filepath.Join(dir, config.Checksum.Name), fmt.Sprintf("%x", sha256.Sum256(data))}
	noError(t, workspace.Write(r.archive, string(data)))
	noError(t, workspace.Write(r.checksums, fmt.Sprintf("%064d  %s.sbom\n%s  %[2]s\n", 0, &name, r.sum)))
	return r
}

func (r release) spoilChecksum(t *testing.T) {
	t.Helper()
	noError(t, workspace.Write(r.checksums, fmt.Sprintf("%064d  %s\n", 0, filepath.Base(r.archive))))
}

func pack(t *testing.T, format, name string, binary []byte) []byte {
	t.Helper()
	if format == "zip" {
		return githubtest.Zip(githubtest.Files{name: string(binary)})
	}
	var data bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&data, gzip.NoCompression)
	archive := tar.NewWriter(zipped)
	noError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(binary))}))
	_, err := archive.Write(binary)
	noError(t, errors.Join(err, archive.Close(), zipped.Close()))
	return data.Bytes()
}

func TestGoReleaserAcceptsItsConfiguration(t *testing.T) {
	needTools(t, "goreleaser")
	// It wants a repository with a remote, which a clone need not have.
	cmd := exec.Command("sh", "-c", `git init -q && git remote add origin https://github.example/acme/regate.git && goreleaser check "$0"`,
		filepath.Join(projectRoot(t), ".goreleaser.yaml"))
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
