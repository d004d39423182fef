package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// agentShowBudget keeps a whole large file out of an agent's context unless it asks for more.
const agentShowBudget = 8000

// ShowRequest asks for a symbol's source.
type ShowRequest struct {
	Symbol string `json:"symbol" jsonschema:"Place, Service.Place, orders.Service.Place, PATH, PATH:LINE or PATH:Name"`
	Budget int    `json:"budget,omitempty" jsonschema:"the most tokens to return (default 8000 for an agent, else no limit)"`
}

// ShowResult holds a symbol, or each of its overloads.
type ShowResult struct {
	Symbols []ShownSymbol `json:"symbols"`
	Omitted int           `json:"omitted"` // overloads that did not fit
}

// ShownSymbol is a symbol with its text and its users.
type ShownSymbol struct {
	FoundSymbol
	Doc          string `json:"doc"`
	Source       string `json:"source"`        // from StartLine on
	OmittedLines int    `json:"omitted_lines"` // at its end, to fit the budget
	Unsaved      bool   `json:"unsaved"`       // the text is an editor's, and differs from the disk
	// Relations holds "methods" that are declared apart from a type, "called by",
	// "written by", "read by", "produced by", "consumed by" and so on.
	Relations []Relation `json:"relations"`
}

// Relation lists the symbols that use another in one way.
type Relation struct {
	Name    string          `json:"name"`
	Total   int             `json:"total"`
	Symbols []RelatedSymbol `json:"symbols"` // the first of them, with tests last
}

// RelatedSymbol is a user of a symbol. Its line is that of its first use.
type RelatedSymbol struct {
	SymbolRef
	Guessed bool `json:"guessed"`
}

// Show quotes a symbol's source, and says who calls, writes or reads it.
func (e *Engine) Show(ctx context.Context, request ShowRequest) (*ShowResult, error) {
	if strings.TrimSpace(request.Symbol) == "" {
		return nil, Invalidf("name a symbol to show")
	}
	if err := checkViewBudget(request.Budget); err != nil {
		return nil, err
	}
	if request.Budget == 0 && CallerOf(ctx) == Agent {
		request.Budget = agentShowBudget
	}
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (*ShowResult, error) {
		symbols, err := resolveSymbols(snap, request.Symbol)
		if err != nil {
			return nil, err
		}
		result := &ShowResult{Symbols: make([]ShownSymbol, len(symbols))}
		for i, symbol := range symbols {
			if result.Symbols[i], err = showSymbol(snap, symbol); err != nil {
				return nil, err
			}
		}
		if request.Budget > 0 {
			if err := result.fit(request.Budget); err != nil {
				return nil, err
			}
		}
		return result, nil
	})
}

func showSymbol(snap *analysis.Snapshot, symbol analysis.Symbol) (shown ShownSymbol, err error) {
	if shown.FoundSymbol, err = foundSymbol(snap, symbol); err != nil {
		return shown, err
	}
	if shown.Doc, err = snap.Doc(symbol.ID); err != nil {
		return shown, err
	}
	file, _ := snap.File(symbol.Path)
	shown.Unsaved, shown.Relations = file.Unsaved, relationsOf(snap, symbol)
	shown.Source, err = snap.Source(symbol.ID)
	return shown, err
}

var relationNames = [...]struct {
	kind analysis.EdgeKind
	name string
}{
	{analysis.Call, "called by"},
	{analysis.Write, "written by"},
	{analysis.Read, "read by"},
	{analysis.Produces, "produced by"},
	{analysis.Consumes, "consumed by"},
	{analysis.Extends, "extended by"},
	{analysis.Implements, "implemented by"},
	{analysis.Overrides, "overridden by"},
	{analysis.Reference, "mentioned by"},
}

// How many symbols a relation names.
const (
	maxRelated = 8
	maxMethods = 40
)

// relationsOf does not rank users by importance, which an edit makes it dear to know.
func relationsOf(snap *analysis.Snapshot, symbol analysis.Symbol) []Relation {
	if symbol.Kind == lang.File || symbol.Kind == lang.Section {
		return []Relation{}
	}
	relations := relationsAmong(snap, snap.UsedBy(symbol.ID), maxRelated)
	if symbol.Kind.IsType() {
		if methods := methodsApart(snap, symbol); len(methods) > 0 {
			relations = slices.Insert(relations, 0, newRelation(snap, "methods", methods, maxMethods))
		}
	}
	return relations
}

