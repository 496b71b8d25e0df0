package engine

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// checkOwnRules refuses an allow that would outvote the lock, and a finding that
// is written out with a forbidden key.
func (l *lock) checkOwnRules() (err error) {
	keys := l.forbiddenKeys()
	for _, file := range l.engine.bundle.Policies {
		module := l.engine.parsed[file.Name]
		if _, isRule := ruleID(module); !isRule || !l.above[file.Name] {
			continue
		}
		for _, definition := range module.Rules {
			if ruleName(definition) == "allow" && l.allows != "" {
				return errorAt(definition.Location, "this allow would pass pull requests that the shared policy does not; remove it (%s)", l.allows)
			}
			ast.WalkTerms(definition, func(term *ast.Term) bool {
				if finding, ok := term.Value.(ast.Object); ok && err == nil && finding.Get(ast.StringTerm("message")) != nil {
					err = l.checkFinding(finding, keys)
				}
				return false
			})
		}
	}
	return err
}

func (l *lock) checkFinding(finding ast.Object, keys map[string]string) error {
	for _, key := range []string{"auto", "approve", "method"} {
		value := finding.Get(ast.StringTerm(key))
		if keys[key] == "" || value == nil {
			continue
		}
		method, _ := value.Value.(ast.String)
		otherMethod := slices.Contains(mergeMethods, string(method)) && string(method) != string(l.base.Merge.Method)
		if (key == "method" && otherMethod) || (key != "method" && value.Equal(ast.BooleanTerm(true))) {
			return errorAt(value.Location, "a rule of your own cannot use %s here; remove that key (%s)", key, keys[key])
		}
	}
	return nil
}

// forbiddenKeys returns the finding keys with which a rule could get round the lock, each with the cause.
func (l *lock) forbiddenKeys() map[string]string {
	keys := map[string]string{
		"auto": l.causeFor("merge.auto"), "approve": l.causeFor("merge.approve"), "method": l.causeFor("merge.method"),
		"labels": l.causeFor("reviews.labels"), "temporary_labels": l.causeFor("reviews.labels"),
		"remove_labels": l.rules["pr.label"], "dismiss_reviews": l.rules["reviews.changes_requested"],
	}
	if l.base.Merge.Auto != "safe" {
		delete(keys, "auto") // it changes nothing
	}
	maps.DeleteFunc(keys, func(_, cause string) bool { return cause == "" })
	return keys
}

func (l *lock) addForbiddenKeys(byRule map[string]map[string]string) {
	keys := l.forbiddenKeys()
	for _, file := range l.engine.bundle.Policies {
		module := l.engine.parsed[file.Name]
		id, isRule := ruleID(module)
		if !isRule || !l.above[file.Name] {
			continue
		}
		for key, cause := range keys {
			if byRule[id] == nil {
				byRule[id] = map[string]string{}
			}
			byRule[id][key] = errorAt(module.Package.Location, "%s cannot use %s in this way (%s)", id, key, cause).Error()
		}
	}
}

// forbiddenKeysFile tells the decision which keys to refuse, since a rule can
// compute a key. As a file of the bundle it is stored and replayed with the rest.
func forbiddenKeysFile(byRule map[string]map[string]string) File {
	document, _ := json.MarshalIndent(byRule, "", "\t") // it has only strings
	return File{Name: "regate/locks/generated.rego", Text: "package regate.locks\n\nforbidden := " + string(document) + "\n"}
}
