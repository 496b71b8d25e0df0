package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

var (
	nonWord = regexp.MustCompile(`[^a-z0-9]+`)
	// reserved are Rego's keywords, and the names that the written files use.
	reserved = slices.Concat(ast.Keywords, strings.Fields(`and or in if every contains input data lib facts fixture queues
		allow hold warn close applies result missing approvers example pull rules vote commit login need`))
)

// names hands out Rego names, each once.
type names map[string]bool

// unique returns a new name made of the text's words, or else of the fallback's.
func (n names) unique(text, fallback string) string {
	longest := 56
	if fallback == "test" {
		longest = 80 // nothing refers to a test
	}
	name := strings.Trim(nonWord.ReplaceAllString(strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(text)), "_"), "_")
	if len(name) > longest {
		name = name[:longest+1]
		name = name[:max(strings.LastIndex(name, "_"), longest/2)]
	}
	if len(name) < 3 {
		name = strings.TrimSuffix(fallback+"_"+name, "_")
	}
	if name[0] <= '9' {
		name = fallback + "_" + name
	}
	if slices.Contains(reserved, name) || isBuiltin(name) || strings.HasSuffix("_"+name, "_test") {
		name += "_rule"
	}
	free := name
	for i := 2; n[free]; i++ {
		free = fmt.Sprintf("%s_%d", name, i)
	}
	n[free] = true
	return free
}

func isBuiltin(name string) bool {
	return slices.ContainsFunc(ast.Builtins, func(b *ast.Builtin) bool { return strings.HasPrefix(b.Name+".", name+".") })
}
