// Package engine compiles Rego policies and decides pull requests with them.
// Start at [Load] and [Engine.Decide]. It uses neither the network nor the
// clock, so the same Input and policy always give the same Decision.
package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
)

// File is a text file. Its name appears in errors and explanations.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Source is what a repository adds to the built-in policies and the default
// settings. The zero value adds nothing.
//
// A file of a shared policy is named OWNER/REPO@REF:PATH, and any other is the
// repository's own. What a settings file locks binds the later settings files,
// the policies in the regate folders beside those, and the repository's own.
type Source struct {
	// Settings are YAML files, each laid over the one before. The engine reads
	// nothing itself, so what a file extends must come ahead of it.
	Settings []File
	// Policies are Rego files. Their tests are left aside.
	Policies []File
}

// Bundle is all that an engine decides with, in a form that can be stored.
type Bundle struct {
	// Builtin and Policies are the Rego in force: regate's and the repository's.
	Builtin  []File `json:"builtin"`
	Policies []File `json:"policies"`
	// Config is the document at data.config.
	Config json.RawMessage `json:"config"`
	// Broken is why the repository's own settings or policies are not in force.
	Broken string `json:"broken,omitzero"`
	// StrictFindings makes a misspelt key of a finding an error. It is false in
	// bundles that were stored before that check, so that they replay as they ran.
	StrictFindings bool `json:"strict_findings,omitzero"`
}

// Engine is a compiled policy. It is safe for concurrent use.
type Engine struct {
	settingsHolder
	bundle   Bundle
	digest   string
	parsed   moduleSet // all but the precompiled modules, as they were written
	rules    map[string]Rule
	warnings []string  // about the repository's policies, for Test
	settings ast.Value // the document at data.config
	compiler *ast.Compiler
	store    storage.Store
	query    rego.PreparedEvalQuery
	// standby takes over when one of the repository's rules fails.
	standby     func() (*Engine, error)
	reads       func() *inputReads
	ruleOptions func() inputs.Options
}

// settingsHolder gives internal packages the typed settings, through [config.Of].
type settingsHolder = config.Holder

// Load compiles the built-in policies together with those of the source,
// strictly and against the schemas of the Input and the settings. Its error
// names the file, the line and the fix.
func Load(source Source) (*Engine, error) {
	return loadBroken(source, "")
}

// loadBroken is Load for an engine that holds every pull request if broken says why.
func loadBroken(source Source, broken string) (*Engine, error) {
	settings, err := loadSettings(source.Settings)
	if err != nil {
		return nil, err
	}
	policies, _, err := splitTests(source.Policies)
	if err != nil {
		return nil, err
	}
	bundle := newBundle(settings, policies)
	bundle.Broken = broken
	e, err := build(bundle, settings, true)
	if err != nil {
		return nil, err
	}
	if err := e.checkRuleIDs(settings); err != nil {
		return nil, err
	}
	forbidden, err := e.checkLocks(source.Settings)
	if err == nil && len(forbidden) > 0 {
		e, err = build(bundle.withGenerated(forbiddenKeysFile(forbidden)), settings, true)
	}
	if err != nil {
		return nil, err
	}
	e.warnings = e.unknownNeverWaived()
	for _, check := range []func() ([]string, error){e.checkMetadata, e.checkFindings} {
		warnings, err := check()
		if err != nil {
			return nil, err
		}
		e.warnings = append(e.warnings, warnings...)
	}
	return e, nil
}

// Restore compiles a stored bundle, to decide stored Inputs with [Engine.Replay].
// It lacks the checks of [Load] against rules that never fire, so it is only for that.
func Restore(bundle Bundle) (*Engine, error) {
	var settings config.Settings
	_ = json.Unmarshal(bundle.Config, &settings) // of another release's settings, what fits is kept
	return build(bundle, &settings, false)
}

// Bundle returns all that the engine decides with.
func (e *Engine) Bundle() Bundle {
	bundle := e.bundle
	bundle.Builtin, bundle.Policies, bundle.Config = slices.Clone(bundle.Builtin), slices.Clone(bundle.Policies), slices.Clone(bundle.Config)
	return bundle
}

func loadSettings(files []File) (*config.Settings, error) {
	settings := config.Defaults()
	for i, file := range files {
		if err := settings.Apply(file.Name, []byte(file.Text)); err != nil {
			return nil, err
		}
		if i == 0 && settings.Extends != "" {
			return nil, fmt.Errorf("%s: the files of %s are missing; give them ahead of this one", settings.Place("extends"), settings.Extends)
		}
	}
	return settings, nil
}

