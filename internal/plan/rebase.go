package plan

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// The formats of the bots that can be asked for a rebase.
const (
	Renovate   = "renovate"
	Dependabot = "dependabot"
)

const (
	renovateRebaseLabel     = "rebase"
	dependabotRebaseCommand = "@dependabot rebase"
)

// wantsRebase reports whether the bot should test the update again, now that its wait is over.
func (w *wanted) wantsRebase(waited inputs.RawClose) bool {
	pr := w.Input.PR
	ending := w.final.Kind == Merge || w.final.Kind == Enqueue || w.final.Kind == Close
	// A rebase would end a waiver, and the pull request would be closed again.
	waived := slices.ContainsFunc(w.Decision.Findings, func(f engine.Finding) bool { return f.Blocker != "" && f.Waiver != nil })
	// It would also discard the commits of anyone but the bot.
	othersCommits := slices.ContainsFunc(w.Input.Commits, func(c inputs.Commit) bool {
		return !c.UpdateBranch && (c.Author != pr.Author || (c.Committer != pr.Author && !c.SignedByGitHub))
	})
	return pr.TrustedBot && waited.HeadSHA == pr.HeadSHA && !ending && !waived && !othersCommits
}

// mayCommandDependabot reports whether Dependabot would obey regate's account.
func (w *wanted) mayCommandDependabot() bool { return !strings.HasSuffix(w.Snapshot.Account, "[bot]") }

func (w *wanted) askForRebase() []Action {
	switch format := w.Input.Bot.Format; {
	case w.rebase && format == Renovate && !w.HasLabel(renovateRebaseLabel):
		return []Action{{Kind: AskRebase, Detail: "with the label " + renovateRebaseLabel, Name: renovateRebaseLabel}}
	case w.rebase && format == Dependabot && w.mayCommandDependabot() && !w.askedDependabot():
		return []Action{{Kind: AskRebase, Detail: "with a comment", Text: dependabotRebaseCommand}}
	}
	return nil
}

// askedDependabot counts only a command since the last push or reopening.
func (w *wanted) askedDependabot() bool {
	since := w.Input.PR.PushedAt
	for _, event := range w.Snapshot.Timeline {
		if event.Event == "reopened" && event.CreatedAt.After(since) {
			since = event.CreatedAt
		}
	}
	return slices.ContainsFunc(w.Snapshot.Comments, func(c inputs.RawComment) bool {
		return c.User.Login == w.Snapshot.Account && c.Body == dependabotRebaseCommand && c.CreatedAt.After(since)
	})
}

// revivalWords is the paragraph that ends the comment after a wait, or "".
func (w *wanted) revivalWords() string {
	revived := w.memory.Revived
	switch {
	case revived.Words == "":
		return ""
	case revived.Head != w.Input.PR.HeadSHA:
	case w.Input.Bot.Format == Renovate:
		revived.Words += " The label `" + renovateRebaseLabel + "` asks Renovate to rebase it."
	case w.Input.Bot.Format == Dependabot && !w.mayCommandDependabot():
		revived.Words += " Dependabot takes no commands from an App, so to have it rebased and tested again, comment `" + dependabotRebaseCommand + "`."
	}
	return "\n" + revived.Words
}
