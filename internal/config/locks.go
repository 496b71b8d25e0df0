package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/schema"
)

// tightening is the way in which a locked setting may still change.
type tightening struct {
	// allows takes the locked value and the new one, as JSON decodes them.
	allows func(locked, value any) bool
	advice string
}

var (
	higher = tightening{func(locked, value any) bool { return value.(float64) > locked.(float64) }, "you can only raise it"}
	longer = tightening{func(locked, value any) bool {
		return new(Duration(value.(string))).Value() >= new(Duration(locked.(string))).Value()
	}, "you can only lengthen it"}
	turnOn  = tightening{func(_, value any) bool { return value == true }, "you cannot turn it off"}
	turnOff = tightening{func(_, value any) bool { return value == false }, "you cannot turn it on"}
	more    = tightening{subset, "your list replaces that one, so repeat its entries and add yours"}
	fewer   = tightening{func(locked, value any) bool { return subset(value, locked) }, "you can only leave entries out"}
	// lowerThreshold is for a number at which 0 means off.
	lowerThreshold = tightening{func(locked, value any) bool {
		return value != 0.0 && (locked == 0.0 || value.(float64) < locked.(float64))
	}, "you can only lower it, and not to 0"}
	// narrower is for a list that allows anything while it is empty.
	narrower = tightening{func(locked, value any) bool {
		return isEmpty(locked) || !isEmpty(value) && subset(value, locked)
	}, "you can only leave entries out, and not all of them"}
	// allOrNone is for a list whose entries are needed together, and which is off while it is empty.
	allOrNone = tightening{func(locked, value any) bool {
		return isEmpty(value) || !isEmpty(locked) && subset(locked, value)
	}, "you can only empty it, or add to a list that has entries"}
	// stricterExceptions is for deps.packages, where the last match wins.
	stricterExceptions = tightening{func(locked, value any) bool {
		kept, all := locked.([]any), value.([]any)
		return len(all) >= len(kept) && reflect.DeepEqual(kept, all[:len(kept)]) &&
			!slices.ContainsFunc(all[len(kept):], func(entry any) bool { return !isEmpty(entry.(map[string]any)["auto_merge"]) })
	}, "repeat its entries, and add only such as have auto_merge: []"}
)

// towards allows a step to a later word.
func towards(words ...string) tightening {
	return tightening{func(locked, value any) bool {
		return slices.Index(words, value.(string)) > slices.Index(words, locked.(string))
	}, "you can only move it towards " + words[len(words)-1]}
}

// tightenings lists the settings that have a stricter direction. Any other cannot change once it is locked.
var tightenings = map[string]tightening{
	"deps.bots": fewer, "deps.auto_merge": fewer, "deps.require_signed": turnOn, "deps.packages": stricterExceptions,
	"deps.min_age": longer, "deps.licenses": turnOn, "deps.follow_bot": turnOn, "deps.feature_releases": more,
	"checks.required": more, "checks.ignore": fewer, "checks.not_ci": more, "checks.settle": longer,
	"reviews.required": higher, "reviews.labels": allOrNone, "reviews.threads": turnOn, "reviews.rules": more, "reviews.bots": fewer,
	"reviews.agents.required": higher, "reviews.agents.except": fewer, "reviews.keep_on_same_diff": turnOff, "reviews.dismiss_stale": turnOn,
	"reports.required": more, "reports.artifacts": more, "reports.annotations": more,
	"lint.scope": towards("changed_lines", "changed_files", "all"), "lint.severity": towards("error", "warning", "note"),
	"lint.security_severity": lowerThreshold, "lint.ignore_rules": fewer, "lint.ignore_paths": fewer,
	"upstream.blocked": more, "stop.labels": more, "stop.titles": more, "protected_paths": more, "release_notes": turnOn,
	"merge.auto": towards("approved", "safe", "off"), "merge.approve": turnOff, "merge.windows": narrower, "merge.freezes": more,
	"queue.enabled": turnOn, "queue.head_only": fewer,
	"rules.disable": fewer, "rules.warn": fewer,
	"waivers.by": narrower, "waivers.never": more, "waivers.own": turnOff,
}

