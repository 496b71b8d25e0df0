package audit

import "slices"

// This file finds in a pull request's history what runs that were killed or refused left undone.

// actionReopen is the kind of the action that reopens a pull request.
const actionReopen = "reopen"

// MissedReopening returns the outcome that an open pull request's history lacks if it ends with the intent to reopen.
func MissedReopening(steps []Step) []Outcome {
	if len(steps) == 0 || !slices.Contains(steps[len(steps)-1].Unfinished(), actionReopen) {
		return nil
	}
	return []Outcome{{For: steps[len(steps)-1].Record, Actions: []Action{{Kind: actionReopen, Detail: "found reopened by a later run"}}}}
}

// FailuresOf returns the failed actions that a history has for one decision, without their times.
func FailuresOf(steps []Step, id string) (failures []Action) {
	for _, step := range steps {
		for _, done := range step.Done {
			if step.ID == id && done.Error != "" {
				failures = append(failures, Action{Kind: done.Kind, Detail: done.Detail, Error: done.Error})
			}
		}
	}
	return failures
}
