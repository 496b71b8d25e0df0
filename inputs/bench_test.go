package inputs_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
)

const benchBot = "renovate[bot]"

// benchmarkBuild times Build on the plain snapshot, as fill changes it.
func benchmarkBuild(b *testing.B, name string, fill func(*inputs.Snapshot, *inputs.Options)) {
	b.Run(name, func(b *testing.B) {
		snapshot, err := inputs.ParseSnapshot("pr.json", []byte(plain))
		if err != nil {
			b.Fatal(err)
		}
		options := inputs.Options{Bots: []string{benchBot}}
		fill(snapshot, &options)
		snapshot.PullRequest.ChangedFiles = new(len(snapshot.Files))
		b.ReportAllocs()
		for b.Loop() {
			inputs.Build(snapshot, options)
		}
	})
}

// numbered repeats a text, with its number in place of NUM and a hash of that in place of HASH.
func numbered(from, to int, text string) string {
	var all strings.Builder
	for i := from; i < to; i++ {
		one := strings.ReplaceAll(text, "NUM", fmt.Sprint(i))
		all.WriteString(strings.ReplaceAll(one, "HASH", fmt.Sprintf("%x", sha256.Sum256([]byte(one)))))
	}
	return all.String()
}

// patched returns a file whose one hunk starts at its first line.
func patched(path, lines string) inputs.RawFile {
	count := func(op string) int { return strings.Count("\n"+lines, "\n"+op) }
	header := fmt.Sprintf("@@ -1,%d +1,%d @@\n", count(" ")+count("-"), count(" ")+count("+"))
	return inputs.RawFile{Filename: path, Status: "modified", Patch: header + lines}
}

// announce makes it a bot's pull request that takes n packages from 1.0.0 to 1.0.1.
func announce(s *inputs.Snapshot, n int, name string) {
	s.PullRequest.User.Login, s.Commits[0].Commit.Verification.Verified = benchBot, true
	s.PullRequest.Body = "| Package | Change |\n|---|---|\n" + numbered(0, n, "| "+name+" | `1.0.0` -> `1.0.1` |\n")
}

func addComments(s *inputs.Snapshot, n int, login, body string) {
	for i := range n {
		s.Comments = append(s.Comments, reportComment(numbered(i, i+1, login), numbered(i, i+1, body), i))
	}
}

const npmEntry = ` "node_modules/pNUM": {
-"version": "1.0.0",
-"resolved": "https://r.example/pNUM/-/pNUM-1.0.0.tgz",
-"integrity": "sha512-AHASH"
+"version": "1.0.1",
+"resolved": "https://r.example/pNUM/-/pNUM-1.0.1.tgz",
+"integrity": "sha512-BHASH"
 },
`

