package lint

import (
	"strings"
	"testing"
)

func sarifLog(run string) string {
	return `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan","rules":[
		{"id":"E","defaultConfiguration":{"level":"error"},"messageStrings":{"m":{"text":"{1} hides {0} {9} {{0}}"}}}]},
		"extensions":[{"rules":[{"id":"X","defaultConfiguration":{"level":"note"},"shortDescription":{"text":"short"}}]}]},` + run + `}]}`
}

var sarifSamples = []sample{
	{"levels", "sarif", sarifLog(`"results":[{"ruleId":"E","level":"note"},{"ruleIndex":0},{"ruleId":"E/sub"},{"ruleIndex":7},
		{"rule":{"index":0,"toolComponent":{"index":0}}},{"level":"fatal"},{"level":"none"}]`),
		[]string{"note|scan|E|:0|", "error|scan|E|:0|", "error|scan|E/sub|:0|", "warning|scan||:0|", "note|scan|X|:0|short", "error|scan||:0|"}},
	{"overrides", "sarif", sarifLog(`"invocations":[{"ruleConfigurationOverrides":[{"descriptor":{"index":0},"configuration":{"level":"note"}},
		{"descriptor":{"id":"U"},"configuration":{"level":"error"}}]}],"results":[{"ruleId":"E"},{"ruleId":"U"},{"ruleId":"E","provenance":{"invocationIndex":1}}]`),
		[]string{"note|scan|E|:0|", "error|scan|U|:0|", "error|scan|E|:0|"}},
	{"what is left out", "sarif", sarifLog(`"results":[{"kind":"pass"},{"baselineState":"absent"},{"suppressions":[{"kind":"inSource"}]},
		{"ruleId":"old","baselineState":"unchanged"},{"ruleId":"none","suppressions":[]},{"ruleId":"disputed","suppressions":[{},{"status":"rejected"}]}]`),
		[]string{"warning|scan|old|:0|", "warning|scan|none|:0|", "warning|scan|disputed|:0|"}},
	{"arguments", "sarif", sarifLog(`"results":[{"ruleId":"E","message":{"id":"m","arguments":["a","b"]}}]`), []string{"error|scan|E|:0|b hides a {9} {0}"}},
	{"locations", "sarif", sarifLog(`"originalUriBaseIds":{"SRC":{"uri":"src/","uriBaseId":"ROOT"},"ROOT":{},"LOOP":{"uriBaseId":"LOOP"}},
		"artifacts":[{"location":{"uri":"listed.c"}}],"results":[
		{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"a%20b.c","uriBaseId":"SRC"},"region":{"startLine":3}}}]},
		{"locations":[{},{"physicalLocation":{"artifactLocation":{"index":0}}}]},
		{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"100%.c","uriBaseId":"LOOP"}}}]}]`),
		[]string{"warning|scan||src/a b.c:3|", "warning|scan||listed.c:0|", "warning|scan||100%.c:0|"}},
	{"several runs", "sarif", sarifLog(`"results":[]},{"tool":{"driver":{"name":"second"}},"results":[{"ruleId":"E"}]`), []string{"warning|second|E|:0|"}},
}

func TestSARIF(t *testing.T) {
	for _, s := range sarifSamples {
		s.check(t)
	}
}

func TestSARIFWithoutResultsIsNotClean(t *testing.T) {
	for _, c := range [][2]string{
		{`{"version":"2.1.0","runs":[]}`, "records no run"},
		{`{"version":"2.1.0","runs":[null]}`, "records no run"},
		{`{"version":"1.0.0","runs":[{"results":[]}]}`, "it is SARIF 1.0.0"},
		{sarifLog(`"results":null`), "scan gave no list of results"},
		{sarifLog(`"results":[],"externalPropertyFileReferences":{"results":[{}]}`), "in another file"},
		{sarifLog(`"results":[],"invocations":[{"executionSuccessful":false}]`), "scan did not finish"},
		{sarifLog(`"results":[],"invocations":[{"executionSuccessful":false,"toolExecutionNotifications":[{"level":"error","message":{"text":"no memory"}}]}]`), "scan did not finish: no memory"},
	} {
		if r, _ := ParseFile([]byte(c[0])); r.Complete || !strings.Contains(r.Problem, c[1]) {
			t.Errorf("got complete %t, problem %q; want %q", r.Complete, r.Problem, c[1])
		}
	}
}

func TestSecuritySeverity(t *testing.T) {
	for properties, want := range map[string]float64{
		`{}`: 8.1, `{"security-severity":"9.8"}`: 9.8, `{"security-severity":3}`: 3, `{"security-severity":"HIGH"}`: 7,
		`{"security-severity":"NaN"}`: 8.1, `{"security-severity":"Inf"}`: 10, `null`: 8.1,
	} {
		r, _ := ParseFile([]byte(`{"version":"2.1.0","runs":[{"tool":{"extensions":[{"rules":[{"id":"R","properties":{"security-severity":"8.1"}}]}]},
			"results":[{"ruleId":"R","properties":` + properties + `}]}]}`))
		if len(r.Findings) != 1 || r.Findings[0].SecuritySeverity != want || r.Warnings != 1 {
			t.Errorf("%s: got %+v, want a warning of %v", properties, r, want)
		}
	}
}
