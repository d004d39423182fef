package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

// DefaultImpactBudget is the size in tokens of an impact's text unless a request sets it.
const DefaultImpactBudget = 1500

const maxDepth = 100

// ImpactRequest names a change: a symbol, or else a diff.
type ImpactRequest struct {
	Symbol   string `json:"symbol,omitempty" jsonschema:"Place, Service.Place, PATH, PATH:LINE or a folder"`
	Diff     bool   `json:"diff,omitempty" jsonschema:"start from the uncommitted changes instead"`
	Revision string `json:"revision,omitempty" jsonschema:"start from all changes since this revision; main... means since the branch left main"`
	Depth    int    `json:"depth,omitempty" jsonschema:"how many steps to follow (default 3)"`
	Budget   int    `json:"budget,omitempty" jsonschema:"the most tokens of text (default 1500)"`
	Format   string `json:"format,omitempty" jsonschema:"mermaid or dot, for a picture"`
}

// ImpactResult is what a change reaches. Its lists are whole; only its text is shortened.
type ImpactResult struct {
	Depth    int              `json:"depth"`
	Changed  []ChangedSymbol  `json:"changed"`
	Affected []AffectedSymbol `json:"affected"` // by depth, certain before guessed, then by importance
	Modules  []AffectedModule `json:"modules"`  // by the importance of what is reached in them
	Tests    []AffectedTest   `json:"tests"`    // the focused, then those within the depth or else the nearest beyond
	// MaybeWritten is what affected code writes on other lines than the affected ones.
	MaybeWritten []SymbolRef `json:"maybe_written,omitempty"`

	Beyond      int  `json:"beyond"`       // symbols that lie deeper, and are possibly affected
	TestsBeyond int  `json:"tests_beyond"` // the tests among them that Tests lacks
	BeyondCut   bool `json:"beyond_cut"`   // there are so many that the count was stopped

	// LowerBound means that the change may reach more, for the reasons in Gaps.
	LowerBound bool `json:"lower_bound"`
	analysis.Gaps

	// Unsaved lists the files reached whose text is an editor's, and differs from the disk.
	Unsaved []string `json:"unsaved,omitempty"`

	// Skipped lists the files and folders of a diff that the map leaves out, and that were not read.
	Skipped []analysis.Skip `json:"skipped,omitempty"`

	// Decisions are the memories anchored to what changes or is affected, nearest first.
	Decisions []memory.Memory `json:"decisions,omitempty"`

	Picture string `json:"picture,omitempty"`

	subject string // what the request named; empty for a diff
	size    int    // how many symbols the text shows
	// The tests are grouped once, since the text is written many times until it fits.
	focusedTests, otherTests []testFile
}

// ChangedSymbol is where a change starts.
type ChangedSymbol struct {
	ID int `json:"id"`
	SymbolRef
	Public bool `json:"public"`
	Text   bool `json:"text"` // it lies in a file of no known language, whose effects are not traced
	// Status is set for a diff: added, modified, commented, renamed, moved or deleted.
	Status analysis.Status `json:"status,omitempty"`
	Former *SymbolRef      `json:"former,omitempty"` // before it was renamed or moved
}

// AffectedSymbol lies at the end of a path from a changed symbol.
type AffectedSymbol struct {
	ID int `json:"id"`
	SymbolRef
	Depth   int  `json:"depth"`
	Guessed bool `json:"guessed"`
	Via     int  `json:"via"` // the id of the changed or affected symbol before it on the path
	// Relation is the kind of its edge to that symbol, or written_by or passed_by where a value flows from there.
	Relation   analysis.EdgeKind `json:"relation"`
	Through    string            `json:"through,omitempty"` // an interface or base method, the file of a twin, or the type that is passed
	UseLine    int               `json:"use_line"`          // in its own file, or in Via's where a value flows from there
	Public     bool              `json:"public"`
	Test       bool              `json:"test"` // it lies in a test file
	Importance float64           `json:"importance"`
}

// AffectedModule is a module in which something outside the tests changes or is affected.
type AffectedModule struct {
	Path     string   `json:"path"`
	Depth    int      `json:"depth"` // the least
	Affected int      `json:"affected"`
	Public   []string `json:"public"` // the part of its interface that changes or is affected
}

// AffectedTest is a test, or a file whose helpers are affected.
type AffectedTest struct {
	SymbolRef
	Depth   int  `json:"depth"`
	Guessed bool `json:"guessed"`
	Focused bool `json:"focused"` // it is about what changes, going by its name or what it builds
}

// Impact lists what a change reaches, and the tests to run.
func (e *Engine) Impact(ctx context.Context, request ImpactRequest) (*ImpactResult, error) {
	if err := request.normalize(); err != nil {
		return nil, err
	}
	return withSnapshot(ctx, e, func(snap *analysis.Snapshot) (*ImpactResult, error) {
		impact, diff, err := e.traceImpact(ctx, snap, request)
		if err != nil {
			return nil, err
		}
		result := newImpactResult(snap, impact, diff.Changes)
		result.Depth, result.subject, result.Skipped = request.Depth, request.Symbol, diff.Skipped
		if request.Format != "" {
			result.Picture = draw(result.diagram(), request.Format)
			return result, nil
		}
		result.Unsaved = unsavedAmong(snap, impact.Reached)
		result.Decisions = e.decisionsReached(ctx, snap, impact)
		if err := result.fit(request.Budget); err != nil {
			return nil, err
		}
		return result, nil
	})
}