// BenchmarkTwoLists has a case for each pair of long lists that Build relates.
func BenchmarkTwoLists(b *testing.B) {
	benchmarkBuild(b, "3000 files, 5000 CODEOWNERS lines", func(s *inputs.Snapshot, _ *inputs.Options) {
		s.CodeOwners = numbered(0, 1667, "/src/aNUM/ @acme/teamNUM\n**/dirNUM/*.go @userNUM\n*.extNUM @userNUM\n")
		for i := range 3000 {
			s.Files = append(s.Files, patched(fmt.Sprintf("src/service%d/dir%d/file.go", i%50, i), "+x\n"))
		}
	})
	benchmarkBuild(b, "3000 files, 3 MB of CODEOWNERS", func(s *inputs.Snapshot, _ *inputs.Options) {
		s.CodeOwners = numbered(0, 90_000, "/src/**/dirNUM/*.go @userNUM\n")
		for i := range 3000 {
			s.Files = append(s.Files, patched(fmt.Sprintf("src/service%d/dir%d/file.go", i%50, i), "+x\n"))
		}
	})
	benchmarkBuild(b, "3000 jobs, 3000 workflow runs", func(s *inputs.Snapshot, _ *inputs.Options) {
		for i := range int64(3000) {
			name, id := fmt.Sprint("CI ", i), 1+i*7%3000
			s.WorkflowRuns = append(s.WorkflowRuns, inputs.RawWorkflowRun{ID: id, Name: name, Status: "completed", Conclusion: "cancelled", Path: "ci.yml"})
			s.CheckRuns = append(s.CheckRuns, inputs.RawCheckRun{Name: "test", Workflow: name, RunID: id, Status: "completed", Conclusion: "cancelled"})
		}
	})
	benchmarkBuild(b, "1500 cancelled jobs, 1500 later ones", func(s *inputs.Snapshot, _ *inputs.Options) {
		for i := range int64(3000) {
			run := inputs.RawCheckRun{ID: i, Name: fmt.Sprint("test ", i), Workflow: "CI", Event: "push", Status: "completed", Conclusion: "cancelled"}
			if i >= 1500 {
				run.Event, run.Conclusion = "pull_request", "success"
			}
			s.CheckRuns = append(s.CheckRuns, run)
		}
	})
	benchmarkBuild(b, "10000 comments, 200 teams", func(s *inputs.Snapshot, o *inputs.Options) {
		s.Teams = map[string][]string{}
		for i := range 200 {
			o.Groups = append(o.Groups, fmt.Sprint("acme/Team", i))
			s.Teams[o.Groups[i]] = strings.Fields(numbered(0, 100, "memberNUM "))
		}
		addComments(s, 10_000, "userNUM", "Me too.")
	})
	benchmarkBuild(b, "3000 reviews, 250 commits", func(s *inputs.Snapshot, _ *inputs.Options) {
		for i := range 250 {
			s.Commits = append(s.Commits, inputs.RawCommit{SHA: fmt.Sprint(i)})
		}
		for i := range 3000 {
			s.Reviews = append(s.Reviews, inputs.RawReview{User: inputs.RawUser{Login: fmt.Sprint("user", i)}, State: "APPROVED", CommitID: fmt.Sprint(i % 250), Body: "Yes."})
		}
	})
	benchmarkBuild(b, "250 commits, 1000 trailers each", func(s *inputs.Snapshot, _ *inputs.Options) {
		message := "Squash\n\n" + numbered(0, 1000, "Co-authored-by: Name <userNUM@users.noreply.github.com>\n")
		for i := range 250 {
			s.Commits = append(s.Commits, inputs.RawCommit{SHA: fmt.Sprint(i), Commit: inputs.RawGitCommit{Message: message}})
		}
	})
	benchmarkBuild(b, "3000 report comments, 3000 workflow runs", func(s *inputs.Snapshot, _ *inputs.Options) {
		addComments(s, 3000, reportBot, megaPasses+jobMarker("NUM"))
		for i := range int64(3000) {
			s.WorkflowRuns = append(s.WorkflowRuns, inputs.RawWorkflowRun{ID: i, Name: "Lint"})
		}
	})
	benchmarkBuild(b, "200000 findings, 3000 files", func(s *inputs.Snapshot, _ *inputs.Options) {
		for i := range 3000 {
			s.Files = append(s.Files, inputs.RawFile{Filename: fmt.Sprintf("src/d%d/a.js", i), Patch: numbered(1, 20, "@@ -NUM0,0 +NUM0 @@\n+x\n")})
		}
		messages := numbered(1, 50, `{"line": NUM},`) + `{"line": 50}`
		report := numbered(0, 4000, `,{"filePath": "/build/src/dNUM/a.js", "messages": [`+messages+`]}`)
		s.Reports = []inputs.RawReport{{Name: "eslint.json", SHA: "head", Content: "[" + report[1:] + "]"}}
	})
	for name, mark := range map[string]string{"quotes": ">", "lists": "1. "} {
		benchmarkBuild(b, "a description of 65000 characters of nested "+name, func(s *inputs.Snapshot, _ *inputs.Options) {
			s.PullRequest.Body = strings.Repeat(mark, 65_000/len(mark))
		})
	}
	benchmarkBlockers(b)
	benchmarkUpdates(b)
}

