package engine

import (
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/schema"
)

// inputSchema is shared, and nothing may change it.
var inputSchema = sync.OnceValue(func() *jsonschema.Schema { return schema.For[inputs.Input]("", nil) })

// typesOf returns the part of a schema that OPA's type checker reads. Writing
// all of it as JSON and reading that back would take a tenth of a load.
func typesOf(s *jsonschema.Schema) map[string]any {
	document, properties := map[string]any{}, map[string]any{}
	if s.Type != "" {
		document["type"] = s.Type
	}
	if s.Items != nil {
		document["items"] = typesOf(s.Items)
	}
	for name, property := range s.Properties {
		properties[name] = typesOf(property)
	}
	if len(properties) > 0 {
		document["properties"], document["additionalProperties"] = properties, false
	}
	return document
}

// addChecks makes a compiler strict, and has it check the files against the
// schemas. snapshots are the names at data.snapshots, which only tests have.
func addChecks(compiler *ast.Compiler, files []File, settings ast.Value, snapshots []string) {
	input, schemas := inputSchema(), ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, typesOf(input))

	data := closedObject(map[string]*jsonschema.Schema{"config": config.Schema()})
	custom, _ := settings.Find(ast.Ref{ast.StringTerm("custom")})
	data.Properties["config"].Properties["custom"] = describe(custom)
	if snapshots != nil {
		data.Properties["snapshots"] = closedObject(map[string]*jsonschema.Schema{})
		for _, name := range snapshots {
			data.Properties["snapshots"].Properties[name] = input
		}
	}
	compiler.WithStrict(true).WithSchemas(schemas).WithStageAfterID(ast.StageCheckRecursion, ast.CompilerStageDefinition{
		Name: "CheckFields", MetricName: "check_fields",
		Stage: func(c *ast.Compiler) *ast.Error {
			check := fieldCheck{compiler: c, input: shape{Schema: input, path: "input"}, data: shape{Schema: data, path: "data"}, results: map[string]shape{}}
			for _, file := range files {
				for _, rule := range c.Modules[file.Name].Rules {
					check.rule(rule, nil)
				}
			}
			return check.err
		},
	})
}

func closedObject(properties map[string]*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: properties}
}

// describe gives the keys of custom a schema. Lists may differ from entry to
// entry, so nothing is said about what is in them.
func describe(value ast.Value) *jsonschema.Schema {
	object, ok := value.(ast.Object)
	if !ok {
		return &jsonschema.Schema{}
	}
	described := closedObject(map[string]*jsonschema.Schema{})
	object.Foreach(func(key, value *ast.Term) {
		name, _ := key.Value.(ast.String)
		described.Properties[string(name)] = describe(value.Value)
	})
	return described
}
