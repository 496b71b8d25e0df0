package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/prose"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/text"
)

var (
	// qualifier, after unblock, is a name, a number or a condition: its writer does not mean "all, now".
	qualifier = lazy.New(`(?i)[/@\d]|\w[-_.]\w|^(once|when|after|if|until|only)$`)
	// misplaced is a blocked-by that does not start its line, or is addressed as other bots are.
	misplaced = lazy.New(`(?i)(?:^|\s)[/@]regate blocked-by (\S+)`)
)

// applyText applies a text. Where it has a command about blockers, that is what its
// writer means, and its sentences are only the explanation.
func (d *declarations) applyText(t Text) {
	commanded := false
	for _, words := range prose.Commands(t.Body) {
		switch name := strings.ToLower(words[0]); {
		case name == "unblock":
			if !t.Description && t.EditedBy == "" {
				d.unblock(t, words)
			}
		case isBlockCommand(name):
			d.block(t, words)
		default:
			continue
		}
		commanded = true
	}
	if commanded || t.Automated {
		return
	}
	d.noteMisplaced(t)
	declared := len(d.declared)
	for _, statement := range prose.Waits(t.Body, d.home) {
		if !statement.Over {
			d.applyStatement(t, statement)
		} else if t.EditedBy == "" {
			d.retract(statement.Refs)
		}
	}
	if len(d.declared) == declared && !t.Description && t.EditedBy == "" {
		d.noteLinks(t)
	}
}

func (d *declarations) noteMisplaced(t Text) {
	if !strings.Contains(t.Body, "regate") {
		return
	}
	for _, paragraph := range prose.Paragraphs(t.Body) {
		m := misplaced.Groups(prose.WithoutCode(paragraph))
		if m == nil {
			continue
		}
		if named, err := target.Parse(unwrap(m[1]), d.home); err == nil && len(d.active) == 0 {
			d.dropProseHint()
			d.unclear = append(d.unclear, Unclear{
				Source: byProse, Text: shortLine(m[0]), Problem: "a command must start its line, with /regate", Target: named.String(),
				By: t.Author, URL: t.URL, Since: t.Written,
			})
		}
	}
}

// isBlockCommand reports whether a command's name is blocked-by, or an attempt at it.
func isBlockCommand(name string) bool {
	return strings.HasPrefix(name, "block") || !strings.HasPrefix(name, "un") && text.Closest(name, []string{"blocked-by"}) != ""
}

func (d *declarations) block(t Text, words []string) {
	targets, reason, err := parseTargets(words[1:], d.home)
	switch {
	case !strings.EqualFold(words[0], "blocked-by"):
		err = errors.New("the command is /regate blocked-by TARGET")
	case slices.ContainsFunc(targets, d.isSelf):
		err = fmt.Errorf("%s is this pull request, which cannot wait for itself", d.self)
	}
	if err != nil {
		d.addUnclear(t, words, err)
		return
	}
	// A command corrects what was unclear before it, but not its own comment's other lines.
	d.unclear = slices.DeleteFunc(d.unclear, func(u Unclear) bool { return t.EditedBy == "" && (u.URL != t.URL || !u.Since.Equal(t.Written)) })
	for _, named := range targets {
		d.declare(named, Blocker{Source: byCommand, By: t.Author, URL: t.URL, Since: t.Written, Reason: shortLine(reason), EditedBy: t.EditedBy})
	}
}

// unblock lifts the blockers that it names, or all if it names none. With a
// target that cannot be read it lifts none.
func (d *declarations) unblock(t Text, words []string) {
	args := words[1:]
	if len(args) == 0 || !resemblesTarget(args[0]) && !qualifier.Match(args[0]) {
		d.active, d.unclear, d.links = nil, nil, nil
		return
	}
	targets, _, err := parseTargets(args, d.home)
	named, liftedBefore := map[string]bool{}, false
	for _, one := range targets {
		named[keyOf(one)], liftedBefore = true, liftedBefore || d.lifted[keyOf(one)]
	}
	isNamed := func(e activeBlocker) bool { return named[e.key] }
	if err == nil && len(d.active) > 0 && !slices.ContainsFunc(d.active, isNamed) && !liftedBefore {
		err = fmt.Errorf("it waits for %s, not for %s", d.active[0].target, targets[0])
	}
	if err != nil {
		if len(d.active) > 0 {
			d.addUnclear(t, words, err)
		}
		return
	}
	// It corrects an earlier unblock only: a mistyped blocked-by still means to hold.
	d.unclear = slices.DeleteFunc(d.unclear, func(u Unclear) bool { return strings.HasPrefix(strings.ToLower(u.Text), "/regate unblock") })
	d.active = slices.DeleteFunc(d.active, isNamed)
	for key := range named {
		d.lifted[key], d.ended = true, append(d.ended, key)
	}
}

