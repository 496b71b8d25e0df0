package draft

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Object is an item of one of the Input's lists.
type Object = map[string]any

// The times of a test's pull request.
const (
	BeforePush = "2026-01-07T09:00:00Z"
	Pushed     = "2026-01-07T10:00:00Z"
	AfterPush  = "2026-01-07T11:00:00Z"
	Now        = "2026-01-07T12:00:00Z"
)

// Example is a pull request for a test. Its keys are fields of the Input, such
// as pr.title and checks. A value is replaced whole and never changed in place.
type Example struct {
	fields map[string]any
	// constraints are what the conditions so far have asked of each text field, and samples what might do.
	constraints map[string][]func(string) bool
	samples     map[string][]string
	// choice picks among alternatives.
	choice int
}

func (d *Draft) defaultExample() *Example {
	fields := map[string]any{
		"now": Now, "repository": "acme/widgets",
		"pr.number": 7, "pr.title": "A change", "pr.body": "", "pr.state": "open", "pr.draft": false, "pr.locked": false,
		"pr.author": "contributor", "pr.author_permission": "none", "pr.milestone": "", "pr.review_decision": "",
		"pr.base_ref": "main", "pr.head_ref": "topic", "pr.fork": false, "pr.head_repository": "acme/widgets",
		"pr.mergeability": "mergeable", "pr.behind_by": 0, "pr.additions": 1, "pr.deletions": 0,
		"pr.created_at": BeforePush, "pr.pushed_at": Pushed, "pr.updated_at": AfterPush,
		"pr.labels": []any{}, "pr.assignees": []any{}, "pr.requested_reviewers": []any{},
		"files": []any{File("example.txt", "modified")},
		"commits": []any{Object{
			"sha": "head", "message": "A change", "author": "", "committer": "", "signed": false,
			"merge": false, "update_branch": false, "committed_at": Pushed,
		}},
	}
	for _, list := range append(strings.Fields("checks reviews review_history threads comments other_comments updates"), d.groups...) {
		fields[list] = []any{}
	}
	return &Example{fields: fields, constraints: map[string][]func(string) bool{}, samples: map[string][]string{}}
}

// File returns an item of the Input's files.
func File(path, status string) Object {
	return Object{"path": path, "status": status, "additions": 1, "deletions": 0}
}

func (e *Example) clone() *Example {
	return &Example{fields: maps.Clone(e.fields), constraints: maps.Clone(e.constraints), samples: maps.Clone(e.samples), choice: e.choice}
}

// Set gives a field a value.
func (e *Example) Set(field string, value any) { e.fields[field] = value }

// Text returns a text field.
func (e *Example) Text(field string) string {
	s, _ := e.fields[field].(string)
	return s
}

// Choose gives a text field a value that fits, and if possible one that fits the earlier calls too.
func (e *Example) Choose(field string, fits func(string) bool, samples ...string) {
	e.constraints[field] = append(slices.Clip(e.constraints[field]), fits)
	e.samples[field] = slices.Concat(e.samples[field], samples)
	candidates := slices.Concat([]string{e.Text(field)}, e.samples[field], []string{"other"})
	for _, sample := range samples {
		candidates = append(candidates, e.Text(field)+" "+sample, sample+" "+e.Text(field))
	}
	i := slices.IndexFunc(candidates, func(s string) bool {
		return !slices.ContainsFunc(e.constraints[field], func(holds func(string) bool) bool { return !holds(s) })
	})
	if i < 0 {
		i = max(slices.IndexFunc(candidates, fits), 0)
	}
	e.Set(field, candidates[i])
}

// List returns a list field.
func (e *Example) List(field string) []any {
	list, _ := e.fields[field].([]any)
	return list
}

// Add appends an item to a list that does not have it.
func (e *Example) Add(field string, item any) {
	if !slices.ContainsFunc(e.List(field), func(other any) bool { return reflect.DeepEqual(item, other) }) {
		e.Set(field, append(slices.Clip(e.List(field)), item))
	}
}

// Remove takes the matching items out of a list.
func (e *Example) Remove(field string, matches func(item any) bool) {
	e.Set(field, slices.DeleteFunc(append([]any{}, e.List(field)...), matches))
}

// Update sets some keys of each object in a list.
func (e *Example) Update(field string, changes Object) {
	e.Set(field, convert(e.List(field), func(item any) any {
		object := maps.Clone(item.(Object))
		maps.Copy(object, changes)
		return object
	}))
}

// SetMember puts a login into a team or an organisation, or takes it out.
func (e *Example) SetMember(group, login string, member bool) {
	if member {
		e.Add(groupKey(group), login)
	} else {
		e.Remove(groupKey(group), func(item any) bool { return item == login })
	}
}

// changes returns the fields that differ from those of another example.
func (e *Example) changes(from *Example) map[string]any {
	changed := maps.Clone(e.fields)
	maps.DeleteFunc(changed, func(field string, value any) bool { return reflect.DeepEqual(value, from.fields[field]) })
	return changed
}

// removedItem finds the one item that a long list has lost, if that is the only change.
func (e *Example) removedItem(from *Example) (path string, ok bool) {
	changed := e.changes(from)
	for field := range changed {
		before := from.List(field)
		for i := range before {
			if len(changed) == 1 && len(before) > 2 && !strings.Contains(field, "/") && reflect.DeepEqual(slices.Concat(before[:i], before[i+1:]), e.List(field)) {
				return fmt.Sprintf("%s/%d", strings.Replace(field, ".", "/", 1), i), true
			}
		}
	}
	return "", false
}

// literal returns fields such as pr.title as a Rego object.
func literal(fields map[string]any) string {
	top := Object{}
	for field, value := range fields {
		if parent, key, nested := strings.Cut(field, "."); nested {
			if top[parent] == nil {
				top[parent] = Object{}
			}
			top[parent].(Object)[key] = value
		} else {
			top[field] = value
		}
	}
	return term(top)
}

func term(value any) string {
	switch value := value.(type) {
	case string:
		return Quote(value)
	case []any:
		if len(value) == 1 {
			return "[" + term(value[0]) + "]"
		}
		return Enclose("[", convert(value, term), "]")
	case Object:
		entries := convert(slices.Sorted(maps.Keys(value)), func(key string) string { return Quote(key) + ": " + term(value[key]) })
		if line := strings.Join(entries, ", "); len(entries) == 1 || len(line) <= 100 && !strings.ContainsAny(line, "{\n") {
			return "{" + line + "}"
		}
		return Enclose("{", entries, "}")
	}
	data, _ := json.Marshal(value) // a number or a boolean
	return string(data)
}
