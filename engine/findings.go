package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// finding reads a finding over the defaults from its rule's METADATA, which
// Rego cannot read from another package.
func (e *Engine) finding(data json.RawMessage) (Finding, error) {
	var object map[string]json.RawMessage
	var id string
	_ = json.Unmarshal(data, &object) // the last Unmarshal reports the same errors
	_ = json.Unmarshal(object["rule"], &id)
	rule := e.rules[id]
	finding := Finding{Remedy: rule.Remedy, Pending: rule.pending, Quiet: rule.quiet}
	var err error
	if e.bundle.StrictFindings {
		err = findingKeys().check(object)
	}
	// encoding/json ignores letter case, and would read keys that the decision has not looked at.
	maps.DeleteFunc(object, func(key string, value json.RawMessage) bool {
		if e.bundle.StrictFindings {
			return !findingKeys().reads(key, value) && !slices.Contains(decisionKeys, key)
		}
		return !slices.Contains(firstKeys, strings.ToLower(key))
	})
	if err == nil {
		data, _ = json.Marshal(object) // it has just been read from JSON
		err = json.Unmarshal(data, &finding)
	}
	if err != nil {
		return Finding{}, unreadableFinding(rule, id, err)
	}
	if finding.Effect != EffectHold {
		finding.Pending, finding.Approve, finding.Until = false, false, time.Time{}
	}
	if finding.Effect == EffectAllow || finding.Waiver != nil {
		finding.Remedy = ""
	}
	finding.Auto = finding.Auto && finding.Effect == EffectAllow
	return finding, nil
}

// unreadableFinding must keep its wording, which replay compares with the
// message of a recorded pr.broken_policy.
func unreadableFinding(rule Rule, id string, err error) error {
	problem := err.Error()
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		problem = fmt.Sprintf("its %s is a %s, not a %s", mismatch.Field, mismatch.Value, mismatch.Type)
	}
	return fmt.Errorf("%s:%d: %s made a finding that cannot be read: %s", rule.File, rule.Line, id, problem)
}
