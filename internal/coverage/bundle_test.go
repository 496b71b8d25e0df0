package coverage

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
)

type zipEntry struct{ name, text string }

func fixtureEntries(t *testing.T) (entries []zipEntry) {
	bundle, err := zip.OpenReader("../../testdata/audit/evidence-v1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer bundle.Close()
	for _, file := range bundle.File {
		data, err := fs.ReadFile(bundle, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, zipEntry{file.Name, string(data)})
	}
	return entries
}

// complaints returns all that opening and verifying a bundle find wrong.
func complaints(t *testing.T, entries []zipEntry) (all string) {
	var packed bytes.Buffer
	out := zip.NewWriter(&packed)
	for _, entry := range entries {
		file, _ := out.Create(entry.name)
		fmt.Fprint(file, entry.text)
	}
	name := filepath.Join(t.TempDir(), "bundle.zip")
	if out.Close() != nil || os.WriteFile(name, packed.Bytes(), 0o600) != nil {
		t.Fatal("the bundle cannot be written")
	}
	bundle, err := OpenBundle(name)
	if err != nil {
		return err.Error()
	}
	defer bundle.Close()
	result, err := bundle.Verify(t.Context(), audit.Trust{})
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range result.Problems {
		all += problem.File + ": " + problem.Problem + "\n"
	}
	return all
}

func TestAChangedBundleDoesNotVerify(t *testing.T) {
	sound := fixtureEntries(t)
	with := func(name, text string) []zipEntry { return append(slices.Clone(sound), zipEntry{name, text}) }
	replace := func(name, from, to string) []zipEntry {
		entries := slices.Clone(sound)
		i := slices.IndexFunc(entries, func(e zipEntry) bool { return e.name == name })
		entries[i].text = strings.Replace(entries[i].text, from, to, 1)
		return entries
	}
	if got := complaints(t, with("stores/", "")); got != "" {
		t.Errorf("packed again: %s", got)
	}
	for name, c := range map[string]struct {
		entries []zipEntry
		want    string
	}{
		"another merger":      {replace(rowsFile, `"merged_by":"maintainer"`, `"merged_by":"nobody"`), "coverage.jsonl: it was changed"},
		"another period":      {replace(manifestFile, "2026", "2025"), "manifest.json: it was changed"},
		"a class twice":       {replace(rowsFile, `"class":"overridden"`, `"class":"gated","Class":"overridden"`), "not written as regate writes them"},
		"rows after the last": {replace(rowsFile, "}\n", "}\n]\n"), "coverage.jsonl: line 2"},
		"the rows twice":      {with(rowsFile, "{}\n"), "has it twice"},
		"a way out of stores": {with("stores/1/../../coverage.jsonl", "{}\n"), "not a file that regate wrote"},
		"an added file":       {with("stores/1/vercel.json", "{}"), "vercel.json: it was changed or added"},
		"an added checksum":   {replace(checksumsFile, "\n", "\nnothing\n"), "lists a file that the bundle lacks"},
		"no checksums":        {slices.DeleteFunc(slices.Clone(sound), func(e zipEntry) bool { return e.name == checksumsFile }), "SHA256SUMS: it is missing"},
	} {
		if got := complaints(t, c.entries); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARowCannotRestOnAnEarlierHead(t *testing.T) {
	step := func(head string, verdict engine.Verdict, done ...audit.Done) audit.Step {
		pull := audit.Pull{Repository: "acme/app", Number: 7, HeadSHA: head, Base: "main", State: "open"}
		return audit.Step{Record: audit.Record{ID: head, Pull: pull, Decision: engine.Decision{Verdict: verdict}}, Done: done}
	}
	merge := audit.Done{Action: audit.Action{Kind: audit.ActionMerge}}
	steps := map[int][]audit.Step{7: {step("earlier", engine.VerdictMerge), step("merged", engine.VerdictHold, merge)}}
	for head, agrees := range map[string]bool{"merged": true, "earlier": false} {
		row := classified(Row{Repository: "acme/app", Number: 7, Base: "main", HeadSHA: head}, steps)
		if problem := rowProblem(row, steps); (problem == "") != agrees {
			t.Errorf("the head %s, as %s: %q", head, row.Class, problem)
		}
	}
}
