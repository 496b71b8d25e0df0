package deps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

// maxCandidates keeps the cost linear when very many updates share a name or a version.
const maxCandidates = 256

// maxComparisons bounds the pairs of changed line and update that are compared by version alone.
// One variable can serve many updates, so there is a pair for each update that shares the line's version.
const maxComparisons = 50_000

const commitLength = 40

var (
	firstNumbers = lazy.New(`\d+(?:\.\d+)*`)
	checksumKey  = lazy.New(`(?i)sha-?(?:256|512)|checksum`)
	majorSuffix  = lazy.New(`[/.]v\d+$`)
)

// explainChange credits a changed version or digest to the announced updates that it carries out, if any.
func (a *analysis) explainChange(change manifest.Change) bool {
	candidates := subset.Where(a.withName(change), func(e *entry) bool { return sameName(e.Name, change) })
	for _, matches := range []func(*entry) bool{
		func(e *entry) bool { return foldName(e.Name) == foldName(change.Name) && e.fits(change) },
		func(e *entry) bool { return e.fits(change) },
		func(e *entry) bool { return e.fitsLoosely(change) },
	} {
		for _, e := range candidates {
			if matches(e) && e.claimCommit(change) {
				a.attribute(e, change)
				return true
			}
		}
	}
	// Several dependencies can share one variable.
	candidates = a.withTarget(change)
	if !change.Closed {
		a.comparisons += len(candidates)
		if a.comparisons > maxComparisons {
			a.addFaultOnce(change.Path, 0, fmt.Sprintf("too many lines and updates share a version: regate compares at most %d pairs", maxComparisons))
			return false
		}
	}
	found := false
	for _, e := range candidates {
		if e.ownsVersion(change) && e.fits(change) {
			a.attribute(e, change)
			found = true
		}
	}
	return found
}

// withTarget returns the announced updates whose new version could be a change's.
func (a *analysis) withTarget(change manifest.Change) (found []*entry) {
	first, _, _ := strings.Cut(targetKey(change.To), ".")
	keys := append(firstNumbers().FindAllString(change.To, 4), first, targetKey(change.To), targetKey(change.Digest),
		targetKey(change.To[strings.LastIndexByte(change.To, '-')+1:]))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		found = append(found, a.byTarget[key][:min(len(a.byTarget[key]), maxCandidates)]...)
	}
	return found
}

// withName returns the announced updates that could have a change's name.
func (a *analysis) withName(change manifest.Change) []*entry {
	if change.Name == "" {
		return nil
	}
	found := a.byName[nameKey(change.Name)]
	if repository := actionRepository(change); repository != change.Name {
		found = slices.Concat(found[:min(len(found), maxCandidates)], a.byName[nameKey(repository)])
	}
	return found[:min(len(found), 2*maxCandidates)]
}

// actionRepository drops the folder from an action's name.
func actionRepository(change manifest.Change) string {
	if parts := strings.SplitN(change.Name, "/", 3); change.Ecosystem == "actions" && len(parts) == 3 {
		return parts[0] + "/" + parts[1]
	}
	return change.Name
}

// foldName removes the differences in spelling that registries ignore.
func foldName(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return text.FoldName(name)
}

// nameKey is the last part of a name, which all its spellings share.
func nameKey(name string) string {
	if strings.Contains(name, "/") {
		name = majorSuffix().ReplaceAllString(name, "")
	}
	return foldName(name[strings.LastIndexAny(name, "/:")+1:])
}

// sameName allows one of the two to leave out a registry, an owner or a group,
// except in a format where every name is written in full.
func sameName(name string, change manifest.Change) bool {
	a, b := foldName(name), foldName(change.Name)
	switch {
	case a == "":
		return false
	case change.Ecosystem == "go":
		return majorSuffix().ReplaceAllString(strings.ToLower(name), "") == majorSuffix().ReplaceAllString(strings.ToLower(change.Name), "")
	case a == b, change.Closed:
		return a == b
	case len(a) > len(b):
		a, b = b, a
	}
	return foldName(name) == foldName(actionRepository(change)) || strings.HasSuffix(b, "/"+a) || strings.HasSuffix(b, ":"+a)
}

func targetKey(to string) string {
	if to = strings.TrimPrefix(to, "sha256:"); versions.IsDigest(to) {
		return to[:7]
	}
	return firstNumbers().FindString(versions.Bare(to[strings.LastIndexByte(to, '/')+1:]))
}

// versionMatches reports whether a value in the diff is the version that a bot wrote.
// Titles give only the first number of a major, and digests are shortened.
func versionMatches(announced, value string) bool {
	if announced = strings.TrimPrefix(announced, "sha256:"); versions.IsDigest(announced) && (strings.HasPrefix(value, announced) && versions.IsDigest(value) || strings.HasPrefix(versions.Commit(value), announced)) {
		return true
	}
	announced, value = versions.Bare(announced), versions.Bare(value)
	return announced != "" && (announced == value || !strings.Contains(announced, ".") && strings.HasPrefix(value, announced+"."))
}

