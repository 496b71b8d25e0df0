package engine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// Fallback returns the engine for a source that failed to load with cause: the
// built-in policies, under the source's settings if those are sound. What a
// shared policy locks stays in force too. It holds every pull request with
// pr.broken_policy until that is waived.
func Fallback(source Source, cause error) (*Engine, error) {
	broken := "the settings or policies do not load: " + cause.Error()
	files := source.Settings
	if n := firstLock(files); n > 0 {
		for rest := source.withoutTop(); len(rest.Settings) >= n; rest = rest.withoutTop() {
			e, err := loadBroken(rest, broken)
			if err != nil {
				continue
			}
			if !dropsProtected(config.Of(e), source.Policies, rest.Policies) {
				return e, nil
			}
			return build(e.bundle.withProtectedRulesMissing(), config.Of(e), true)
		}
		files = files[:n]
	}
	settings, err := loadSettings(files)
	if err != nil {
		settings = config.Defaults()
	}
	bundle := newBundle(settings, nil)
	bundle.Broken = broken
	// Nobody can tell what the files of a missing shared policy lock.
	if len(files) > 0 && extendsLine.MatchString(files[0].Text) || dropsProtected(settings, source.Policies, nil) {
		bundle = bundle.withProtectedRulesMissing()
	}
	return build(bundle, settings, true)
}

// rulePackage finds a rule's id also in a file that is no valid Rego.
var rulePackage = regexp.MustCompile(`(?m)^\s*package\s+regate\.rules\.(\w+\.\w+)`)

// dropsProtected reports whether a policy that is not kept may be locked, or is named by waivers.never.
func dropsProtected(settings *config.Settings, all, kept []File) bool {
	for _, file := range all {
		if slices.Contains(kept, file) || strings.HasSuffix(file.Name, testSuffix) {
			continue
		}
		if len(settings.Locked) > 0 && file.origin() != "" {
			return true
		}
		id := rulePackage.FindStringSubmatch(file.Text)
		for _, glob := range settings.Waivers.Never {
			if id != nil && text.MatchName(string(glob), id[1]) {
				return true
			}
		}
	}
	return false
}

// withProtectedRulesMissing tells pr.broken_policy that a waiver of it would waive those rules too.
func (b Bundle) withProtectedRulesMissing() Bundle {
	return b.withGenerated(File{Name: "regate/locks/missing.rego", Text: "package regate.locks\n\nprotected_rules_missing := true\n"})
}

// extendsLine finds extends also in a file that is no valid YAML.
var extendsLine = regexp.MustCompile(`(?m)^[^#\n]*\bextends["']?\s*:\s*["']?[\w.-]+/`)

// firstLock returns how many files it takes to reach one that locks something for those above it, or 0.
func firstLock(files []File) int {
	for i, file := range files {
		settings, err := loadSettings(files[:i+1])
		if err == nil && len(settings.Locked) > 0 && (file.origin() != "" || i < len(files)-1) {
			return i + 1
		}
	}
	return 0
}

// withoutTop leaves out the policies of the last layer, or its settings if it has no policies.
func (s Source) withoutTop() Source {
	last := len(s.Settings) - 1
	for _, isTop := range []func(File) bool{
		func(file File) bool { return file.origin() == "" || !hasOrigin(s.Settings, file.origin()) },
		func(file File) bool { return file.origin() == s.Settings[last].origin() },
	} {
		if slices.ContainsFunc(s.Policies, isTop) {
			return Source{Settings: s.Settings, Policies: subset.Without(s.Policies, isTop)}
		}
	}
	return Source{Settings: s.Settings[:last], Policies: s.Policies}
}

// standby returns the bundle that takes over when one of the policies fails on a
// pull request. Under a lock only the last layer's are left out, so that a
// repository cannot drop shared rules by breaking one of its own.
func (b Bundle) standby(settings *config.Settings) Bundle {
	next := Bundle{Builtin: b.Builtin, Config: b.Config, StrictFindings: b.StrictFindings}
	if len(settings.Locked) > 0 && len(b.Policies) > 0 {
		top := b.Policies[len(b.Policies)-1].origin()
		if hasOrigin(b.Policies, "") {
			top = ""
		}
		next.Policies = subset.Without(b.Policies, func(file File) bool { return file.origin() == top })
	}
	if dropsProtected(settings, b.Policies, next.Policies) {
		return next.withProtectedRulesMissing()
	}
	return next
}
