package lint

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// show writes a finding as one line, so that tests compare all of it.
func show(findings []Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s:%d|%s", f.Severity, f.Tool, f.Rule, f.Path, f.Line, f.Message))
	}
	return lines
}

type sample struct {
	name, format, content string
	want                  []string
}

func (s sample) check(t *testing.T) {
	t.Helper()
	r, ok := ParseFile([]byte(s.content))
	if !ok || !r.Complete || r.Format != s.format {
		t.Errorf("%s: got format %q, known %t, problem %q; want a complete %s report", s.name, r.Format, ok, r.Problem, s.format)
	}
	if got := show(r.Findings); !slices.Equal(got, s.want) {
		t.Errorf("%s:\n got %q\nwant %q", s.name, got, s.want)
	}
}

var fileSamples = []sample{
	{"checkstyle", "checkstyle", `<?xml version="1.0" encoding="ISO-8859-1"?><!-- by a tool --><checkstyle><file name="a.go">
		<error line="3" severity="warning" message="x &lt; y" source="vet"/><error severity="ignore"/><error severity="info" message="fyi"/></file>
		<file name="b.go"><error line="undefined" message="no severity"/></file></checkstyle>`,
		[]string{"warning|checkstyle|vet|a.go:3|x < y", "note|checkstyle||a.go:0|fyi", "error|checkstyle||b.go:0|no severity"}},
	{"clean checkstyle", "checkstyle", `<checkstyle version="5.0"/>`, nil},
	{"junit", "junit", `<testsuites><testsuite failures="9"><testsuite>
		<testcase classname="up" name="twice" file="up_test.go" line="7"><failure message="first"/><error message="second"/></testcase>
		<testcase name="text"><error><![CDATA[` + "\x1b" + `timed out]]></error><system-out>noise</system-out></testcase>
		<testcase name="bare"><failure/><system-out>noise</system-out></testcase></testsuite>
		<testcase name="flaky"><flakyFailure message="once"/></testcase><testcase name="skipped"><skipped/></testcase>
		<error message="set-up&#27; failed"/></testsuite></testsuites>`,
		[]string{"error|junit|up.twice|up_test.go:7|first", "error|junit|text|:0|timed out", "error|junit|bare|:0|the test failed", "error|junit||:0|set-up failed"}},
	{"XML 1.1", "checkstyle", `<?xml version="1.1"?><checkstyle/>`, nil},
	{"a message that says nothing", "junit", `<testsuite errors="1"><testcase status="failed"><failure message="Failed">want 1</failure></testcase></testsuite>`,
		[]string{"error|junit||:0|want 1"}},
	{"a suite's own error", "junit", `<testsuite errors="1"><error message="set-up"/></testsuite>`, []string{"error|junit||:0|set-up"}},
	{"a suite whose tests are nested elsewhere", "junit", `<testsuite name="Outer" tests="0"/>`, nil},
	{"eslint", "eslint", `[{"filePath":"/w/a.js","messages":[{"ruleId":"eqeqeq","severity":1,"message":"use ===","line":2},
		{"ruleId":null,"fatal":true,"severity":2,"message":"cannot parse","line":null}],"errorCount":0}]`,
		[]string{"warning|eslint|eqeqeq|/w/a.js:2|use ===", "error|eslint||/w/a.js:0|cannot parse"}},
	{"eslint with metadata", "eslint", `{"results":[{"filePath":"a.js","messages":[{"message":"odd"}]}],"metadata":{}}`, []string{"error|eslint||a.js:0|odd"}},
	{"golangci", "golangci", `{"Issues":[{"FromLinter":"errcheck","Text":"\u001b[1;31mnot\u001b[0m\n checked","Severity":"","Pos":{"Filename":"a.go","Line":4}},
		{"FromLinter":"revive","Text":"name","Severity":"Warning"}],"Report":{}}`,
		[]string{"error|golangci-lint|errcheck|a.go:4|not checked", "warning|golangci-lint|revive|:0|name"}},
	{"clean golangci", "golangci", `{"Issues":null,"Report":{"Linters":[]}}`, nil},
	{"codeclimate", "codeclimate", `[{"description":"long","check_name":"size","severity":"minor","location":{"path":"a.rb","lines":{"begin":"5"}}},
		{"description":"deep","engine_name":"structure","severity":"major","location":{"path":"b.rb","positions":{"begin":{"line":6}}}},{"type":"measurement"}]`,
		[]string{"warning|codeclimate|size|a.rb:5|long", "error|structure||b.rb:6|deep"}},
	{"clean codeclimate", "codeclimate", `[]`, nil},
	{"rdjson", "rdjson", `{"source":{"name":"ruff"},"severity":"warning","diagnostics":[
		{"message":"unused","code":{"value":"F401"},"location":{"path":"a.py","range":{"start":{"line":1}}}},{"message":"fyi","severity":3,"source":{"name":"other"}}]}`,
		[]string{"warning|ruff|F401|a.py:1|unused", "note|other||:0|fyi"}},
	{"rdjsonl", "rdjsonl", `{"message":"one","location":{"path":"a"}}`, []string{"error|rdjsonl||a:0|one"}},
	{"megalinter", "megalinter", `{"linters":[{"descriptor_id":"GO","linter_name":"revive","return_code":1,"total_number_errors":0},
		{"descriptor_id":"SPELL","linter_name":"cspell","return_code":0,"total_number_errors":7},{"linter_name":"v8r"}],"status":"error","return_code":1}`,
		[]string{"error|megalinter|revive|:0|1 error in GO", "warning|megalinter|cspell|:0|7 errors in SPELL, set not to block"}},
	{"megalinter fails on its own fixes", "megalinter", `{"linters":[],"has_updated_sources":1,"status":"success","return_code":1}`,
		[]string{"error|megalinter||:0|a linter's fixes changed files, and MegaLinter failed"}},
	{"sarif", "sarif", sarifLog(`"results":[{"ruleId":"R","message":{"text":"m"}}]`), []string{"warning|scan|R|:0|m"}},
}

