package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func goAPIStory(w *world) {
	w.sameNames("the Go API", func(v version) []string { return declarations(w.t, v.root) })
}

// declarations lists the public packages' names, fields and methods, each with its type.
func declarations(t *testing.T, root string) (lines []string) {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "./engine", "./inputs", "./policies")
	list.Dir = root
	out, err := list.Output()
	check(t, err)
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) }).Import(path)
		check(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describeObject(path+"."+name, object)...)
			}
		}
	}
	return lines
}

func describeObject(name string, object types.Object) (lines []string) {
	name = strings.TrimPrefix(name, "github.com/regate-dev/regate/")
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, typeName(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{"var " + name + " " + typeName(object.Type())}
	case *types.Func:
		return []string{name + " " + typeName(object.Type())}
	}
	typ := object.Type()
	if fields, ok := typ.Underlying().(*types.Struct); ok {
		lines = append(lines, "type "+name+" struct")
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
				lines = append(lines, fmt.Sprintf("%s.%s %s json:%s", name, field.Name(), typeName(field.Type()), key))
			}
		}
	} else {
		lines = append(lines, "type "+name+" "+typeName(typ.Underlying()))
	}
	if types.Comparable(typ) {
		lines = append(lines, name+" can be compared with ==")
	}
	for receiver, typ := range map[string]types.Type{name: typ, "(*" + name + ")": types.NewPointer(typ)} {
		for method := range types.NewMethodSet(typ).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, receiver+"."+method.Obj().Name()+" "+typeName(method.Type()))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// typeName leaves out the names of a function's parameters, which no caller depends on.
func typeName(typ types.Type) string {
	signature, ok := typ.(*types.Signature)
	if !ok {
		return types.TypeString(typ, (*types.Package).Name)
	}
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	return types.TypeString(types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic()), (*types.Package).Name)
}