func (d *declarations) addUnclear(t Text, words []string, problem error) {
	d.unclear = append(d.unclear, Unclear{
		Source: byCommand, Text: shortLine("/regate " + strings.Join(words, " ")), Problem: text.Line(problem.Error()),
		By: t.Author, URL: t.URL, Since: t.Written,
	})
}

// parseTargets reads one or more targets, and takes the rest for the reason.
func parseTargets(args []string, home string) (targets []target.Target, reason string, err error) {
	for len(targets) == 0 || len(args) > 0 {
		next := args
		if len(targets) > 0 {
			if len(args) > 1 && slices.Contains([]string{"and", ",", "&"}, args[0]) {
				next = args[1:]
			}
			if !resemblesTarget(next[0]) {
				break
			}
		}
		parsed, used, err := parseTarget(next, home)
		if err != nil {
			return nil, "", err
		}
		targets, args = append(targets, parsed), next[used:]
	}
	return targets, strings.TrimLeft(strings.Join(args, " "), "-–—:, "), nil
}

// parseTarget allows for spaces in a release, as in "npm: name >= 2", and in a link's text.
func parseTarget(args []string, home string) (parsed target.Target, used int, first error) {
	for used = min(1, len(args)); used <= min(4, len(args)); used++ {
		parsed, err := target.Parse(unwrap(strings.Join(args[:used], " ")), home)
		if err == nil {
			return parsed, used, nil
		}
		first = cmp.Or(first, err)
	}
	return target.Target{}, 0, first
}

// unwrap removes the Markdown and the punctuation around a target.
func unwrap(s string) string {
	if _, url, ok := strings.Cut(s, "]("); ok {
		s = url
	}
	return strings.TrimRight(strings.TrimLeft(s, "`<(\"'*"), "`>)\"'*.,;:")
}

// resemblesTarget tells a target, even a misspelt one, from a reason's first word.
func resemblesTarget(word string) bool {
	word = strings.ToLower(word)
	scheme, _, found := strings.Cut(strings.TrimLeft(word, "`"), ":")
	return strings.Contains(word, "#") || strings.Contains(word, ">=") || strings.Contains(word, "github.com/") ||
		found && (scheme == "github" || slices.Contains(target.Ecosystems(), scheme))
}

// applyStatement declares the blockers that a sentence links to, or else leaves a hint.
func (d *declarations) applyStatement(t Text, statement prose.Statement) {
	hint := Unclear{Source: byProse, Text: shortLine(statement.Text), By: t.Author, URL: t.URL, Since: t.Written}
	for _, ref := range statement.Refs {
		switch named, err := target.Parse(ref, ""); {
		case err != nil || d.isSelf(named):
		case strings.EqualFold(named.Repository, d.home):
			hint.Target = cmp.Or(hint.Target, ref)
		default:
			d.declare(named, Blocker{Source: byProse, By: t.Author, URL: t.URL, Since: t.Written, Reason: hint.Text, EditedBy: t.EditedBy})
		}
	}
	// One hint is enough, and none is needed once there is a blocker.
	d.dropProseHint()
	if len(d.active) == 0 {
		d.unclear = append(d.unclear, hint)
	}
}

// retract lifts what prose declared: all of it, or the targets among refs.
func (d *declarations) retract(refs []string) {
	d.ended = append(d.ended, refs...)
	d.dropProseHint()
	d.active = slices.DeleteFunc(d.active, func(e activeBlocker) bool {
		return e.Source == byProse && (len(refs) == 0 || text.ContainsFold(refs, e.key))
	})
}

func (d *declarations) dropProseHint() {
	d.unclear = slices.DeleteFunc(d.unclear, func(u Unclear) bool { return u.Source == byProse })
}

func shortLine(s string) string {
	return text.Shorten(text.Line(s), 200)
}
