package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules in force",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			policy, err := a.localEngine(cmd.Context())
			if err != nil {
				return err
			}
			rules := slices.DeleteFunc(policy.Rules(), func(rule engine.Rule) bool { return rule.Mode == "off" })
			return printTable(a, report.RuleRows(rules), rules)
		},
	}
	a.policyFlags(cmd)
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}
