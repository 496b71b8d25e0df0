package rendered

import (
	"cmp"
	"slices"
	"strings"
)

const (
	argoTitle      = "Argo CD Diff Preview"
	argoCutProblem = "Argo CD Diff Preview cut it off at --max-diff-length"
)

// argo reads Argo CD Diff Preview's comment.
func (r *reader) argo(lines []string) {
	title, ok := argoHeading(lines)
	if !ok {
		return
	}
	r.setFormat(formatArgo)
	if title != argoTitle {
		r.Variant = title
	}
	var application, heading string
	listed, shown, empty := 0, 0, false
	for i := 0; i < len(lines); i++ {
		switch l := strings.TrimSpace(lines[i]); {
		case isFence(lines[i]):
			block := lines[i+1:]
			if end := slices.IndexFunc(block, isFence); end >= 0 {
				block = block[:end]
			}
			i += len(block) + 1
			if strings.HasSuffix(l, "diff") {
				r.argoDiff(application, heading, block, !argoCut(lines[min(i, len(lines)):]))
				heading = ""
			} else {
				listed += r.argoSummary(block)
			}
		case l == "```diff" || strings.Contains(l, "<pre"):
			r.fail(misplacedProblem)
		case strings.Contains(l, "<summary>"):
			application, shown = argoApplication(l), shown+1
		case strings.HasPrefix(l, "#### "):
			heading = l[len("#### "):]
		case hasPrefix(l, "No changes found", "Found no "):
			empty = true
		case containsAny(l, "Diff is too long", "Diff exceeds max length", "Changes were found but"):
			r.fail(argoCutProblem)
		case l == "_Skipped_" || strings.HasPrefix(l, "_Diff hidden because"):
			r.fail("the diff of %s is left out", cmp.Or(application, "an application"))
		}
	}
	switch {
	case shown < listed:
		r.fail("its summary lists more applications than it shows")
	case shown == 0 && !empty && len(r.Resources) == 0:
		r.fail("it shows no diff, and does not say that there is none")
	}
}

// argoHeading returns the title. That can be configured, so the summary under it counts too.
func argoHeading(lines []string) (title string, ok bool) {
	for i, l := range lines {
		l = strings.TrimRight(l, " ")
		switch {
		case strings.HasPrefix(l, "## "):
			title = l[len("## "):]
		case l == "Summary:" && strings.TrimSpace(at(lines, i+1)) == "```yaml":
			return title, title == argoTitle || hasPrefix(at(lines, i+2), "Total: ", "Added (", "Deleted (", "Modified (", "No changes found")
		case title != "" && hasPrefix(l, "Found no Applications", "Found no changed Applications"):
			return title, true
		case isFence(l):
			return title, title == argoTitle
		}
	}
	return title, title == argoTitle
}

// argoSummary counts the applications that the summary lists.
func (r *reader) argoSummary(lines []string) (count int) {
	for _, l := range lines {
		if hasPrefix(l, "+ ", "- ", "± ") {
			count++
		}
		if strings.HasPrefix(l, "... Summary truncated") {
			r.fail(argoCutProblem)
		}
	}
	return count
}

// argoApplication reads "<summary>NAME (FILE)</summary>", where NAME may be "OLD -> NEW".
func argoApplication(l string) string {
	_, name, _ := strings.Cut(l, "<summary>")
	if _, renamed, ok := strings.Cut(name, " -> "); ok {
		name = renamed
	}
	if end := strings.IndexAny(name, " <"); end >= 0 {
		name = name[:end]
	}
	return "Application " + name
}

// argoCut reports whether the block before these lines was cut off.
func argoCut(lines []string) bool {
	return len(lines) == 0 || strings.Contains(at(lines, 1)+at(lines, 2), "Diff is too long")
}

// contextAfter counts the lines after the last change. There are fewer than
// before the first only where the manifest ends.
func contextAfter(lines []line) (count int) {
	for count < len(lines) && lines[len(lines)-1-count].sign == ' ' {
		count++
	}
	return count
}

// argoDiff reads one object under its heading or, in the older layout, all of an application.
func (r *reader) argoDiff(application, heading string, lines []string, finished bool) {
	hunks, entire := []hunk{{}}, false
	for _, l := range lines {
		switch h := &hunks[len(hunks)-1]; {
		case strings.HasPrefix(l, "@@ Application "):
			entire = hasPrefix(l, "@@ Application added", "@@ Application deleted")
		case strings.HasPrefix(l, "@@"):
			hunks = append(hunks, hunk{})
		case hasPrefix(l, "+", "-", " "):
			h.lines = append(h.lines, line{l[0], l[1:]})
		case strings.Contains(l, "Diff is too long"):
			finished = false
			r.fail(argoCutProblem)
		}
	}
	if h := &hunks[len(hunks)-1]; finished {
		h.last = contextAfter(h.lines) < slices.IndexFunc(h.lines, func(l line) bool { return l.sign != ' ' })
	}
	o := object{parent: application, change: change(hunks)}
	if !entire && !slices.ContainsFunc(hunks[0].lines, func(l line) bool { return hasPrefix(l.text, "apiVersion:") }) {
		o.change = modified // with no lines of context, one sign does not make a whole object
	}
	if o.change != modified {
		hunks[0].first, hunks[len(hunks)-1].last = true, finished
	}
	kinds, names, ok := strings.Cut(heading, ": ")
	if !ok {
		r.recordStream(application, hunks)
		return
	}
	oldKind, newKind, _ := strings.Cut(kinds, " → ")
	oldName, newName, _ := strings.Cut(names, " → ")
	was, now := named(oldKind, oldName), named(cmp.Or(newKind, oldKind), cmp.Or(newName, oldName))
	o = r.read(o, hunks)
	// An object whose heading only gains or loses its namespace is still the same one.
	if was.or(now) != now.or(was) {
		r.replace(o, was, now)
		return
	}
	o.identity = now
	r.record(o)
}
