package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

type object = map[string]any

func (s *Server) describe(w http.ResponseWriter, _ *http.Request, _ Holder) {
	description, err := OpenAPI(s.options.Version)
	if err != nil {
		fail(w, http.StatusInternalServerError, err.Error())
		return
	}
	writeJSON(w, http.StatusOK, description)
}

// OpenAPI describes the service in OpenAPI 3.1, from the operations' own types.
func OpenAPI(version string) (map[string]any, error) {
	schemas := &schemaSet{byName: object{}, options: &jsonschema.ForOptions{TypeSchemas: selfEncoded()}}
	responses := func(result object) object {
		return object{
			"200":     object{"description": "The result.", "content": result},
			"default": object{"description": "What went wrong.", "content": schemas.content("Error", reflect.TypeFor[failure]())},
		}
	}
	paths := object{
		"/healthz": object{"get": object{
			"operationId": "health", "summary": "Answer once the service is ready.", "security": []object{},
			"responses": object{"200": object{"description": "It is ready."}},
		}},
		"/v1/projects": object{"get": object{
			"operationId": "projects", "summary": "List the projects that are served.",
			"responses": responses(schemas.content("ProjectList", reflect.TypeFor[projectList]())),
		}},
	}
	project := object{
		"name": "project", "in": "query", "schema": object{"type": "string"},
		"description": "The project's name, which is needed if several are served. The header X-Ctx-Project does the same.",
	}
	for _, op := range engine.Operations() {
		paths["/v1/"+op.Name] = object{"post": object{
			"operationId": op.Name, "summary": op.Summary, "x-least-role": roleFor(op.Spec), "parameters": []object{project},
			"requestBody": object{"content": schemas.content(op.Name+"_request", op.Request)},
			"responses":   responses(schemas.content(op.Name+"_result", op.Result)),
		}}
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "ctx-lsp", "version": version, "description": "Memory, a code map and a token meter for coding assistants."},
		"paths":    paths,
		"security": []object{{"token": []string{}}},
		"components": object{
			"schemas":         schemas.byName,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, schemas.err
}

type schemaSet struct {
	byName  object
	options *jsonschema.ForOptions
	err     error
}

// content adds a type's schema, and returns a body that refers to it.
func (s *schemaSet) content(name string, t reflect.Type) object {
	schema, err := jsonschema.ForType(t, s.options)
	if err != nil {
		s.err = fmt.Errorf("describe %s: %w", name, err)
	}
	s.byName[name] = schema
	return object{"application/json": object{"schema": object{"$ref": "#/components/schemas/" + name}}}
}

// selfEncoded describes the types that write their own JSON.
func selfEncoded() map[reflect.Type]*jsonschema.Schema {
	type schema = jsonschema.Schema
	// The names of the totals are read from how they are written, so that none can be missed.
	var written object
	text, _ := json.Marshal(meter.Totals{}) // They always encode.
	_ = json.Unmarshal(text, &written)
	figure := func() *schema {
		return &schema{Types: []string{"object", "null"}, Properties: map[string]*schema{"tokens": {Type: "integer"}, "basis": {Type: "string"}}}
	}
	totals := &schema{Type: "object", Properties: map[string]*schema{}}
	for name := range written {
		totals.Properties[name] = &schema{Types: []string{"number", "null"}}
	}
	totals.Properties["reasoning"] = figure()
	totals.Properties["split"] = &schema{Type: "object", AdditionalProperties: figure()}
	row := totals.CloneSchemas()
	row.Description, row.AdditionalProperties = "Totals, and a string for each dimension that was grouped by.", &schema{Type: "string"}

	return map[reflect.Type]*schema{
		reflect.TypeFor[[]byte]():       {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[uint64]():       {Type: "string", Description: "A hash, in quotes since it is too large for many JSON readers."},
		reflect.TypeFor[meter.Money]():  {Type: "number", Description: "US dollars"},
		reflect.TypeFor[meter.Totals](): totals,
		reflect.TypeFor[meter.Row]():    row,
		reflect.TypeFor[window.Message](): {
			Type: "object", Description: "A message in OpenAI's or Anthropic's form.",
			Properties: map[string]*schema{"role": {Type: "string"}, "content": {Types: []string{"string", "array", "null"}}},
		},
	}
}
