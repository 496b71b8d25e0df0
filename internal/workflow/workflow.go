// Package workflow reads as much of a GitHub Actions workflow file as setting
// regate up needs: what starts it, what it may do and what it runs.
package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

// Dir is where a repository keeps its workflows.
const Dir = ".github/workflows"

// Workflow is one workflow file.
type Workflow struct {
	Path string `yaml:"-"`
	// Name is the path if the file gives none, as on GitHub.
	Name        string
	On          Triggers
	Permissions Permissions
	Env         Values
	Jobs        map[string]Job
}

// Job is a job of a workflow.
type Job struct {
	// Name is the job's id if the file gives none.
	Name string
	// Permissions are the workflow's if the job has none.
	Permissions Permissions
	Env         Values
	Concurrency Concurrency
	Steps       []Step
}

// Concurrency is a job's concurrency group, as written.
type Concurrency struct{ Group string }

// UnmarshalYAML also reads the short form, which is the group alone.
func (c *Concurrency) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		c.Group = node.Value
		return nil
	}
	return node.Decode((*struct{ Group string })(c))
}

// Step is a step of a job.
type Step struct {
	Uses, Run string
	With, Env Values
}

// Values are a step's inputs, or variables. They are nil if an expression gives them all.
type Values map[string]string

// UnmarshalYAML keeps the scalars of a mapping.
func (v *Values) UnmarshalYAML(node *yaml.Node) error {
	_ = node.Decode((*map[string]string)(v)) // what does not decode is left out
	return nil
}

// Permissions maps a scope such as contents to read, write or none. It is nil
// where the repository's default applies.
type Permissions map[string]string

const everyScope = "*"

// UnmarshalYAML also reads read-all and write-all.
func (p *Permissions) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = Permissions{everyScope: strings.TrimSuffix(node.Value, "-all")}
		return nil
	}
	return node.Decode((*map[string]string)(p))
}

// Grant reports whether the scope has at least the level.
func (p Permissions) Grant(scope, level string) bool {
	given := cmp.Or(p[scope], p[everyScope])
	return given == level || given == "write"
}

// Parse reads the workflows among the files of [Dir], in the order of their
// paths. It leaves out, with an error each, those that it cannot read.
func Parse(files map[string][]byte) (workflows []Workflow, broken []error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !IsFile(name) {
			continue
		}
		w := Workflow{Path: name}
		if err := yaml.Unmarshal(text.Decode(files[name]), &w); err != nil {
			broken = append(broken, fmt.Errorf("%s: %s", name, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")))
			continue
		}
		w.Name = cmp.Or(w.Name, name)
		for id, job := range w.Jobs {
			if job.Name = cmp.Or(job.Name, id); job.Permissions == nil {
				job.Permissions = w.Permissions
			}
			w.Jobs[id] = job
		}
		workflows = append(workflows, w)
	}
	return workflows, broken
}

// IsFile reports whether GitHub takes a file of that name in [Dir] for a workflow.
func IsFile(name string) bool {
	return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml"
}

// IsCI reports whether the workflow, not being regate's own, can put checks on
// the head of a pull request.
func (w Workflow) IsCI(defaultBranch string) bool {
	if own.Workflow(w.Name) {
		return false
	}
	push, pushed := w.On["push"]
	tagsOnly := len(push.Tags)+len(push.TagsIgnore) > 0 && len(push.Branches)+len(push.BranchesIgnore) == 0
	return w.On.Has("pull_request", "pull_request_target", "pull_request_review", "pull_request_review_comment", "merge_group") ||
		pushed && !tagsOnly && !slices.Equal(push.Branches, []string{defaultBranch})
}

// Uses reports whether a step uses the action OWNER/REPO, or one inside it.
func (w Workflow) Uses(action string) bool {
	for _, job := range w.Jobs {
		for _, step := range job.Steps {
			if name, _, _ := strings.Cut(strings.ToLower(step.Uses), "@"); strings.HasPrefix(name+"/", action+"/") {
				return true
			}
		}
	}
	return false
}
