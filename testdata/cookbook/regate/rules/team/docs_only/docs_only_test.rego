package regate.rules.team.docs_only_test

import data.regate.rules.team.docs_only

_pull(permission, path) := {"pr": {"author_permission": permission}, "files": [{"path": path}]}

test_a_writers_docs_are_allowed if count(docs_only.allow) == 1 with input as _pull("write", "docs/a.png")

test_code_is_not if count(docs_only.allow) == 0 with input as _pull("write", "main.go")

test_a_strangers_docs_are_not if count(docs_only.allow) == 0 with input as _pull("none", "README.md")
