package manifest

import (
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

// These bound the work for a line. One that is past either has no versions.
const (
	maxLineLength = 2000
	maxValues     = 64
)

var (
	// An action or a hook that is pinned to a commit keeps its version in a comment.
	pinnedCommit    = lazy.New(`^(\s*(?:- +)?(?:uses: +["']?[\w./-]+@|rev: +["']?))([0-9a-f]{40})(["']?)(?:\s+# *(?:tag=|pin@|frozen: |renovate: tag=)?([\w][\w./+-]*))?`)
	pinnedImage     = lazy.New(`(?:\b([\w][\w.-]*))?@sha256:([0-9a-f]{64})\b`)
	operator        = lazy.New(`(?:(?:~>|~=|===?|>=|<=|!=|[<>]) ?|[\^~]|["']=)$`)
	clauseSeparator = lazy.New(`^(?: *, *| +| *\|\|? *| or | and )$`)
	wildcardEnd     = lazy.New(`^\*(?:\.\*)*`)
)

type extent struct{ start, end int }

// parsed is a line, taken apart into what an update may change and what it may not.
type parsed struct {
	// text is the line as it would be if it pinned no digest.
	text string
	// skeleton is text with a mark in place of each of values.
	skeleton string
	// values are the words with a digit, each with its operator; a range is one value.
	values []extent
	digest string
	// pinned is where the tag that digest pins starts in text.
	pinned int
}

func (p parsed) value(i int) string {
	return p.text[p.values[i].start:p.values[i].end]
}

func parseLine(line string, f format) parsed {
	p := parsed{text: line}
	if len(line) > maxLineLength || strings.ContainsAny(line, "\x00\r") {
		p.skeleton = "\x00\x00" + line
		return p
	}
	if f.trailer != nil {
		p.text = f.trailer().ReplaceAllString(line, "")
	}
	p.unpin()
	p.scan()
	if len(p.values) > maxValues {
		return parsed{text: line, skeleton: "\x00\x00" + line}
	}
	var skeleton strings.Builder
	end := 0
	for i, value := range p.values {
		skeleton.WriteString(p.text[end:value.start] + stem(p.value(i)) + "\x00")
		end = value.end
	}
	p.skeleton = canonicalSkeleton(skeleton.String()+p.text[end:], f)
	return p
}

func (p *parsed) unpin() {
	if strings.Contains(p.text, "@sha256:") {
		if at := pinnedImage().FindStringSubmatchIndex(p.text); at != nil {
			p.digest, p.pinned = p.text[at[4]:at[5]], at[0]
			cut := at[4] - len("@sha256:")
			if at[0] == 0 || !strings.ContainsAny(p.text[at[0]-1:at[0]], ":") && !strings.Contains(p.text[:at[0]], "tag") {
				p.pinned = cut // the word is the image's name
			}
			p.text = p.text[:cut] + p.text[at[1]:]
		}
	} else if m := pinnedCommit.Groups(p.text); m != nil && m[4] != "" {
		p.digest, p.pinned = m[2], len(m[1])
		p.text = m[1] + m[4] + m[3] + p.text[len(m[0]):]
	}
}

func inWord(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || isDigit(c) || c == '.' || c == '_' || c == '+' || c == '-'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (p *parsed) scan() {
	text, xml := p.text, strings.Contains(p.text, "</")
	for end := 0; end < len(text); {
		start := end
		for end < len(text) && inWord(text[end]) {
			end++
		}
		word := text[start:end]
		if word == "" {
			end++
		}
		if !strings.ContainsAny(word, "0123456789") && !versions.IsHash(word) {
			continue
		}
		if strings.HasPrefix(text[end:], "*") {
			end += len(wildcardEnd().FindString(text[end:]))
		}
		numeric, op := isDigit(strings.TrimPrefix(word, "v")[0]), ""
		if numeric && !xml && start > 0 && strings.ContainsAny(text[start-1:start], "<>=^~ ") {
			op = strings.TrimLeft(operator().FindString(text[max(0, start-4):start]), `"'`)
		}
		start -= len(op)
		if last := len(p.values) - 1; last >= 0 && numeric && p.continues(last, start, op) {
			p.values[last].end = end
		} else {
			p.values = append(p.values, extent{start, end})
		}
	}
}

// continues reports whether a version is a further clause of the range before it.
func (p *parsed) continues(last, start int, op string) bool {
	between := p.text[p.values[last].end:start]
	return stem(p.value(last)) == "" && clauseSeparator.Match(between) && (op != "" || strings.Contains(between, "|"))
}

// stem is the part of a value that is a name, such as gradle- in gradle-8.5-bin.zip.
func stem(value string) string {
	digit := strings.IndexAny(value, "0123456789")
	if digit < 0 || versions.IsDigest(value) {
		return ""
	}
	if short := strings.LastIndexByte(value, '-'); short >= 0 && short < digit && versions.IsDigest(value[short+1:]) {
		return value[:short+1]
	}
	return strings.TrimSuffix(strings.TrimLeft(value[:digit], "^~=<>! "), "v")
}