func benchmarkBlockers(b *testing.B) {
	benchmarkBuild(b, "3000 blockers, 3000 unblocks", func(s *inputs.Snapshot, _ *inputs.Options) {
		addComments(s, 3000, "maintainer", "/regate blocked-by other/lib#1NUM")
		s.Comments = append(s.Comments, reportComment("maintainer", "/regate unblock"+numbered(0, 3000, " other/lib#1NUM"), 3000))
	})
	benchmarkBuild(b, "3000 comments, 3 links each", func(s *inputs.Snapshot, _ *inputs.Options) {
		addComments(s, 3000, "maintainer", "a/b#1NUM c/d#1NUM e/f#1NUM")
	})
	benchmarkBuild(b, "5000 updates, 500 blocked packages", func(s *inputs.Snapshot, o *inputs.Options) {
		s.Files = []inputs.RawFile{patched("requirements.txt", numbered(0, 5000, "-pNUM==1.0.0\n+pNUM==1.0.1\n"))}
		for i := range 500 {
			o.Blocked = append(o.Blocked, inputs.BlockerSetting{Match: fmt.Sprintf("p%d*", i), Versions: ">=1", By: "other/lib#1"})
		}
	})
	benchmarkBuild(b, "500 updates, 100 earlier closes of 100", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 500, "pNUM")
		for range 100 {
			var closed inputs.RawClose
			for i := range 100 {
				closed.Updates = append(closed.Updates, inputs.RawUpdate{Name: fmt.Sprint("p", i), To: "2.0.0", Compatible: true})
			}
			s.EarlierCloses = append(s.EarlierCloses, closed)
		}
	})
}

func benchmarkUpdates(b *testing.B) {
	benchmarkBuild(b, "500 updates, 500 notices of scripts", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 500, "pNUM")
		s.PullRequest.Body += numbered(0, 500, "\n### Install script changes\n`scriptNUM`\n")
	})
	benchmarkBuild(b, "500 updates, 3000 manifests", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 500, "pNUM")
		for i := range 3000 {
			s.Files = append(s.Files, patched(fmt.Sprintf("p%d/package.json", i), numbered(498, 502, "-\"pNUM\": \"^1.0.0\",\n+\"pNUM\": \"^1.0.1\",\n")))
		}
	})
	benchmarkBuild(b, "500 updates, 3000 variables", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 500, "toolNUM")
		for i := range 3000 {
			s.Files = append(s.Files, patched(fmt.Sprintf("d%d/Makefile", i), "-TOOL499_VERSION = 1.0.0\n+TOOL499_VERSION = 1.0.1\n"))
		}
	})
	benchmarkBuild(b, "500 updates, 10000 lock entries", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 500, "pNUM")
		s.Files = []inputs.RawFile{patched("package-lock.json", numbered(0, 10_000, npmEntry))}
	})
	benchmarkBuild(b, "10000 lock entries of one name", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 1, "p")
		entry := "-\"aNUM/node_modules/p\": {\n-\"version\": \"1.0.0\"\n-},\n+\"bNUM/node_modules/p\": {\n+\"version\": \"1.0.1\"\n+},\n"
		s.Files = []inputs.RawFile{patched("package-lock.json", numbered(0, 10_000, entry))}
	})
	for name, after := range map[string]string{"that move": "r.example/p-1.0.1", "from another host": "other.example/p-1.0.0"} {
		benchmarkBuild(b, "20 lock entries, 500 wheels each "+name, func(s *inputs.Snapshot, _ *inputs.Options) {
			announce(s, 1, "p")
			side := func(op, address string) string {
				wheels := numbered(0, 500, op+`{ url = "https://`+address+`-cpNUM-none-any.whl", hash = "sha256:HASH" },`+"\n")
				return op + `version = "` + address[len(address)-len("1.0.0"):] + "\"\n" + op + "wheels = [\n" + wheels + op + "]\n"
			}
			entry := " [[package]]\n name = \"p\"\n" + side("-", "r.example/p-1.0.0") + side("+", after)
			s.Files = []inputs.RawFile{patched("uv.lock", strings.Repeat(entry, 20))}
		})
	}
	benchmarkBuild(b, "1000 vendored modules, 1000 go.mod files", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 500, "example.com/mNUM")
		list := numbered(0, 1000, "-# example.com/mNUM v1.0.0\n+# example.com/mNUM v1.0.1\n example.com/mNUM/a\n example.com/mNUM/b\n+example.com/mNUM/c\n")
		s.Files = []inputs.RawFile{patched("vendor/modules.txt", list)}
		for i := range 1000 {
			requirements := numbered(i, i+20, "-example.com/mNUM v1.0.0\n+example.com/mNUM v1.0.1\n")
			licence := inputs.RawFile{Filename: fmt.Sprintf("vendor/example.com/m%d/LICENSE", i), Status: "added"}
			s.Files = append(s.Files, patched(fmt.Sprintf("m%d/go.mod", i), requirements), licence)
		}
	})
}

