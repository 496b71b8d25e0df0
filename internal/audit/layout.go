package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// The files of a store. All but these two are named after their SHA-256, and
// none has a line end for git to convert.
const (
	// formatFile marks a store, and is what a directory's writers lock.
	formatFile = "FORMAT"
	// headFile names the last record.
	headFile = "LATEST"

	formatPrefix   = "regate audit store "
	formatText     = formatPrefix + "1"
	pullsFolder    = "pulls"
	policiesFolder = "policies"
)

func checkFormat(data []byte) error {
	if string(data) == formatText {
		return nil
	}
	return cmp.Or(checkVersion(data), fmt.Errorf("%s is missing or changed; it must hold %q, with no line end", formatFile, formatText))
}

// checkVersion keeps a reader from taking a later format for a store with fewer records.
func checkVersion(data []byte) error {
	if version, err := strconv.Atoi(strings.TrimPrefix(string(data), formatPrefix)); err == nil && version > 1 {
		return fmt.Errorf("%s says that the store has version %d, and this regate knows version 1; upgrade regate", formatFile, version)
	}
	return nil
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// pullFolder groups pull requests by the thousand, to keep git's trees small.
func pullFolder(repository string, number int) string {
	return numberFolder(repositoryFolder(repository), number)
}

func repositoryFolder(repository string) string {
	owner, name, _ := strings.Cut(strings.ToLower(repository), "/")
	return path.Join(pullsFolder, folderName(owner), folderName(name))
}

func numberFolder(folder string, number int) string {
	return fmt.Sprintf("%s/%d/%d", folder, number/1000, number)
}

// folderName escapes what a snapshot may hold and a path may not.
func folderName(s string) string {
	if s == "" {
		return "%"
	}
	var out strings.Builder
	for i, c := range []byte(s) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.' && 0 < i && i < len(s)-1 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02x", c)
		}
	}
	return out.String()
}

// link is what a record's file name says of it.
type link struct {
	file     string
	sequence int
	kind     Kind
	id       string
	// chain, and repository as it is named today, are set where a store has several chains.
	chain, repository string
}

func (l link) isOf(repository string) bool {
	if l.repository != "" {
		return l.repository == repositoryKey(repository)
	}
	return strings.HasPrefix(l.file, repositoryFolder(repository)+"/")
}

func recordFile(r Record) string {
	return fmt.Sprintf("%s/%08d-%s-%s.json", pullFolder(r.Pull.Repository, r.Pull.Number), r.Sequence, r.Kind, r.ID)
}

func parseLink(name string) (link, bool) {
	base, isJSON := strings.CutSuffix(path.Base(name), ".json")
	parts := strings.Split(base, "-")
	if !isJSON || len(parts) != 3 || !isHash(parts[2]) || !strings.HasPrefix(name, pullsFolder+"/") {
		return link{}, false
	}
	sequence, err := strconv.Atoi(parts[0])
	return link{file: name, sequence: sequence, kind: Kind(parts[1]), id: parts[2]}, err == nil && sequence > 0
}

// blobHash returns the SHA-256 that the name of a policy or of facts promises.
func blobHash(name string) (string, bool) {
	sum, _, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "facts-"), ".")
	return sum, isHash(sum) && fs.ValidPath(name) && (name == policyFile(sum) || strings.HasPrefix(name, pullsFolder+"/") && name == factsFile(path.Dir(name), sum))
}

func policyFile(sum string) string        { return policiesFolder + "/" + sum + ".json" }
func factsFile(folder, sum string) string { return folder + "/facts-" + sum + ".jsonl.gz" }

func isHash(s string) bool { return len(s) == 2*sha256.Size && isHex(s) }
func isHex(s string) bool  { return strings.Trim(s, "0123456789abcdef") == "" }
