package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/setup"
	"github.com/regate-dev/regate/internal/workflow"
)

// This file checks that regate can start, and with what.

const actionsPage = "Settings > Actions > General"

var (
	namesHead  = regexp.MustCompile(`head[._](?:sha|ref|branch)|refs/pull/`)
	pinnedUses = regexp.MustCompile(`@[0-9a-f]{40}$`)
)

func (e *exam) token() string {
	if e.Archived {
		e.note(Fail, "Unarchive it.", "%s is archived, so nothing can be written to it", e.repo)
	}
	if e.Role == "read" || e.Role == "triage" {
		e.note(Warn, "Use a writer's token for `regate eval` and `regate run`.",
			"with the role %s, GitHub shows nobody's permission, so with this token every pull request that a person touched is held", e.Role)
	}
	if e.Role == "" {
		return fmt.Sprintf("reading %s as %s", e.repo, e.Viewer)
	}
	return fmt.Sprintf("reading %s as %s, with the role %s", e.repo, e.Viewer, e.Role)
}

func (e *exam) policy() string {
	if e.brokenPolicy != nil {
		remedy := "Mend it, check it with `regate test`, and waive pr.broken_policy on that pull request."
		if e.served != nil {
			remedy += " If it extends a private repository, install the App there and give the server and doctor --shared."
		}
		e.note(Fail, remedy, "every pull request is held: %v", e.brokenPolicy)
	}
	for _, pull := range e.recent.value {
		updates := strings.HasPrefix(pull.Branch, "renovate/") || strings.HasPrefix(pull.Branch, "dependabot/")
		if updates && strings.HasSuffix(pull.Author, "[bot]") && !e.settings.TrustsBot(pull.Author) {
			e.note(Warn, "If it is yours, add it to deps.bots.", "%s opens dependency updates, which are judged as a person's changes", pull.Author)
		}
	}
	return "the settings and policies of " + e.DefaultBranch + " load"
}

func (e *exam) workflow() string {
	for _, err := range e.brokenWorkflows {
		e.note(Unknown, "Mend the file.", "a workflow cannot be read: %v", err)
	}
	g := e.gate
	if g == nil {
		e.note(Fail, "Run `regate init`, and bring its files to "+e.DefaultBranch+".", "no workflow on %s runs regate", e.DefaultBranch)
		return ""
	}
	if g.step.Uses == setup.Placeholder {
		e.note(Fail, "Name the repository that you take regate from, and a release's tag or a commit.", "%s still uses %s", g.Path, setup.Placeholder)
	}
	if !strings.EqualFold(g.Name, own.GateWorkflow) {
		e.note(Warn, "Name it "+own.GateWorkflow+".", "%s is named %s, so its runs can count as checks", g.Path, g.Name)
	}
	if slices.Contains([]string{"true", "1"}, strings.ToLower(g.setting("dry-run", "REGATE_DRY_RUN"))) {
		e.note(failOrWarn(e.statusRequired()), "Remove dry-run when you have seen enough.", "%s is a dry run, which posts no status", g.Path)
	}
	for _, step := range g.job.Steps {
		if strings.HasPrefix(step.Uses, "actions/checkout@") && namesHead.MatchString(step.With["ref"]) {
			e.note(Warn, "Remove that step: regate reads through the API.", "%s checks out the pull request in the job that can merge it", g.Path)
		}
	}
	for _, w := range e.workflows {
		if slices.ContainsFunc(slices.Collect(maps.Values(w.Jobs)), func(job workflow.Job) bool { return own.Check(job.Name) }) {
			e.note(Fail, "Rename the job.", "%s has a job named %s, whose result GitHub takes for the required status too", w.Path, own.Status)
		}
	}
	return g.Path + " runs " + cmp.Or(g.step.Uses, "regate")
}

func (e *exam) actions() string {
	if e.disabled.err != nil {
		e.note(Unknown, "", "whether the workflows are enabled: %v", e.disabled.err)
	}
	for _, w := range e.workflows {
		if state := e.disabled.value[w.Path]; state != "" && (own.Workflow(w.Name) || w.Path == e.gate.Path) {
			e.note(Fail, "Enable it on the Actions tab.", "%s does not run: GitHub has it as %s", w.Path, state)
		}
	}
	uses, allowed := e.gate.step.Uses, e.actionsSettings.value
	switch {
	case e.actionsSettings.err != nil:
		e.note(Unknown, "Run doctor as an administrator, or look under "+actionsPage+".", "whether the repository allows this action, which this token may not read")
	case !allowed.Enabled:
		e.note(Fail, "Turn it on under "+actionsPage+".", "GitHub Actions is off")
	case uses == "":
	case allowed.MustPin && !pinnedUses.MatchString(uses) && !strings.HasPrefix(uses, "./"):
		e.note(Fail, "Put the release's commit after the @, and its tag in the input version.", "the repository allows only actions pinned to a commit, and %s is not", uses)
	case allowed.Allowed == "local_only":
		e.note(Fail, "Allow regate and the actions by GitHub under "+actionsPage+".", "the repository allows only its owner's actions, and regate's uses two of GitHub's")
	case allowed.Allowed == "selected":
		e.note(Unknown, "Look under "+actionsPage+".", "whether the selected actions include %s, actions/cache and actions/setup-go", uses)
	}
	return "the workflows are enabled, and the action is allowed"
}

func (e *exam) permissions() string {
	g := e.gate
	switch {
	case !g.usesWorkflowToken():
		var needs []string
		for _, need := range workflow.GatePermissions {
			needs = append(needs, need.Scope+": "+need.Level)
		}
		e.note(Unknown, "See that it has "+strings.Join(needs, ", ")+".", "the permissions of the token that %s passes, which only a write would show", g.Path)
	case g.job.Permissions == nil:
		e.note(Warn, "Give the job the permissions that `regate init` writes.", "%s has the repository's default permissions, which are too few or too many", g.Path)
	default:
		for _, need := range workflow.GatePermissions {
			if !g.job.Permissions.Grant(need.Scope, need.Level) {
				e.note(failOrWarn(!e.canDoWithout(need)), g.grantRemedy(need), "the job %s lacks %s: %s, for %s", g.job.Name, need.Scope, need.Level, need.For)
			}
		}
	}
	return "the job " + g.job.Name + " has all that regate needs"
}

// grantRemedy names the line of the workflow to change or add.
func (g *gate) grantRemedy(need workflow.Need) string {
	if level := g.job.Permissions[need.Scope]; level != "" {
		return fmt.Sprintf("Change `%s: %s` to `%[1]s: %[3]s` in %s.", need.Scope, level, need.Level, g.Path)
	}
	return fmt.Sprintf("Add `%s: %s` to its permissions in %s.", need.Scope, need.Level, g.Path)
}

// canDoWithout reports whether the gate, which neither merges nor keeps its records here, needs only to read the contents.
func (e *exam) canDoWithout(need workflow.Need) bool {
	return need.Scope == "contents" && e.gate.job.Permissions.Grant("contents", "read") && !e.merges() && !e.auditsHere()
}
