// Package longtest keeps `go test ./...` short. A long test runs a seeded sample
// of its cases, or is skipped, unless REGATE_TEST_FULL is set, as .ci/run does.
package longtest

import (
	"hash/crc64"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"testing"
)

// Variable names the environment variable that turns the full run on.
const Variable = "REGATE_TEST_FULL"

// Main runs a package's tests with a fifth of the usual garbage collections.
// Compiling and evaluating Rego makes garbage fast.
func Main(m *testing.M) {
	debug.SetGCPercent(500)
	m.Run()
}

// Full reports whether this is the full run.
func Full() bool { return os.Getenv(Variable) != "" }

// SkipUnlessFull skips a long test that has no cases to sample.
func SkipUnlessFull(t testing.TB) {
	t.Helper()
	if !Full() {
		t.Skipf("it is long; set %s=1 to run it", Variable)
	}
}

// Size returns full in the full run, and else short.
func Size(short, full int) int {
	if Full() {
		return full
	}
	return short
}

// Sample returns the numbers below n, in order: all in the full run, and else at
// most short of them, which depend only on n and the test's name.
func Sample(t testing.TB, n, short int) []int {
	seed := crc64.Checksum([]byte(t.Name()), crc64.MakeTable(crc64.ISO))
	numbers := rand.New(rand.NewPCG(seed, 0)).Perm(n)[:min(n, Size(short, n))]
	slices.Sort(numbers)
	return numbers
}
