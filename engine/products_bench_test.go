package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
)

// each returns n items.
func each[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// yamlList returns a list of n entries that takes its forms in turn. In a form, # stands for the entry's number.
func yamlList(n int, forms ...string) string {
	entries := each(n, func(i int) string { return strings.ReplaceAll(forms[i%len(forms)], "#", fmt.Sprint(i)) })
	return "[" + strings.Join(entries, ", ") + "]"
}

func withUpdates(input *inputs.Input) {
	first := input.Updates[0]
	input.Updates = each(500, func(i int) inputs.Update {
		update := first
		update.Name, update.Ecosystem = fmt.Sprintf("@scope%d/package-%d", i, i), []string{"npm", "pypi", "docker", ""}[i%4]
		return update
	})
}

func withFiles(input *inputs.Input) {
	input.PR.TrustedBot = false
	input.Files = each(3000, func(i int) inputs.File {
		return inputs.File{Path: fmt.Sprintf("services/area%d/internal/file%d.ext%d", i%500, i, i%500), Status: "modified"}
	})
}

func withChecks(input *inputs.Input) {
	input.Checks = each(3000, func(i int) inputs.Check {
		kind := []string{"workflow_run", "check_run", "check_run"}[i%3]
		return inputs.Check{Name: fmt.Sprintf("test shard-%d", i), Workflow: fmt.Sprint("CI ", i/3), Kind: kind, Event: "pull_request", State: "success"}
	})
}

// withReviews adds 100 approvals, a tenth of them stale, and 500 teams of 20.
func withReviews(input *inputs.Input) {
	input.Reviews = each(100, func(i int) inputs.Review {
		return inputs.Review{Author: fmt.Sprint("person", i), Permission: "write", State: "approved", Current: i%10 > 0}
	})
	input.Groups = each(500, func(i int) inputs.Group {
		return inputs.Group{Name: fmt.Sprint("acme/team", i), Members: each(20, func(j int) string { return fmt.Sprint("person", (i+j*10)%200) })}
	})
}

func withFindings(input *inputs.Input) {
	input.Lint = []inputs.LintReport{{Name: "scan", Format: "sarif", Current: true, Complete: true, Findings: each(10_000, func(i int) inputs.LintFinding {
		return inputs.LintFinding{Tool: "scan", Rule: fmt.Sprintf("rule-%d", i%1000), Severity: "error", Count: 1, Path: fmt.Sprintf("services/area%d/file%d.go", i%1000, i%3000)}
	})}}
}

func withWaivers(input *inputs.Input) {
	withReviews(input)
	input.Checks = each(1000, func(i int) inputs.Check {
		return inputs.Check{Name: fmt.Sprint("test ", i), Kind: "check_run", State: "failure", Conclusion: "failure"}
	})
	input.Commands = each(1000, func(i int) inputs.Command {
		login := fmt.Sprint("person", i%300)
		return inputs.Command{Name: "waive", Args: []string{fmt.Sprint("team.rule", i), "urgent"}, Author: login, PostedBy: login, Permission: "write", Current: true}
	})
}

var (
	pathGlobs = []string{`"/services/area#"`, `"**/area#/**/*.go"`, `"*.ext#"`, `"services/*/internal/{file,test}#.*"`}
	nameGlobs = []string{`"test shard-#"`, `"*shard-#"`, `"CI # / *"`}
)

// products each have two long lists, of the pull request or the settings, that the built-in rules must hold against each other.
var products = []struct {
	name, settings string
	grow           func(*inputs.Input)
}{
	{"500 updates x 500 deps.packages", "deps: {packages: " + yamlList(500, `{match: "@scope#/package-#", auto_merge: [patch]}`,
		`{match: "@scope#/*", ecosystem: pypi, auto_merge: []}`, `{match: "*package-#", auto_merge: [minor]}`, `{ecosystem: npm, auto_merge: [minor]}`) + "}", withUpdates},
	{"500 updates x 500 deps.feature_releases", "deps: {feature_releases: " + yamlList(500, `"@scope#/*"`, `"*-#"`) + "}", withUpdates},
	{"500 updates x 500 releases", "deps: {min_age: 3d}", func(input *inputs.Input) {
		withUpdates(input)
		for _, update := range input.Updates {
			input.Releases = append(input.Releases, inputs.Release{Ecosystem: update.Ecosystem, Name: update.Name, To: update.To, Status: "found", PublishedAt: input.Now})
		}
	}},
	{"500 updates x 500 blockers", "", func(input *inputs.Input) {
		withUpdates(input)
		for i := range input.Updates {
			input.Updates[i].Type, input.Updates[i].Breaking = "major", true
			input.Blockers = append(input.Blockers, inputs.Blocker{Target: fmt.Sprint("acme/lib#", i), State: "open", Source: "settings", Updates: []string{input.Updates[i].Name}})
		}
	}},
	{"3000 files x 500 protected_paths", "protected_paths: " + yamlList(500, pathGlobs...), withFiles},
	{"3000 files x 500 reviews.rules x 100 reviews", "reviews: {rules: " + yamlList(500, each(len(pathGlobs), func(i int) string {
		return "{paths: [" + pathGlobs[i] + "], from: [acme/team#, lead#], count: 15, request: true}"
	})...) + "}", func(input *inputs.Input) { withFiles(input); withReviews(input) }},
	{"3000 files x 100 code owners", "", func(input *inputs.Input) {
		withFiles(input)
		for i := range input.Files {
			input.Files[i].Owners = []string{fmt.Sprint("acme/team", i%50)}
			input.Files[i].OwnerLogins = each(100, func(j int) string { return fmt.Sprint("person", i%50+j) })
		}
	}},
	{"3000 checks x 500 checks.required", "checks: {required: " + yamlList(500, nameGlobs...) + "}", withChecks},
	{"3000 checks x 500 checks.ignore", "checks: {ignore: " + yamlList(500, nameGlobs...) + "}", withChecks},
	{"3000 checks x 500 checks.not_ci", "checks: {not_ci: " + yamlList(500, nameGlobs...) + "}", withChecks},
	{"3000 checks x 500 required by the branch", "", func(input *inputs.Input) {
		withChecks(input)
		input.RequiredChecks = each(500, func(i int) string { return fmt.Sprint("test shard-", i) })
	}},
	{"10000 findings x 500 lint.ignore_paths", "lint: {ignore_paths: " + yamlList(500, pathGlobs...) + "}", withFindings},
	{"10000 findings x 500 lint.ignore_rules", "lint: {ignore_rules: " + yamlList(500, `"rule-#"`, `"scan/*-#"`) + "}", withFindings},
	{"1000 reports x 500 reports.required", "reports: {required: " + yamlList(500, `"scan-#"`, `"*-#.sarif"`) + "}", func(input *inputs.Input) {
		input.Reports = each(1000, func(i int) inputs.Report {
			return inputs.Report{Names: []string{fmt.Sprint("scan-", i), fmt.Sprintf("out/lint-%d.sarif", i)}, Current: true, Complete: true}
		})
	}},
	{"1000 waivers x 1000 holds x 500 waivers.by", "waivers: {by: " + yamlList(500, "acme/team#") + ", never: " + yamlList(500, `"team.*e#"`) + "}", withWaivers},
	{"100 labels x 500 stop.labels", "stop: {labels: " + yamlList(500, `"*stop-#"`) + "}", func(input *inputs.Input) {
		input.PR.Labels = each(100, func(i int) string { return fmt.Sprint("area/stop-", i) })
	}},
	{"100 reviews x 250 commits", "", func(input *inputs.Input) {
		withReviews(input)
		input.Commits = each(250, func(i int) inputs.Commit {
			return inputs.Commit{SHA: fmt.Sprint(i), Author: "author", Committer: fmt.Sprint("person", i)}
		})
		for i := range input.Reviews {
			input.Reviews[i].SameDiff = true
		}
	}},
}

// BenchmarkProducts times loading the settings and deciding a finished Input.
func BenchmarkProducts(b *testing.B) {
	for _, product := range products {
		b.Run(product.name, func(b *testing.B) {
			input := inputs.Build(example(b, "minor-clean"), load(b, "", "").InputOptions())
			product.grow(input)
			for b.Loop() {
				decision, err := load(b, product.settings, "").Decide(b.Context(), input)
				if err != nil || slices.ContainsFunc(decision.Findings, func(f Finding) bool { return f.Rule == brokenPolicy }) {
					b.Fatal(decision.Findings, err)
				}
			}
		})
	}
}

// BenchmarkLongLocks loads shared settings that lock 500 keys and a list of 5,000, which the repository repeats and adds to.
func BenchmarkLongLocks(b *testing.B) {
	keys := strings.Trim(yamlList(500, "key#: 1"), "[]")
	shared := fmt.Sprintf("custom: {%s}\nprotected_paths: %s\nlocked: %s", keys, yamlList(5000, "/area#"), yamlList(1000, "custom.key#", "protected_paths"))
	own := "protected_paths: " + yamlList(5001, "/area#")
	for b.Loop() {
		if _, err := Load(Source{Settings: []File{{"acme/policy@v1:.github/regate.yml", shared}, {"regate.yml", own}}}); err != nil {
			b.Fatal(err)
		}
	}
}
