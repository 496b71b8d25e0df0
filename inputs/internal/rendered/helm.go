package rendered

import (
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// helmError matches how helm, helmfile and a crashed program start an error.
var helmError = lazy.New(`^(?:(?i:error|err(?: \d+)?|fatal|panic):|in \S+: |failed processing )`)

// helm reads helm diff's default and simple outputs, alone or from helmfile.
func (r *reader) helm(lines []string) {
	parent, count := "", 0
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if release, ok := strings.CutPrefix(l, "Comparing release="); ok {
			r.setFormat(formatHelm)
			release, _, _ = strings.Cut(release, ",")
			parent = "Release " + release
		}
		if planned, ok := helmPlan(l); ok {
			r.setFormat(formatHelm)
			if planned > count {
				r.fail("its plan counts more objects than it lists")
			}
		}
		o, verb, ok := helmHeader(l)
		if !ok {
			continue
		}
		r.setFormat(formatHelm)
		end := i + 1
		for ; end < len(lines) && !isFence(lines[end]) && !hasPrefix(lines[end], "Comparing release=", "Plan: "); end++ {
			if _, _, next := helmHeader(lines[end]); next {
				break
			}
		}
		o.parent = parent
		r.helmObject(o, verb, lines[i+1:end])
		count, i = count+1, end-1
	}
	if r.Format != formatHelm {
		return
	}
	r.dyff(lines)
	r.helmLog(lines)
}

// helmLog looks for a failure among the lines around the objects. A run that
// fails prints no objects either, so then every line must be known as harmless.
func (r *reader) helmLog(lines []string) {
	comparing := false
	for _, l := range lines {
		comparing = strings.HasPrefix(l, "Comparing release=") || comparing && !isFence(l)
		switch {
		case containsAny(strings.ToLower(l), "identified at least one change", `plugin "diff" exited with error`):
			// With --detailed-exitcode, finding changes is an error too.
			if len(r.Resources) == 0 {
				r.fail("helm diff reported an error or changes, and shows none")
			}
		case !hasPrefix(l, " ", "+", "-") && helmError.Match(l):
			r.fail("helm diff reported an error")
		case comparing && len(r.Resources) == 0 && !isHelmProgress(strings.TrimSpace(l)):
			r.fail("it shows an error, or changes in a layout that regate does not know")
		}
	}
}

func isHelmProgress(l string) bool {
	return l == "" || saysNoChanges(l) || strings.HasSuffix(l, "has been added to your repositories") ||
		hasPrefix(l, "Comparing release=", "Adding repo ", "Building dependency ", "Listing releases ", "Plan: ", "WARNING:", "<!--", "</details")
}

// helmHeader reads "NS, NAME, KIND (GROUP) VERB".
func helmHeader(l string) (o object, verb string, ok bool) {
	if hasPrefix(l, " ", "+", "-") {
		return o, "", false
	}
	group := strings.LastIndex(l, " (")
	if group < 0 {
		return o, "", false
	}
	_, verb, _ = strings.Cut(strings.TrimSpace(l[group:]), ") ")
	switch verb {
	case "has been added:", "to be added.":
		o.change = added
	case "has been removed:", "to be removed.":
		o.change = removed
	case "has changed:", "to be changed.", "changed ownership:", "to change ownership.", "has changed, but diff is empty after suppression.":
		o.change = modified
	default:
		return o, "", false
	}
	parts := strings.Split(l[:group], ", ")
	last := len(parts) - 1
	if last < 2 || strings.Contains(parts[0]+parts[last], " ") {
		return o, "", false
	}
	o.identity = identity{parts[last], parts[0], strings.Join(parts[1:last], ", ")} // a role's name may hold anything
	return o, verb, true
}

// helmPlan reads the last line of the simple output, and adds up its counts.
func helmPlan(l string) (total int, ok bool) {
	if !strings.HasPrefix(l, "Plan: ") || !strings.Contains(l, "to change ownership") {
		return 0, false // without those words it is Terraform's
	}
	var add, change, destroy int
	_, err := fmt.Sscanf(l, "Plan: %d to add, %d to change, %d to destroy", &add, &change, &destroy)
	return add + change + destroy, err == nil
}

func (r *reader) helmObject(o object, verb string, lines []string) {
	hunks := []hunk{{first: true}}
	for _, l := range lines {
		switch h := &hunks[len(hunks)-1]; {
		case strings.TrimRight(l, " ") == "...":
			hunks = append(hunks, hunk{})
		case strings.HasPrefix(l, "+ Changes suppressed on sensitive content"):
			r.record(o)
			return
		case hasPrefix(l, "+ ", "- ", "  "):
			h.lines = append(h.lines, line{l[0], l[2:]})
		case len(h.lines) > 0 && (l == "" || l == "+" || l == "-"):
			h.lines = append(h.lines, line{(l + " ")[0], ""})
		}
	}
	hunks[len(hunks)-1].last = true
	switch {
	case strings.HasPrefix(verb, "to "):
	case strings.HasSuffix(verb, "suppression."), strings.Contains(verb, "ownership"):
		o.views = []view{{}} // nothing in the manifest changes that its owner wants to see
	default:
		guesses := r.guesses
		// Nothing marks the end of an object, but all of one is valid YAML.
		if o = r.read(o, hunks); len(o.views) == 0 || o.whole && r.guesses > guesses {
			r.fail("the diff of %s %s is cut off", o.kind, o.name)
		}
	}
	r.record(o)
}
