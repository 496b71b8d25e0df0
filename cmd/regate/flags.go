package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/regate-dev/regate/internal/policy"
)

func (a *app) policyFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.paths.Config, "config", "", "the settings `FILE` (default .github/regate.yml)")
	cmd.Flags().StringArrayVar(&a.paths.Policies, "policy", nil, "a `DIR` of Rego rules; repeatable (default .github/regate)")
	_ = cmd.MarkFlagFilename("config", "yml", "yaml")
	_ = cmd.MarkFlagDirname("policy")
}

// orgPolicyFlag is for a command that only judges. One that acts does so beside no server.
func (a *app) orgPolicyFlag(cmd *cobra.Command) {
	cmd.Flags().Func("org-policy", "judge as a server does that has this `POLICY` for the organisation", func(name string) (err error) {
		a.orgPolicy, err = policy.ParseOrganization(name)
		return err
	})
}

func (a *app) reportFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.reports, "report", nil, "a report `FILE` or glob that describes the head; repeatable")
}

// formatFlag offers the formats, of which the first is the default.
func (a *app) formatFlag(cmd *cobra.Command, formats ...string) {
	choiceFlag(cmd, &a.format, "format", "the output", formats...)
}

// choiceFlag adds a flag that takes one of some words, the first by default.
func choiceFlag(cmd *cobra.Command, into *string, name, what string, words ...string) {
	addChoice(cmd, cmd.Flags(), into, name, what, words)
}

func addChoice(cmd *cobra.Command, flags *pflag.FlagSet, into *string, name, what string, words []string) {
	flags.Var(&choice{into: into, word: words[0], words: words}, name, what+": "+strings.Join(words, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// choice is a flag's value. Commands share into, so word has the default until readEnvironment copies it there.
type choice struct {
	into  *string
	word  string
	words []string
}

func (c *choice) String() string { return c.word }
func (*choice) Type() string     { return "WORD" }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	c.word, *c.into = word, word
	return nil
}

// readEnvironment gives each flag that was not set the value of REGATE_NAME. A
// repeatable flag takes one value a line, or a list like PATH.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	env := viper.New()
	env.SetEnvPrefix("regate")
	env.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	env.AutomaticEnv()
	flags.VisitAll(func(flag *pflag.Flag) {
		if c, ok := flag.Value.(*choice); ok {
			*c.into = c.word
		}
		if flag.Changed || flag.Name == "help" || flag.Name == "version" || !env.IsSet(flag.Name) {
			return
		}
		values := []string{env.GetString(flag.Name)}
		if _, repeatable := flag.Value.(pflag.SliceValue); repeatable {
			values = strings.FieldsFunc(values[0], func(r rune) bool { return r == '\n' || r == os.PathListSeparator })
		}
		for _, value := range values {
			if problem := flags.Set(flag.Name, strings.TrimSpace(value)); problem != nil {
				err = fmt.Errorf("REGATE_%s: %w", strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")), problem)
			}
		}
	})
	return err
}

// arguments accepts from least to most arguments, or any more if most is -1,
// and otherwise shows how the command is used.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("wrong number of arguments; use: %s", cmd.UseLine())
		}
		return nil
	}
}
