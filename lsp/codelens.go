package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

func (s *server) codeLens(ctx context.Context, open documents, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	d := open.at(params.TextDocument.URI)
	lenses, err := glance(ctx, d, func(ctx context.Context, e *engine.Engine) ([]protocol.CodeLens, error) {
		return s.lensesOf(ctx, e, d)
	})
	return append([]protocol.CodeLens{}, lenses...), err
}

func (s *server) lensesOf(ctx context.Context, e *engine.Engine, d *document) ([]protocol.CodeLens, error) {
	if !s.enabled(e).CodeLens {
		return nil, nil
	}
	insights, err := s.insights(e).Lenses(ctx, d.buffer())
	var lenses []protocol.CodeLens
	for _, in := range insights {
		name := d.text.rangeOf(in.Span.Start, in.Span.End)
		cursor := protocol.Range{Start: name.Start, End: name.Start}
		if in.TopPercent > 0 {
			title := strings.Join(standing(&in), " · ")
			lenses = append(lenses, protocol.CodeLens{Range: name, Command: commandAt(title, commandImpact, d, cursor, nil)})
		}
		if len(in.Decisions) > 0 {
			title := plural.Of(len(in.Decisions), "decision")
			lenses = append(lenses, protocol.CodeLens{Range: name, Command: commandAt(title, commandRecall, d, cursor, nil)})
		}
	}
	return lenses, err
}
