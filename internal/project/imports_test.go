package project

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/regate-dev/regate/"

// uses maps each package to what its own code imports, and to the members of
// package time that it names.
func uses(t *testing.T) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		pkg := path.Dir(name)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.ImportSpec:
				found[pkg] = append(found[pkg], strings.TrimPrefix(strings.Trim(node.Path.Value, `"`), module))
			case *ast.SelectorExpr:
				if x, ok := node.X.(*ast.Ident); ok && x.Name == "time" {
					found[pkg] = append(found[pkg], "time."+node.Sel.Name)
				}
			}
			return true
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

func TestImportRules(t *testing.T) {
	const opa, goGitHub = "github.com/open-policy-agent/opa", "github.com/google/go-github"
	outside := []string{"net/http", "os", "math/rand", "crypto/rand", "time.Now", "time.Since", "time.Until", "internal/github", goGitHub}
	all := uses(t)
	for _, rule := range []struct {
		folder string
		// deep rules also hold for the project's packages that the folder imports.
		deep      bool
		forbidden []string
	}{
		{"inputs", true, append([]string{"engine", "policies", opa}, outside...)},
		{"engine", true, outside},
		{"policies", true, append([]string{"engine", "inputs", "internal"}, outside...)},
		{"internal/github", true, []string{"engine", "policies", opa}},
		{"internal/pull", false, []string{"inputs", "engine", "internal/github", "internal/plan", "internal/gather", "internal/audit"}},
		{"internal/plan", true, []string{"internal/audit", "internal/gather", "internal/github", "net/http"}},
		{"internal/plan", false, append([]string{"context"}, outside...)},
		{"internal/gather", true, []string{"internal/plan", "internal/gate"}},
		{"internal/queue", true, []string{"internal/gate"}},
		{"internal/revive", true, []string{"internal/gate"}},
		{"internal/gate", false, []string{"time.Sleep", "time.After", "time.NewTimer", "net/http", goGitHub, opa, "go.yaml.in", "encoding/xml"}},
		{"cmd/regate", false, []string{"net/http", goGitHub, opa + "/v1/rego", opa + "/v1/ast"}},
		{"cmd/regate", true, []string{"internal/githubtest", "testing"}},
	} {
		var reached []string
		for pkg := range all {
			if within(pkg, rule.folder) {
				reached = append(reached, pkg)
			}
		}
		if len(reached) == 0 {
			t.Errorf("there is no package %s", rule.folder)
		}
		for i := 0; i < len(reached); i++ {
			for _, used := range all[reached[i]] {
				if within(used, rule.forbidden...) {
					t.Errorf("%s may not use %s, but %s does", rule.folder, used, reached[i])
				}
				if rule.deep && all[used] != nil && !slices.Contains(reached, used) {
					reached = append(reached, used)
				}
			}
		}
	}
}
