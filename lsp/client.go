package lsp

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"go.lsp.dev/protocol"
)

// client is what the editor can do. Handlers ask this, never the editor's name.
type client struct {
	readsMarkdown    bool
	takesCodeActions bool // and not only bare commands
	canShowDocument  bool
	canShowProgress  bool
	canWatchFiles    bool
	canRefreshLenses bool
	showsMeter       bool // it listens for ctx/meter
}

func newClient(capabilities protocol.ClientCapabilities) client {
	text, window, workspace := orZero(capabilities.TextDocument), orZero(capabilities.Window), orZero(capabilities.Workspace)
	var experimental struct {
		Meter bool `json:"ctxMeter"`
	}
	_ = json.Unmarshal(capabilities.Experimental, &experimental) // absent, or another server's shape

	return client{
		readsMarkdown:    slices.Contains(orZero(text.Hover).ContentFormat, protocol.MarkupKindMarkdown),
		takesCodeActions: orZero(text.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		canShowDocument:  orZero(window.ShowDocument).Support,
		canShowProgress:  orZero(window.WorkDoneProgress),
		canWatchFiles:    orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		canRefreshLenses: orZero(orZero(workspace.CodeLens).RefreshSupport),
		showsMeter:       experimental.Meter,
	}
}

func orZero[T any](p *T) T {
	if p == nil {
		p = new(T)
	}
	return *p
}

// notify ignores failure, which means that the editor has gone.
func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(s.ctx, method, params)
}

// askTimeout keeps an editor that ignores a request from holding up what follows it.
const askTimeout = 5 * time.Second

// ask sends the editor a request. It must not be called by a handler that runs in order.
func (s *server) ask(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return protocol.Call(ctx, s.conn, method, params, result)
}

func (s *server) showMessage(kind protocol.MessageType, text string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: "ctx-lsp: " + messageText(text)})
}

// rawJSON encodes a value of ours, which cannot fail.
func rawJSON(value any) protocol.LSPAny {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
