package setup

import (
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/workflow"
)

// gateSteps lists what the gate's workflow, written or kept, still needs before it can work.
func gateSteps(p templateData, found repository, gate File) (list []string) {
	kept := found.workflowAt(gate.Path)
	if p.Queue {
		const why = "queue.enabled is set, and the merge queue cannot run without an App's token."
		if !gate.Kept {
			list = append(list, fmt.Sprintf("%s Create an App with the permissions in %s and workflows: write, and install it here. "+
				"Save its id as the variable REGATE_APP_ID and its private key as the secret REGATE_APP_KEY: until then the workflow fails.", why, gate.Path))
		} else if !kept.Uses("actions/create-github-app-token") {
			list = append(list, fmt.Sprintf("%s If %s passes none, delete it and run `regate init` again, or add one as \"Permissions and tokens\" in the manual shows.", why, gate.Path))
		}
	}
	if hasStep(kept, Placeholder) || !gate.Kept && p.Action == Placeholder {
		action := p.Action
		if action == Placeholder || p.Local { // a local action also needs a checkout
			action = "the repository that you take regate from, and a release's tag or a commit"
		}
		list = append(list, fmt.Sprintf("In %s, replace %s with %s.", gate.Path, Placeholder, action))
	}
	if p.Queue && !gate.Kept {
		list = append(list, fmt.Sprintf("Have CI run on pushes to the branches \"%s**\", where the merge queue tests its batches.", queue.StagingPrefix))
	}
	return list
}

// actionWarnings says so if the action that the user asked for is not in the gate that was kept.
func actionWarnings(asked string, found repository, gate File) []string {
	if asked == "" || !gate.Kept || hasStep(found.workflowAt(gate.Path), asked) {
		return nil
	}
	return []string{fmt.Sprintf("--action %s was not applied to %s, which exists. Edit that file, or delete it and run this command again.", asked, gate.Path)}
}

// hasStep reports whether a step uses exactly that action, at that ref.
func hasStep(w workflow.Workflow, uses string) bool {
	for _, job := range w.Jobs {
		if slices.ContainsFunc(job.Steps, func(step workflow.Step) bool { return step.Uses == uses }) {
			return true
		}
	}
	return false
}
