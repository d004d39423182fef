package engine

import (
	"context"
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
	Source       string `json:"source"`
	OmittedAbove int    `json:"omitted_above"` // lines of its doc comment, to fit the budget
	OmittedBelow int    `json:"omitted_below"` // lines at its end
	// Relations holds "methods" that are declared apart from a type, "called by",
	// "written by", "read by", "produced by", "consumed by" and so on. Where lines
	// are omitted, it starts with the "members" in them.
	Relations []Relation `json:"relations"`

	members []RelatedSymbol // within its own lines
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
	if request.Budget == 0 && callerOf(ctx) == Agent {
		request.Budget = agentShowBudget
	}
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (*ShowResult, error) {
		symbols, err := snap.ResolveAll(request.Symbol)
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
	shown.Relations = usersOf(snap, symbol)
	var apart []RelatedSymbol
	if shown.members, apart = membersOf(snap, symbol); len(apart) > 0 {
		shown.Relations = slices.Insert(shown.Relations, 0, Relation{"methods", len(apart), firstOf(apart, maxMethods)})
	}
	shown.Source, err = snap.Source(symbol.ID)
	return shown, err
}

var relationNames = [...]struct {
	kind analysis.EdgeKind
	name string
}{
	{analysis.Call, "called by"},
	{analysis.Invoke, "invoked by"},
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

// usersOf does not rank users by importance, which an edit makes it dear to know.
func usersOf(snap *analysis.Snapshot, symbol analysis.Symbol) []Relation {
	if symbol.Kind == lang.File || symbol.Kind == lang.Section {
		return []Relation{}
	}
	return relationsAmong(snap, snap.UsedBy(symbol.ID), maxRelated)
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

// membersOf splits what a type or file holds into what its source shows and what is declared apart.
func membersOf(snap *analysis.Snapshot, owner analysis.Symbol) (within, apart []RelatedSymbol) {
	var members []analysis.Symbol
	if owner.Kind == lang.File {
		members = slices.DeleteFunc(snap.SymbolsIn(owner.Path)[1:], func(s analysis.Symbol) bool { return s.Kind == lang.Field })
	} else if owner.Kind.IsType() {
		members = snap.Members(owner.ID)
	}
	slices.SortStableFunc(members, func(a, b analysis.Symbol) int { return dataLast(a) - dataLast(b) })
	for _, member := range members {
		related := RelatedSymbol{SymbolRef: symbolRef(member)}
		if member.Path == owner.Path && owner.StartLine <= member.Line && member.Line <= owner.EndLine {
			within = append(within, related)
		} else {
			apart = append(apart, related)
		}
	}
	return within, apart
}

func dataLast(s analysis.Symbol) int {
	if s.Kind.IsData() {
		return 1
	}
	return 0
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
