package engine

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/internal/limit"
	"github.com/regate-dev/regate/internal/text"
)

const testSuffix = "_test.rego"

// splitTests cleans the files, and sets apart those that only test. A file that
// defines an effect is a policy whatever its name: needs_test.rego may be a rule.
func splitTests(files []File) (policies, tests []File, err error) {
	for _, file := range files {
		file.Text = string(text.Decode([]byte(file.Text)))
		if strings.HasSuffix(file.Name, testSuffix) {
			module, err := parseFile(file)
			if err != nil {
				return nil, nil, err
			}
			if !slices.ContainsFunc(module.Rules, looksLikeEffect) {
				tests = append(tests, file)
				continue
			}
		}
		policies = append(policies, file)
	}
	return policies, tests, nil
}

func parse(files []File) (moduleSet, error) {
	parsed, errs := make([]*ast.Module, len(files)), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			parsed[i], errs[i] = parseFile(file)
			return nil
		})
	}
	_ = group.Wait() // the first error by position, not by time, is the one to report
	modules := make(moduleSet, len(files))
	for i, file := range files {
		if errs[i] != nil {
			return nil, errs[i]
		}
		if modules[file.Name] != nil {
			return nil, duplicateName(file)
		}
		modules[file.Name] = parsed[i]
	}
	return sortObjects(modules), nil
}

func parseFile(file File) (*ast.Module, error) {
	if err := limit.Policy.Check(file.Name, int64(len(file.Text))); err != nil {
		return nil, err
	}
	module, err := ast.ParseModuleWithOpts(file.Name, file.Text, ast.ParserOptions{
		ProcessAnnotation: true, RegoVersion: ast.RegoV1, Capabilities: capabilities(),
	})
	if err != nil {
		return nil, explainErrors(err)
	}
	return module, nil
}

func duplicateName(file File) error {
	return fmt.Errorf("%s:1: two policies have this name; rename one, or give it only once", file.Name)
}
