package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

// entry is an update, and the evidence for it so far.
type entry struct {
	announce.Item
	announced bool
	// noOldVersion is true if the bot gave no old version, so that From is the diff's.
	noOldVersion bool
	// versionsFromDiff is true if the bot gave commits, and the diff their versions.
	versionsFromDiff bool
	// diffStep is the riskiest step that the diff shows for it.
	diffStep versions.Step
	// commit is the one that an action or a hook is pinned to.
	commit string
	// declaredName is the manifest's spelling, which a title may have lost.
	declaredName string
	files        []string
	// uses counts the manifest lines that it explains, and devUses those of them for development.
	uses, devUses int
	// forProduction is true if a manifest lists it for production, whatever the bot says.
	forProduction bool
	// commentChange is a change of a comment that names it, which is no evidence.
	commentChange *manifest.Change
}

// addChange adds what a manifest's change says of the update.
func (e *entry) addChange(change manifest.Change) {
	if change.Name != "" && e.uses == 0 {
		e.Ecosystem, e.declaredName = cmp.Or(change.Ecosystem, e.Ecosystem), change.Name
	}
	e.Ecosystem = cmp.Or(e.Ecosystem, change.Ecosystem)
	if e.announced && change.Ecosystem == "go" {
		e.Indirect = change.Indirect && (e.uses == 0 || e.Indirect)
	}
	e.uses++
	if change.Development {
		e.devUses++
	}
	e.forProduction = e.forProduction || change.Production
	e.addFile(change.Path)
	switch {
	case !e.announced || change.Added() || change.Removed(), e.raisesFloor(change):
	case e.isFrozenHook(change):
		e.versionsFromDiff = true
		e.addStep(change.From, change.To)
	case versions.IsHash(e.To) || versions.IsDigest(e.To) && change.Digest != "":
		e.addDigest(change)
	case change.From != change.To && !versions.IsHash(change.To):
		e.addStep(e.trimAffixes(change))
	}
}

// addDigest fills in the old digest, which titles and commit messages leave out.
func (e *entry) addDigest(change manifest.Change) {
	old := cmp.Or(change.OldDigest, versions.Commit(change.From), change.From)
	// Go's pseudo-versions date their commits.
	if versions.Commit(change.To) != "" && versions.Classify("go", change.From, change.To).Type == versions.Downgrade {
		e.diffStep = versions.Riskier(e.diffStep, versions.Step{Type: versions.Downgrade})
	}
	switch {
	case versions.IsDigest(e.From):
	case change.Digest != "" && change.OldDigest == "":
		e.Type = cmp.Or(e.Type, versions.Pin)
	case versions.IsDigest(old):
		e.From, e.Type = old[:min(len(old), len(e.To))], cmp.Or(e.Type, versions.Digest)
	}
}

// addStep records two versions that the diff shows for the update.
func (e *entry) addStep(from, to string) {
	step := versions.Judge(e.Type, e.Ecosystem, from, to)
	if e.noOldVersion && step.Exceeds(e.diffStep) {
		e.From = from
	}
	e.diffStep = versions.Riskier(e.diffStep, step)
	if exact := versions.Exact(e.Ecosystem, to); strings.HasPrefix(versions.Bare(exact), versions.Bare(e.To)+".") {
		e.Version = exact
	}
}

// step is the size of the update. Where the bot gave no old version, its new
// one may be short for another, so only the diff's versions are compared.
func (e *entry) step() versions.Step {
	if e.announced && (e.noOldVersion || e.versionsFromDiff) && e.diffStep.Type != "" {
		return e.diffStep
	}
	return versions.Riskier(e.diffStep, versions.Judge(e.Type, e.Ecosystem, e.From, e.To))
}

func (e *entry) addFile(path string) {
	if len(e.files) == 0 || e.files[len(e.files)-1] != path {
		e.files = append(e.files, path)
	}
}

// imageName matches the names that start with a well-known registry of images.
var imageName = lazy.New(`^(?:(?:[\w-]+\.)?(?:ghcr|docker|quay|gcr|lscr)\.io|registry\.k8s\.io|mcr\.microsoft\.com|public\.ecr\.aws)/`)

func (e *entry) update() Update {
	if e.Ecosystem == "" && imageName.Match(e.Name) {
		e.Ecosystem = "docker"
	}
	u := Update{
		Name: e.Name, From: e.From, To: e.To, Version: cmp.Or(e.Version, versions.Exact(e.Ecosystem, e.To)),
		Announced: e.announced, Ecosystem: e.Ecosystem, Files: slices.Sorted(slices.Values(e.files)), Direct: !e.Indirect, Scope: "production",
		Group: e.Group, ReplacedBy: e.NewName, Security: e.Security, Advisories: e.Advisories, NotesBreaking: e.NotesBreaking,
		InstallScripts: e.InstallScripts,
	}
	step := e.step()
	u.Type, u.Breaking = step.Type, step.Breaking
	if e.Development && !e.forProduction || e.uses > 0 && e.devUses == e.uses {
		u.Scope = "development"
	}
	if len(e.files) > 0 {
		u.Manifest = e.files[0]
	}
	if strings.EqualFold(e.declaredName, e.Name) || strings.HasSuffix(e.declaredName, ":"+e.Name) {
		u.Name = e.declaredName
	}
	if u.Type == versions.Digest || versions.IsDigest(e.To) && u.Type == versions.Pin {
		u.Version = ""
	}
	u.PURL = packageURL(e.Ecosystem, cmp.Or(e.NewName, u.Name), u.Version)
	return u
}
