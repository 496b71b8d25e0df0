package setup

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// botFiles pairs each hosted bot with the files that configure it.
var botFiles = []struct {
	login string
	files []string
}{
	{"dependabot[bot]", []string{".github/dependabot.yml", ".github/dependabot.yaml"}},
	{"renovate[bot]", renovateFiles},
	// Most who use pre-commit do not use its bot, so only its commits show it.
	{"pre-commit-ci[bot]", nil},
}

// author is what the recent history shows of one account.
type author struct {
	name             string
	commits, updates int
}

var (
	updateSubject = regexp.MustCompile(`(?i)^(?:[^:]{1,40}:\s*)?(?:(?:update|bump|pin|upgrade) .*(?: to v?[\d^~]|→|➔|->|dependenc|digest|non-major)|lock file maintenance)`)
	// releaseSubject is a release bot's step of the project's own version.
	releaseSubject = regexp.MustCompile(`(?i)\b(?:update|bump) (?:the )?(?:version|changelog)\b`)
	noReplyAddress = regexp.MustCompile(`^(?:\d+\+)?([^@]+)@users\.noreply\.`)
	appLogin       = regexp.MustCompile(`^[A-Za-z0-9][\w-]*\[bot\]$`)
	botLikeName    = regexp.MustCompile(`(?i)bot\b|renovate`)
)

// minUpdates is how many updates make an account a dependency bot.
const minUpdates = 3

// recentAuthors reads the last 500 commits. An address gives a login more surely than a name does.
func recentAuthors(ctx context.Context, root string) map[string]author {
	authors := map[string]author{}
	for line := range strings.Lines(git(ctx, root, "log", "--max-count=500", "--no-merges", "--format=%an%x00%ae%x00%s")) {
		fields := strings.SplitN(line, "\x00", 3)
		if len(fields) < 3 {
			continue
		}
		name := fields[0]
		if match := noReplyAddress.FindStringSubmatch(fields[1]); match != nil {
			name = match[1]
		}
		a := authors[name]
		a.name, a.commits = name, a.commits+1
		if updateSubject.MatchString(fields[2]) && !releaseSubject.MatchString(fields[2]) {
			a.updates++
		}
		authors[name] = a
	}
	return authors
}

// findBots sets the bots to trust, and the accounts that update dependencies but are not hosted bots.
func (r *repository) findBots(ctx context.Context, root string) {
	authors := recentAuthors(ctx, root)
	others := maps.Clone(authors)
	for _, bot := range botFiles {
		delete(others, bot.login)
	}
	var apps []string
	for _, a := range slices.SortedFunc(maps.Values(others), func(x, y author) int { return cmp.Compare(x.name, y.name) }) {
		if a.updates < minUpdates || 2*a.updates <= a.commits || !botLikeName.MatchString(a.name) {
			continue
		}
		r.updaters = append(r.updaters, a)
		if a.isOwnApp() {
			apps = append(apps, a.name)
		}
	}
	for _, bot := range botFiles {
		// With an App of the repository's own, Renovate's file is taken to configure that App.
		replaced := bot.login == "renovate[bot]" && len(apps) > 0
		if authors[bot.login].commits > 0 || len(existing(root, bot.files...)) > 0 && !replaced {
			r.bots = append(r.bots, bot.login)
		}
	}
	r.bots = append(r.bots, apps...)
}

// isOwnApp is false for the account of Actions, as which any workflow can open a pull request.
func (a author) isOwnApp() bool {
	return appLogin.MatchString(a.name) && a.name != "github-actions[bot]"
}
