package rendered

import (
	"slices"
	"strconv"
	"strings"
)

// step is a key, or a list item with or without a name.
type step struct {
	text string
	item bool
}

// dyffSteps splits a path. The dot style marks neither a list item's name nor a
// dot within a key, so Kubernetes' own lists and maps are known by name.
func dyffSteps(path string) (steps []step) {
	if hasPrefix(path, "(") || path == "/" {
		return nil
	}
	separator := "."
	if rest, ok := strings.CutPrefix(path, "/"); ok {
		path, separator = rest, "/"
	}
	previous := ""
	for more := true; more && len(steps) <= maxDepth; {
		var part string
		if slices.Contains([]string{"labels", "annotations", "matchLabels", "nodeSelector", "data", "stringData"}, previous) {
			return append(steps, step{text: path})
		}
		part, path, more = strings.Cut(path, separator)
		_, name, isNamed := strings.Cut(part, "=")
		_, err := strconv.Atoi(part)
		switch {
		case err == nil || isNamed && separator == "/":
			steps, previous = append(steps, step{name, true}), ""
		case more && slices.Contains([]string{"containers", "initContainers", "ephemeralContainers", "env", "ports", "volumes", "volumeMounts", "subjects", "webhooks"}, previous):
			steps, previous = append(steps, step{part, true}), ""
		default:
			steps, previous = append(steps, step{text: part}), part
		}
	}
	return steps
}

// nest puts a value at its path in a manifest of which nothing else is in view.
func nest(steps []step, n *node, edge int) []tree {
	for _, s := range slices.Backward(steps) {
		if !s.item {
			n.key = s.text
			n = &node{shape: mapping, children: []*node{n}, open: edge}
			continue
		}
		if s.text != "" && n.shape == mapping && n.get("name") == nil {
			n.children = append(n.children, &node{key: "name", text: s.text, value: s.text})
		}
		n = &node{shape: list, children: []*node{n}, open: edge}
	}
	return []tree{{node: n, rooted: n.shape == mapping}}
}
