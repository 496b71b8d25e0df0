package rendered

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const fluxTruncated = "[Diff truncated by flux-local]"

// flux reads flux-local's unified diffs.
func (r *reader) flux(lines []string) {
	for i := 0; i < len(lines); i++ {
		o, ok := fluxHeader(lines, i)
		if !ok {
			continue
		}
		r.found(formatFlux)
		end := i + 1
		for ; end < len(lines) && !isFence(lines[end]); end++ {
			if _, next := fluxHeader(lines, end); next {
				break
			}
		}
		hunks, change := r.unified(lines[i+1:end], o)
		if o.kind == "" {
			r.stream("", unlist(hunks))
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
	if len(words) < 5 || words[0] != "---" {
		return object{}, false
	}
	words = words[len(words)-4:]
	kind, ok := strings.CutSuffix(words[2], ":")
	if !ok || words[0] != "HelmRelease:" && words[0] != "Kustomization:" {
		return object{}, false
	}
	return object{identity: named(kind, words[3]), parent: strings.TrimSuffix(words[0], ":") + " " + words[1]}, true
}

// unified reads the hunks that follow an object's header.
func (r *reader) unified(lines []string, o object) (hunks []hunk, change string) {
	cutOff := func() {
		what := strings.TrimSpace("the diff of " + cmp.Or(o.kind, "an object") + " " + o.name)
		if slices.Contains(lines, fluxTruncated) {
			r.fail("flux-local cut off " + what + " at --limit-bytes")
		}
		r.fail(what + " is cut off")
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
			cutOff()
		}
		hunks = append(hunks, h)
	}
	if len(hunks) == 0 || slices.Contains(lines, fluxTruncated) {
		cutOff()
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

// unlist turns the earliest layout's list of manifests into a stream of them.
func unlist(hunks []hunk) []hunk {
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

// isFluxListing recognises the start of -o json and -o yaml, bare or in a code block.
func isFluxListing(content string) bool {
	start := strings.TrimSpace(listingIn(content[:min(len(content), 4096)]))
	return hasPrefix(start, "[") && containsAny(start, `"diffs":`) && containsAny(start, `"namespace":`) ||
		hasPrefix(strings.TrimLeft(start, "-\r\n "), "kustomization_path:", "cluster_path:", "kind:", "path:") && containsAny(start, "\n  diffs:")
}

// listingIn returns the first code block, or all of a text that has none.
func listingIn(content string) string {
	_, rest, fenced := strings.Cut("\n"+content, "\n```")
	if !fenced {
		return content
	}
	_, rest, _ = strings.Cut(rest, "\n")
	block, _, _ := strings.Cut(rest, "\n```")
	return block
}

// fluxListing reads -o json and -o yaml, which wrap the unified diffs.
func (r *reader) fluxListing(content string) {
	r.found(formatFlux)
	var diffs []string
	if content = strings.TrimSpace(listingIn(content)); hasPrefix(content, "[") {
		var parents []struct{ Diffs []struct{ Diff string } }
		if err := json.Unmarshal([]byte(content), &parents); err != nil {
			r.fail("its JSON cannot be read: " + err.Error())
		}
		for _, parent := range parents {
			for _, d := range parent.Diffs {
				diffs = append(diffs, d.Diff)
			}
		}
	} else if parents := decode(content); parents != nil && parents.Kind == yaml.SequenceNode {
		for _, parent := range r.convert(parents, 0).kids {
			for _, d := range cmp.Or(parent.get("diffs"), &node{kids: []*node{nil}}).kids {
				diffs = append(diffs, d.str("diff"))
			}
		}
	}
	if len(diffs) == 0 {
		r.fail("its list of diffs cannot be read")
	}
	for _, diff := range diffs {
		count := len(r.Resources)
		if r.flux(strings.Split(diff, "\n")); len(r.Resources) == count {
			r.fail("one of its diffs cannot be read")
		}
	}
}
