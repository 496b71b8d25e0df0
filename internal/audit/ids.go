package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// minID is the length of git's shortest abbreviation. A shorter number is a pull request's.
const minID = 7

// ParseID reads the id of a commit or a record, or its start.
func ParseID(s string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(s))
	if len(id) < minID || !isHex(id) {
		return "", fmt.Errorf("%q is not an id: give at least its first %d hexadecimal digits", s, minID)
	}
	return id, nil
}

// ParseWholeID reads an id that is to vouch for a record. A forger could find
// another record that fits only its start.
func ParseWholeID(s string) (string, error) {
	if id := strings.ToLower(strings.TrimSpace(s)); isHash(id) {
		return id, nil
	}
	return "", errors.New("give all 64 digits of the record's id, as `regate audit verify` and `regate audit list --format csv` print it")
}

// notedID finds the last records' ids in what verify prints, as text or as JSON.
var notedID = regexp.MustCompile(`\blatest"?: *"?([0-9a-f]{64})\b`)

// ReadWholeIDs is [ParseWholeID], but also takes a file with the output of
// `regate audit verify`, which for a database has an id for each chain.
func ReadWholeIDs(idOrFile string) (ids []string, err error) {
	id, notID := ParseWholeID(idOrFile)
	if notID == nil {
		return []string{id}, nil
	}
	data, err := os.ReadFile(idOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w, or a file with verify's output", notID)
	} else if err != nil {
		return nil, err
	}
	for _, match := range notedID.FindAllSubmatch(text.Decode(data), -1) {
		ids = append(ids, string(match[1]))
	}
	if len(ids) == 0 {
		return nil, errors.New("the file names no latest record; give one with the output of `regate audit verify`")
	}
	return ids, nil
}

// ShortID is the start of an id or a commit, for people.
func ShortID(id string) string { return id[:min(len(id), 12)] }
