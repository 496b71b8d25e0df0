package engine

import (
	"reflect"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/inputs"
)

// toTerm gives OPA the value that it would parse from the Input's JSON, without
// writing and reading that JSON.
func toTerm(v reflect.Value) *ast.Term {
	switch v.Kind() {
	case reflect.String:
		s := v.String()
		if !utf8.ValidString(s) {
			s = string([]rune(s))
		}
		return ast.InternedTerm(s)
	case reflect.Bool:
		return ast.InternedTerm(v.Bool())
	case reflect.Int, reflect.Int64:
		return ast.InternedTerm(int(v.Int()))
	case reflect.Float64:
		if v.IsZero() {
			return ast.InternedTerm(0)
		}
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return ast.NullTerm()
		}
		return toTerm(v.Elem())
	case reflect.Slice:
		if v.Len() == 0 {
			return ast.InternedEmptyArray
		}
		items := make([]*ast.Term, v.Len())
		for i := range items {
			items[i] = toTerm(v.Index(i))
		}
		return ast.ArrayTerm(items...)
	case reflect.Struct:
		switch v.Type() {
		case reflect.TypeFor[time.Time]():
			return ast.StringTerm(v.Interface().(time.Time).Format(time.RFC3339Nano))
		case reflect.TypeFor[inputs.List[string]]():
			return toTerm(reflect.ValueOf(v.Interface().(inputs.List[string]).Items()))
		case reflect.TypeFor[inputs.List[inputs.Trailer]]():
			return toTerm(reflect.ValueOf(v.Interface().(inputs.List[inputs.Trailer]).Items()))
		}
		fields := fieldsOf(v.Type())
		items := make([][2]*ast.Term, len(fields))
		for i, field := range fields {
			items[i] = ast.Item(field.key, toTerm(v.FieldByIndex(field.index)))
		}
		return ast.ObjectTerm(items...)
	}
	value, err := ast.InterfaceToValue(v.Interface())
	if err != nil {
		return ast.NullTerm() // as for a NaN in a manifest, which JSON cannot hold either
	}
	return ast.NewTerm(value)
}

type jsonField struct {
	key   *ast.Term
	index []int
}

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) []jsonField {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]jsonField)
	}
	var fields []jsonField
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, jsonField{key: ast.StringTerm(name), index: field.Index})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
