package workflow

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/subset"
)

// Triggers maps the events that start a workflow to their filters.
type Triggers map[string]Trigger

// Trigger holds an event's filters. An empty one lets everything through, or for
// Types, GitHub's default ones.
type Trigger struct {
	Types                            words
	Workflows, Branches, Tags, Paths Patterns
	BranchesIgnore                   Patterns `yaml:"branches-ignore"`
	TagsIgnore                       Patterns `yaml:"tags-ignore"`
	PathsIgnore                      Patterns `yaml:"paths-ignore"`
}

// FiltersPaths reports whether the event fires only for some changes.
func (t Trigger) FiltersPaths() bool { return len(t.Paths)+len(t.PathsIgnore) > 0 }

// UnmarshalYAML reads one event, a list of them or a mapping.
func (t *Triggers) UnmarshalYAML(node *yaml.Node) error {
	*t = Triggers{}
	if node.Kind != yaml.MappingNode {
		var events words
		err := node.Decode(&events)
		for _, event := range events {
			(*t)[event] = Trigger{}
		}
		return err
	}
	var events map[string]yaml.Node
	if err := node.Decode(&events); err != nil {
		return err
	}
	for event, filters := range events {
		var trigger Trigger
		// A schedule has a list of times in place of filters.
		if event != "schedule" {
			if err := filters.Decode(&trigger); err != nil {
				return err
			}
		}
		(*t)[event] = trigger
	}
	return nil
}

// Has reports whether any of the events starts the workflow.
func (t Triggers) Has(events ...string) bool {
	return slices.ContainsFunc(events, func(event string) bool { _, ok := t[event]; return ok })
}

// OnPush reports whether a push to the branch can start the workflow.
func (t Triggers) OnPush(branch string) bool {
	push, ok := t["push"]
	if len(push.Branches) > 0 {
		return push.Branches.Match(branch)
	}
	if len(push.BranchesIgnore) > 0 {
		return !push.BranchesIgnore.Match(branch)
	}
	return ok && len(push.Tags)+len(push.TagsIgnore) == 0
}

// words is a list, which may be written as its one element.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// Patterns is a filter in GitHub's own glob syntax, in which + and ? repeat the
// character before them. The names under workflow_run are such patterns too.
type Patterns []string

// UnmarshalYAML reads one pattern or a list.
func (p *Patterns) UnmarshalYAML(node *yaml.Node) error { return node.Decode((*words)(p)) }

var (
	patternPart = regexp.MustCompile(`\\.|\*\*|\[[\w-]+\]|.`)
	special     = regexp.MustCompile(`^!|[\\*?+\[\]]`)
)

// Escape returns the pattern that matches only name.
func Escape(name string) string { return special.ReplaceAllString(name, `\$0`) }

// Match reports whether the filter lets name through. The last matching pattern
// decides, and one that starts with ! excludes.
func (p Patterns) Match(name string) (matched bool) {
	for _, pattern := range p {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if re, err := compile(pattern); err == nil && re.MatchString(name) {
			matched = !negated
		}
	}
	return matched
}

// Malformed returns the patterns that GitHub cannot read, such as C++.
func (p Patterns) Malformed() []string {
	return subset.Where(p, func(pattern string) bool { _, err := compile(pattern); return err != nil })
}

func compile(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile("^(?:" + patternPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "**":
			return ".*"
		case part == "*":
			return "[^/]*"
		case part == "+", part == "?", part[0] == '[':
			return part
		}
		return regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
	}) + ")$")
}