func newBundle(settings *config.Settings, policies []File) Bundle {
	// Which repositories are gated is no part of any one's policy, and must not change its digest.
	inForce := *settings
	inForce.Repositories = nil
	document, _ := json.Marshal(inForce) // Apply refuses what JSON cannot hold
	bundle := Bundle{Builtin: builtinFiles(), Policies: policies, Config: document, StrictFindings: true}
	if file, ok := unwaivableFile(policies); ok {
		return bundle.withGenerated(file)
	}
	return bundle
}

// withGenerated adds a file through which the engine tells the built-in Rego what that cannot see.
func (b Bundle) withGenerated(file File) Bundle {
	b.Builtin = slices.Concat(b.Builtin, []File{file})
	return b
}

// build compiles a bundle. If checked, it must be one that newBundle made, and its
// policies are held to the shape of a rule and to the schemas, as a stored bundle's were on its day.
func build(bundle Bundle, typed *config.Settings, checked bool) (*Engine, error) {
	e := &Engine{settingsHolder: config.Hold(typed), bundle: bundle, digest: digest(bundle)}
	var err error
	if e.settings, err = ast.ValueFromReader(bytes.NewReader(bundle.Config)); err != nil {
		return nil, fmt.Errorf("read the stored settings: %w", err)
	}
	// OPA sorts an object when it first walks it, and evaluations share these.
	ast.WalkTerms(e.settings, func(*ast.Term) bool { return false })
	if err := e.compile(checked); err != nil {
		return nil, err
	}
	e.rules = findRules(e.compiler.Modules)
	// OPA looks in the store for each effect that a rule lacks, and caches only what it finds there.
	noRules := ast.ObjectTerm(ast.Item(ast.StringTerm("rules"), ast.ObjectTerm()))
	e.store = newStore(ast.Item(ast.StringTerm("config"), ast.NewTerm(e.settings)), ast.Item(ast.StringTerm("regate"), noRules))
	e.query, err = rego.New(
		rego.ParsedQuery(ast.NewBody(ast.NewExpr(ast.NewTerm(decisionRef)))),
		rego.Compiler(e.compiler), rego.Store(e.store),
		// Otherwise a call that fails, as on a bad timestamp, would skip its hold.
		rego.StrictBuiltinErrors(true),
	).PrepareForEval(context.Background())
	if err != nil {
		return nil, explainErrors(err)
	}
	e.standby = sync.OnceValues(func() (*Engine, error) {
		next := bundle.standby(typed)
		// The policies that remain were checked beside the others, and may not pass without them.
		return build(next, typed, checked && len(next.Policies) == 0)
	})
	e.reads = sync.OnceValue(e.findReads)
	e.ruleOptions = sync.OnceValue(e.findRuleOptions)
	return e, nil
}

// compile uses the precompiled modules where nothing in the bundle can change them.
func (e *Engine) compile(checked bool) (err error) {
	files, builtin := slices.Concat(e.bundle.Builtin, e.bundle.Policies), builtinFiles()
	if !checked && !slices.Equal(files, builtin) {
		if e.parsed, err = parse(files); err == nil {
			e.compiler, err = compile(newCompiler(), e.parsed)
		}
		return err
	}
	added := files[len(builtin):]
	for _, file := range added {
		if slices.ContainsFunc(builtin, func(other File) bool { return other.Name == file.Name }) {
			return duplicateName(file)
		}
	}
	if e.parsed, err = parse(added); err == nil {
		e.compiler, err = compileChecked(e.parsed, e.bundle.Policies, e.settings)
	}
	return err
}

// allParsed returns every module as it was written.
func (e *Engine) allParsed() (moduleSet, error) {
	if len(e.parsed) == len(e.compiler.Modules) {
		return e.parsed, nil
	}
	builtin, err := parsedBuiltin()
	return merged(builtin, e.parsed), err
}

var (
	configRef   = ast.DefaultRootRef.Append(ast.StringTerm("config"))
	regateRef   = ast.DefaultRootRef.Append(ast.StringTerm("regate"))
	decisionRef = regateRef.Append(ast.StringTerm("decision"))
	libraryRef  = regateRef.Append(ast.StringTerm("lib"))
	rulesRef    = regateRef.Append(ast.StringTerm("rules"))
)

func newStore(documents ...[2]*ast.Term) storage.Store {
	return inmem.NewFromASTObject(ast.NewObject(documents...))
}

// digest leaves out the files' names, which depend on where they were read.
func digest(bundle Bundle) string {
	var parts []string
	for _, file := range slices.Concat(bundle.Builtin, bundle.Policies) {
		parts = append(parts, file.Text)
	}
	slices.Sort(parts)
	var compact bytes.Buffer
	_ = json.Compact(&compact, bundle.Config) // build reports JSON that is not valid
	hash := sha256.New()
	for _, part := range append(parts, compact.String(), bundle.Broken) {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
