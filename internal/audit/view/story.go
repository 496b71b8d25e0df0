package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/report"
)

// Story writes the history of one pull request, which must not be empty.
func Story(w io.Writer, steps []audit.Step) {
	pull := steps[len(steps)-1].Pull
	line(w, "", "pull request %s  %s", pull, pull.Title)
	if pull.CreatedAt.IsZero() {
		line(w, "", "opened by %s; times are UTC", pull.Author)
	} else {
		line(w, "", "opened by %s on %s; times are UTC", pull.Author, when(pull.CreatedAt))
	}
	for i, s := range steps {
		fmt.Fprintln(w)
		line(w, "", "%s  %s  at %s%s", when(s.Time), outcome(s.Decision), shortSHA(s.Pull.HeadSHA), News(steps[max(i-1, 0)], s))
		report.NewText(w).Findings(s.Decision.Findings)
		for _, done := range s.Done {
			action(w, done)
		}
		for _, settled := range s.Settled {
			line(w, "  ", "-      %s was intended, and superseded: %s", settled.Kind, settled.Reason)
		}
		if s.DryRun {
			line(w, "  ", "trial  decided in a dry run; regate did nothing about it")
		} else if s.Trial {
			line(w, "  ", "trial  decided afterwards to try a policy; regate did nothing about it")
		}
		for _, kind := range s.Unknown() {
			line(w, "  ", "?      %s was intended, and no outcome was recorded: it may or may not have happened", kind)
		}
		line(w, "  ", "record %s, policy %s, regate %s", audit.ShortID(s.ID), audit.ShortID(strings.TrimPrefix(s.Decision.Policy, "sha256:")), s.Regate)
		if s.Run.URL != "" {
			line(w, "  ", "run    %s", s.Run.URL)
		}
	}
}

// News says what sets a decision apart from the one before, beside its findings.
func News(before, s audit.Step) string {
	var changes []string
	if s.Pull.HeadSHA != before.Pull.HeadSHA {
		changes = append(changes, "a push")
	}
	if s.Decision.Policy != before.Decision.Policy {
		changes = append(changes, "a change of policy")
	}
	if s.Pull.Base != before.Pull.Base {
		changes = append(changes, "a change of base to "+s.Pull.Base)
	}
	if state := s.Pull.State; state == "closed" || state == "merged" {
		changes = append(changes, "it was "+state)
	} else if before.Pull.State == "closed" {
		changes = append(changes, "it was reopened")
	}
	if len(changes) == 0 {
		return ""
	}
	return ", after " + strings.Join(changes, " and ")
}

// ActionWords says what an action was, but not when or how it went.
func ActionWords(done audit.Done) string {
	words := done.Kind
	if done.Commit != "" {
		words += " as " + audit.ShortID(done.Commit)
	}
	if done.By != "" {
		words += " by " + done.By
	}
	if done.Detail != "" {
		words += " (" + done.Detail + ")"
	}
	return words
}

func action(w io.Writer, done audit.Done) {
	result, words := "done  ", ActionWords(done)+" on "+when(done.Time)
	if done.Error != "" {
		result, words = "failed", words+": "+done.Error
	}
	line(w, "  "+result+" ", "%s", words)
}

// Verification writes each problem, then the result. keys is whether any were given.
func Verification(w io.Writer, v audit.Verification, keys bool) {
	for _, p := range v.Problems {
		if p.Record != "" {
			line(w, "", "FAIL  record %s  %s: %s", audit.ShortID(p.Record), p.File, p.Problem)
		} else {
			line(w, "", "FAIL  %s: %s", p.File, p.Problem)
		}
	}
	if slices.ContainsFunc(v.Problems, func(p audit.Problem) bool { return p.Problem == audit.NotSigned }) {
		line(w, "", "note  if the store is older than its signing, give the whole id of the last record from before then with --unsigned-until. Be sure of that record: a forger can remove signatures too")
	}
	for _, name := range v.Unused {
		line(w, "", "note  %s: no record needs it; an interrupted write leaves such a file", name)
	}
	if len(v.Problems) > 0 {
		return
	} else if v.Records == 0 {
		line(w, "", "the store holds no record")
		return
	}
	line(w, "", "ok: %s, unchanged and in order", Count(v.Records, "record"))
	switch {
	case keys:
		line(w, "", "signatures: %d of %d checked", v.Checked, v.Records)
	case v.Signed > 0:
		line(w, "", "signatures: %d, none checked; give the public key with --key", v.Signed)
	default:
		line(w, "", "signatures: none, so whoever can write the store could have rewritten it")
	}
	if v.Latest != "" {
		line(w, "", "latest: %s", v.Latest)
	}
	for _, c := range v.Chains {
		about := cmp.Or(c.Repository, "several repositories")
		if how, _, ended := strings.Cut(c.Name, ":"); ended {
			about += ", " + how
		}
		line(w, "", "latest: %s  %s, %s", c.Latest, about, Count(c.Records, "record"))
	}
}