// relationsAmong sorts the edges into one symbol by their kinds.
func relationsAmong(snap *analysis.Snapshot, uses []analysis.Edge, limit int) []Relation {
	relations := []Relation{}
	for _, relation := range relationNames {
		if edges := firstUses(uses, relation.kind); len(edges) > 0 {
			relations = append(relations, newRelation(snap, relation.name, edges, limit))
		}
	}
	return relations
}

func newRelation(snap *analysis.Snapshot, name string, edges []analysis.Edge, limit int) Relation {
	relation := Relation{Name: name, Total: len(edges)}
	for _, edge := range firstOf(edges, limit) {
		related := RelatedSymbol{symbolRef(snap.Symbol(edge.From)), edge.Guessed}
		related.Line = edge.Line
		relation.Symbols = append(relation.Symbols, related)
	}
	return relation
}

// methodsApart returns a stand-in edge from each method that a type's source does not show.
func methodsApart(snap *analysis.Snapshot, owner analysis.Symbol) (edges []analysis.Edge) {
	for _, member := range snap.Members(owner.ID) {
		if member.Path != owner.Path || member.Line < owner.StartLine || member.Line > owner.EndLine {
			edges = append(edges, analysis.Edge{From: member.ID, Line: member.Line})
		}
	}
	return edges
}

// firstUses returns one edge of a kind for each user: certain ones first, and tests last.
func firstUses(uses []analysis.Edge, kind analysis.EdgeKind) []analysis.Edge {
	var ranked [4][]analysis.Edge
	for _, edge := range uses {
		if edge.Kind != kind {
			continue
		}
		rank := 0
		if edge.Guessed {
			rank += 2
		}
		if analysis.IsTestPath(edge.Path) {
			rank++
		}
		ranked[rank] = append(ranked[rank], edge)
	}
	seen := map[analysis.SymbolID]bool{}
	return slices.DeleteFunc(slices.Concat(ranked[:]...), func(edge analysis.Edge) bool {
		repeated := seen[edge.From]
		seen[edge.From] = true
		return repeated
	})
}

// fit drops the names of users, and then lines from the end, until the text fits.
func (r *ShowResult) fit(budget int) error {
	whole, lines, total := r.Symbols, make([][]string, len(r.Symbols)), 0
	for i, s := range whole {
		lines[i] = slices.Collect(strings.Lines(s.Source))
		total += len(lines[i])
	}
	return shrinkToFit(budget, total+maxMethods, func(size int) string {
		names := max(size-total, 0)
		r.Symbols = nil
		for i, s := range whole {
			if size <= 0 && i > 0 {
				break
			}
			kept := firstOf(lines[i], size)
			s.Source, s.OmittedLines, size = strings.Join(kept, ""), len(lines[i])-len(kept), size-len(kept)
			s.Relations = slices.Clone(s.Relations)
			for j := range s.Relations {
				s.Relations[j].Symbols = firstOf(s.Relations[j].Symbols, names)
			}
			r.Symbols = append(r.Symbols, s)
		}
		r.Omitted = len(whole) - len(r.Symbols)
		return r.String()
	})
}

func (r *ShowResult) String() string {
	var parts []string
	for _, s := range r.Symbols {
		parts = append(parts, s.text())
	}
	if r.Omitted > 0 {
		parts = append(parts, fmt.Sprintf("[over budget: %s]\n", counted(r.Omitted, "more overload")))
	}
	return strings.Join(parts, "\n")
}

func (s *ShownSymbol) text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s:%d-%d  %s %s", s.Path, s.StartLine, s.EndLine, s.Kind, s.Qualified)
	if s.Unsaved {
		text.WriteString(" (unsaved)")
	}
	text.WriteString("\n" + s.Source)
	if s.OmittedLines > 0 {
		fmt.Fprintf(&text, "[over budget: lines %d-%d]\n", s.EndLine-s.OmittedLines+1, s.EndLine)
	}
	if len(s.Relations) > 0 {
		text.WriteString("\n")
	}
	for _, relation := range s.Relations {
		var names []string
		for _, related := range relation.Symbols {
			name := strings.TrimPrefix(related.Qualified, s.Qualified+".")
			names = append(names, fmt.Sprintf("%s (%s%s)", name, related.Place(), guessMark(related.Guessed)))
		}
		fmt.Fprintf(&text, "%s: %s\n", relation.Name, listed(names, relation.Total))
	}
	return text.String()
}

func guessMark(guessed bool) string {
	if guessed {
		return ", guessed"
	}
	return ""
}
