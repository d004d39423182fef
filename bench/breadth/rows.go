package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

type object = map[string]any

// A call is one operation in the words of each interface. A hook has only the shell's.
type call struct {
	operation string
	request   object
	args      []string
	input     string
}

type row struct {
	label string
	call  func(n int) call
}

func jsonOf(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		log.Fatal(err)
	}
	return string(text)
}

// rows fails if an operation has none.
func (p *project) rows() ([]row, error) {
	rows := slices.Concat(p.codeRows(), p.memoryRows(), meterRows(), p.hookRows())
	for _, op := range engine.Operations() {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.call(0).operation == op.Name }) {
			return nil, fmt.Errorf("the operation %s has no row", op.Name)
		}
	}
	return rows, nil
}

// fixed is a row whose label is its command.
func fixed(command, operation string, request object) row {
	return row{"`" + command + "`", func(int) call { return call{operation, request, strings.Fields(command), ""} }}
}

// taking is a row for a command with one argument, which is one field of its request.
func taking(command, operation, field string, argument func(n int) string) row {
	return row{"`" + command + "`", func(n int) call {
		value := argument(n)
		return call{operation, object{field: value}, append(strings.Fields(command), value), ""}
	}}
}

func (p *project) task(n int) string {
	return fmt.Sprintf("%s gives the wrong result when the %s is empty", p.function(n).Name, strings.Fields(aspects)[n%10])
}

func (p *project) codeRows() []row {
	place := func(n int) string { return fmt.Sprintf("%s:%d", p.function(n).Path, p.function(n).Line) }
	graphAround := taking("graph", "graph", "symbol", place)
	graphAround.label = "`graph SYMBOL`"
	return []row{
		taking("context", "context", "task", p.task),
		fixed("context --diff", "context", object{"diff": true}),
		fixed("map", "map", nil),
		taking("find", "find", "query", func(n int) string { return p.function(n).Name }),
		taking("show", "show", "symbol", place),
		taking("impact", "impact", "symbol", place),
		fixed("impact --diff", "impact", object{"diff": true}),
		graphAround,
		fixed("graph --format mermaid", "graph", object{"format": "mermaid"}),
		fixed("index", "index", nil),
		fixed("paths", "paths", nil),
	}
}

func (p *project) memoryRows() []row {
	newMemory := func(int) string {
		result, err := p.engine.Remember(context.Background(), engine.RememberRequest{Text: p.words.fact()})
		if err != nil {
			log.Fatal(err)
		}
		return result.Memory.ID
	}
	var messages []object
	for i := range 400 {
		messages = append(messages, object{"role": []string{"user", "assistant"}[i%2], "content": p.words.fact() + " " + p.words.fact()})
	}
	return []row{
		taking("recall", "recall", "query", func(int) string { return p.words.query() }),
		taking("remember", "remember", "text", func(int) string { return p.words.fact() }),
		fixed("memory list", "memory_list", nil),
		taking("memory show", "memory_show", "id", newMemory),
		taking("memory confirm", "memory_confirm", "id", newMemory),
		taking("memory reject", "memory_reject", "id", newMemory),
		taking("memory forget", "memory_forget", "id", newMemory),
		{"`memory observe`", func(int) call {
			event := object{"role": "user", "text": "We decided this: " + p.words.fact()}
			return call{"memory_observe", event, []string{"memory", "observe"}, jsonOf(event)}
		}},
		fixed("memory changes", "memory_changes", nil),
		{"`compress`, 400 turns", func(int) call {
			return call{"compress", object{"messages": messages}, []string{"compress"}, jsonOf(object{"messages": messages})}
		}},
	}
}

func meterRows() []row {
	text := strings.Repeat("func (s *Service) Place(order Order) error { return s.store.Save(order) }\n", 1400)
	return []row{
		fixed("usage", "usage", object{"overview": true}),
		fixed("usage --by day,model", "usage", object{"by": []string{"day", "model"}}),
		fixed("budget", "budget", nil),
		fixed("budget check", "budget_check", nil),
		fixed("budget set session 900usd", "budget_set", object{"scope": "session", "limit": "900usd"}),
		fixed("budget raise daily 1usd", "budget_raise", object{"scope": "daily", "by": "1usd"}),
		{"`statusline`", func(int) call {
			return call{"statusline", object{"session_id": "7"}, []string{"statusline"}, `{"session_id": "7"}`}
		}},
		{"`tokens`, 100 KB", func(int) call { return call{"tokens", object{"text": text}, []string{"tokens"}, text} }},
	}
}

func (p *project) hookRows() []row {
	hook := func(label, event string, fields func(n int) object) row {
		return row{"Hook: " + label, func(n int) call {
			payload := fields(n)
			payload["hook_event_name"], payload["session_id"], payload["cwd"] = event, fmt.Sprint("s", n), p.root
			return call{args: []string{"hook", "claude"}, input: jsonOf(payload)}
		}}
	}
	write := func(n int) object {
		return object{"tool_name": "Write", "tool_input": object{"file_path": filepath.Join(p.root, p.function(n).Path), "content": ""}}
	}
	return []row{
		hook("start", "SessionStart", func(int) object { return object{"source": "startup"} }),
		hook("prompt", "UserPromptSubmit", func(n int) object { return object{"prompt": p.task(n)} }),
		hook("before an edit", "PreToolUse", write),
		hook("after an edit", "PostToolUse", write),
		hook("end of turn", "Stop", func(n int) object {
			return object{"last_assistant_message": fmt.Sprintf("I changed `%s`.", p.function(n).Name)}
		}),
	}
}
