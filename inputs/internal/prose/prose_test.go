package prose

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const home = "acme/widgets"

func TestCommands(t *testing.T) {
	for markdown, want := range map[string][][]string{
		"/regate unblock":                                          {{"unblock"}},
		"Thanks.\n/Regate  blocked-by  a/b#1\n":                    {{"blocked-by", "a/b#1"}},
		"/regate\n\n/regate retry <!-- x -->":                      {{""}, {"retry"}},
		"/regate blocked-by `npm:a>=1`":                            {{"blocked-by", "`npm:a>=1`"}},
		"<blockquote>\n\nquoted\n\n</blockquote>\n\n/regate retry": {{"retry"}},
	} {
		if got := Commands(markdown); !reflect.DeepEqual(got, want) {
			t.Errorf("Commands(%q) = %q, want %q", markdown, got, want)
		}
	}
	for _, markdown := range []string{
		"> /regate unblock", "> quoted\n/regate unblock", "```\n/regate unblock\n```", "    /regate unblock", "- /regate unblock",
		"# /regate unblock", "`/regate unblock`", "Write `\n/regate unblock\n` for that", "say /regate unblock", "/regated",
		"<!--\n/regate unblock\n-->", "<blockquote>\n\n/regate unblock\n\n</blockquote>",
	} {
		if got := Commands(markdown); got != nil {
			t.Errorf("Commands(%q) = %q, want none", markdown, got)
		}
	}
}

func TestRefs(t *testing.T) {
	const text = "#1, (a/b.js#2) https://github.com/c/d/pull/3/files, not &#4; x#5 #0 or https://forge.example/e/f#6"
	var got []string
	for _, ref := range Refs(text, home) {
		got = append(got, ref.Name+"="+text[ref.Start:ref.End])
	}
	if want := []string{"acme/widgets#1=#1", "a/b.js#2=a/b.js#2", "c/d#3=https://github.com/c/d/pull/3/files"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// samples returns each text of testdata/waits.txt with its heading.
func samples(t testing.TB) (found [][2]string) {
	data, err := os.ReadFile("testdata/waits.txt")
	if err != nil {
		t.Fatal(err)
	}
	heading := ""
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if rest, ok := strings.CutPrefix(line, "== "); ok {
			heading = rest
		} else if heading != "" && line != "" {
			found = append(found, [2]string{strings.ReplaceAll(line, `\n`, "\n"), heading})
		}
	}
	return found
}

var placeholder = regexp.MustCompile(`\b[AB]\b`)

func withLinks(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return "https://github.com/example/" + name + "/pull/1" })
}

func TestWaitsFindsTheLinksThatAreWaitedFor(t *testing.T) {
	for _, sample := range samples(t) {
		var names []string
		for _, statement := range Waits(withLinks(sample[0]), home) {
			for _, ref := range statement.Refs {
				if name := placeholder.FindString(ref); !statement.Over && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
		if got := strings.Join(names, " "); got != strings.TrimPrefix(sample[1], "nothing") {
			t.Errorf("%q waits for %q, want %s", sample[0], got, sample[1])
		}
	}
}

func TestWaitsStatements(t *testing.T) {
	for markdown, want := range map[string][]Statement{
		"Thanks. **Blocked** by [it](https://github.com/a/b/issues/1)": {{Text: "Blocked by a/b#1", Refs: []string{"a/b#1"}}},
		"Blocked on #3.":                  {{Text: "Blocked on acme/widgets#3.", Refs: []string{"acme/widgets#3"}}},
		"We have to wait for the plugin.": {{Text: "We have to wait for the plugin."}},
		"This is not blocked any more.":   {{Text: "This is not blocked any more.", Over: true}},
		"No longer waiting on a/b#1":      {{Text: "No longer waiting on a/b#1", Refs: []string{"a/b#1"}, Over: true}},
		"/hold":                           nil,
		"Waiting for CI.":                 nil,
		"Is this unblocked?":              nil,
		"This is not unblocked yet.":      nil,
		"I hope this is unblocked soon.":  nil,
	} {
		got := Waits(markdown, home)
		if !slices.EqualFunc(got, want, func(x, y Statement) bool { return x.Text == y.Text && x.Over == y.Over && slices.Equal(x.Refs, y.Refs) }) {
			t.Errorf("Waits(%q) = %+v, want %+v", markdown, got, want)
		}
	}
}

func FuzzProse(f *testing.F) {
	for i, sample := range samples(f) {
		if i%8 == 0 {
			f.Add(withLinks(sample[0]))
		}
	}
	f.Add("/regate blocked-by § #1")
	f.Fuzz(func(t *testing.T, markdown string) {
		for _, statement := range Waits(markdown, home) {
			for _, ref := range statement.Refs {
				if again := Refs(ref, home); len(again) != 1 || again[0].Name != ref {
					t.Errorf("%q is no reference", ref)
				}
			}
		}
		quoted := "> " + strings.ReplaceAll(markdown, "\n", "\n> ")
		if len(Waits(quoted, home))+len(Commands(quoted)) > 0 {
			t.Errorf("the quote %q counts", quoted)
		}
	})
}

func BenchmarkWaits(b *testing.B) {
	text := withLinks("Thanks for the report. The plugin breaks on v9 (A, still open), so I would rather wait.\n\nI will look again next week.")
	for b.Loop() {
		Waits(text, home)
	}
}
