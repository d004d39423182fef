package lsp

import (
	"context"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// connect serves the real handlers, and extra ones, in this process.
func connect(t *testing.T, log *strings.Builder, extra map[string]handler) jsonrpc2.Conn {
	editorEnd, serverEnd := jsonrpc2.NewChannelStreamPair(1)
	s := &server{options: Options{Log: log}, ctx: t.Context(), phase: running, calls: map[jsonrpc2.ID]context.CancelFunc{}}
	s.handlerFor = func(method string) handler {
		if h, ok := extra[method]; ok {
			return h
		}
		return handlerFor(method)
	}
	jsonrpc2.NewConn(serverEnd).Go(t.Context(), s.dispatch)
	editor := jsonrpc2.NewConn(editorEnd)
	editor.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	t.Cleanup(func() { _ = editor.Close() })
	return editor
}

func TestAPanicCostsOneRequest(t *testing.T) {
	var log strings.Builder
	editor := connect(t, &log, map[string]handler{
		"bug/notify": notification(func(*server, *struct{}) { panic("first bug") }),
		"bug/call":   parallel(func(*server, context.Context, documents, *struct{}) (any, error) { panic("second bug") }),
	})
	_ = editor.Notify(t.Context(), "bug/notify", nil)
	_, err := editor.Call(t.Context(), "bug/call", nil, nil)
	wantCode(t, err, jsonrpc2.InternalError)
	if _, err := editor.Call(t.Context(), "shutdown", nil, nil); err != nil {
		t.Error(err)
	}
	clitest.Contains(t, log.String(), "first bug", "second bug")
}

func TestCancellation(t *testing.T) {
	started := make(chan struct{})
	editor := connect(t, &strings.Builder{}, map[string]handler{
		"slow": parallel(func(_ *server, ctx context.Context, _ documents, _ *struct{}) (any, error) {
			close(started)
			<-ctx.Done()
			return nil, ctx.Err()
		}),
	})
	go func() {
		<-started
		_ = editor.Notify(t.Context(), "$/cancelRequest", object{"id": 1})
	}()
	_, err := editor.Call(t.Context(), "slow", nil, nil)
	wantCode(t, err, jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled))
}
