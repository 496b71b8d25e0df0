package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// This file executes GraphQL over objects. A field's value is a scalar, an
// object, a list of objects, a *fieldError, or a resolver that returns one of those.

type resolver = func(args object) any

// fieldError makes a field null, and adds to the answer's errors.
type fieldError struct{ kind, message string }

// operation is a parsed request.
type operation struct {
	name      string
	document  *ast.QueryDocument
	root      *ast.OperationDefinition
	variables object
	// fetches and nodes are the worst case that GitHub charges for and limits.
	fetches, nodes int
	// refusal is the error that stops the whole request.
	refusal object
	errors  []object
}

func (o *operation) points() int { return max((o.fetches+50)/100, 1) }

// pagedFields are the connections served, which need first or last.
var pagedFields = strings.Fields(`pullRequests collaborators releases refs members labels files commits parents reviews comments
	reviewThreads reviewRequests timelineItems checkSuites checkRuns`)

func (c *call) parseOperation() *operation {
	var body struct {
		Query     string
		Variables object
	}
	err := json.Unmarshal(c.body, &body)
	o := &operation{name: "query", variables: body.Variables}
	if err == nil {
		o.document, err = c.parseQuery(body.Query)
	}
	if err == nil && c.schemas != nil {
		err = c.schemas.checkVariables(o.document, o.variables)
	}
	if err == nil {
		o.root = o.document.Operations[0]
		o.name = strings.TrimSpace(string(o.root.Operation) + " " + o.root.Name)
		err = o.measure(o.root.SelectionSet, 1, c.enterprise)
	}
	if err == nil && o.nodes > 500_000 {
		err = fmt.Errorf("it asks for up to %d nodes, and the limit is 500,000", o.nodes)
	}
	if err != nil {
		c.t.Errorf("githubtest: GitHub would refuse this query: %v\n%s", err, body.Query)
		o.refusal = object{"message": err.Error()}
	}
	return o
}

// queries has the sound queries that any server has seen, by their text. Nothing changes one after that.
var queries, _ = lru.New[string, *ast.QueryDocument](256) // it fails only for a size below 1

func (s *Server) parseQuery(text string) (*ast.QueryDocument, error) {
	if document, known := queries.Get(text); known {
		return document, nil
	}
	document, err := parser.ParseQuery(&ast.Source{Input: text})
	if err == nil && len(document.Operations) != 1 {
		err = fmt.Errorf("it has %d operations", len(document.Operations))
	}
	if err == nil && s.schemas != nil {
		err = s.schemas.checkQuery(document)
	}
	if err == nil {
		queries.Add(text, document)
	}
	return document, err
}

// measure checks each connection's window, and adds up what it could fetch.
func (o *operation) measure(set ast.SelectionSet, parents int, enterprise bool) error {
	for _, field := range o.fields(set, nil) {
		args, children := o.arguments(field), parents
		if enterprise && strings.HasPrefix(field.Name, "stack") {
			o.refusal = object{
				"message": fmt.Sprintf("Field '%s' doesn't exist on type 'PullRequest'", field.Name),
				"path":    []any{o.name, "repository", field.Name}, "extensions": object{"code": "undefinedField"},
			}
		}
		if size := max(integer(args["first"]), integer(args["last"])); size != 0 || slices.Contains(pagedFields, field.Name) {
			if size < 1 || size > 100 {
				return fmt.Errorf("the connection %s needs a first or last between 1 and 100", field.Name)
			}
			children *= size
			o.fetches, o.nodes = o.fetches+parents, o.nodes+children
		}
		if err := o.measure(field.SelectionSet, children, enterprise); err != nil {
			return err
		}
	}
	return nil
}

func integer(value any) int {
	switch n := value.(type) {
	case int64:
		return int(n)
	case float64:
		return int(n)
	}
	return 0
}

func str(value any) string {
	s, _ := value.(string)
	return s
}

func (o *operation) arguments(field *ast.Field) object {
	args := object{}
	for _, arg := range field.Arguments {
		args[arg.Name], _ = arg.Value.Value(o.variables) // the parser has checked the literals
	}
	return args
}

// fields flattens the fragments that apply to an object, or all if it is nil.
func (o *operation) fields(set ast.SelectionSet, of object) (fields []*ast.Field) {
	applies := func(condition string) bool {
		return of == nil || slices.Contains([]string{"", "Node", "Actor", "GitObject", str(of["__typename"])}, condition)
	}
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			fields = append(fields, s)
		case *ast.InlineFragment:
			if applies(s.TypeCondition) {
				fields = append(fields, o.fields(s.SelectionSet, of)...)
			}
		case *ast.FragmentSpread:
			if fragment := o.document.Fragments.ForName(s.Name); fragment != nil && applies(fragment.TypeCondition) {
				fields = append(fields, o.fields(fragment.SelectionSet, of)...)
			}
		}
	}
	return fields
}

