package lint

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// maxPlaces bounds the further locations that are kept of one result.
const maxPlaces = 20

var sarifPlaceholder = lazy.New(`\{\{|\}\}|\{\d+\}`)

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	Invocations                    []sarifInvocation
	OriginalURIBaseIDs             map[string]sarifArtifact
	Artifacts                      []struct{ Location sarifArtifact }
	ExternalPropertyFileReferences struct{ Results []struct{} }
	Results                        []sarifResult

	rules     map[string]*sarifRule
	overrides map[sarifOverride]string
}

type sarifComponent struct {
	Name                 string
	Rules                []sarifRule
	GlobalMessageStrings map[string]sarifText
}

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	ShortDescription     sarifText
	MessageStrings       map[string]sarifText
	Properties           sarifProperties
}

// sarifProperties has the score that GitHub's code scanning reads. Tools write it as text or as a number.
type sarifProperties struct {
	SecuritySeverity scalar `json:"security-severity"`
}

// score is from 0 to 10, and 0 if there is none.
func (p sarifProperties) score() float64 {
	if p.SecuritySeverity == "" {
		return 0
	}
	// Some tools write the name of the score's band.
	word := strings.ToLower(strings.TrimSpace(string(p.SecuritySeverity)))
	if score, err := strconv.ParseFloat(word, 64); err == nil && score > 0 {
		return min(score, 10)
	}
	return map[string]float64{"critical": 9, "high": 7, "medium": 4, "low": 0.1}[word]
}

type sarifText struct{ Text string }

type sarifReference struct {
	ID            string
	Index         *int
	ToolComponent struct{ Index *int }
}

type sarifInvocation struct {
	ExecutionSuccessful        *bool
	ToolExecutionNotifications []struct {
		Level   string
		Message sarifText
	}
	RuleConfigurationOverrides []struct {
		Descriptor    sarifReference
		Configuration struct{ Level string }
	}
}

// sarifOverride keys the level that an invocation gives a rule. id is set only
// for a rule that the tool does not describe.
type sarifOverride struct {
	invocation int
	rule       *sarifRule
	id         string
}

type sarifArtifact struct {
	URI, URIBaseID string
	Index          *int
}

type sarifResult struct {
	RuleID, Kind, Level, BaselineState string
	RuleIndex                          *int
	Rule                               sarifReference
	Message                            struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	Locations []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifArtifact
			Region           struct{ StartLine, EndLine scalar }
		}
	}
	Suppressions []sarifSuppression
	Properties   sarifProperties
	Provenance   struct{ InvocationIndex *int }
}

// sarifSuppression has State because drafts of 2.1.0 named the status so.
type sarifSuppression struct{ Status, State string }

func readSARIF(r *Report, decoder *json.Decoder) error {
	var log struct {
		Version scalar
		Runs    []*sarifRun
	}
	err := decoder.Decode(&log)
	switch {
	case log.Version != "" && !strings.HasPrefix(string(log.Version), "2.1"):
		r.fail("it is SARIF %s, and regate reads 2.1.0", log.Version)
		return err
	case err != nil:
		return err
	case len(log.Runs) == 0 || slices.Contains(log.Runs, nil):
		r.fail("it records no run of a tool")
	}
	for _, run := range log.Runs {
		if run == nil {
			continue
		}
		run.checkFinished(r)
		run.index()
		for i := range run.Results {
			if f, ok := run.finding(&run.Results[i]); ok {
				r.add(f)
			}
		}
	}
	return nil
}

func (run *sarifRun) checkFinished(r *Report) {
	tool := cmp.Or(run.Tool.Driver.Name, "the tool")
	for _, invocation := range run.Invocations {
		if invocation.ExecutionSuccessful == nil || *invocation.ExecutionSuccessful {
			continue
		}
		for _, note := range invocation.ToolExecutionNotifications {
			if note.Level == "error" && note.Message.Text != "" {
				r.fail("%s did not finish: %s", tool, note.Message.Text)
			}
		}
		r.fail("%s did not finish", tool)
	}
	if len(run.ExternalPropertyFileReferences.Results) > 0 {
		r.fail("%s keeps its results in another file", tool)
	}
	if run.Results == nil {
		r.fail("%s gave no list of results", tool)
	}
}

func (run *sarifRun) index() {
	run.rules, run.overrides = map[string]*sarifRule{}, map[sarifOverride]string{}
	for _, component := range append([]sarifComponent{run.Tool.Driver}, run.Tool.Extensions...) {
		for i, rule := range component.Rules {
			if rule.ID != "" && run.rules[rule.ID] == nil {
				run.rules[rule.ID] = &component.Rules[i]
			}
		}
	}
	for i, invocation := range run.Invocations {
		for _, override := range invocation.RuleConfigurationOverrides {
			run.overrides[overrideKey(i, run.rule(override.Descriptor), override.Descriptor.ID)] = override.Configuration.Level
		}
	}
}

