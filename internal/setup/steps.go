package setup

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/report"
)

// steps lists what Init cannot do for the user.
func steps(p templateData, found repository, files []File) (list []string) {
	step := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	for _, err := range found.broken {
		step(true, "Mend %v. If it checks pull requests, add its name under workflow_run in %s.", err, gatePath)
	}
	step(len(p.CI) == 0 && p.Preset != "prow",
		"regate holds a pull request until a check has passed. If you add a workflow for that, add its name under workflow_run in %s.", gatePath)
	step(found.uses("renovatebot/github-action") && len(found.updaters) == 0,
		"You run Renovate yourself: add the login that it uses to deps.bots in the settings.")
	for _, name := range found.importable {
		step(true, "Run `regate import %s`, which translates its rules into regate's.", name)
	}
	step(slices.ContainsFunc(files, func(f File) bool { return !f.Kept }),
		"Commit the new files, and bring them to %s. regate runs only from there.", p.Branch)
	step(true, "Require the status check regate on %s, under Settings > Rules > Rulesets.", p.Branch)
	step(p.Preset == "prow", "Add regate to the required contexts in Tide's context_options.")
	step(true, "Run `regate doctor`, which finds what would leave pull requests stuck.")
	return list
}

// botSteps asks the user to confirm what the history suggests: anyone can put any author on a commit.
func botSteps(found repository, settings *config.Settings) (list []string) {
	for _, a := range found.updaters {
		advice := "If it is your bot, and nobody else can act as it, add its login to deps.bots in the settings."
		if settings.TrustsBot(a.name) {
			advice = "deps.bots trusts it: take it out if it is not your dependency bot."
		}
		list = append(list, fmt.Sprintf("%s made %d recent dependency updates. %s", a.name, a.updates, advice))
	}
	return list
}

// Print writes the result for a person to read.
func (r Result) Print(w io.Writer) {
	for _, found := range []struct {
		what  string
		names []string
	}{{"CI workflows", r.CI}, {"dependency bots", r.Bots}} {
		if len(found.names) > 0 {
			fmt.Fprintf(w, "found  %s: %s\n", found.what, report.Plain(strings.Join(found.names, ", ")))
		}
	}
	for _, file := range r.Files {
		if file.Kept {
			fmt.Fprintf(w, "kept   %s, which exists\n", report.Plain(file.Path))
		} else {
			fmt.Fprintf(w, "wrote  %s\n", file.Path)
		}
	}
	if len(r.Warnings) > 0 {
		fmt.Fprintln(w, "\nWarning:")
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "  %s\n", report.Plain(warning))
	}
	if len(r.Steps) > 0 {
		fmt.Fprintln(w, "\nNext:")
	}
	for i, step := range r.Steps {
		fmt.Fprintf(w, "  %d. %s\n", i+1, report.Plain(step))
	}
}
