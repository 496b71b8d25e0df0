package astfile

import (
	"encoding/binary"
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"
)

// decoder mirrors encoder. Go evaluates the calls in a composite literal from
// left to right, so fields are written in the order of the file.
type decoder struct {
	rest  []byte
	texts []string
}

// Decode returns the modules of a file. The file must be one that [Encode] made.
func Decode(file []byte) map[string]*ast.Module {
	d := &decoder{rest: file}
	d.texts = decodeList(d, func() string {
		length := d.number()
		text := string(d.rest[:length])
		d.rest = d.rest[length:]
		return text
	})
	modules := map[string]*ast.Module{}
	for range d.number() {
		name := d.text()
		modules[name] = d.module()
	}
	return modules
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.rest)
	d.rest = d.rest[size:]
	return int(n) //nolint:gosec // it was written from an int
}

func (d *decoder) flag() bool { return d.number() == 1 }

func (d *decoder) text() string { return d.texts[d.number()] }

func decodeList[T any](d *decoder, decode func() T) []T {
	length := d.number()
	if length == 0 {
		return nil
	}
	items := make([]T, length)
	for i := range items {
		items[i] = decode()
	}
	return items
}

func (d *decoder) terms() []*ast.Term { return decodeList(d, d.term) }

func (d *decoder) body() ast.Body { return decodeList(d, d.expr) }

func (d *decoder) location() *ast.Location {
	if !d.flag() {
		return nil
	}
	return &ast.Location{File: d.text(), Row: d.number(), Col: d.number(), Offset: d.number()}
}

func (d *decoder) module() *ast.Module {
	module := &ast.Module{Package: &ast.Package{Location: d.location(), Path: d.terms()}, Annotations: decodeList(d, d.annotations)}
	module.SetRegoVersionSpan(ast.RegoVersionSpanOf(ast.RegoV1))
	module.Rules = decodeList(d, func() *ast.Rule { return d.rule(module) })
	return module
}

func (d *decoder) annotations() *ast.Annotations {
	note := &ast.Annotations{Scope: "package", Title: d.text(), Description: d.text()}
	_ = json.Unmarshal([]byte(d.text()), &note.Custom) // Encode wrote it as JSON
	return note
}

func (d *decoder) rule(module *ast.Module) *ast.Rule {
	rule := &ast.Rule{
		Module: module, Location: d.location(), Default: d.flag(),
		Head: &ast.Head{
			Location: d.location(), Name: ast.Var(d.text()), Reference: d.terms(), Args: d.terms(),
			Key: d.term(), Value: d.term(), Assign: d.flag(),
		},
		Body: d.body(),
	}
	if d.flag() {
		rule.Else = d.rule(module)
	}
	return rule
}

func (d *decoder) expr() *ast.Expr {
	expr := &ast.Expr{Location: d.location(), Index: d.number(), Generated: d.flag(), Negated: d.flag(), With: decodeList(d, d.with)}
	switch d.number() {
	case kindTerm:
		expr.Terms = d.term()
	case kindCall:
		expr.Terms = d.terms()
	case kindEvery:
		expr.Terms = &ast.Every{Location: d.location(), Key: d.term(), Value: d.term(), Domain: d.term(), Body: d.body()}
	}
	return expr
}

func (d *decoder) with() *ast.With {
	return &ast.With{Location: d.location(), Target: d.term(), Value: d.term()}
}

func (d *decoder) term() *ast.Term {
	var value ast.Value
	switch d.number() {
	case kindAbsent:
		return nil
	case kindNull:
		value = ast.Null{}
	case kindBoolean:
		value = ast.Boolean(d.flag())
	case kindNumber:
		value = ast.Number(d.text())
	case kindString:
		value = ast.String(d.text())
	case kindVar:
		value = ast.Var(d.text())
	case kindRef:
		value = ast.Ref(d.terms())
	case kindArray:
		value = ast.NewArray(d.terms()...)
	case kindSet:
		value = ast.NewSet(d.terms()...)
	case kindObject:
		value = ast.NewObject(decodeList(d, func() [2]*ast.Term { return ast.Item(d.term(), d.term()) })...)
	case kindArrayComprehension:
		value = &ast.ArrayComprehension{Term: d.term(), Body: d.body()}
	case kindSetComprehension:
		value = &ast.SetComprehension{Term: d.term(), Body: d.body()}
	case kindObjectComprehension:
		value = &ast.ObjectComprehension{Key: d.term(), Value: d.term(), Body: d.body()}
	}
	return &ast.Term{Value: value, Location: d.location()}
}