func isEmpty(list any) bool {
	entries, _ := list.([]any)
	return len(entries) == 0
}

func subset(part, whole any) bool {
	asJSON := func(entry any) string {
		data, _ := json.Marshal(entry) // it was read from JSON
		return string(data)
	}
	present := map[string]bool{}
	for _, entry := range whole.([]any) {
		present[asJSON(entry)] = true
	}
	return !slices.ContainsFunc(part.([]any), func(entry any) bool { return !present[asJSON(entry)] })
}

// Within reports whether a path such as reviews.agents.required is the other, or below it. Every path is within "".
func Within(path, other string) bool {
	return other == "" || path == other || strings.HasPrefix(path, other+".")
}

// Lockable returns the paths of the settings that can be locked, sections included.
func (s *Settings) Lockable() (paths []string) {
	for path := range s.leaves() {
		for ; path != ""; path = parent(path) {
			paths = append(paths, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(paths, "custom"))))
}

func parent(path string) string {
	return path[:max(strings.LastIndex(path, "."), 0)]
}

// leaves returns each value that is no section, by its path.
func (s *Settings) leaves() map[string]any {
	var document map[string]any
	data, _ := json.Marshal(s) // Apply refuses what JSON cannot hold
	_ = json.Unmarshal(data, &document)
	for _, key := range []string{"version", "extends", "locked", "repositories"} {
		delete(document, key)
	}
	leaves := map[string]any{}
	var add func(path string, value any)
	add = func(path string, value any) {
		section, ok := value.(map[string]any)
		if !ok || len(section) == 0 && path != "custom" {
			leaves[path] = value
		}
		for key, inner := range section {
			// A key of custom may have a dot, and must not pass for two keys.
			add(schema.Join(path, EscapeKey(key)), inner)
		}
	}
	add("", document)
	return leaves
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, ".", `\x2e`)

// EscapeKey returns a key as a step of a path.
func EscapeKey(key string) string {
	return keyEscaper.Replace(key)
}

// Loosened is a setting that is less strict than its locked value, or merely different.
type Loosened struct {
	Path, Place string
	// Locked is the locked value as JSON, and Advice says what change is allowed.
	Locked, Advice string
}

// LoosenedFrom lists by path the settings that a lock on them would refuse.
func (s *Settings) LoosenedFrom(base *Settings) (found []Loosened) {
	before, after := base.leaves(), s.leaves()
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		locked, wasSet := before[path]
		value, isSet := after[path]
		way, known := tightenings[path]
		if wasSet == isSet && reflect.DeepEqual(locked, value) || known && way.allows(locked, value) {
			continue
		}
		change := Loosened{Path: path, Locked: "unset", Advice: "remove it here"}
		if known {
			change.Advice = way.advice
		}
		if data, _ := json.Marshal(locked); wasSet {
			change.Locked = string(data)
		}
		for at := path; change.Place == "" && at != ""; at = parent(at) {
			change.Place = s.Place(at)
		}
		found = append(found, change)
	}
	return found
}

// LocksOf returns the entries of locked that the last file applied has itself, given its name.
func (s *Settings) LocksOf(file string) []string {
	n := 0
	for n < len(s.Locked) && strings.HasPrefix(s.LockPlace(n), file+":") {
		n++
	}
	return s.Locked[:n]
}

// LockPlace returns the file and line of an entry of locked.
func (s *Settings) LockPlace(index int) string {
	return s.Place(fmt.Sprintf("locked[%d]", index))
}

// keepLocks adds the entries of earlier files to locked, which a later file cannot undo.
func (s *Settings) keepLocks(earlier []string) {
	own := map[string]bool{}
	for _, entry := range s.Locked {
		own[entry] = true
	}
	for _, entry := range earlier {
		if !own[entry] {
			s.Locked, own[entry] = append(s.Locked, entry), true
		}
	}
}
