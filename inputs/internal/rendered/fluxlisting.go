package rendered

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
)

// isFluxListing recognises the start of flux-local's -o json and -o yaml.
func isFluxListing(content string) bool {
	start := strings.TrimSpace(content[:min(len(content), 2048)])
	if hasPrefix(start, "[") {
		return hasPrefix(strings.TrimSpace(start[1:]), "{") && strings.Contains(start, `"diffs":`) && strings.Contains(start, `"namespace":`)
	}
	return hasPrefix(strings.TrimLeft(start, "-\r\n "), "kustomization_path:", "cluster_path:", "kind:", "path:") && strings.Contains(start, "\n  diffs:")
}

// fluxListing reads -o json and -o yaml, which wrap the unified diffs.
func (r *reader) fluxListing(content string) {
	r.setFormat(formatFlux)
	var diffs []string
	if content = strings.TrimSpace(content); hasPrefix(content, "[") {
		var parents []struct{ Diffs []struct{ Diff string } }
		if err := json.Unmarshal([]byte(content), &parents); err != nil {
			r.fail("its JSON cannot be read: %v", err)
		}
		for _, parent := range parents {
			for _, d := range parent.Diffs {
				diffs = append(diffs, d.Diff)
			}
		}
	} else if parents := decode(content); parents != nil && parents.Kind == yaml.SequenceNode {
		for _, parent := range r.convert(parents, 0).children {
			listed := parent.get("diffs")
			if listed == nil {
				r.fail("one of its diffs cannot be read")
				continue
			}
			for _, d := range listed.children {
				diffs = append(diffs, d.str("diff"))
			}
		}
	}
	if len(diffs) == 0 {
		r.fail("its list of diffs cannot be read")
	}
	for _, diff := range diffs {
		count := len(r.Resources)
		r.flux(strings.Split(diff, "\n"))
		if len(r.Resources) == count {
			r.fail("one of its diffs cannot be read")
		}
	}
}