func TestFormats(t *testing.T) {
	for _, s := range fileSamples {
		s.check(t)
	}
}

func TestSeveralDocumentsInOneFile(t *testing.T) {
	issue := `{"Issues":[{"Text":"x"}]}`
	for _, s := range []sample{
		{"statistics follow", "golangci", issue + "\n1 issues:\n* vet: 1", []string{"error|golangci-lint||:0|x"}},
		{"appended JSON", "golangci", `{"Issues":[]}` + "\n" + issue, []string{"error|golangci-lint||:0|x"}},
		{"lines", "rdjsonl", `{"message":"a","severity":"INFO"}` + "\n\n" + `{"message":"b"}`, []string{"note|rdjsonl||:0|a", "error|rdjsonl||:0|b"}},
		{"appended XML", "checkstyle", `<checkstyle/><checkstyle><file name="a"><error/></file></checkstyle>`, []string{"error|checkstyle||a:0|"}},
	} {
		s.check(t)
	}
}

func TestACutOffFileIsNeverComplete(t *testing.T) {
	for _, s := range fileSamples {
		for n := range len(s.content) {
			if r, _ := ParseFile([]byte(s.content[:n])); r.Complete {
				t.Errorf("%s is complete when cut to %q", s.name, s.content[:n])
			}
		}
	}
}

func TestProblems(t *testing.T) {
	for _, c := range [][2]string{
		{" \n", "the file is empty"},
		{"all good", "no format that regate reads"},
		{`{}`, "no format that regate reads"},
		{`{"message":"Not Found"}`, "no format that regate reads"},
		{`{"results":[],"errors":["crashed"]}`, "no format that regate reads"},
		{`<html></html>`, "unexpected root <html>"},
		{`<checkstyle/><testsuite/>`, "unexpected root <testsuite>"},
		{`{"runs":[{`, "the JSON is cut off"},
		{"{\"runs\":\n[,]}", "damaged near line 2"},
		{`{"diagnostics":"none"}`, "Diagnostics is a JSON string"},
		{`{"diagnostics":null}`, "no list of diagnostics"},
		{`{"diagnostics":[]} and more`, "damaged"},
		{`{"Issues":null}`, "no list of issues"},
		{`{"Issues":[],"Report":{"Error":"timeout"}}`, "golangci-lint failed: timeout"},
		{`{"Issues":[]}` + "\n0 issues.\n" + `{"Issues":[{}]}`, "several runs with text between them"},
		{`{"Issues":[]}` + "\nlevel=error msg=Timeout", "golangci-lint failed: level=error msg=Timeout"},
		{`{"Issues":[],"Report":{"Warnings":[{"Text":"old option"},{"Text":"Can't run linter unused"}]}}`, "failed: Can't run linter unused"},
		{`{"Golang errors":{},"Issues":[]}`, "JSON with the keys Golang errors, Issues"},
		{"> npm run lint\n" + `[{"filePath":"a.js","messages":[]}]`, "other text comes before"},
		{`{"source":{"name":"vet"}}`, "no list of diagnostics"},
		{`<testsuites><testsuite><testcase/></testsuite><testsuite name="b" errors="1"/></testsuites>`, "b failed and lists no tests"},
		{`<testsuite><testcase name="a" status="failed"/></testsuite>`, "a is marked as failed"},
		{`[{"filePath":"a.js"}]`, "no list of messages"},
		{`{"linters":{"enable":[]}}`, "megalinter does not allow"},
		{`{"linters":[]}`, "does not say whether MegaLinter passed"},
		{`<testsuites/>`, "lists no tests"},
		{`<testsuite errors="1"/>`, "lists no tests"},
		{`<testsuite><testcase>`, "the XML is cut off"},
		{`<checkstyle><file name="A.java"><exception>boom</exception></file></checkstyle>`, "crashed on A.java"},
		{`<!DOCTYPE c [<!ENTITY e "x">]><checkstyle>&e;</checkstyle>`, "damaged at line 1"},
		{strings.Repeat("<testsuite>", maxDepth+1), "nested more than"},
		{strings.Repeat("[", maxDepth+1), "nested more than"},
		{`{"Issues":[` + strings.Repeat("0,", maxItems+1), "lists have more than"},
		{`{"Issues":[` + strings.Repeat("{},", maxFindings) + "{}]}", "more than 200000 findings"},
	} {
		if r, _ := ParseFile([]byte(c[0])); r.Complete || !strings.Contains(r.Problem, c[1]) {
			t.Errorf("%.60q: got complete %t, problem %q; want %q", c[0], r.Complete, r.Problem, c[1])
		}
	}
}

func TestBracketsInAStringAreNotNesting(t *testing.T) {
	brackets := strings.Repeat("[", 2*maxDepth)
	sample{"brackets", "golangci", `{"Issues":[{"Text":"\"` + brackets + `"}]}`, []string{`error|golangci-lint||:0|"` + brackets}}.check(t)
}
