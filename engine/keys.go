package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/regate-dev/regate/internal/text"
)

// keyTypes maps each key that an object may have to the type of its value.
type keyTypes map[string]reflect.Type

// findingKeys are the keys of a finding. To add one, add its field to [Finding].
var findingKeys = sync.OnceValue(func() keyTypes {
	keys := keyTypes{"waivable": reflect.TypeFor[bool]()} // only Rego reads it
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Finding]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains(decisionKeys, name) {
			keys[name] = field.Type
		}
	}
	return keys
})

var (
	// decisionKeys are set by the decision, whatever a rule says.
	decisionKeys = []string{"rule", "effect", "waiver", "obstacle"}
	// metadataKeys are those for which METADATA's custom gives a default.
	metadataKeys = []string{"remedy", "pending", "quiet", "waivable"}
	// anyCaseKeys work in any letter case, since only encoding/json reads them.
	anyCaseKeys = []string{"remedy", "file", "line", "url", "pending", "quiet", "until", "blocker", "reopen"}
	// firstKeys are those of the first release, and all that a bundle without StrictFindings knows. Only
	// their near misses are refused: a rule that loaded then may have one of a later key, such as reviewer.
	firstKeys = slices.Concat(decisionKeys, anyCaseKeys, []string{"message", "labels", "auto", "priority", "alone", "approve", "waivable"})
	// ownWords are near misses that a rule is more likely to mean.
	ownWords = []string{"files", "urls", "blockers", "approver", "approved"}
)

func (k keyTypes) only(names []string) keyTypes {
	subset := keyTypes{}
	for _, name := range names {
		subset[name] = k[name]
	}
	return subset
}

// spelling returns the known key that a key stands for, or "" if it is unknown.
func (k keyTypes) spelling(key string) string {
	if lower := strings.ToLower(key); slices.Contains(anyCaseKeys, lower) {
		key = lower
	}
	if k[key] == nil {
		return ""
	}
	return key
}

// reads reports whether regate reads a key with this value, given as JSON. A comment that is no text is the rule's own.
func (k keyTypes) reads(key string, value []byte) bool {
	return k.spelling(key) != "" && (key != "comment" || json.Unmarshal(value, new(string)) == nil)
}

// checkKey refuses a near miss of a known key, unless the object has that key too.
func (k keyTypes) checkKey(key string, present []string) error {
	if k.spelling(key) != "" || slices.Contains(decisionKeys, key) || slices.Contains(ownWords, key) {
		return nil
	}
	near := slices.DeleteFunc(slices.Sorted(maps.Keys(k)), func(known string) bool {
		return !isNearMiss(key, known) || !slices.Contains(firstKeys, known) || slices.Contains(present, known)
	})
	if len(near) == 0 {
		return nil
	}
	if closest := text.Closest(key, near); closest != "" {
		near[0] = closest
	}
	return fmt.Errorf("the key %q does nothing; did you mean %q?", text.Shorten(key, 60), near[0]) //nolint:staticcheck // it is a question
}

// isNearMiss is stricter than [text.Closest], because a rule may have keys of its
// own: link is no slip for line, nor author for auto.
func isNearMiss(key, known string) bool {
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	key, known = fold.Replace(strings.ToLower(key)), fold.Replace(known)
	if len(key) > len(known)+2 {
		return false
	}
	distance := levenshtein.ComputeDistance(key, known)
	swapped := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(key))), slices.Sorted(slices.Values([]byte(known))))
	switch {
	case distance == 0, swapped:
		return true
	case len(known) <= 4:
		return distance == 1 && len(key) != len(known)
	case len(known) <= 7:
		return distance == 1
	}
	return distance <= 2
}

// checkValue refuses a value, given as JSON, that does not fit a known key.
func (k keyTypes) checkValue(key string, value []byte) error {
	if !k.reads(key, value) {
		return nil
	}
	want := k[k.spelling(key)]
	if choices, ok := keyChoices[key]; ok && !amongChoices(value, choices) {
		return fmt.Errorf("%s is %s; use only %s", key, text.Shorten(string(value), 60), strings.Join(choices, ", "))
	}
	// A null leaves a key unset, but Rego takes it for true.
	if json.Unmarshal(value, reflect.New(want).Interface()) == nil && (want.Kind() != reflect.Bool || string(value) != "null") {
		return nil
	}
	return fmt.Errorf("%s is %s; make it %s", key, text.Shorten(string(value), 60), describeType(want))
}

// keyChoices are the words that a key's text, or each text of its list, may be.
var keyChoices = map[string][]string{"method": {"squash", "merge", "rebase"}, "dismiss_reviews": {"approved", "changes_requested"}}

func amongChoices(value []byte, choices []string) bool {
	words := make([]string, 1)
	if json.Unmarshal(value, &words[0]) != nil && json.Unmarshal(value, &words) != nil {
		return false
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(choices, word) })
}

// check is checkKey and checkValue for each key of an object.
func (k keyTypes) check(object map[string]json.RawMessage) error {
	present := slices.Sorted(maps.Keys(object))
	for _, key := range present {
		if err := k.checkKey(key, present); err != nil {
			return err
		}
		if err := k.checkValue(key, object[key]); err != nil {
			return err
		}
	}
	return nil
}

func describeType(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return `a time such as "2026-03-10T12:00:00Z"`
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case t.Kind() == reflect.Int:
		return "a whole number"
	case t.Kind() == reflect.Slice:
		return "a list of strings"
	}
	return "a string"
}
