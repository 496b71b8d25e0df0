package versions

import (
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

var (
	// component is a number in a suffix, with the word before it.
	component = lazy.New(`([a-z]*)[._-]?(\d+(?:\.\d+)*)`)
	// counter matches the words that number builds. Any other word is taken for a platform.
	counter = lazy.New(`^(?:[a-z]|ls|sp|ce|ee|ccs|rev|rke|gke|eks|post|patch|update|release|rancher|hotfix|.*build)$`)
	java    = lazy.New(`^(?:jre|jdk|java)$`)
	// language matches the platforms whose second number is a feature release.
	language = lazy.New(`^(?:python|py|pypy|ruby|php|perl)$`)
)

// platformStep sizes the versions of what a release is built on or with, as from
// -temurin-17 to -temurin-21. It is the zero Step unless one of them may break.
func platformStep(ecosystem, from, to string) (step Step) {
	old, next := platforms(ecosystem, from), platforms(ecosystem, to)
	for i := range min(len(old), len(next)) {
		one := numericStep(old[i].numbers, next[i].numbers)
		if one.Type == Minor && language.Match(next[i].word) {
			one = Step{Type: Major, Breaking: true}
		}
		if one.Breaking || one.Type == Downgrade {
			step = Riskier(step, one)
		}
	}
	return step
}

type platform struct {
	word    string
	numbers []int64
}

func platforms(ecosystem, suffix string) (found []platform) {
	_, registry := systems[ecosystem]
	suffix, _, _ = strings.Cut(strings.ToLower(suffix), "+")
	for _, m := range component().FindAllStringSubmatch(hashes().ReplaceAllString(suffix, ""), -1) {
		word, numbers := m[1], integers(m[2])
		named := word != "" && !counter.Match(word)
		// Builds are numbered with dots too, as in 9.4-1181.1724035907.
		versioned := len(numbers) > 1 && numbers[0] < 100
		if java.Match(word) || !registry && (named || versioned) {
			found = append(found, platform{word, numbers})
		}
	}
	return found
}
