package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// describesRule is true of the package's METADATA, and of that above an effect,
// where people also put it.
func describesRule(note *ast.Annotations) bool {
	path := note.GetTargetPath()
	return note.Scope == "package" || (len(path) == 6 && slices.Contains(effects, strings.Trim(path[5].String(), `"`)))
}

// checkMetadata refuses the slips in METADATA that would silently change what a
// rule does, and warns of defaults that have no effect where they stand.
func (e *Engine) checkMetadata() (warnings []string, err error) {
	for _, file := range e.bundle.Policies {
		module := e.parsed[file.Name]
		_, isRule := ruleID(module)
		for _, note := range module.Annotations {
			ignored := keysBesideCustom(module, note)
			for _, key := range slices.Sorted(maps.Keys(note.Custom)) {
				if !isRule || !describesRule(note) || !slices.Contains(metadataKeys, key) {
					ignored = append(ignored, key)
				}
			}
			if isRule && describesRule(note) {
				if err := checkCustom(note.Custom); err != nil {
					return nil, errorAt(note.Location, "in METADATA, %v", err)
				}
			}
			for _, key := range ignored {
				switch {
				case isNearMiss(key, "waivable"):
					return nil, errorAt(note.Location, "%s does nothing here; write waivable under custom, in the METADATA above a rule's package", key)
				case findingKeys()[strings.ToLower(key)] != nil:
					warnings = append(warnings, errorAt(note.Location, "regate ignores %s here; it reads only %s, under custom in a rule's METADATA",
						key, strings.Join(metadataKeys, ", ")).Error())
				}
			}
		}
	}
	return warnings, nil
}

func checkCustom(custom map[string]any) error {
	keys, present := findingKeys().only(metadataKeys), slices.Sorted(maps.Keys(custom))
	for _, key := range present {
		if err := keys.checkKey(key, present); err != nil {
			return err
		}
		if keys[key] == nil {
			continue
		}
		value, _ := json.Marshal(custom[key]) // what JSON cannot hold fits no key
		if err := keys.checkValue(key, value); err != nil {
			return err
		}
	}
	return nil
}

// keysBesideCustom lists the keys at the top of a METADATA block. OPA drops those that it does not know.
func keysBesideCustom(module *ast.Module, note *ast.Annotations) (keys []string) {
	row, indent := note.Location.Row+1, -1
	for _, comment := range module.Comments {
		if comment.Location.Row != row {
			continue
		}
		row++
		line := strings.TrimLeft(string(comment.Text), " ")
		if key, _, ok := strings.Cut(line, ":"); ok {
			if indent < 0 {
				indent = len(comment.Text) - len(line)
			}
			if len(comment.Text)-len(line) == indent {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// unwaivableFile tells the decision which rules' METADATA says waivable: false,
// since Rego cannot read that from another package. As a file of the bundle it
// is stored, replayed and exported with the rest. It reports false if none does.
func unwaivableFile(policies []File) (File, bool) {
	var lines string
	for _, file := range policies {
		if !strings.Contains(file.Text, "METADATA") || !strings.Contains(file.Text, "waivable") {
			continue
		}
		module, err := parseFile(file)
		if err != nil {
			continue // build reports it
		}
		id, isRule := ruleID(module)
		if isRule && slices.ContainsFunc(module.Annotations, func(note *ast.Annotations) bool {
			return describesRule(note) && note.Custom["waivable"] == false
		}) {
			lines += fmt.Sprintf("\nunwaivable contains %s\n", ast.String(id))
		}
	}
	return File{Name: "regate/metadata/generated.rego", Text: "package regate.metadata\n" + lines}, lines != ""
}