func (r *ImpactRequest) normalize() error {
	r.Symbol, r.Diff = strings.TrimSpace(r.Symbol), r.Diff || r.Revision != ""
	r.Depth, r.Budget = cmp.Or(r.Depth, analysis.DefaultImpactDepth), cmp.Or(r.Budget, DefaultImpactBudget)
	switch {
	case r.Diff && r.Symbol != "":
		return Invalidf("give a symbol or a diff, not both (in the shell, a revision is written --diff=%s)", r.Symbol)
	case !r.Diff && r.Symbol == "":
		return Invalidf("name a symbol or a path, or ask for a diff")
	}
	return cmp.Or(checkDepth(r.Depth), checkViewBudget(r.Budget), checkPictureFormat(r.Format))
}

func checkDepth(depth int) error {
	if depth < 1 || depth > maxDepth {
		return Invalidf("the depth must be from 1 to %d, not %d", maxDepth, depth)
	}
	return nil
}

// traceImpact returns an empty diff if the request names a symbol.
func (e *Engine) traceImpact(ctx context.Context, snap *analysis.Snapshot, request ImpactRequest) (*analysis.Impact, *analysis.Diff, error) {
	if request.Diff {
		diff, err := e.diff(ctx, snap, request.Revision)
		if err != nil {
			return nil, nil, err
		}
		return diff.Impact(request.Depth), diff, nil
	}
	targets, err := resolveTargets(snap, request.Symbol)
	if err != nil {
		return nil, nil, err
	}
	return snap.Impact(request.Depth, symbolIDs(targets)...), &analysis.Diff{}, nil
}

func symbolIDs(symbols []analysis.Symbol) []analysis.SymbolID {
	ids := make([]analysis.SymbolID, len(symbols))
	for i, symbol := range symbols {
		ids[i] = symbol.ID
	}
	return ids
}

func newImpactResult(snap *analysis.Snapshot, impact *analysis.Impact, changes []analysis.Change) *ImpactResult {
	r := &ImpactResult{
		Changed: []ChangedSymbol{}, Affected: make([]AffectedSymbol, 0, len(impact.Reached)), Tests: make([]AffectedTest, 0, len(impact.Tests)),
		Modules: affectedModules(snap, impact.Reached), Beyond: impact.Beyond, TestsBeyond: impact.TestsBeyond, BeyondCut: impact.BeyondCut,
		LowerBound: impact.LowerBound(), Gaps: impact.Gaps,
	}
	for id, s := range impact.Reached {
		if s.Depth == 0 {
			r.Changed = append(r.Changed, ChangedSymbol{ID: id, SymbolRef: symbolRef(s.Symbol), Public: s.Public, Text: !snap.IsSource(s.Path)})
			continue
		}
		r.Affected = append(r.Affected, AffectedSymbol{
			ID: id, SymbolRef: symbolRef(s.Symbol), Depth: s.Depth, Guessed: s.Guessed, Via: s.Via, Relation: s.Relation,
			Through: s.Through, UseLine: s.UseLine, Public: s.Public, Test: s.Test, Importance: rounded(snap.Importance(s.ID)),
		})
	}
	for i, change := range changes {
		if r.Changed[i].Status = change.Status; change.Status == analysis.Renamed || change.Status == analysis.Moved {
			r.Changed[i].Former = new(symbolRef(change.Former))
		}
	}
	for i, test := range impact.Tests {
		r.Tests = append(r.Tests, AffectedTest{symbolRef(test.Symbol), test.Depth, test.Guessed, i < impact.Focused})
	}
	for _, symbol := range impact.MaybeWritten {
		r.MaybeWritten = append(r.MaybeWritten, symbolRef(symbol))
	}
	return r
}

// rounded drops the digits of an importance that mean nothing.
func rounded(importance float64) float64 { return math.Round(importance*1e6) / 1e6 }

func affectedModules(snap *analysis.Snapshot, reached []analysis.Reached) []AffectedModule {
	modules, position, weight := []AffectedModule{}, map[string]int{}, map[string]float64{}
	for _, s := range reached {
		if s.Test || s.Depth == 0 && (s.Kind == lang.File || s.Kind == lang.Section) {
			continue
		}
		path := s.Module()
		if _, ok := position[path]; !ok {
			position[path], modules = len(modules), append(modules, AffectedModule{Path: path, Depth: s.Depth, Public: []string{}})
		}
		module := &modules[position[path]]
		if s.Depth > 0 {
			module.Affected++
			weight[path] += snap.Importance(s.ID)
		}
		if s.Public && s.Kind != lang.File {
			module.Public = append(module.Public, s.Qualified)
		}
	}
	slices.SortStableFunc(modules, func(a, b AffectedModule) int { return cmp.Compare(weight[b.Path], weight[a.Path]) })
	return modules
}