func overrideKey(invocation int, rule *sarifRule, id string) sarifOverride {
	if rule != nil {
		id = ""
	}
	return sarifOverride{invocation, rule, id}
}

// rule looks by index, then by id, then by the id without its last part.
func (run *sarifRun) rule(ref sarifReference) *sarifRule {
	component := cmp.Or(item(run.Tool.Extensions, ref.ToolComponent.Index), &run.Tool.Driver)
	parent := ref.ID[:max(strings.LastIndexByte(ref.ID, '/'), 0)]
	return cmp.Or(item(component.Rules, ref.Index), run.rules[ref.ID], run.rules[parent])
}

func item[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}

func (run *sarifRun) finding(result *sarifResult) (Finding, bool) {
	ref := result.Rule
	ref.ID, ref.Index = cmp.Or(result.RuleID, ref.ID), cmp.Or(ref.Index, result.RuleIndex)
	rule := run.rule(ref)
	invocation := -1
	if i := result.Provenance.InvocationIndex; i != nil {
		invocation = *i
	} else if len(run.Invocations) == 1 {
		invocation = 0
	}
	override := run.overrides[overrideKey(invocation, rule, ref.ID)]
	if rule == nil {
		rule = &sarifRule{}
	}
	level := cmp.Or(result.Level, override, rule.DefaultConfiguration.Level, severityWarning)
	if level == "none" || !result.isActive() {
		return Finding{}, false
	}
	f := Finding{Tool: run.Tool.Driver.Name, Rule: cmp.Or(ref.ID, rule.ID), Severity: level, Message: run.message(result, rule)}
	f.SecuritySeverity = cmp.Or(result.Properties.score(), rule.Properties.score())
	for _, location := range result.Locations {
		at := location.PhysicalLocation
		switch s := (span{run.path(at.ArtifactLocation), at.Region.StartLine.int(), at.Region.EndLine.int()}); {
		case s.path == "":
		case f.Path == "":
			f.Path, f.Line, f.endLine = s.path, s.first, s.last
		case len(f.elsewhere) < maxPlaces:
			f.elsewhere = append(f.elsewhere, s)
		default:
			f.elsewhere = append(f.elsewhere, span{}) // which may be anywhere
			return f, true
		}
	}
	return f, true
}

// isActive is false for a result that is no failure, is fixed or is suppressed.
// One suppression that is still disputed keeps the result.
func (result *sarifResult) isActive() bool {
	if result.BaselineState == "absent" || slices.Contains([]string{"pass", "open", "informational", "notApplicable", "review"}, result.Kind) {
		return false
	}
	return len(result.Suppressions) == 0 || slices.ContainsFunc(result.Suppressions, func(s sarifSuppression) bool {
		return cmp.Or(s.Status, s.State, "accepted") != "accepted"
	})
}

func (run *sarifRun) message(result *sarifResult, rule *sarifRule) string {
	m := result.Message
	template := cmp.Or(m.Text, m.Markdown, rule.MessageStrings[m.ID].Text, run.Tool.Driver.GlobalMessageStrings[m.ID].Text, rule.ShortDescription.Text)
	if len(m.Arguments) == 0 {
		return template
	}
	room := 4 * maxMessage
	return sarifPlaceholder().ReplaceAllStringFunc(clip(template, room), func(mark string) string {
		n, err := strconv.Atoi(mark[1 : len(mark)-1])
		switch {
		case len(mark) == len("{{"):
			return mark[1:]
		case err != nil || n >= len(m.Arguments):
			return mark
		}
		argument := clip(m.Arguments[n], room)
		room -= len(argument)
		return argument
	})
}

// path joins a location to its bases. An absolute base is where the tool ran,
// which [Changes.Locate] takes off again.
func (run *sarifRun) path(at sarifArtifact) string {
	if listed := item(run.Artifacts, at.Index); at.URI == "" && listed != nil {
		at = listed.Location
	}
	uri := at.URI
	if uri == "" || len(uri) > maxPath {
		return ""
	}
	const maxBases = 8 // bases can form a cycle
	for range maxBases {
		if at.URIBaseID == "" || absolute(uri) {
			break
		}
		if at = run.OriginalURIBaseIDs[clip(at.URIBaseID, maxName)]; at.URI != "" {
			uri = strings.TrimSuffix(clip(at.URI, maxPath), "/") + "/" + uri
		}
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}
