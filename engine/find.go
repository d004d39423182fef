package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// DefaultFindLimit is how many symbols a search returns unless told otherwise.
const DefaultFindLimit = 20

// FindRequest asks for symbols by name.
type FindRequest struct {
	Query string `json:"query" jsonschema:"a name, the start of one, or words in it; may be qualified, as in Service.Place"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most symbols to return (default 20)"`
}

// FindResult lists symbols, the closest first.
type FindResult struct {
	Symbols []FoundSymbol `json:"symbols"`
	More    bool          `json:"more"` // others match too

	hint string // why nothing may match
}

// FoundSymbol is a symbol that matches a query.
type FoundSymbol struct {
	SymbolRef
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Signature string `json:"signature"`
	Public    bool   `json:"public"`
	Test      bool   `json:"test"`
	Unsaved   bool   `json:"unsaved"` // the text is an editor's, and differs from the disk
	Garbled   bool   `json:"not_utf8,omitempty"`
}

// Find finds symbols by name or by words of their name.
func (e *Engine) Find(ctx context.Context, request FindRequest) (*FindResult, error) {
	if strings.TrimSpace(request.Query) == "" {
		return nil, Invalidf("the query is empty")
	}
	if len(request.Query) > analysis.MaxNameSize {
		return nil, Invalidf("the query is longer than the limit of %d bytes", analysis.MaxNameSize)
	}
	if request.Limit < 0 {
		return nil, Invalidf("the limit cannot be negative")
	}
	const beyondAnyProject = 1 << 30
	limit := min(cmp.Or(request.Limit, DefaultFindLimit), beyondAnyProject)
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (*FindResult, error) {
		symbols := snap.Find(request.Query, limit+1)
		result := &FindResult{Symbols: []FoundSymbol{}, More: len(symbols) > limit, hint: snap.SubprojectHint()}
		for _, symbol := range firstOf(symbols, limit) {
			found, err := foundSymbol(snap, symbol)
			if err != nil {
				return nil, err
			}
			result.Symbols = append(result.Symbols, found)
		}
		return result, nil
	})
}

func foundSymbol(snap *analysis.Snapshot, s analysis.Symbol) (FoundSymbol, error) {
	signature, err := snap.Signature(s.ID)
	file, _ := snap.File(s.Path)
	return FoundSymbol{symbolRef(s), s.StartLine, s.EndLine, signature, s.Public, s.Test, file.Unsaved, file.Garbled}, err
}

func (r *FindResult) String() string {
	if len(r.Symbols) == 0 {
		return strings.TrimSpace("No symbol matches. "+r.hint) + "\n"
	}
	var text strings.Builder
	for _, s := range r.Symbols {
		fmt.Fprintf(&text, "%s  %s %s", s.Place(), s.Kind, s.Qualified)
		if s.Kind != lang.File.String() && s.Kind != lang.Section.String() {
			text.WriteString("  " + s.Signature)
		}
		if s.Unsaved {
			text.WriteString("  (unsaved)")
		}
		text.WriteString("\n")
	}
	if r.More {
		text.WriteString("More match: narrow the query or raise the limit.\n")
	}
	return text.String()
}
