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

	"github.com/regate-dev/regate/internal/lazy"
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
	// anyCaseKeys work in any letter case, as they did in the first release.
	anyCaseKeys = []string{"remedy", "file", "line", "url", "pending", "quiet", "until", "blocker", "reopen", "labels", "approve"}
	// firstKeys are those of the first release, and all that a bundle without StrictFindings knows. Only their
	// near misses and wrong values are refused: a rule that loaded then may use a later key for its own ends.
	firstKeys = slices.Concat(decisionKeys, anyCaseKeys, []string{"message", "auto", "priority", "alone", "waivable"})
	// ownWords are near misses that a rule is more likely to mean.
	ownWords = []string{"files", "lines", "urls", "messages", "blockers", "blocked", "approver", "approved", "purl", "curl", "clone", "util"}

	mergeMethods = []string{"squash", "merge", "rebase"}
	// keyChoices are the words that a key's text, or each text of its list, may be.
	keyChoices = map[string][]string{"method": mergeMethods, "dismiss_reviews": {"approved", "changes_requested"}}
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

// reads reports whether regate reads a key with this value, given as JSON. It
// agrees with policies/regate/keys.rego on which values cannot mean an action.
func (k keyTypes) reads(key string, value []byte) bool {
	known := k.spelling(key)
	return known != "" && (slices.Contains(firstKeys, known) || k.fits(known, value))
}

// fits reports whether a value, given as JSON, is of a known key's type and among its choices.
func (k keyTypes) fits(key string, value []byte) bool {
	decoded := reflect.New(k[key])
	// A null leaves a key unset, but Rego takes it for true.
	if json.Unmarshal(value, decoded.Interface()) != nil || (k[key].Kind() == reflect.Bool && string(value) == "null") {
		return false
	}
	isNoChoice := func(word string) bool { return keyChoices[key] != nil && !slices.Contains(keyChoices[key], word) }
	switch words := decoded.Elem().Interface().(type) {
	case string:
		return !isNoChoice(words)
	case []string:
		return !slices.ContainsFunc(words, isNoChoice)
	}
	return true
}

// checkKey refuses a near miss of a known key, unless the object has that key too.
func (k keyTypes) checkKey(key string, present []string) error {
	// Another letter case did no harm in the first release, but for leaving a hold waivable.
	lower := strings.ToLower(key)
	if k[key] != nil || (k[lower] != nil && lower != "waivable") || slices.Contains(decisionKeys, key) || slices.Contains(ownWords, lower) {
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

// checkValue refuses a value, given as JSON, that does not fit a key of the first
// release, and a slip for a merge method, which would merge by another.
func (k keyTypes) checkValue(key string, value []byte) error {
	known := k.spelling(key)
	if known == "" || k.fits(known, value) {
		return nil
	}
	if slices.Contains(firstKeys, known) || (known == "method" && slices.ContainsFunc(textsOf(value), meansMergeMethod)) {
		return fmt.Errorf("%s is %s; make it %s", key, text.Shorten(string(value), 60), k.describe(known))
	}
	return nil
}

// textsOf reads a text or a list of texts from JSON.
func textsOf(value []byte) []string {
	texts := make([]string, 1)
	if json.Unmarshal(value, &texts[0]) != nil && json.Unmarshal(value, &texts) != nil {
		return nil
	}
	return texts
}

var mergeWords = lazy.New(`\b(?:squash|merg|rebas)|fast.?forward|\bff\b|^commit$`)

// meansMergeMethod tells sqash and fast-forward from a rule's own method, such as GET.
func meansMergeMethod(word string) bool {
	word = strings.ToLower(word)
	return mergeWords.Match(word) || slices.ContainsFunc(mergeMethods, func(method string) bool {
		distance := levenshtein.ComputeDistance(word, method)
		return distance == 1 || (distance == 2 && len(word) <= len(method) && word[0] == method[0])
	})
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

// describe says what a known key takes.
func (k keyTypes) describe(key string) string {
	switch t := k[key]; {
	case t == reflect.TypeFor[time.Time]():
		return `a time such as "2026-03-10T12:00:00Z"`
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case t.Kind() == reflect.Int:
		return "a whole number"
	case t.Kind() == reflect.Slice && keyChoices[key] != nil:
		return "a list of " + strings.Join(keyChoices[key], " or ")
	case t.Kind() == reflect.Slice:
		return "a list of strings"
	case keyChoices[key] != nil:
		return "one of " + strings.Join(keyChoices[key], ", ")
	}
	return "a string"
}
