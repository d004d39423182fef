package lsp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/lsp/internal/insight"
)

func (s *server) hover(ctx context.Context, open documents, params *protocol.HoverParams) (*protocol.Hover, error) {
	d := open.at(params.TextDocument.URI)
	found, err := glance(ctx, d, func(ctx context.Context, e *engine.Engine) (*insight.Insight, error) {
		if !s.enabled(e).Hover {
			return nil, nil
		}
		return s.insights(e).At(ctx, d.buffer(), d.text.offset(params.Position))
	})
	if found == nil {
		return nil, err
	}
	contents := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: hoverText(found, termtext.Line)}
	if s.client.readsMarkdown {
		contents = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: hoverText(found, markdownText)}
	}
	return &protocol.Hover{Contents: contents, Range: new(d.text.rangeOf(found.Span.Start, found.Span.End))}, nil
}

func (s *server) insights(e *engine.Engine) insight.Reader {
	return insight.Reader{Engine: e, Warn: func(message string) { s.logf("%s", message) }}
}

// glance runs a query that the user did not ask for by name. Rather than fail,
// or keep the editor waiting for the map, it answers nothing.
func glance[Result any](ctx context.Context, d *document, query func(context.Context, *engine.Engine) (Result, error)) (none Result, _ error) {
	if d == nil {
		return none, nil
	}
	e, err := d.workspace.acquire()
	if err != nil {
		return none, nil // the fault in the settings has been shown once
	}
	defer e.release()
	if e.codeMap == nil {
		return none, nil
	}
	limited, cancel := context.WithDeadline(ctx, d.workspace.progress.deadline())
	defer cancel()
	result, err := query(limited, e.Engine)
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, context.DeadlineExceeded):
		d.workspace.gaveUp.Store(true)
		wake(d.workspace.due)
	case ctx.Err() == nil:
		d.workspace.server.logf("%s: %v", d.path, err)
	}
	return none, ctx.Err()
}

const maxHoverDecisions = 3

func hoverText(in *insight.Insight, escape func(string) string) string {
	facts := standing(in)
	if in.Tokens > 0 {
		facts = append(facts, plural.Of(in.Tokens, "token"))
	}
	paragraphs := []string{strings.Join(facts, " · "), "A change reaches " + in.Reach.String() + "."}
	if in.Guessed {
		paragraphs[0] = fmt.Sprintf("If this is %s: %s", escape(in.Symbol.Qualified), paragraphs[0])
	}
	for i, m := range in.Decisions {
		if i == maxHoverDecisions {
			paragraphs = append(paragraphs, "And "+plural.Of(len(in.Decisions)-i, "more decision")+".")
			break
		}
		paragraphs = append(paragraphs, escape(heading(m)+": "+excerpt(m.Statement(), maxQuote)))
	}
	return strings.Join(paragraphs, "\n\n")
}

// standing gives a symbol's rank and how many use it.
func standing(in *insight.Insight) []string {
	var facts []string
	switch {
	case in.TopPercent > 50:
		facts = append(facts, "Lower half by importance")
	case in.TopPercent > 0:
		facts = append(facts, fmt.Sprintf("Top %d%% by importance", in.TopPercent))
	}
	if in.Symbol.Kind.IsCallable() {
		return append(facts, plural.Of(in.Users, "caller"))
	}
	return append(facts, "used by "+plural.Of(in.Users, "symbol"))
}
