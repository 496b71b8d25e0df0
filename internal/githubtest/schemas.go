package githubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// SchemasVariable names the environment variable that turns the schema checks on.
const SchemasVariable = "REGATE_TEST_OCTOKIT"

// schemas are GitHub's published descriptions of its two APIs.
type schemas struct {
	rest    *openapi3.T
	graphql *ast.Schema
}

// loadSchemas returns nil if the checks are off.
var loadSchemas = sync.OnceValues(func() (*schemas, error) {
	dir := os.Getenv(SchemasVariable)
	if dir == "" {
		return nil, nil
	}
	rest, restErr := loadOpenAPI(filepath.Join(dir, "openapi", "generated", "api.github.com.json"))
	graphql, graphqlErr := loadGraphQL(filepath.Join(dir, "graphql-schema", "schema.graphql"))
	if err := errors.Join(restErr, graphqlErr); err != nil {
		return nil, fmt.Errorf("%s must name a node_modules/@octokit folder with openapi and graphql-schema: %w", SchemasVariable, err)
	}
	return &schemas{rest, graphql}, nil
})

// loadOpenAPI loads only the routes that are served, and what they refer to.
func loadOpenAPI(name string) (*openapi3.T, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	type section = map[string]json.RawMessage
	var whole struct {
		OpenAPI    string             `json:"openapi"`
		Paths      section            `json:"paths"`
		Components map[string]section `json:"components"`
	}
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	part := whole
	part.Paths, part.Components = section{}, map[string]section{}
	for kind := range whole.Components {
		part.Components[kind] = section{}
	}
	var pending []json.RawMessage
	for _, r := range routes {
		path := r.fullPath()
		if part.Paths[path] = whole.Paths[path]; part.Paths[path] == nil {
			return nil, fmt.Errorf("GitHub has no route %s", path)
		}
		pending = append(pending, part.Paths[path])
	}
	reference := regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)
	for ; len(pending) > 0; pending = pending[1:] {
		for _, m := range reference.FindAllSubmatch(pending[0], -1) {
			if kind, name := string(m[1]), string(m[2]); part.Components[kind][name] == nil {
				part.Components[kind][name] = whole.Components[kind][name]
				pending = append(pending, part.Components[kind][name])
			}
		}
	}
	if data, err = json.Marshal(part); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
}

func loadGraphQL(name string) (*ast.Schema, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: name, Input: string(data)})
	if err != nil {
		return nil, err
	}
	return validator.ValidateSchemaDocument(document)
}

func (s *schemas) checkREST(c *call, answer reply) error {
	item := s.rest.Paths.Value(c.route.fullPath())
	op := item.GetOperation(c.route.method)
	if op == nil {
		return errors.New("there is no such operation")
	}
	if err := checkNames(c, op); err != nil {
		return err
	}
	req := c.http.Clone(c.http.Context())
	req.Body = io.NopCloser(bytes.NewReader(c.body))
	options := &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true,
		// The description leaves out many refusals, and the raw media type.
		IncludeResponseStatus: answer.status < http.StatusBadRequest,
		ExcludeResponseBody:   !strings.HasPrefix(c.header.Get("Content-Type"), "application/json"),
	}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string {
		return fmt.Sprint(err.JSONPointer(), " ", err.Reason, " ", err.Origin)
	})
	input := &openapi3filter.RequestValidationInput{
		Request: req, PathParams: c.params, Options: options,
		Route: &routers.Route{Spec: s.rest, PathItem: item, Method: c.route.method, Operation: op},
	}
	if err := openapi3filter.ValidateRequest(req.Context(), input); err != nil {
		return err
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: answer.status, Header: c.header, Options: options}
	return openapi3filter.ValidateResponse(req.Context(), output.SetBodyBytes(answer.body.([]byte)))
}

// checkNames finds the misspelt parameters that GitHub would silently ignore.
func checkNames(c *call, op *openapi3.Operation) error {
	for name := range c.http.URL.Query() {
		if op.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("there is no parameter %q", name)
		}
	}
	var body object
	if op.RequestBody != nil && json.Unmarshal(c.body, &body) == nil {
		known := op.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties
		for name := range body {
			if len(known) > 0 && known[name] == nil {
				return fmt.Errorf("the body has no property %q", name)
			}
		}
	}
	return nil
}

// checkQuery also links each field of the document to its definition.
func (s *schemas) checkQuery(document *ast.QueryDocument) error {
	if errs := validator.ValidateWithRules(s.graphql, document, nil); len(errs) > 0 {
		return errs
	}
	return nil
}

func (s *schemas) checkVariables(document *ast.QueryDocument, variables object) error {
	_, err := validator.VariableValues(s.graphql, document.Operations[0], variables)
	return err
}

// checkValue checks one field of an answer against its type.
func (s *schemas) checkValue(field *ast.Field, value any) error {
	want := field.Definition.Type
	definition := s.graphql.Types[want.Name()]
	fits := false
	switch v := value.(type) {
	case nil:
		fits = !want.NonNull
	case []any, []string:
		fits = want.Elem != nil
	case object:
		fits = want.Elem == nil && definition.IsCompositeType()
	case bool:
		fits = want.NamedType == "Boolean"
	case int, int64:
		fits = want.NamedType == "Int"
	case string:
		fits = want.Elem == nil && (definition.EnumValues.ForName(v) != nil || definition.Kind == ast.Scalar && want.NamedType != "Int" && want.NamedType != "Boolean")
	}
	if !fits {
		return fmt.Errorf("%s is %v, which is no %s", field.Name, value, want)
	}
	return nil
}
