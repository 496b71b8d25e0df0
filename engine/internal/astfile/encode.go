// Package astfile stores Rego modules that OPA's compiler has rewritten, in a
// form that is read many times faster than their source is parsed and compiled.
//
// A file is a table of texts, then the modules' nodes in depth-first order. Every
// number is an unsigned varint, a text is its index in the table, and a list starts
// with its length. Only the program that embeds a file reads it, so the format has no version.
package astfile

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/subset"
)

// The kinds of term.
const (
	kindAbsent = iota
	kindNull
	kindBoolean
	kindNumber
	kindString
	kindVar
	kindRef
	kindArray
	kindSet
	kindObject
	kindArrayComprehension
	kindSetComprehension
	kindObjectComprehension
)

// The kinds of expression.
const (
	kindTerm = iota
	kindCall
	kindEvery
)

type encoder struct {
	nodes   []byte
	texts   []string
	indexes map[string]int
	err     error
}

// Encode returns the file for compiled modules, by name. It keeps all that
// evaluation uses, the position of each node, and the METADATA of packages.
// Comments, other METADATA and the source text of nodes are left out.
func Encode(modules map[string]*ast.Module) ([]byte, error) {
	e := &encoder{indexes: map[string]int{}}
	e.number(len(modules))
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		e.text(name)
		e.module(modules[name])
	}
	file := binary.AppendUvarint(nil, uint64(len(e.texts)))
	for _, text := range e.texts {
		file = append(binary.AppendUvarint(file, uint64(len(text))), text...)
	}
	return append(file, e.nodes...), e.err
}

func (e *encoder) number(n int) {
	e.nodes = binary.AppendUvarint(e.nodes, uint64(n)) //nolint:gosec // lengths, kinds and positions are not negative
}

func (e *encoder) flag(set bool) {
	if set {
		e.number(1)
	} else {
		e.number(0)
	}
}

func (e *encoder) text(text string) {
	if _, known := e.indexes[text]; !known {
		e.indexes[text] = len(e.texts)
		e.texts = append(e.texts, text)
	}
	e.number(e.indexes[text])
}

func encodeList[T any](e *encoder, items []T, encode func(T)) {
	e.number(len(items))
	for _, item := range items {
		encode(item)
	}
}

func (e *encoder) location(at *ast.Location) {
	if e.flag(at != nil); at != nil {
		e.text(at.File)
		e.number(at.Row)
		e.number(at.Col)
		e.number(at.Offset)
	}
}

func (e *encoder) module(module *ast.Module) {
	e.location(module.Package.Location)
	encodeList(e, module.Package.Path, e.term)
	notes := subset.Where(module.Annotations, func(note *ast.Annotations) bool { return note.Scope == "package" })
	encodeList(e, notes, e.annotations)
	encodeList(e, module.Rules, e.rule)
}

func (e *encoder) annotations(note *ast.Annotations) {
	custom, err := json.Marshal(note.Custom)
	if err != nil {
		e.err = fmt.Errorf("%v: %w", note.Location, err)
	}
	e.text(note.Title)
	e.text(note.Description)
	e.text(string(custom))
}

func (e *encoder) rule(rule *ast.Rule) {
	e.location(rule.Location)
	e.flag(rule.Default)
	head := rule.Head
	e.location(head.Location)
	e.text(string(head.Name))
	encodeList(e, head.Reference, e.term)
	encodeList(e, head.Args, e.term)
	e.term(head.Key)
	e.term(head.Value)
	e.flag(head.Assign)
	encodeList(e, rule.Body, e.expr)
	if e.flag(rule.Else != nil); rule.Else != nil {
		e.rule(rule.Else)
	}
}

func (e *encoder) expr(expr *ast.Expr) {
	e.location(expr.Location)
	e.number(expr.Index)
	e.flag(expr.Generated)
	e.flag(expr.Negated)
	encodeList(e, expr.With, e.with)
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		e.number(kindTerm)
		e.term(terms)
	case []*ast.Term:
		e.number(kindCall)
		encodeList(e, terms, e.term)
	case *ast.Every:
		e.number(kindEvery)
		e.location(terms.Location)
		e.term(terms.Key)
		e.term(terms.Value)
		e.term(terms.Domain)
		encodeList(e, terms.Body, e.expr)
	default:
		e.err = fmt.Errorf("%v: an expression of type %T cannot be stored", expr.Location, terms)
	}
}

func (e *encoder) with(with *ast.With) {
	e.location(with.Location)
	e.term(with.Target)
	e.term(with.Value)
}

func (e *encoder) term(term *ast.Term) {
	if term == nil {
		e.number(kindAbsent)
		return
	}
	switch value := term.Value.(type) {
	case ast.Null:
		e.number(kindNull)
	case ast.Boolean:
		e.number(kindBoolean)
		e.flag(bool(value))
	case ast.Number:
		e.number(kindNumber)
		e.text(string(value))
	case ast.String:
		e.number(kindString)
		e.text(string(value))
	case ast.Var:
		e.number(kindVar)
		e.text(string(value))
	case ast.Ref:
		e.number(kindRef)
		encodeList(e, value, e.term)
	case *ast.Array:
		e.number(kindArray)
		e.number(value.Len())
		value.Foreach(e.term)
	case ast.Set:
		e.number(kindSet)
		encodeList(e, value.Slice(), e.term)
	case ast.Object:
		e.number(kindObject)
		e.number(value.Len())
		value.Foreach(func(key, element *ast.Term) {
			e.term(key)
			e.term(element)
		})
	case *ast.ArrayComprehension:
		e.number(kindArrayComprehension)
		e.term(value.Term)
		encodeList(e, value.Body, e.expr)
	case *ast.SetComprehension:
		e.number(kindSetComprehension)
		e.term(value.Term)
		encodeList(e, value.Body, e.expr)
	case *ast.ObjectComprehension:
		e.number(kindObjectComprehension)
		e.term(value.Key)
		e.term(value.Value)
		encodeList(e, value.Body, e.expr)
	default:
		e.err = fmt.Errorf("%v: a term of type %T cannot be stored", term.Location, value)
	}
	e.location(term.Location)
}
