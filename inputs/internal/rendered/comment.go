package rendered

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// wrapper is what a workflow writes around a tool's output.
type wrapper struct {
	// label is the hidden markers, then the headings, in lower case.
	label string
	// caption is the first heading, or else a first line that introduces a code block.
	caption string
	// prose is every other line that is not blank, fenced or not.
	prose       []string
	blocks      [][]string
	linter      bool // it is MegaLinter's or Super-Linter's
	diffFence   bool
	unfinished  bool
	openDetails int
}

// comment reads a tool's output, bare or inside Markdown.
func (r *reader) comment(lines []string) {
	w := unwrap(lines)
	if w.linter {
		return // its log can quote anything
	}
	r.argo(lines)
	if r.Format == "" {
		for _, block := range w.blocks {
			if content := strings.Join(block, "\n"); isFluxListing(content) {
				r.fluxListing(content)
			}
		}
		listed := r.Format != "" // its diffs are indented, and have been read
		r.flux(lines)
		r.helm(lines)
		if r.Format != formatHelm { // which may have run dyff itself
			r.dyff(lines)
		}
		r.Caption = w.caption
		if !listed {
			r.findMisplaced(lines)
		}
	}
	r.applyLabel(w)
	if r.Format == "" {
		return
	}
	if slices.Contains(w.prose, fluxTruncated) {
		r.fail("flux-local cut it off at --limit-bytes")
	}
	if slices.ContainsFunc(lines, saysTruncated) {
		r.fail("it says that it was cut off at a size limit")
	}
	if w.unfinished {
		r.fail("it ends inside a code block")
	}
	if w.openDetails > 0 {
		r.fail("it ends inside a <details> block")
	}
}

func unwrap(lines []string) (w wrapper) {
	var markers, headings []string
	for _, l := range lines {
		if w.unfinished && !isFence(l) {
			w.blocks[len(w.blocks)-1] = append(w.blocks[len(w.blocks)-1], l)
		}
		if !w.unfinished {
			w.openDetails += strings.Count(l, "<details") - strings.Count(l, "</details")
		}
		trimmed := strings.TrimSpace(l)
		switch {
		case isFence(l):
			if w.unfinished = !w.unfinished; w.unfinished {
				w.blocks = append(w.blocks, nil)
			}
			w.diffFence = w.diffFence || strings.HasSuffix(trimmed, "diff")
		case trimmed == "":
		case !w.unfinished && strings.HasPrefix(l, "<!--"):
			markers, w.linter = append(markers, l), w.linter || hasPrefix(l, "<!-- megalinter:", "<!-- super-linter-summary")
		case !w.unfinished && hasPrefix(l, "#", "<summary>", "<details><summary>") && !isDyffResource(l):
			headings = append(headings, l)
		case !hasPrefix(l, "<details", "</details", "<br"):
			w.prose = append(w.prose, trimmed)
		}
	}
	w.linter = w.linter || containsAny(at(headings, 0), "MegaLinter", "Mega-Linter", "Super-linter summary")
	if w.caption = at(headings, 0); w.caption == "" && len(w.blocks) > 0 && !hasPrefix(lines[0], "```", "~~~", "<") {
		w.caption = lines[0]
	}
	w.label = strings.ToLower(strings.Join(append(markers, headings...), "\n"))
	return w
}

// applyLabel goes by the wrapper where the output says nothing: a tool prints no
// text for no changes, and dyff does not say that flux-local ran it.
func (r *reader) applyLabel(w wrapper) {
	format, variant := "", ""
	for l := range strings.Lines(w.label) {
		switch helm, kustomization := strings.Contains(l, "helmrelease"), strings.Contains(l, "kustomization"); {
		case helm && !kustomization:
			variant = cmp.Or(variant, "helmrelease")
		case kustomization && !helm:
			variant = cmp.Or(variant, "kustomization")
		}
	}
	switch {
	case variant != "" || containsAny(w.label, "flux-local", "flux local", "flux diff", "flux-diff"):
		format = formatFlux
	case containsAny(w.label, "helm diff", "helm-diff", "helmfile"):
		format = formatHelm
	case strings.Contains(w.label, "dyff"):
		format = formatDyff
	default:
		return
	}
	empty := !slices.ContainsFunc(w.prose, func(l string) bool { return !saysNoChanges(l) })
	switch {
	case r.Format == formatDyff, r.Format == "" && empty && (len(w.prose) > 0 || w.diffFence):
		r.Format = format
	case r.Format == "" && w.diffFence && strings.HasPrefix(w.label, "<!--"):
		r.Format = format
		r.fail("its diff is in a layout that regate does not know")
	}
	if r.Format == formatFlux {
		r.Variant = cmp.Or(r.Variant, variant)
	}
}

func saysNoChanges(l string) bool {
	l = strings.ToLower(strings.TrimLeftFunc(l, func(c rune) bool { return c > 127 || strings.ContainsRune("*_( ", c) }))
	return len(l) < 100 && hasPrefix(l, "no change", "no diff")
}

var truncation = lazy.New(`(?i)(?:^|[\s(\[*_>])(?:truncated|too (?:long|large|big))(?:$|[\s.,:;!)\]*_<])`)

// saysTruncated knows a wrapper's notice, which has no fixed words, from a diff's own lines.
func saysTruncated(l string) bool {
	if _, _, header := helmHeader(l); header || len(l) > 500 || hasPrefix(l, " ", "+", "-") && !hasPrefix(l, "--- ") {
		return false
	}
	return truncation.Match(l)
}

func isFence(l string) bool { return hasPrefix(l, "```", "~~~") }

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
