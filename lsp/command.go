package lsp

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
)

// The commands that code actions and lenses carry.
const (
	commandAssembleContext = "ctx.assembleContext"
	commandImpact          = "ctx.impact"
	commandRemember        = "ctx.remember"
	commandRecall          = "ctx.recall"
	commandBudgetStatus    = "ctx.budgetStatus"
)

type command func(context.Context, *call) (any, error)

// commands holds every operation, memory_list as ctx.memoryList, and those that
// start from a place in a file or can show their result.
func commands() map[string]command {
	all := map[string]command{}
	for _, op := range engine.Operations() {
		all["ctx."+camelCase(op.Name)] = func(ctx context.Context, c *call) (any, error) {
			defer wake(c.server.meterDue)
			defer wake(c.workspace.due)
			return c.engine.Call(ctx, engine.Person, op.Name, json.RawMessage(rawJSON(c.fields)))
		}
	}
	all[commandAssembleContext] = assembleContext
	all[commandImpact] = impact
	all[commandRemember] = remember
	all[commandRecall] = recall
	all[commandBudgetStatus] = budgetStatus
	all["ctx.usageReport"] = usageReport
	return all
}

func commandNames() []string { return slices.Sorted(maps.Keys(commands())) }

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// place is the part of a command's argument that is not its operation's request.
type place struct {
	// URI chooses the project, and with Range a place in a file.
	URI   string          `json:"uri,omitempty"`
	Range *protocol.Range `json:"range,omitempty"`
	// Show has the server display the result, for an editor that drops what commands return.
	Show bool `json:"show,omitempty"`
}

// A call is one run of a command.
type call struct {
	server    *server
	workspace *workspace
	engine    *engine.Engine
	fields    map[string]any // the operation's request
	show      bool

	path      string // empty unless the command starts from a file
	line      int    // zero unless it starts from a place in the file
	text      mapper // of the file, if it is open
	selection protocol.Range
}

func (s *server) executeCommand(ctx context.Context, open documents, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	run, ok := commands()[params.Command]
	if !ok {
		return nil, engine.Invalidf("unknown command %q; %s", params.Command, spelling.Hint(params.Command, commandNames()))
	}
	at, fields, err := splitArgument(params.Arguments)
	if err != nil {
		return nil, err
	}
	c := &call{server: s, fields: fields, show: at.Show}
	c.locate(open, at)
	e, err := c.workspace.acquire()
	if err != nil {
		return nil, err
	}
	defer e.release()
	c.engine = e.Engine

	result, err := run(ctx, c)
	if err != nil {
		return nil, err
	}
	// Results are the engine's types, which are written for the standard encoder.
	return json.Marshal(result)
}

func splitArgument(arguments []protocol.LSPAny) (at place, fields map[string]any, err error) {
	fields = map[string]any{}
	if len(arguments) == 0 {
		return at, fields, nil
	}
	// Lua cannot tell an empty object from an empty list.
	if text := string(arguments[0]); text == "null" || text == "[]" {
		return at, fields, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(arguments[0]))
	decoder.UseNumber()
	if len(arguments) > 1 || decoder.Decode(&fields) != nil {
		return at, nil, engine.Invalidf("a command takes one object")
	}
	if err := json.Unmarshal(arguments[0], &at); err != nil {
		return at, nil, engine.Invalidf("invalid uri, range or show: %v", err)
	}
	delete(fields, "uri")
	delete(fields, "range")
	delete(fields, "show")
	return at, fields, nil
}

// locate falls back on the first folder for a URI outside every project.
func (c *call) locate(open documents, at place) {
	name := fileName(at.URI)
	d := open[name]
	if d != nil {
		c.workspace, c.path, c.text = d.workspace, d.path, d.text
	} else {
		c.workspace, c.path = c.server.workspaceOf(name)
	}
	if c.workspace == nil {
		c.workspace = c.server.defaultWorkspace()
	}
	if c.path == "." {
		c.path = ""
	}
	if at.Range == nil || c.path == "" {
		return
	}
	c.selection, c.line = *at.Range, int(at.Range.Start.Line)+1
	if d != nil {
		c.line = d.text.line(at.Range.Start)
	}
}

// has reports whether the request sets any of the fields.
func (c *call) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		value := c.fields[name]
		return value != nil && value != "" && value != false
	})
}

// operate runs an operation on the call's request, as the person at the editor.
func operate[Result any](ctx context.Context, c *call, name string) (*Result, error) {
	result, err := c.engine.Call(ctx, engine.Person, name, json.RawMessage(rawJSON(c.fields)))
	if err != nil {
		return nil, err
	}
	return result.(*Result), nil
}

// present opens a result as a document, if the call asked for that.
func (c *call) present(ctx context.Context, name, text string) error {
	if !c.show {
		return nil
	}
	path, err := c.server.scratch.write(name, text)
	if err != nil {
		return err
	}
	return c.server.open(ctx, path)
}

// commandAt makes a command that starts from a place and shows its result.
func commandAt(title, name string, d *document, r protocol.Range, fields map[string]any) protocol.Command {
	argument := map[string]any{"uri": d.uri, "range": r, "show": true}
	maps.Copy(argument, fields)
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{rawJSON(argument)}}
}
