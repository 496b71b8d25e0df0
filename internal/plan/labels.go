package plan

import (
	"slices"

	"github.com/regate-dev/regate/internal/text"
)

// wantLabels wants what the findings ask for. A hold's labels and temporary ones
// are remembered if regate sets them, and come off when nothing asks for them.
func (w *wanted) wantLabels() {
	earlier := w.Snapshot.Memory.Labels
	want := func(name string, temporary bool) {
		w.labels = addName(w.labels, name)
		if temporary && (!w.HasLabel(name) || text.ContainsFold(earlier, name)) {
			w.memory.Labels = addName(w.memory.Labels, name)
		}
	}
	for _, finding := range w.Decision.Findings {
		for _, name := range finding.Labels {
			want(name, finding.Blocks())
		}
	}
	for _, name := range w.Decision.TemporaryLabels {
		want(name, true)
	}
	for _, name := range slices.Concat(earlier, w.Decision.RemoveLabels) {
		if !text.ContainsFold(w.labels, name) {
			w.unlabels = addName(w.unlabels, name)
		}
	}
}

func addName(names []string, name string) []string {
	if text.ContainsFold(names, name) {
		return names
	}
	return append(names, name)
}

func (w *wanted) addLabels() (actions []Action) {
	for _, name := range w.labels {
		if !w.HasLabel(name) {
			actions = append(actions, Action{Kind: Label, Detail: name, Name: name})
		}
	}
	return actions
}

func (w *wanted) removeLabels() (actions []Action) {
	for _, name := range w.unlabels {
		if w.HasLabel(name) {
			actions = append(actions, Action{Kind: Unlabel, Detail: name, Name: name})
		}
	}
	return actions
}