func (c *call) execute() object {
	o := c.query
	if o.refusal != nil {
		return object{"errors": []object{o.refusal}}
	}
	if field := teamField(o.root.SelectionSet, false); field != "" && c.token.grants == nil && !c.token.can(nil, "members: read") {
		return object{"errors": []object{{"type": "INSUFFICIENT_SCOPES", "message": "Your token has not been granted the required scopes to execute this query. " +
			"The '" + field + "' field requires one of the following scopes: ['read:org', 'read:discussion'], but your token has only been granted the: ['repo', 'workflow'] scopes."}}}
	}
	root := c.queryRoot()
	if o.root.Operation == ast.Mutation {
		root = c.mutationRoot()
	}
	answer := object{"data": c.complete(root, o.root.SelectionSet, nil)}
	if o.errors != nil {
		answer["errors"] = o.errors
	}
	return answer
}

// teamField returns the first field of a Team that a query names, or "".
func teamField(set ast.SelectionSet, inTeam bool) (name string) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			if inTeam {
				return s.Name
			}
			name = cmp.Or(name, teamField(s.SelectionSet, s.Name == "team" || s.Name == "teams"))
		case *ast.InlineFragment:
			name = cmp.Or(name, teamField(s.SelectionSet, s.TypeCondition == "Team"))
		}
	}
	return name
}

// complete turns a resolved value into its part of the answer.
func (c *call) complete(value any, set ast.SelectionSet, path []any) any {
	switch v := value.(type) {
	case *fieldError:
		c.query.errors = append(c.query.errors, object{"type": v.kind, "message": v.message, "path": slices.Clone(path)})
		return nil
	case []object:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = c.complete(item, set, append(path, i))
		}
		return list
	case object:
		if v == nil {
			return nil
		}
		return c.selectFields(v, set, path)
	}
	return value
}

func (c *call) selectFields(o object, set ast.SelectionSet, path []any) object {
	fields, out := c.query.fields(set, o), object{}
	for _, field := range fields {
		if _, done := out[field.Alias]; done {
			continue
		}
		value, known := o[field.Name]
		if !known {
			c.t.Errorf("githubtest: unknown GraphQL field %s at %v", field.Name, path)
		}
		if field.Name == c.brokenField {
			value = &fieldError{"INTERNAL", "Something went wrong while executing your query."}
		}
		if resolve, ok := value.(resolver); ok {
			value = resolve(c.query.arguments(field))
		}
		var merged ast.SelectionSet
		for _, same := range fields {
			if same.Alias == field.Alias {
				merged = append(merged, same.SelectionSet...)
			}
		}
		out[field.Alias] = c.complete(value, merged, append(path, field.Alias))
		if _, failed := value.(*fieldError); c.schemas != nil && known && !failed {
			if err := c.schemas.checkValue(field, out[field.Alias]); err != nil {
				c.t.Errorf("githubtest: the answer breaks GitHub's GraphQL schema at %v: %v", path, err)
			}
		}
	}
	return out
}

// window is the page of a connection that the arguments ask for. A cursor holds
// its item's key, so that it survives the removal of earlier items; keys ascend.
func window[T any](args object, items []T, key func(i int) int, render func(T) object) object {
	from, to := 0, len(items)
	if after, err := strconv.Atoi(strings.TrimPrefix(str(args["after"]), "cursor:")); err == nil {
		for from < to && key(from) <= after {
			from++
		}
	}
	if first := integer(args["first"]); first > 0 {
		to = min(to, from+first)
	} else {
		from = max(from, to-integer(args["last"]))
	}
	info := object{"hasNextPage": to < len(items), "endCursor": nil}
	if to > from {
		info["endCursor"] = fmt.Sprint("cursor:", key(to-1))
	}
	return object{"totalCount": len(items), "pageInfo": info, "nodes": each(items[from:to], render)}
}

func position(i int) int { return i }

// connection serves a list that only grows.
func connection[T any](items []T, render func(T) object) resolver {
	return func(args object) any { return window(args, items, position, render) }
}

// lazy puts off working a value out until it is asked for.
func lazy[T any](f func() T) resolver { return func(object) any { return f() } }

// guard returns value, or an error if the token lacks the permission.
func (c *call) guard(r *Repo, permission string, value any) any {
	if !c.token.can(r, permission) {
		return &fieldError{"FORBIDDEN", c.token.denial()}
	}
	return value
}

// among reports whether a list argument is absent or has the value.
func among(list any, value string) bool {
	values, _ := list.([]any)
	return values == nil || slices.Contains(values, any(value))
}

func enum(s string) any { return orNull(strings.ToUpper(s)) }

func descending(args object) bool {
	order, _ := args["orderBy"].(object)
	return cmp.Or(str(order["direction"]), "ASC") == "DESC"
}
