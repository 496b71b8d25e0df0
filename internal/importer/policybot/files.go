package policybot

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// This file translates the predicates on changed files.

// paths returns the regular expressions under one key and the globs under another, all as regular expressions.
func paths(node *document.Node, patternKey, globKey string) []string {
	all := patterns(node.Get(patternKey))
	for _, item := range node.Get(globKey).Items() {
		converted := draft.GlobPattern(item.Text(), true)
		if _, err := regexp.Compile(converted); err != nil {
			item.Fail("%q is not a glob; close its brackets and braces", item.Text())
			continue
		}
		all = append(all, converted)
	}
	return all
}

// arrangeFiles adds a file that matches, or removes all that do. The status modified stands for any change.
func arrangeFiles(wanted, ignored []string, status string) func(*draft.Example, bool) {
	return func(e *draft.Example, want bool) {
		matches := draft.Matcher(wanted...)
		if !want {
			e.Remove("files", func(item any) bool {
				file := item.(draft.Object)
				return matches(file["path"].(string)) && (status == "modified" || file["status"] == status)
			})
		} else if samples := slices.DeleteFunc(e.Samples(wanted...), draft.Matcher(ignored...)); len(samples) > 0 {
			e.Add("files", draft.File(samples[0], status))
		}
	}
}

func changedFiles(key *document.Node) draft.Condition {
	wanted, ignored := paths(key, "paths", "globs"), paths(key, "ignore", "ignore_globs")
	set := "facts.changed(" + draft.Patterns(wanted) + ")"
	if len(ignored) > 0 {
		set += " - facts.changed(" + draft.Patterns(ignored) + ")"
	}
	return draft.Condition{
		Expr: "count(" + set + ") > 0", Negated: "count(" + set + ") == 0",
		Subject: "a changed path", Claim: "match " + joinOr(wanted), Arrange: arrangeFiles(wanted, ignored, "modified"),
	}
}

func filesWithStatus(key *document.Node, helper, status string) draft.Condition {
	wanted := paths(key, "paths", "globs")
	count := fmt.Sprintf("count(facts.%s(%s))", helper, draft.Patterns(wanted))
	return draft.Condition{
		Expr: count + " > 0", Negated: count + " == 0",
		Subject: "the " + helper + " paths", Claim: "match " + joinOr(wanted), Arrange: arrangeFiles(wanted, nil, status),
	}
}

func (t *translator) onlyChangedFiles(key *document.Node) draft.Condition {
	wanted := paths(key, "paths", "globs")
	if i := slices.IndexFunc(wanted, func(s string) bool {
		return !strings.HasPrefix(s, "^") && !strings.HasPrefix(s, ".*") && !strings.HasSuffix(s, "$")
	}); i >= 0 {
		t.Warn(key, key.Key, fmt.Sprintf("%s has no ^ or $, so it matches anywhere in a path", wanted[i]))
	}
	return draft.Condition{
		Expr: "facts.only_changed(" + draft.Patterns(wanted) + ")", Subject: "every changed path", Claim: "match " + joinOr(wanted),
		Arrange: func(e *draft.Example, want bool) {
			if !want {
				e.Add("files", draft.Object{"path": "other", "status": "modified"})
				return
			}
			matches := draft.Matcher(wanted...)
			e.Remove("files", func(file any) bool { return !matches(file.(draft.Object)["path"].(string)) })
			if len(e.List("files")) == 0 {
				arrangeFiles(wanted, nil, "modified")(e, true)
			}
		},
	}
}

var comparison = regexp.MustCompile(`^\s*([<>=])\s*(\d{1,9})\s*$`)

// modifiedLines is true if any of its comparisons is.
func modifiedLines(key *document.Node) draft.Condition {
	include, exclude := paths(key.Get("files"), "include", "include_globs"), paths(key.Get("files"), "exclude", "exclude_globs")
	files := "lib.paths"
	if len(include) > 0 {
		files = "facts.changed(" + draft.Patterns(include) + ")"
	}
	if len(exclude) > 0 {
		files += " - facts.changed(" + draft.Patterns(exclude) + ")"
	}
	var alternatives []draft.Condition
	for _, kind := range []string{"additions", "deletions", "total"} {
		node := key.Get(kind)
		match := comparison.FindStringSubmatch(node.Text())
		if match == nil {
			if strings.TrimSpace(node.Text()) != "" {
				node.Fail(`%q is no comparison; write one such as "< 100"`, node.Text())
			}
			continue
		}
		fields := []string{kind}
		if kind == "total" {
			fields = []string{"additions", "deletions"}
		}
		limit, _ := strconv.Atoi(match[2]) // at most nine digits
		c := draft.Count("the "+strings.Join(fields, " and "), fmt.Sprintf("facts.lines(%s, %s)", draft.Array(fields), files), match[1], limit, func(e *draft.Example, n int) {
			arrangeFiles(include, exclude, "modified")(e, true)
			e.Update("files", draft.Object{"additions": 0, "deletions": 0})
			if list := e.List("files"); len(list) > 0 {
				last := draft.File(list[len(list)-1].(draft.Object)["path"].(string), "modified")
				last["additions"], last[fields[0]] = 0, n
				e.Set("files", append(slices.Clone(list[:len(list)-1]), last))
			}
		})
		alternatives = append(alternatives, c)
	}
	return draft.Any(alternatives...)
}
