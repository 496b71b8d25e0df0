package setup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/titanous/json5"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// renovateFiles are in the order in which Renovate looks for them.
var renovateFiles = []string{
	"renovate.json", "renovate.json5", ".github/renovate.json", ".github/renovate.json5",
	".renovaterc", ".renovaterc.json", ".renovaterc.json5",
}

// renovateTypes maps Renovate's types of update to regate's.
var renovateTypes = map[string]string{
	"major": "major", "minor": "minor", "patch": "patch", "digest": "digest", "pin": "pin", "pinDigest": "pin",
	"lockFileMaintenance": "lockfile", "replacement": "replacement", "rollback": "downgrade",
}

// renovateWarnings says where Renovate's file turns automerge off for updates that the settings let merge.
func renovateWarnings(root string, settings *config.Settings) (warnings []string) {
	names := existing(root, renovateFiles...)
	if len(names) == 0 || settings.Deps.FollowBot || settings.Merge.Auto == "off" {
		return nil
	}
	var file map[string]any
	data, err := os.ReadFile(filepath.Join(root, names[0]))
	if err == nil {
		err = json5.Unmarshal(append(text.Decode(data), '\n'), &file)
	}
	if err != nil {
		return []string{fmt.Sprintf("%s cannot be read as JSON5 (%v). If it turns automerge off for anything, set deps.follow_bot: true.", names[0], err)}
	}
	for _, off := range automergeOff(file, config.Strings(settings.Deps.AutoMerge), nil) {
		warnings = append(warnings, fmt.Sprintf("%s turns automerge off for %s, which regate would merge.", names[0], off))
	}
	if len(warnings) > 0 {
		warnings = append(warnings, "To leave those to a person, set deps.follow_bot: true, or list them under deps.packages.")
	}
	return warnings
}

// automergeOff describes each part of a Renovate configuration that turns
// automerge off for any of the types. scope says what the part applies to.
func automergeOff(part map[string]any, types, scope []string) (found []string) {
	for _, key := range slices.Sorted(maps.Keys(part)) {
		switch values := stringList(part[key]); {
		case key == "matchUpdateTypes":
			types = onlyTypes(types, values...)
		case strings.HasPrefix(key, "match") && len(values) > 0:
			scope = append(slices.Clip(scope), strings.Join(values, ", "))
		}
	}
	if len(types) == 0 || part["enabled"] == false {
		return nil
	}
	if part["automerge"] == false || slices.Contains(stringList(part["extends"]), ":automergeDisabled") {
		what := strings.Join(types, " and ") + " updates"
		if len(scope) > 0 {
			what += " (" + strings.Join(scope, "; ") + ")"
		}
		found = append(found, what)
	}
	for _, key := range slices.Sorted(maps.Keys(part)) {
		if inner, ok := part[key].(map[string]any); ok && renovateTypes[key] != "" {
			found = append(found, automergeOff(inner, onlyTypes(types, key), scope)...)
		} else if ok {
			found = append(found, automergeOff(inner, types, append(slices.Clip(scope), key))...)
		}
	}
	rules, _ := part["packageRules"].([]any)
	for _, rule := range rules {
		inner, _ := rule.(map[string]any)
		found = append(found, automergeOff(inner, types, scope)...)
	}
	return found
}

// onlyTypes returns those of regate's types that Renovate's names stand for.
func onlyTypes(types []string, names ...string) []string {
	return subset.Where(types, func(kind string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return renovateTypes[name] == kind })
	})
}

// stringList reads a list of strings. Renovate also takes one string for that.
func stringList(value any) (list []string) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	for _, item := range items {
		if word, ok := item.(string); ok {
			list = append(list, word)
		}
	}
	return list
}