// fits reports whether a change goes from and to where e says.
func (e *entry) fits(change manifest.Change) bool {
	if versions.IsDigest(e.To) && change.Digest != "" {
		// The tag stays, or only names the release more fully.
		return versionMatches(e.To, change.Digest) && (change.From == change.To || e.isFrozenHook(change) || strings.HasPrefix(versions.Bare(change.To), versions.Bare(change.From)+"."))
	}
	if change.From == change.To && change.Ecosystem == "docker" {
		return versionMatches(e.To, change.To)
	}
	if change.From == change.To || versions.IsHash(change.To) && !versions.IsDigest(e.To) {
		// A commit stands for the version, and any comment beside it has not kept up.
		commits := len(cmp.Or(change.OldDigest, change.From)) == commitLength && len(cmp.Or(change.Digest, change.To)) == commitLength
		return commits && e.To != "" && (change.Ecosystem == "actions" || change.Ecosystem == "pre-commit")
	}
	from, to := e.trimAffixes(change)
	// The comment beside a commit may have given only the first number.
	if !versionMatches(e.To, to) || !e.noOldVersion && !versionMatches(e.From, from) && (change.OldDigest == "" || !versionMatches(from, e.From)) {
		return false
	}
	// A new operator can admit more than the versions show.
	return e.noOldVersion || operator(from) == operator(to) || !versions.Judge(e.Type, change.Ecosystem, from, to).Exceeds(e.step())
}

// isFrozenHook reports whether the bot names a hook's two commits, whose versions are in a comment.
func (e *entry) isFrozenHook(change manifest.Change) bool {
	return change.Ecosystem == "pre-commit" && change.From != change.To && versions.IsHash(e.From) && versionMatches(e.From, change.OldDigest)
}

func operator(value string) string {
	return value[:len(value)-len(strings.TrimLeft(value, "^~=<> "))]
}

// fitsLoosely reports whether a change carries out e with other versions: the bot gave the locked
// versions and the manifest has ranges, or an older version catches up.
func (e *entry) fitsLoosely(change manifest.Change) bool {
	arrives := versionMatches(e.To, change.To) || versions.Admits(change.Ecosystem, change.To, versions.Bare(e.To)) ||
		strings.HasPrefix(change.To, "<") && strings.Contains(e.To, change.To)
	return arrives && !versions.Classify(change.Ecosystem, change.From, change.To).Exceeds(e.step()) || e.raisesFloor(change)
}

// raisesFloor reports whether a range catches up with e, from a floor that was below the locked version.
func (e *entry) raisesFloor(change manifest.Change) bool {
	locked := versions.Exact(change.Ecosystem, e.From) != "" && operator(e.From) == ""
	return locked && versions.RaisesFloor(change.Ecosystem, change.From, change.To, versions.Bare(e.From), versions.Bare(e.To))
}

// trimAffixes strips a change of the text around e's versions, as in gradle-8.5-bin.zip.
func (e *entry) trimAffixes(change manifest.Change) (from, to string) {
	if folder, ok := strings.CutSuffix(e.To, "/"+change.To); ok && strings.Contains(change.Text, e.To) {
		return folder + "/" + change.From, e.To
	}
	target := versions.Bare(e.To)
	before, after, found := strings.Cut(change.To, target)
	if !found || target == "" || versionMatches(e.To, change.To) {
		return change.From, change.To
	}
	whole := !strings.ContainsAny(before[max(0, len(before)-1):], "0123456789.") && strings.TrimLeft(strings.TrimPrefix(after, "."), "0123456789") == strings.TrimPrefix(after, ".")
	rest, ok := strings.CutPrefix(change.From, before)
	if from, same := strings.CutSuffix(rest, after); whole && ok && same {
		return from, target
	}
	return change.From, change.To
}

// claimCommit reports whether a change pins the same commit as e's earlier ones. The first sets that commit.
func (e *entry) claimCommit(change manifest.Change) bool {
	commit := change.Digest
	if versions.IsHash(change.To) {
		commit = change.To
	}
	if len(commit) != commitLength {
		return true
	}
	if e.commit == "" {
		e.commit = commit
	}
	return e.commit == commit
}

// isUnnamedHash reports whether a change is to a commit or a checksum that no rule gives a name.
func isUnnamedHash(change manifest.Change) bool {
	return change.Name == "" && len(change.To) >= commitLength && len(change.To) == len(change.From) && versions.IsHash(change.To) && versions.IsHash(change.From)
}
