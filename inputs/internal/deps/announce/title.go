package announce

import (
	"cmp"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

// The words that Renovate's managers, and common presets, put before and after a name.
const (
	topicBefore = `dependency|module|rust crate|docker image|helm release|helm chart|helm values|terraform(?: module| provider)?|` +
		`terragrunt dependency|(?:tflint |buildkite )?plugin|pre-commit hook|buildpack|homebrew formula|vendir|resource|` +
		`image|container|chart|(?:github[ -])?action|tool|dashboard|(?:github[ -])?release|gem|package`
	topicAfter = `action|docker tag|docker digest|docker image|helm release|digest|commit hash|requirement|orb|image|chart`
)

var (
	verb       = lazy.New(`(?i)(?:^|[\s:\]])((?:bump|update|upgrade|pin|replace|roll back|lock file maintenance)(?:\s.*|$))`)
	decoration = lazy.New(`(?i)(?:\s+(?:\[[^\]]*[a-z][^\]]*\]|\([^()→➔>]*\)|- autoclosed|- abandoned))+$`)
	place      = lazy.New(`(?i)(?: in \S+| in the \S+ group| across \d+ director\w+)+$`)
	sentence   = lazy.New(`(?i)^(bump|update|upgrade|pin|replace|roll back) (?:(` + topicBefore + `) )?((?:\S+, )*\S+?)(?: (` + topicAfter + `))?` +
		`(?: with (\S+)(?: action)?(?: (\S+))?|(?: from (.+?))? to (.+)| \(\s*(\S*)\s*(?:->|→|➔)\s*(\S+?)\s*\))$`)
	// otherTopic finds a name that is plainly one after words that topicBefore lacks.
	otherTopic    = lazy.New(`(?i)^(update) (?:[a-z-]+ ){1,2}(\S*[a-z0-9][/:.-][a-z@]\S* (?:to|from|\().*)$`)
	versionLike   = lazy.New(`^(?:[\s,|^~=<>!]*[\w.+*/:-]*\d[\w.+*/:-]*)+$|^[0-9a-f]{7,}$`)
	renovateGroup = lazy.New(`(?i)^update (?:(\S+ monorepo)|(\S+) group|(.+ (?:dependencies|packages|updates)))\b`)
	hook          = lazy.New(`^(?:[-*•] )?(\S+): (\S+) (?:→|->) (\S+)$`)
)

// titleSubject strips a title of its configurable prefix and suffixes.
func titleSubject(title string) string {
	return decoration().ReplaceAllString(verb.First(plain(title)), "")
}

// byTitle serves Scala Steward, Snyk, and any bot whose description lists nothing.
func byTitle(text Text, _ page) List {
	return List{Items: titleItems(titleSubject(text.Title))}
}

func titleItems(subject string) (items []Item) {
	if strings.HasPrefix(strings.ToLower(subject), "lock file maintenance") {
		return []Item{{Type: versions.Lockfile}}
	}
	subject = strings.TrimSuffix(place().ReplaceAllString(subject, ""), ".")
	m := sentence.Groups(subject)
	if m == nil {
		m = sentence.Groups(otherTopic().ReplaceAllString(subject, "$1 $2"))
	}
	if m == nil {
		return nil
	}
	item := Item{NewName: m[5], From: cmp.Or(m[7], m[9]), To: cmp.Or(m[6], m[8], m[10])}
	if item.NewName == "" && !versionLike.Match(item.To) {
		return nil
	}
	topic := strings.ToLower(m[2] + " " + m[4])
	item.Type = map[string]string{"pin": versions.Pin, "replace": versions.Replacement, "roll back": versions.Downgrade}[strings.ToLower(m[1])]
	if item.Type == "" && (strings.Contains(topic, "digest") || strings.Contains(topic, "hash")) {
		item.Type = versions.Digest
	}
	for _, word := range strings.Fields(topic) {
		item.Ecosystem = cmp.Or(item.Ecosystem, ecosystems[word])
	}
	for name := range strings.SplitSeq(m[3], ", ") {
		item.Name = name
		if strings.Contains(topic, "docker") {
			if tag := strings.LastIndex(name, ":"); tag > strings.LastIndex(name, "/") && tag > 0 {
				item.Name = name[:tag]
			}
		}
		if item.Name != "..." {
			items = append(items, item)
		}
	}
	return items
}

// preCommit reads the list of pre-commit.ci.
func preCommit(_ Text, p page) List {
	list, opened := List{Format: "pre-commit-ci"}, false
	for _, line := range p.own[:p.head] {
		line = strings.TrimSpace(line)
		if !opened {
			opened = line == "updates:"
		} else if m := hook.Groups(plain(line)); m != nil {
			list.Items = append(list.Items, Item{Name: m[1], From: m[2], To: m[3], Ecosystem: "pre-commit"})
		}
	}
	return list
}