// BenchmarkWholeLockFile reads a lock file of the largest size that is fetched.
func BenchmarkWholeLockFile(b *testing.B) {
	benchmarkBuild(b, "20 MiB", func(s *inputs.Snapshot, _ *inputs.Options) {
		announce(s, 1, "p0")
		var entry string
		for line := range strings.Lines(npmEntry) {
			if line[0] != '-' {
				entry += line[1:]
			}
		}
		file := patched("package-lock.json", strings.NewReplacer("NUM", "0", "HASH", "").Replace(npmEntry))
		file.Content = strings.NewReplacer("NUM", "0", "HASH", "").Replace(entry) + numbered(1, 108_000, entry)
		s.Files = []inputs.RawFile{file}
	})
}

// BenchmarkLargeRenderedDiff has each format at 15 MiB, and just past the limit of 16 MiB.
func BenchmarkLargeRenderedDiff(b *testing.B) {
	const (
		manifest = "+ apiVersion: v1\n+ kind: ConfigMap\n+ metadata:\n+   name: cNUM\n+ data:\n+   key: HASH\n"
		label    = " HelmRelease: apps/web ConfigMap: apps/cNUM\n\n"
		flux     = "---" + label + "+++" + label + "@@ -0,0 +1,6 @@\n\n" + manifest
	)
	for _, format := range []struct{ name, start, object, end string }{
		{"flux-local", "", flux, ""},
		{"flux-local JSON", "[", `{"namespace": "apps", "diffs": [{"diff": "` + strings.ReplaceAll(flux, "\n", `\n`) + `"}]},`, "{}]"},
		{"flux-local YAML", "", "- kind: HelmRelease\n  diffs:\n  - diff: |-\n      " + strings.ReplaceAll(flux, "\n", "\n      ") + "\n", ""},
		{"helm-diff", "", "apps, cNUM, ConfigMap (v1) has been added:\n" + manifest, ""},
		{"dyff", "", "@@ data.key @@\n# v1/ConfigMap/apps/cNUM\n! ± value change\n- old\n+ HASH\n\n", ""},
		{"argocd-diff-preview", "## Argo CD Diff Preview\n\n", "#### ConfigMap: apps/cNUM\n```diff\n" + manifest + "```\n", ""},
	} {
		for _, size := range []int{15, 16} {
			benchmarkBuild(b, fmt.Sprintf("%d MiB/%s", size, format.name), func(s *inputs.Snapshot, _ *inputs.Options) {
				objects := 1 + size<<20/len(numbered(10_000, 10_001, format.object))
				s.Reports = []inputs.RawReport{{Name: "diff", SHA: "head", Content: format.start + numbered(10_000, 10_000+objects, format.object) + format.end}}
			})
		}
	}
}
