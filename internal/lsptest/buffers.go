package lsptest

import (
	"strings"
	"unicode/utf16"

	"go.lsp.dev/uri"
)

// URI returns the URI of a file in the project.
func (e *Editor) URI(name string) string { return string(uri.File(e.Path(name))) }

// Document identifies a file in a request.
func (e *Editor) Document(name string) Object { return Object{"uri": e.URI(name)} }

// Open opens a file as it is saved.
func (e *Editor) Open(name string) {
	e.t.Helper()
	e.buffers[name] = e.Read(name)
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": e.URI(name), "languageId": "", "version": 0, "text": e.buffers[name]}})
}

// Range returns where a text first stands in an open file.
func (e *Editor) Range(name, text string) Object {
	e.t.Helper()
	buffer := e.buffers[name]
	start := strings.Index(buffer, text)
	if start < 0 {
		e.t.Fatalf("%s does not hold %q", name, text)
	}
	return Object{"start": endOf(buffer[:start]), "end": endOf(buffer[:start+len(text)])}
}

// Cursor returns the empty range at the start of a text.
func (e *Editor) Cursor(name, text string) Object {
	e.t.Helper()
	start := e.Range(name, text)["start"]
	return Object{"start": start, "end": start}
}

func endOf(text string) Object {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return Object{"line": strings.Count(text, "\n"), "character": len(utf16.Encode([]rune(lastLine)))}
}

// Replace edits an open file without saving it.
func (e *Editor) Replace(name, old, text string) {
	e.t.Helper()
	e.versions++
	e.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": e.URI(name), "version": e.versions},
		"contentChanges": []Object{{"range": e.Range(name, old), "text": text}},
	})
	e.buffers[name] = strings.Replace(e.buffers[name], old, text, 1)
}

// Save writes an open file.
func (e *Editor) Save(name string) {
	e.t.Helper()
	e.Write(name, e.buffers[name])
	e.Notify("textDocument/didSave", Object{"textDocument": e.Document(name)})
}

// Close closes a file without saving it.
func (e *Editor) Close(name string) {
	e.t.Helper()
	e.Notify("textDocument/didClose", Object{"textDocument": e.Document(name)})
}

// Hover returns the hover at the start of a text, or "" if there is none.
func (e *Editor) Hover(name, text string) string {
	e.t.Helper()
	var hover struct{ Contents struct{ Value string } }
	e.Decode(e.Call("textDocument/hover", Object{"textDocument": e.Document(name), "position": e.Range(name, text)["start"]}), &hover)
	return hover.Contents.Value
}

// Execute runs a command and returns its result as JSON.
func (e *Editor) Execute(command string, argument Object) string {
	e.t.Helper()
	return e.Call("workspace/executeCommand", Object{"command": command, "arguments": []Object{argument}})
}

// Action is a code action.
type Action struct {
	Title, Kind string
	Command     struct {
		Command   string
		Arguments []Object
	}
}

// Actions returns the code actions for a range.
func (e *Editor) Actions(name string, r Object, diagnostics ...Object) (actions []Action) {
	e.t.Helper()
	context := Object{"diagnostics": append([]Object{}, diagnostics...)}
	e.Decode(e.Call("textDocument/codeAction", Object{"textDocument": e.Document(name), "range": r, "context": context}), &actions)
	return actions
}

// Act runs the first code action whose title starts with a text.
func (e *Editor) Act(title, name string, r Object, diagnostics ...Object) string {
	e.t.Helper()
	actions := e.Actions(name, r, diagnostics...)
	for _, action := range actions {
		if strings.HasPrefix(action.Title, title) {
			return e.Execute(action.Command.Command, action.Command.Arguments[0])
		}
	}
	e.t.Fatalf("no action %q among %+v", title, actions)
	return ""
}
