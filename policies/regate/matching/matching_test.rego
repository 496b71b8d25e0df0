package regate.matching_test

import data.regate.matching

_subjects := [
	"", "a", "docs", "docs/a.md", "src/docs/b.MD", "x.go", "src/x.go", "src/v12/x_test.go", "7", "a\t3\nb", "line\nend",
	"CI / test (ubuntu)", "renovate[bot]", "{a}", "a,c", "ſpec", "K8s", "größe/ß.txt", `\E.\Q`, "a b", "docs.md/main.go",
]

_globs := [
	"*", "**", "?", "a", "docs", "/docs", "./docs/", "docs/**", "**/docs/*.md", "*.{md,go}", "{src,docs}/**", "{a}", "{a,{b,c}}",
	"src/**/x*.go", "src/v??/*", "7", "1", "3", "a*b", "line*end", "line\nend", "ci / TEST*", "*(ubuntu)", "renovate[bot]",
	"spec", "ſPEC", "k8s", "GRÖẞE*", "größe/ß.txt", `\E.\Q`, "a b", "**/a", "a/**/", "x.go", "x?go",
]

test_a_search_finds_what_trying_each_subject_does[pattern] if {
	indexed := matching.index(_subjects)
	some pattern in _globs
	matching.paths(pattern, indexed) == {path | some path in _subjects; regex.match(matching.path_pattern([pattern]), path)}
	matching.names(pattern, indexed) == {i | some i, name in _subjects; regex.match(matching.name_pattern([pattern]), name)}
}

test_a_glob_is_tried_only_where_its_rarest_run_is if {
	matching.candidates("src/*/v12/**", matching.index(["src/a/v11/x", "src/a/v12/x", "src/b"])) == {1}
}
