// Package rendered reads diffs of rendered Kubernetes manifests.
//
// Each format's file finds the objects and their lines. yaml.go reads as much
// YAML as those lines show, and object.go compares the two sides.
package rendered

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// The values of Diff.Format.
const (
	formatFlux = "flux-local"
	formatDyff = "dyff"
	formatHelm = "helm-diff"
	formatArgo = "argocd-diff-preview"
)

// MaxSize is the size, in bytes, of the largest diff that is read.
const MaxSize = 16 << 20

// sampleSize is how much of a larger diff is read on each side of its first sign, to name its format.
const sampleSize = 32 << 10

const (
	// Aliases, long paths and RBAC rules multiply what the text spells out. The
	// work on them is counted, roughly in bytes, and limited.
	workPerByte = 48
	minWork     = 4 << 20
	maxWork     = 256 << 20
)

// Diff is one rendered diff.
type Diff struct {
	// Format names the tool: flux-local, dyff, helm-diff or argocd-diff-preview.
	Format string
	// Variant tells apart the diffs that one tool posts side by side, such as
	// flux-local's helmrelease and kustomization. It may be empty.
	Variant string
	// Caption is the heading that a workflow put over it, such as a cluster's
	// name. It may be empty.
	Caption string
	// Work is what reading it took, roughly in bytes of memory.
	Work int
	// Problem says why the diff is not whole. It is empty if it is.
	Problem   string
	Resources []Resource
}

// Parse reads a comment or a file. It reports false if that is no rendered diff.
func Parse(content string) (Diff, bool) {
	content = withoutColour(strings.TrimLeft(content, "\ufeff"))
	if len(content) > MaxSize {
		return refuse(content)
	}
	r := &reader{workLimit: min(maxWork, minWork+workPerByte*len(content))}
	listing := isFluxListing(content)
	if !listing && !mayBeDiff(content) {
		return Diff{}, false
	}
	content = text.Clean(content)
	if listing {
		r.fluxListing(content)
	} else {
		r.comment(strings.Split(content, "\n"))
	}
	if r.Format == "" {
		return Diff{}, false
	}
	// flux-local's order changes from run to run.
	slices.SortStableFunc(r.Resources, func(a, b Resource) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return r.Diff, true
}

// refuse names the format of a diff that is too large to read, and lists none of its objects.
func refuse(content string) (Diff, bool) {
	// The start shows what kind of file it is, but a long log may come before the diff.
	start, sign := content[:sampleSize], max(firstSign(content), sampleSize)
	sample, ok := Parse(start + content[max(sampleSize, sign-sampleSize):min(len(content), sign+sampleSize)])
	return Diff{Format: sample.Format, Variant: sample.Variant, Problem: "it is larger than 16 MiB"}, ok
}

// reader builds a Diff.
type reader struct {
	Diff
	workLimit int
	// guesses counts the times that lines were not YAML.
	guesses int
}

// setFormat notes the tool. The first one to be found names the diff.
func (r *reader) setFormat(format string) { r.Format = cmp.Or(r.Format, format) }

// fail notes that the diff is not whole. The first reason is kept.
func (r *reader) fail(format string, args ...any) {
	if r.Problem == "" {
		r.Problem = text.Shorten(fmt.Sprintf(format, args...), 300)
	}
}

// spend reports whether there is room for that much more work.
func (r *reader) spend(work int) bool {
	if r.Work += work; r.Work > r.workLimit {
		r.fail("its manifests are too large or too repetitive to compare")
	}
	return r.Work <= r.workLimit
}

// mayBeDiff turns away most other texts without splitting them into lines.
func mayBeDiff(content string) bool {
	start := strings.TrimSpace(content)
	if hasPrefix(start, "{", "[{", "<?xml", "<testsuite", "<checkstyle") {
		return false
	}
	if rest, ok := strings.CutPrefix(start, "["); ok && hasPrefix(strings.TrimSpace(rest), "{", "]") {
		return false
	}
	return len(content) <= 1<<16 || firstSign(content) >= 0
}

// firstSign returns the offset of the first text that is typical of a diff, or -1.
func firstSign(content string) int {
	first := -1
	for _, sign := range []string{"+++", "@@ ", "±", "⇆", "added:", "removed:", ") has ", ") to be ", "Comparing release=", "Summary:", "diffs"} {
		if i := strings.Index(content, sign); i >= 0 {
			first, content = i, content[:i]
		}
	}
	return first
}

// withoutColour removes a terminal's colour escapes.
func withoutColour(s string) string {
	const escape = "\x1b["
	if !strings.Contains(s, escape) {
		return s
	}
	var plain strings.Builder
	for more := true; more; {
		var before string
		before, s, more = strings.Cut(s, escape)
		plain.WriteString(before)
		s = strings.TrimPrefix(strings.TrimLeft(s, "0123456789;"), "m")
	}
	return plain.String()
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// at returns a line, or "" past the end.
func at(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}
