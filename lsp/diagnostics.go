package lsp

import (
	"context"
	"fmt"
	"reflect"

	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

const diagnosticSource = "ctx-lsp"

// maxQuote is the most characters of a memory that a hover or a diagnostic shows.
const maxQuote = 300

func (s *server) diagnosticsOf(ctx context.Context, e *engine.Engine, d *document) ([]protocol.Diagnostic, error) {
	if !s.enabled(e).Diagnostics {
		return nil, nil
	}
	notices, err := s.insights(e).Notices(ctx, d.buffer(), string(d.original))
	var diagnostics []protocol.Diagnostic
	for _, n := range notices {
		kind, name := capitalize(string(n.Memory.Kind)), n.Anchor.Name()
		severity, lead := protocol.DiagnosticSeverityHint, fmt.Sprintf("%s about %s", kind, name)
		if n.Reached != nil {
			lead += ", which this change reaches"
		} else if n.Anchor.State != memory.Intact {
			severity, lead = protocol.DiagnosticSeverityInformation, fmt.Sprintf("%s, which was %s", lead, n.Anchor.State)
		}
		diagnostics = append(diagnostics, protocol.Diagnostic{
			Range:    d.text.rangeOf(n.Span.Start, n.Span.End),
			Severity: severity,
			Source:   protocol.NewOptional(diagnosticSource),
			Code:     protocol.String(n.Memory.ID),
			Message:  protocol.String(excerpt(lead, maxQuote) + ": " + excerpt(n.Memory.Statement(), maxQuote)),
		})
	}
	return diagnostics, err
}

// outdatedMemory returns the id of the memory that a diagnostic marks as out of date.
func outdatedMemory(d protocol.Diagnostic) (id protocol.String, ok bool) {
	source, _ := d.Source.Get()
	id, ok = d.Code.(protocol.String)
	return id, ok && source == diagnosticSource && d.Severity == protocol.DiagnosticSeverityInformation
}

// publishParams keeps the editor's own spelling of the URI.
type publishParams struct {
	URI         string                `json:"uri"`
	Diagnostics []protocol.Diagnostic `json:"diagnostics"`
}

// publish sends the diagnostics, by URI, that differ from those sent before.
func (r *reviewer) publish(all map[string][]protocol.Diagnostic) {
	send := func(uri string) {
		params := publishParams{URI: uri, Diagnostics: append([]protocol.Diagnostic{}, all[uri]...)}
		r.server.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
	}
	for uri := range r.published {
		if all[uri] == nil {
			send(uri)
		}
	}
	for uri, diagnostics := range all {
		if !reflect.DeepEqual(diagnostics, r.published[uri]) {
			send(uri)
		}
	}
	r.published = all
}
