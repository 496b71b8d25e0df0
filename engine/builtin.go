package engine

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for precompiled
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/version"

	"github.com/regate-dev/regate/engine/internal/astfile"
	"github.com/regate-dev/regate/policies"
)

// builtinFiles returns the embedded Rego without its tests.
var builtinFiles = sync.OnceValue(func() (files []File) {
	_ = fs.WalkDir(policies.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, testSuffix) {
			data, _ := fs.ReadFile(policies.FS(), name) // an embedded file is always there
			files = append(files, File{Name: name, Text: string(data)})
		}
		return nil
	})
	return files
})

// precompiled is [builtinStamp], then the built-in modules as OPA's compiler rewrites them.
//
//go:generate env UPDATE=1 go test -run TestPrecompiledIsCurrent
//go:embed precompiled.bin
var precompiled []byte

// builtinStamp identifies what the built-in modules are compiled from.
func builtinStamp() []byte {
	hash := sha256.New()
	fmt.Fprintln(hash, version.Version)
	for _, file := range builtinFiles() {
		fmt.Fprintf(hash, "%s %d %s", file.Name, len(file.Text), file.Text)
	}
	return hash.Sum(nil)
}

// These are shared by all engines, and nothing may change them.
var (
	parsedBuiltin  = sync.OnceValues(func() (moduleSet, error) { return parse(builtinFiles()) })
	parsedLibrary  = sync.OnceValues(func() (moduleSet, error) { return parse(libraryFiles()) })
	builtinModules = sync.OnceValues(func() (moduleSet, error) { return readPrecompiled(precompiled) })
	// builtinCompiler serves every engine that has no other modules: the settings are data.
	builtinCompiler = sync.OnceValues(func() (*ast.Compiler, error) { return link(nil) })
)

// libraryFiles are those of the library, and all that it refers to.
func libraryFiles() (files []File) {
	for _, file := range builtinFiles() {
		if strings.HasPrefix(file.Name, "regate/lib/") || strings.HasPrefix(file.Name, "regate/matching/") {
			files = append(files, file)
		}
	}
	return files
}

// readPrecompiled returns the rewritten built-in modules. It compiles them if the
// file is stale, as in a program that imports engine beside another version of OPA.
func readPrecompiled(file []byte) (moduleSet, error) {
	if encoded, current := bytes.CutPrefix(file, builtinStamp()); current {
		return sortObjects(astfile.Decode(encoded)), nil
	}
	modules, err := parsedBuiltin()
	if err != nil {
		return nil, err
	}
	compiler, err := compile(newCompiler(), modules)
	if err != nil {
		return nil, err
	}
	return sortObjects(compiler.Modules), nil
}
