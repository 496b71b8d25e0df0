//go:build !noserver

package pages

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/server/signin"
)

type rulePage struct {
	Rule   engine.Rule
	Record audit.Record
	Lines  []string
	// Builtin is set for a rule that comes with regate, and Hidden for a shared one from a repository that the viewer cannot see.
	Builtin, Hidden bool
}

// rule shows a rule's Rego as it was at a recorded decision.
func (h *Handler) rule(v *visit) error {
	record, err := h.record(v)
	if err != nil {
		return err
	}
	policy, err := h.storedPolicy(v, record)
	if err != nil {
		return err
	}
	bundle := policy.Bundle()
	rule, found := findRule(policy, v.r.PathValue("rule"))
	if !found {
		return problem{http.StatusNotFound, "That rule has no Rego of its own",
			"The policy of that decision has no such rule. regate itself reports a few findings, such as a rule that failed."}
	}
	visible, err := v.canSeePolicyFile(rule.File)
	if err != nil {
		return err
	}
	page := rulePage{Rule: engine.Rule{ID: rule.ID, Mode: rule.Mode}, Record: record, Hidden: !visible}
	for i, file := range slices.Concat(bundle.Builtin, bundle.Policies) {
		if visible && file.Name == rule.File {
			page.Rule, page.Builtin = rule, i < len(bundle.Builtin)
			page.Lines = strings.Split(strings.TrimRight(strings.ReplaceAll(file.Text, "\r\n", "\n"), "\n"), "\n")
		}
	}
	return v.render(http.StatusOK, "rule", rule.ID, page)
}

// findRule also finds the built-in file that reports a finding which is no rule's, such as an obstacle to merging.
func findRule(policy *engine.Engine, id string) (engine.Rule, bool) {
	for _, rule := range policy.Rules() {
		if rule.ID == id {
			return rule, true
		}
	}
	for _, file := range policy.Bundle().Builtin {
		if strings.Contains(id, ".") && strings.Contains(file.Text, strconv.Quote(id)) {
			return engine.Rule{ID: id, Mode: "enforce", File: file.Name}, true
		}
	}
	return engine.Rule{}, false
}

// canSeePolicyFile is false for a shared policy's file, named OWNER/REPO@REF:PATH, from a repository that the viewer cannot see.
func (v *visit) canSeePolicyFile(name string) (bool, error) {
	repository, rest, _ := strings.Cut(name, "@")
	if strings.Count(repository, "/") != 1 || !strings.Contains(rest, ":") {
		return true, nil
	}
	access, err := v.Viewer.Access(v.ctx(), repository)
	return access != signin.None, err
}

func (h *Handler) storedPolicy(v *visit, record audit.Record) (*engine.Engine, error) {
	if policy, ok := h.policies.Get(record.Policy); ok {
		return policy, nil
	}
	bundle, err := h.Records.Bundle(v.ctx(), record)
	if err != nil {
		return nil, err
	}
	policy, err := engine.Restore(bundle)
	if err == nil {
		h.policies.Add(record.Policy, policy)
	}
	return policy, err
}
