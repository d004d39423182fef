package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

const (
	// maxBudget stays under the 25,000 tokens at which Claude Code, whose tokens are smaller, cuts an answer.
	maxBudget = 18000
	// listBudget bounds the answers whose requests have no budget.
	listBudget = 2000
)

type tool struct {
	name, about string
	params      []param
	writes      bool
	next        string // what to try after an error
}

type param struct {
	name, kind, about string // an array holds strings
	required          bool
}

func (t tool) describe() *sdk.Tool {
	properties := map[string]any{}
	schema := map[string]any{"type": "object", "properties": properties}
	var required []string
	for _, p := range t.params {
		property := map[string]any{"type": p.kind}
		if p.about != "" {
			property["description"] = p.about
		}
		if p.kind == "array" {
			property["items"] = map[string]string{"type": "string"}
		}
		if properties[p.name] = property; p.required {
			required = append(required, p.name)
			schema["required"] = required
		}
	}
	// Clients run a read-only tool without asking.
	annotations := &sdk.ToolAnnotations{ReadOnlyHint: true}
	if t.writes {
		annotations = &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	}
	return &sdk.Tool{Name: t.name, Description: t.about, InputSchema: schema, Annotations: annotations}
}

func (t tool) call(ctx context.Context, e *engine.Engine, text json.RawMessage) (string, error) {
	arguments := map[string]any{}
	if err := engine.DecodeRequest(text, &arguments); err != nil {
		return "", err
	}
	request, err := t.request(e, arguments)
	if err != nil {
		return "", err
	}
	if text, err = json.Marshal(request); err != nil {
		return "", err
	}
	if t.name == "context" {
		return callContext(ctx, e, text)
	}
	result, err := e.Call(ctx, engine.Agent, t.name, text)
	if err != nil {
		return "", err
	}
	switch result := result.(type) {
	case *engine.RememberResult:
		return proposal(result), nil
	case *engine.ShowResult, *engine.ImpactResult:
		return fmt.Sprint(result), nil
	}
	return within(listBudget, fmt.Sprint(result)), nil
}

// request turns arguments into the operation's request.
func (t tool) request(e *engine.Engine, arguments map[string]any) (map[string]any, error) {
	request := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		i := slices.IndexFunc(t.params, func(p param) bool { return p.name == name })
		if i < 0 {
			return nil, engine.Invalidf("%s has no argument %.40q; it takes %s", t.name, name, t.paramNames())
		}
		value := arguments[name]
		if one, ok := value.(string); ok && t.params[i].kind == "array" {
			value = []any{one}
		}
		if text, ok := value.(string); ok && name == "diff" && text != "true" && text != "false" {
			name = "revision" // as in the shell's --diff=REV
		}
		if text, ok := value.(string); ok && name != "revision" && (t.params[i].kind == "integer" || t.params[i].kind == "boolean") {
			_ = json.Unmarshal([]byte(text), &value) // Models often quote these. Anything else is refused later.
		}
		if tokens, ok := value.(float64); ok && name == "budget" {
			value = min(tokens, maxBudget)
		}
		if name == "symbol" || name == "files" || name == "about" {
			value = relative(e, value)
		}
		request[name] = value
	}
	return request, nil
}

func (t tool) paramNames() string {
	if len(t.params) == 0 {
		return "none"
	}
	var names []string
	for _, p := range t.params {
		names = append(names, p.name)
	}
	return strings.Join(names, ", ")
}

// relative makes absolute paths, which agents favour, relative to the project.
func relative(e *engine.Engine, value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = relative(e, value[i])
		}
	case string:
		if filepath.IsAbs(value) {
			if path, err := e.Rel(value); err == nil {
				return path
			}
		}
		return strings.TrimPrefix(value, "./")
	}
	return value
}

func (t tool) explain(err error) string {
	return strings.TrimSpace(strings.TrimSpace(within(listBudget, err.Error())) + "\n" + t.next)
}

// within keeps the first lines of a text that fit a budget.
func within(budget int, text string) string {
	const maxLine = 2000
	var kept strings.Builder
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		if len(line) > maxLine {
			line = strings.ToValidUTF8(line[:maxLine], "") + "…\n"
		}
		if budget -= tokenest.Of(line); budget < 0 {
			fmt.Fprintf(&kept, "[%d more lines; ask more narrowly]\n", len(lines)-i)
			break
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func proposal(r *engine.RememberResult) string {
	m := r.Memory
	if r.Repeated || m.Status != memory.Proposed {
		return fmt.Sprintf("Already known as memory %s, which is %s.", m.ID, m.Status)
	}
	lines := []string{fmt.Sprintf("Proposed as memory %s. It is not recalled until the person runs `ctx-lsp memory confirm %[1]s`.", m.ID)}
	for _, doubt := range m.Doubts() {
		lines = append(lines, "But "+doubt+"; check the name with find.")
	}
	for _, other := range r.Conflicts {
		lines = append(lines, "It seems to disagree with "+other.Quote())
	}
	return within(listBudget, strings.Join(lines, "\n"))
}
