package lsp

import (
	"context"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

func TestLongIndexingShowsProgress(t *testing.T) {
	editorEnd, serverEnd := jsonrpc2.NewChannelStreamPair(1)
	s := &server{ctx: t.Context(), conn: jsonrpc2.NewConn(serverEnd, jsonrpc2.WithCodec(codec{})), client: client{canShowProgress: true}}
	s.conn.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	received := make(chan string, 100)
	editor := jsonrpc2.NewConn(editorEnd)
	editor.Go(t.Context(), func(_ context.Context, req *jsonrpc2.Request) (any, error) {
		received <- req.Method() + string(req.Params())
		return nil, nil
	})
	defer editor.Close()

	p := &progress{server: s}
	p.during(t.Context(), "Quick", func() {})
	p.during(t.Context(), "Slow", func() {
		p.report(1, 4)
		clitest.Contains(t, <-received, "workDoneProgress/create")
		clitest.Contains(t, <-received, `"begin"`, "Slow", "1 of 4 files", `"percentage":25`)
		if time.Until(p.deadline()) > patience-progressInterval {
			t.Error("hovers wait afresh while indexing goes on")
		}
	})
	for !strings.Contains(<-received, `"end"`) {
	}
}
