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

// read applies a text. Where it has a command about blockers, that is what its
// writer means, and its sentences are only the explanation.
func (l *ledger) read(t Text) {
	commanded := false
	for _, words := range prose.Commands(t.Body) {
		switch name := strings.ToLower(words[0]); {
		case name == "unblock":
			if !t.Description && t.EditedBy == "" {
				l.unblock(t, words)
			}
		case blocks(name):
			l.block(t, words)
		default:
			continue
		}
		commanded = true
	}
	if commanded || t.Automated {
		return
	}
	l.noteMisplaced(t)
	declared := len(l.declared)
	for _, statement := range prose.Waits(t.Body, l.home) {
		if !statement.Over {
			l.hear(t, statement)
		} else if t.EditedBy == "" {
			l.retract(statement.Refs)
		}
	}
	if len(l.declared) == declared && !t.Description && t.EditedBy == "" {
		l.noteLinks(t)
	}
}

func (l *ledger) noteMisplaced(t Text) {
	if !strings.Contains(t.Body, "regate") {
		return
	}
	for _, paragraph := range prose.Paragraphs(t.Body) {
		m := misplaced().FindStringSubmatch(prose.WithoutCode(paragraph))
		if m == nil {
			continue
		}
		if named, err := target.Parse(unwrap(m[1]), l.home); err == nil && len(l.standing) == 0 {
			l.forgetHint()
			l.unclear = append(l.unclear, Unclear{
				Source: byProse, Text: short(m[0]), Problem: "a command must start its line, with /regate", Target: named.String(),
				By: t.Author, URL: t.URL, Since: t.Written,
			})
		}
	}
}

// blocks reports whether a command's name is blocked-by, or an attempt at it.
func blocks(name string) bool {
	return strings.HasPrefix(name, "block") || !strings.HasPrefix(name, "un") && text.Closest(name, []string{"blocked-by"}) != ""
}

func (l *ledger) block(t Text, words []string) {
	targets, reason, err := parseTargets(words[1:], l.home)
	switch {
	case !strings.EqualFold(words[0], "blocked-by"):
		err = errors.New("the command is /regate blocked-by TARGET")
	case slices.ContainsFunc(targets, l.isSelf):
		err = fmt.Errorf("%s is this pull request, which cannot wait for itself", l.self)
	}
	if err != nil {
		l.refuse(t, words, err)
		return
	}
	// A command corrects what was unclear before it, but not its own comment's other lines.
	l.unclear = slices.DeleteFunc(l.unclear, func(u Unclear) bool { return t.EditedBy == "" && (u.URL != t.URL || !u.Since.Equal(t.Written)) })
	for _, named := range targets {
		l.declare(named, Blocker{Source: byCommand, By: t.Author, URL: t.URL, Since: t.Written, Reason: short(reason), EditedBy: t.EditedBy})
	}
}

// unblock lifts the blockers that it names, or all if it names none. With a
// target that cannot be read it lifts none.
func (l *ledger) unblock(t Text, words []string) {
	args := words[1:]
	if len(args) == 0 || !resemblesTarget(args[0]) && !qualifier().MatchString(args[0]) {
		l.standing, l.unclear, l.links = nil, nil, nil
		return
	}
	targets, _, err := parseTargets(args, l.home)
	named, liftedBefore := map[string]bool{}, false
	for _, one := range targets {
		named[keyOf(one)], liftedBefore = true, liftedBefore || l.lifted[keyOf(one)]
	}
	stands := func(e entry) bool { return named[e.key] }
	if err == nil && len(l.standing) > 0 && !slices.ContainsFunc(l.standing, stands) && !liftedBefore {
		err = fmt.Errorf("it waits for %s, not for %s", l.standing[0].target, targets[0])
	}
	if err != nil {
		if len(l.standing) > 0 {
			l.refuse(t, words, err)
		}
		return
	}
	// It corrects an earlier unblock only: a mistyped blocked-by still means to hold.
	l.unclear = slices.DeleteFunc(l.unclear, func(u Unclear) bool { return strings.HasPrefix(strings.ToLower(u.Text), "/regate unblock") })
	l.standing = slices.DeleteFunc(l.standing, stands)
	for key := range named {
		l.lifted[key], l.over = true, append(l.over, key)
	}
}

func (l *ledger) refuse(t Text, words []string, problem error) {
	l.unclear = append(l.unclear, Unclear{
		Source: byCommand, Text: short("/regate " + strings.Join(words, " ")), Problem: text.Line(problem.Error()),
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

func (l *ledger) hear(t Text, statement prose.Statement) {
	hint := Unclear{Source: byProse, Text: short(statement.Text), By: t.Author, URL: t.URL, Since: t.Written}
	for _, ref := range statement.Refs {
		switch named, err := target.Parse(ref, ""); {
		case err != nil || l.isSelf(named):
		case strings.EqualFold(named.Repository, l.home):
			hint.Target = cmp.Or(hint.Target, ref)
		default:
			l.declare(named, Blocker{Source: byProse, By: t.Author, URL: t.URL, Since: t.Written, Reason: hint.Text, EditedBy: t.EditedBy})
		}
	}
	// One hint is enough, and none is needed once there is a blocker.
	l.forgetHint()
	if len(l.standing) == 0 {
		l.unclear = append(l.unclear, hint)
	}
}

// retract lifts what prose declared: all of it, or the targets among refs.
func (l *ledger) retract(refs []string) {
	l.over = append(l.over, refs...)
	l.forgetHint()
	l.standing = slices.DeleteFunc(l.standing, func(e entry) bool {
		return e.Source == byProse && (len(refs) == 0 || text.ContainsFold(refs, e.key))
	})
}

func (l *ledger) forgetHint() {
	l.unclear = slices.DeleteFunc(l.unclear, func(u Unclear) bool { return u.Source == byProse })
}

func short(s string) string {
	return text.Shorten(text.Line(s), 200)
}
