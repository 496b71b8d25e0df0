package appsetup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/regate-dev/regate/internal/github"
)

// The files of the folder of secrets.
const (
	KeyFile       = "app.pem"
	VariablesFile = "app.env"
	ignoreFile    = ".gitignore"
)

// prepareFolder shows that the secrets can be saved before GitHub makes any. undo removes what it made.
func prepareFolder(folder string) (undo func(), err error) {
	entries, err := os.ReadDir(folder)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case isNew:
		err = os.MkdirAll(folder, 0o700)
	case len(entries) > 0:
		return nil, fmt.Errorf("%s is not empty, and may hold another App's secrets; name a new folder with --out", folder)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, ignoreFile), []byte("*\n"), 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; name a new folder for the secrets with --out", err)
	}
	return func() {
		if _, err := os.Stat(filepath.Join(folder, KeyFile)); err == nil {
			return // a key stays ignored
		}
		_ = os.Remove(filepath.Join(folder, ignoreFile))
		if isNew {
			_ = os.Remove(folder)
		}
	}, nil
}

var plainWord = regexp.MustCompile(`^[\w.:/@+=-]*$`)

// ShellWord quotes s for a shell, unless that is needless: Docker's --env-file would keep the quotes.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// saveSecrets writes the variables in the form that a shell, systemd and Docker
// all read. The key has a file of its own, as no such form has several lines.
func saveSecrets(folder string, app github.CreatedApp, serverURL, apiURL string) error {
	var text strings.Builder
	for _, v := range [][2]string{
		{"REGATE_APP_ID", fmt.Sprint(app.ID)}, {"REGATE_WEBHOOK_SECRET", app.WebhookSecret},
		{"REGATE_CLIENT_ID", app.ClientID}, {"REGATE_CLIENT_SECRET", app.ClientSecret},
		{"REGATE_URL", serverURL}, {"GITHUB_API_URL", strings.TrimSpace(apiURL)},
	} {
		if v[1] != "" {
			fmt.Fprintf(&text, "%s=%s\n", v[0], ShellWord(v[1]))
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, KeyFile), []byte(app.Key), 0o600),
		os.WriteFile(filepath.Join(folder, VariablesFile), []byte(text.String()), 0o600))
}
