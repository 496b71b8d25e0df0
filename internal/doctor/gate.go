package doctor

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/workflow"
)

// gate is the step that runs regate, with its job and its workflow.
type gate struct {
	workflow.Workflow
	job  workflow.Job
	step workflow.Step
	// isServer is set where `regate serve` is the gate. The other fields are then zero.
	isServer bool
}

var (
	usesRegate    = regexp.MustCompile(`(?i)/regate(?:@|/?$)`)
	runsRegate    = regexp.MustCompile(`\bregate (?:run|sweep)\b`)
	workflowToken = regexp.MustCompile(`(?i)^(?:\$\{\{\s*(?:github\.token|secrets\.github_token)\s*\}\})?$`)
)

// GateWorkflow returns the path of the workflow that runs regate, or "".
func GateWorkflow(workflows []workflow.Workflow) string {
	if g := findGate(workflows); g != nil {
		return g.Path
	}
	return ""
}

// findGate returns the step that runs regate, and prefers the workflow named regate.
// There a fork or a local copy of the action may have any name, so the last action that is not GitHub's counts.
func findGate(workflows []workflow.Workflow) *gate {
	var named, unrecognised, elsewhere *gate
	for _, w := range workflows {
		isNamed := strings.EqualFold(w.Name, own.GateWorkflow)
		for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
			for _, step := range w.Jobs[id].Steps {
				g := &gate{Workflow: w, job: w.Jobs[id], step: step}
				command := strings.Fields(step.With["command"] + " run")[0]
				acts := usesRegate.MatchString(step.Uses) && (command == "run" || command == "sweep") || runsRegate.MatchString(step.Run)
				switch {
				case acts && isNamed:
					named = cmp.Or(named, g)
				case acts:
					elsewhere = cmp.Or(elsewhere, g)
				case isNamed && step.Uses != "" && !strings.HasPrefix(step.Uses, "actions/"):
					unrecognised = g
				}
			}
		}
	}
	return cmp.Or(named, unrecognised, elsewhere)
}

// setting returns an input of the action, or else the variable that it stands for.
func (g *gate) setting(input, variable string) string {
	return strings.TrimSpace(cmp.Or(g.step.With[input], g.step.Env[variable], g.job.Env[variable], g.Env[variable]))
}

// usesWorkflowToken reports whether regate acts with the job's own GITHUB_TOKEN.
func (g *gate) usesWorkflowToken() bool {
	if g.isServer {
		return false
	}
	if g.step.Uses != "" {
		return workflowToken.MatchString(strings.TrimSpace(g.step.With["token"]))
	}
	return workflowToken.MatchString(cmp.Or(g.setting("", "GITHUB_TOKEN"), g.setting("", "GH_TOKEN")))
}
