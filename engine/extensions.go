package engine

import (
	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// extensions are the parts that an embedding program supplies. Alert channels come by [WithAlerts].
type extensions struct {
	store      memory.Store
	ranker     memory.Ranker
	compressor window.Compressor
	languages  []lang.Language
	importance analysis.Importance
	ledger     meter.Ledger
	dimensions []meter.Dimension
}

// WithMemoryStore keeps memories in store, whatever backend the settings name. The caller closes it.
func WithMemoryStore(store memory.Store) Option {
	return func(e *Engine) { e.extensions.store = store }
}

// WithRanker replaces the retrieval strategy of recall, and so its weights in the settings.
func WithRanker(ranker memory.Ranker) Option {
	return func(e *Engine) { e.extensions.ranker = ranker }
}

// WithCompressor replaces the way that a conversation's older turns are summed up.
func WithCompressor(compressor window.Compressor) Option {
	return func(e *Engine) { e.extensions.compressor = compressor }
}

// WithLanguages adds languages to the code map. They are on whatever the
// settings list, and have the first claim on a file.
func WithLanguages(languages ...lang.Language) Option {
	return func(e *Engine) { e.extensions.languages = append(e.extensions.languages, languages...) }
}

// WithImportance replaces [analysis.PageRank].
func WithImportance(importance analysis.Importance) Option {
	return func(e *Engine) { e.extensions.importance = importance }
}

// WithLedger keeps usage in ledger, whatever backend the settings name. The caller closes it.
func WithLedger(ledger meter.Ledger) Option {
	return func(e *Engine) { e.extensions.ledger = ledger }
}

// WithDimensions adds to the names that [UsageRequest.By] takes.
func WithDimensions(dimensions ...meter.Dimension) Option {
	return func(e *Engine) { e.extensions.dimensions = append(e.extensions.dimensions, dimensions...) }
}
