package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain TARGET [RULE]",
		Short:   "Show why each rule fired or did not",
		Long:    "Show, with file and line, how far each rule got. RULE is an id or a group.\n\n" + targetHelp + "\nThe exit code is the verdict's, as for eval.",
		Example: "  regate explain pr.json deps.safe",
		Args:    arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			subject, err := a.opener(cmd.Context()).open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			decision, explanations, err := subject.Engine.Explain(cmd.Context(), subject.Input)
			if err == nil && len(args) > 1 {
				explanations, err = explanationsOf(explanations, args[1])
			}
			if err != nil {
				return err
			}
			a.raiseExitCode(decision.Verdict)
			if a.format == "json" {
				return report.JSONLine(a.stdout, map[string]any{"decision": decision, "rules": explanations})
			}
			a.printText(func(t report.Text) { t.Explanations(decision, subject.Input.PR.Title, explanations) })
			return nil
		},
	}
	cmd.ValidArgsFunction = a.completeRule
	a.policyFlags(cmd)
	a.orgPolicyFlag(cmd)
	a.reportFlag(cmd)
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}

// completeRule offers files for the target, and then the rules' ids.
func (a *app) completeRule(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if len(args) != 1 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	if policy, err := a.localEngine(cmd.Context()); err == nil {
		for _, rule := range policy.Rules() {
			ids = append(ids, rule.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// explanationsOf keeps those of one rule or group.
func explanationsOf(all []engine.Explanation, rule string) (chosen []engine.Explanation, err error) {
	var ids []string
	for _, explanation := range all {
		ids = append(ids, explanation.Rule.ID)
		if strings.HasPrefix(explanation.Rule.ID+".", rule+".") {
			chosen = append(chosen, explanation)
		}
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	if near := text.Closest(rule, ids); near != "" {
		return nil, usageError{fmt.Errorf("there is no rule %q; did you mean %q?", rule, near)} //nolint:staticcheck // it is a question
	}
	return nil, usageError{fmt.Errorf("there is no rule %q; `regate rules` lists them", rule)}
}
