package compat

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func commandsStory(w *world) {
	w.sameNames("commands and flags", func(v version) []string { return w.commands(v, "") })
	w.same(0, "version")
	w.same(1, "eval absent.json")
	w.same(2, "eval --no-such-flag")
	w.same(2, "eval")
}

var (
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	flagInHelp    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S)?\S*  +(.*)$`)
	choicesInHelp = regexp.MustCompile(`: (\w+(?:, \w+)*)(?: \(default (\w+)\))?$`)
)

// commands lists a command and those below it, with their flags and the words that those take.
func (w *world) commands(v version, command string) (names []string) {
	help := w.output(v, command+" --help")
	for _, flag := range flagInHelp.FindAllStringSubmatch(help, -1) {
		name := "regate" + command + " " + flag[2]
		if flag[1] != "" {
			names = append(names, name+" is "+flag[1])
		}
		if flag[3] == "" {
			names = append(names, name)
		} else {
			names = append(names, name+" VALUE")
		}
		if choices := choicesInHelp.FindStringSubmatch(flag[4]); choices != nil {
			for word := range strings.SplitSeq(choices[1], ", ") {
				names = append(names, name+" "+word)
			}
			names = append(names, fmt.Sprintf("%s is %q by default", name, choices[2]))
		}
	}
	_, below, _ := strings.Cut(help, "Available Commands:")
	for _, sub := range commandInHelp.FindAllStringSubmatch(below, -1) {
		names = append(names, w.commands(v, command+" "+sub[1])...)
	}
	return names
}

func actionStory(w *world) {
	w.sameNames("action.yml", func(v version) (names []string) {
		var action struct {
			Inputs  map[string]struct{ Default string }
			Outputs map[string]any
		}
		source := readFile(w.t, v.root, "action.yml")
		check(w.t, yaml.Unmarshal([]byte(source), &action))
		for name, input := range action.Inputs {
			names = append(names, fmt.Sprintf("input %s, default %q, used %t", name, input.Default, strings.Contains(source, "inputs."+name+" ")))
		}
		for name := range action.Outputs {
			names = append(names, "output "+name)
		}
		return slices.Sorted(slices.Values(names))
	})
}

func schemasStory(w *world) {
	w.sameNames("the settings", func(v version) []string { return w.fields(readFile(w.t, v.root, "docs/regate.schema.json")) })
	w.sameNames("the Input", func(v version) []string { return w.fields(w.output(v, "input --schema")) })
	w.sameNames("the rules", func(v version) (names []string) {
		for line := range strings.Lines(w.output(v, "rules --format json")) {
			var rule struct{ ID, Mode string }
			check(w.t, json.Unmarshal([]byte(line), &rule))
			names = append(names, rule.ID+" "+rule.Mode)
		}
		return names
	})
}

// fields lists each field of a JSON Schema with its types, and with the values that it allows.
func (w *world) fields(document string) (names []string) {
	var root jsonschema.Schema
	check(w.t, json.Unmarshal([]byte(document), &root))
	var walk func(string, *jsonschema.Schema)
	walk = func(path string, s *jsonschema.Schema) {
		for _, kind := range append(s.Types, s.Type) {
			if kind != "" {
				names = append(names, path+" "+kind)
			}
		}
		for _, value := range s.Enum {
			names = append(names, fmt.Sprintf("%s = %v", path, value))
		}
		if s.Items != nil {
			walk(path+"[]", s.Items)
		}
		for key, property := range s.Properties {
			walk(path+"."+key, property)
		}
	}
	walk("", &root)
	return slices.Sorted(slices.Values(names))
}
