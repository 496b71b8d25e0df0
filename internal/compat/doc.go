// Package compat has only tests. They hold regate to its two promises: a program
// written against a release keeps working, and what a release stored opens whole.
//
// Each story is played once with a release's own binary, and what that printed,
// wrote and sent to the stand-in GitHub is kept in testdata/releases/RELEASE. The
// test plays the story again with that recording and today's code. To add a release:
//
//	git worktree add ../regate-v1.1.0 v1.1.0
//	go test ./internal/compat -run TestRecord -release v1.1.0 -checkout "$PWD/../regate-v1.1.0"
//
// Never edit a recording, the commands of a story or a file in testdata/files.
// For what a release adds, write a new story: an older release skips it. Where a
// wrong result is corrected, have the story avoid it and say why. TestRecord makes
// a deleted recording again.
package compat
