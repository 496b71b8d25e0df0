package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/pull"
)

// filters adds flags that each take one value, and remembers them as given.
type filters struct {
	cmd   *cobra.Command
	given []string
}

func newFilters(cmd *cobra.Command) *filters { return &filters{cmd: cmd} }

func (f *filters) flag(name, usage string, set func(string) error) {
	f.cmd.Flags().Func(name, usage, func(s string) error {
		if slices.Contains(f.given, "--"+name) {
			return errors.New("a filter takes one value")
		}
		f.given = append(f.given, "--"+name, s)
		return set(s)
	})
}

// period adds --PREFIXsince and --PREFIXuntil.
func (f *filters) period(p *audit.Period, prefix, what string) {
	check := func(err error) error {
		if err == nil && p.IsEmpty() {
			return fmt.Errorf("--%[1]ssince is later than --%[1]suntil", prefix)
		}
		return err
	}
	f.flag(prefix+"since", "only "+what+" from this `DATE` on: 2026-03-10, 2026-03 or an RFC 3339 time", func(s string) (err error) {
		p.Since, _, err = audit.ParsePeriod(s)
		return check(err)
	})
	f.flag(prefix+"until", "only "+what+" up to the end of this `DATE`", func(s string) (err error) {
		_, p.Before, err = audit.ParsePeriod(s)
		return check(err)
	})
}

// decisionFilters adds the flags that choose decisions.
func decisionFilters(cmd *cobra.Command, filter *audit.Filter) *filters {
	f := newFilters(cmd)
	setRepository := func(name string) error {
		if name != "" && filter.Repository != "" && !strings.EqualFold(name, filter.Repository) {
			return errors.New("--pr and --repo name different repositories")
		} else if name != "" {
			filter.Repository = name
		}
		return nil
	}
	f.flag("repo", "only this repository: `OWNER/REPO`", func(s string) error {
		repo, err := pull.ParseRepo(s)
		if err != nil {
			return err
		}
		return setRepository(repo.String())
	})
	f.flag("pr", "only this pull request: `N`, OWNER/REPO#N or its URL", func(s string) error {
		var named audit.Filter
		if err := named.SetPull(s); err != nil {
			return err
		}
		filter.Number = named.Number
		return setRepository(named.Repository)
	})
	f.flag("commit", "only this head or merge `COMMIT`", func(s string) (err error) {
		filter.Commit, err = audit.ParseID(s)
		return err
	})
	f.flag("verdict", "only this `VERDICT`: merge, hold, close", func(s string) error {
		filter.Verdict = engine.Verdict(s)
		if !slices.Contains([]engine.Verdict{engine.VerdictMerge, engine.VerdictHold, engine.VerdictClose}, filter.Verdict) {
			return errors.New("use one of merge, hold, close")
		}
		return nil
	})
	f.flag("rule", "only those with a finding of this `RULE` or group", func(s string) error {
		filter.Rule = strings.TrimSuffix(s, ".*")
		return nil
	})
	f.flag("author", "only pull requests that this `LOGIN` opened", func(s string) error {
		filter.Author = s
		return nil
	})
	f.period(&filter.Period, "", "decisions")
	f.period(&filter.Merged, "merged-", "pull requests merged")
	return f
}
