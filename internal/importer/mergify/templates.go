package mergify

import (
	"regexp"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

var (
	variable    = regexp.MustCompile(`\{\{-?\s*(\w+)\s*(?:\|\s*(?:trim|safe)\s*)?-?\}\}`)
	jinja       = regexp.MustCompile(`\{[{%#]`)
	placeholder = regexp.MustCompile(`\{\w+\}`)
)

// template returns the Rego for a Jinja template. It fails for one that does
// more than name the pull request's texts.
func template(source string) (rego string, ok bool) {
	source = strings.TrimSpace(source)
	ok = !jinja.MatchString(variable.ReplaceAllString(source, ""))
	var terms []string
	format := variable.ReplaceAllStringFunc(draft.EscapeFormat(source), func(use string) string {
		name := strings.ReplaceAll(variable.FindStringSubmatch(use)[1], "_", "-")
		field, known := texts[name]
		if name == "number" {
			terms = append(terms, "input.pr.number")
			return "%d"
		}
		terms, ok = append(terms, field.term()), ok && known
		return "%s"
	})
	switch {
	case len(terms) == 0:
		return draft.Quote(source), ok
	case format == "%s":
		return terms[0], ok
	}
	return draft.Enclose("sprintf(", []string{draft.Quote(format), "[" + strings.Join(terms, ", ") + "]"}, ")"), ok
}

// commitMessage turns the options for a merge commit's text into settings.
func (t *translator) commitMessage(o options) {
	if key := o.get("commit_message_template"); key.IsSet() {
		plain := variable.ReplaceAllString(key.Text(), "")
		ok := !jinja.MatchString(plain) && !placeholder.MatchString(plain)
		filled := variable.ReplaceAllStringFunc(strings.TrimSpace(key.Text()), func(use string) string {
			name := strings.TrimSuffix(variable.FindStringSubmatch(use)[1], "_raw")
			ok = ok && (name == "title" || name == "number" || name == "body" || name == "author")
			return "{" + name + "}"
		})
		if !ok {
			t.Leave(key, key.Key, "regate's commit messages have placeholders, but no filters or logic", "Write merge.commit_title and merge.commit_message with {title}, {number}, {body} and {author}.")
			return
		}
		title, body, _ := strings.Cut(filled, "\n")
		t.setCommitMessage(key, strings.TrimSpace(title), strings.TrimSpace(body))
	}
	if key := o.get("commit_message"); key.Text() == "title+body" {
		t.setCommitMessage(key, "{title} (#{number})", "{body}")
	}
	if key := o.get("commit_message_format"); key.IsSet() {
		title, body := "", ""
		if key.Get("title").Text() == "pr-title" {
			title = "{title} (#{number})"
		}
		if choice := key.Get("body"); choice.Text() == "pr-body" {
			body = "{body}"
		} else if choice.Text() == "empty" {
			t.Note(choice, "commit_message_format", "regate cannot ask for an empty body, so the repository's default on GitHub applies")
		}
		t.noteEach(options{key}, "regate adds no trailers to a commit message", "trailers")
		t.setCommitMessage(key, title, body)
	}
}

func (t *translator) setCommitMessage(at *document.Node, title, body string) {
	if t.commitText != nil {
		if *t.commitText != [2]string{title, body} {
			t.Note(at, at.Key, "regate has one commit message for all merges, and the file's first is used")
		}
		return
	}
	t.commitText = &[2]string{title, body}
	if title != "" {
		t.Set("merge.commit_title", title, "")
	}
	if body != "" {
		t.Set("merge.commit_message", body, "")
	}
}
