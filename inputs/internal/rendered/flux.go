package rendered

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const fluxTruncated = "[Diff truncated by flux-local]"

// flux reads flux-local's unified diffs.
func (r *reader) flux(lines []string) {
	for i := 0; i < len(lines); i++ {
		o, ok := fluxHeader(lines, i)
		if !ok {
			continue
		}
		r.setFormat(formatFlux)
		end := i + 1
		for ; end < len(lines) && !isFence(lines[end]); end++ {
			if _, next := fluxHeader(lines, end); next {
				break
			}
		}
		hunks, change := r.unified(lines[i+1:end], o)
		if o.kind == "" {
			r.recordStream("", listToStream(hunks))
		} else {
			parentKind, _, _ := strings.Cut(o.parent, " ")
			r.Variant, o.change = cmp.Or(r.Variant, strings.ToLower(parentKind)), change
			r.record(r.read(o, hunks))
		}
		i = end - 1
	}
}

// fluxHeader reads "--- [PATH] KIND: NS/NAME KIND: NS/NAME". In the earliest
// layout the header is a bare ---, and the object has no identity.
func fluxHeader(lines []string, i int) (object, bool) {
	if !strings.HasPrefix(lines[i], "---") {
		return object{}, false
	}
	words := strings.Fields(lines[i])
	if len(words) == 1 && words[0] == "---" {
		return object{}, isBlank(at(lines, i+1)) && strings.TrimSpace(at(lines, i+2)) == "+++" && strings.HasPrefix(at(lines, i+4), "@@ -")
	}
	start := slices.IndexFunc(words, func(word string) bool { return word == "HelmRelease:" || word == "Kustomization:" })
	if words[0] != "---" || start < 0 || len(words) < start+4 {
		return object{}, false
	}
	words = words[start:]
	kind, ok := strings.CutSuffix(words[2], ":")
	name := strings.Join(words[3:], " ") // a role's may have spaces
	return object{identity: named(kind, name), parent: strings.TrimSuffix(words[0], ":") + " " + words[1]}, ok
}

// unified reads the hunks that follow an object's header.
func (r *reader) unified(lines []string, o object) (hunks []hunk, change string) {
	what := strings.TrimSpace(cmp.Or(o.kind, "an object") + " " + o.name)
	if slices.Contains(lines, fluxTruncated) {
		r.fail("flux-local cut off the diff of %s at --limit-bytes", what)
	}
	var starts []int
	for i, l := range lines {
		if strings.HasPrefix(l, "@@") {
			starts = append(starts, i)
		}
	}
	change, starts = modified, append(starts, len(lines))
	for i, start := range starts[:len(starts)-1] {
		words := append(strings.Fields(lines[start]), "", "")
		oldStart, oldCount := span(words[1])
		newStart, newCount := span(words[2])
		h, whole := hunkOf(lines[start+1:starts[i+1]], oldCount, newCount)
		h.first = oldStart <= 1 && newStart <= 1
		switch {
		case oldStart == 0 && oldCount == 0:
			change, h.last = added, whole
		case newStart == 0 && newCount == 0:
			change, h.last = removed, whole
		}
		if !whole {
			r.fail("the diff of %s is cut off", what)
		}
		hunks = append(hunks, h)
	}
	if len(hunks) == 0 {
		r.fail("the diff of %s is cut off", what)
	}
	return hunks, change
}

// span reads "-12,7" or "+3". The count is negative if that fails.
func span(word string) (start, count int) {
	first, length, _ := strings.Cut(strings.TrimLeft(word, "+-"), ",")
	start, startErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(cmp.Or(length, "1"))
	if startErr != nil || countErr != nil {
		return 1, -1
	}
	return start, count
}

// hunkOf reads the lines after @@, and reports whether as many are there as it announced.
func hunkOf(lines []string, before, after int) (h hunk, whole bool) {
	announced := before >= 0 && after >= 0
	if len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	for _, l := range lines {
		if l == fluxTruncated {
			return h, false
		}
		if l == "" && before > 0 && after > 0 {
			l = " " // an editor trimmed it
		}
		if !hasPrefix(l, "+", "-", " ") {
			continue
		}
		if l[0] != '+' {
			before--
		}
		if l[0] != '-' {
			after--
		}
		h.lines = append(h.lines, line{l[0], l[1:]})
	}
	// Every manifest ends with an empty line, which is lost if the output is trimmed.
	trimmed := before == 1 && after == 1
	whole = announced && len(h.lines) > 0 && (trimmed || before <= 0 && after <= 0)
	h.last = whole && (trimmed || h.lines[len(h.lines)-1].text == "")
	return h, whole
}

// listToStream turns the earliest layout's list of manifests into a stream of them.
func listToStream(hunks []hunk) []hunk {
	startsManifest := func(l line) bool { return strings.HasPrefix(l.text, "- apiVersion:") }
	if !slices.ContainsFunc(hunks, func(h hunk) bool { return slices.ContainsFunc(h.lines, startsManifest) }) {
		return hunks
	}
	for i, h := range hunks {
		var lines []line
		for _, l := range h.lines {
			if isItem(l.text) && indentOf(l.text) == 0 {
				lines = append(lines, line{l.sign, "---"})
			}
			if l.text != "---" {
				l.text = l.text[min(2, len(l.text)):]
			}
			lines = append(lines, l)
		}
		hunks[i].lines = lines
	}
	return hunks
}
