package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// IndexRequest asks for the code map to be built now.
type IndexRequest struct {
	Rebuild bool `json:"rebuild,omitempty" jsonschema:"read every file afresh, whatever the cache holds"`
}

// IndexResult says what the code map holds and what it leaves out.
type IndexResult struct {
	Files     int             `json:"files"`
	Languages map[string]int  `json:"languages"` // files in each; "text" is for those in none
	Symbols   int             `json:"symbols"`
	Parsed    int             `json:"parsed"` // files that this run had to parse
	Broken    []string        `json:"syntax_errors"`
	Garbled   []string        `json:"not_utf8"`
	Skipped   []analysis.Skip `json:"skipped"`
}

// Index builds the code map, ranks it and saves it. If it cannot be saved, a result comes with the error.
func (e *Engine) Index(ctx context.Context, request IndexRequest) (*IndexResult, error) {
	m, err := e.Map()
	if err != nil {
		return nil, err
	}
	refresh := e.Snapshot
	if request.Rebuild {
		refresh = m.Rebuild
	}
	snap, err := refresh(ctx)
	if err != nil {
		return nil, err
	}
	result := &IndexResult{
		Languages: map[string]int{}, Parsed: snap.Work().Parsed, Symbols: snap.SymbolCount(),
		Broken: []string{}, Garbled: []string{}, Skipped: append([]analysis.Skip{}, snap.Skipped()...),
	}
	for file := range snap.Files() {
		result.Files++
		result.Languages[cmp.Or(file.Language, "text")]++
		if file.Garbled {
			result.Garbled = append(result.Garbled, file.Path)
		}
		if file.Broken {
			result.Broken = append(result.Broken, file.Path)
		}
	}
	for symbol := range snap.Symbols() {
		snap.Importance(symbol.ID) // ranks them all, so that the ranks are saved too
		break
	}
	if err := m.Save(); err != nil {
		return result, fmt.Errorf("the map cannot be saved, so every command will build it again (XDG_CACHE_HOME moves the cache): %w", err)
	}
	return result, nil
}

func (r *IndexResult) String() string {
	const examples, brokenShown = 3, 10
	var text strings.Builder
	fmt.Fprintf(&text, "%s in %s", plural.Of(r.Symbols, "symbol"), plural.Of(r.Files, "file"))
	var languages []string
	for _, name := range slices.Sorted(maps.Keys(r.Languages)) {
		languages = append(languages, fmt.Sprintf("%d %s", r.Languages[name], strings.Replace(name, "typescript", "typescript or javascript", 1)))
	}
	if len(languages) > 0 {
		fmt.Fprintf(&text, " (%s)", strings.Join(languages, ", "))
	}
	fmt.Fprintf(&text, "; %d parsed now.\n", r.Parsed)
	if len(r.Broken) > 0 {
		fmt.Fprintf(&text, "Syntax errors, or syntax newer than the parser (the rest is read): %s\n", listed(firstOf(r.Broken, brokenShown), len(r.Broken)))
	}
	if len(r.Garbled) > 0 {
		fmt.Fprintf(&text, "Not UTF-8, so only their ASCII is read (save them as UTF-8): %s\n", listed(firstOf(r.Garbled, brokenShown), len(r.Garbled)))
	}
	byReason := map[string][]string{}
	for _, skip := range r.Skipped {
		byReason[skip.Reason] = append(byReason[skip.Reason], skip.Path)
	}
	if len(byReason) > 0 {
		text.WriteString("Skipped:\n")
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		paths := byReason[reason]
		fmt.Fprintf(&text, "  %s: %s\n", reason, listed(firstOf(paths, examples), len(paths)))
	}
	return text.String()
}
