package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/pack"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
	"github.com/ctx-lsp/ctx-lsp/memory"
)

type snapshotKey struct{}

// seeingCode makes memory, under ctx, see the code as snap has it and take
// no snapshot of its own. With nil it sees no code, for a caller that cannot
// wait for an index: anchors then stay as they are, and new ones are paths only.
func seeingCode(ctx context.Context, snap *analysis.Snapshot) context.Context {
	return seeingCodeLazily(ctx, func() *analysis.Snapshot { return snap })
}

// seeingCodeLazily is seeingCode for a snapshot that is taken only if memory asks for it.
func seeingCodeLazily(ctx context.Context, take func() *analysis.Snapshot) context.Context {
	return context.WithValue(ctx, snapshotKey{}, take)
}

func (e *Engine) memoryCode(ctx context.Context) (code memory.Code, err error) {
	var snap *analysis.Snapshot
	if take, given := ctx.Value(snapshotKey{}).(func() *analysis.Snapshot); given {
		snap = take()
	} else {
		snap, err = e.Snapshot(ctx)
	}
	if snap == nil || err != nil {
		return nil, err
	}
	return &snapshotCode{snap: snap}, nil
}

// snapshotCode is a [memory.Code].
type snapshotCode struct{ snap *analysis.Snapshot }

func memorySymbol(s analysis.Symbol) memory.Symbol {
	if s.Kind == lang.File {
		return memory.Symbol{Path: s.Path}
	}
	return memory.Symbol{Path: s.Path, Name: s.Qualified, Hash: uint64(s.BodyHash)}
}

// memorySymbols leaves out files, and takes overloads for one symbol.
func memorySymbols(symbols []analysis.Symbol) []memory.Symbol {
	var converted []memory.Symbol
	for _, s := range symbols {
		if s.Kind != lang.File {
			converted = append(converted, memorySymbol(s))
		}
	}
	return slices.CompactFunc(converted, func(a, b memory.Symbol) bool { return a.Path == b.Path && a.Name == b.Name })
}

// Find leaves out a test's helper that has the name of real code.
func (c *snapshotCode) Find(name string) []memory.Symbol {
	found := slices.DeleteFunc(c.snap.Named(name), func(s analysis.Symbol) bool { return s.Kind == lang.Section })
	if slices.ContainsFunc(found, func(s analysis.Symbol) bool { return !s.Test }) {
		found = slices.DeleteFunc(found, func(s analysis.Symbol) bool { return s.Test })
	}
	return memorySymbols(found)
}

// Uses also finds requests.Session in a file that imports Session from requests. The
// project's own types get no such benefit, since Find knows their members.
func (c *snapshotCode) Uses(name string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ':' })
	return c.snap.Spells(name) || len(parts) > 1 && len(c.Find(parts[len(parts)-2])) == 0 && c.snap.Spells(parts...)
}

func (c *snapshotCode) FindFiles(suffix string) (paths []string) {
	for file := range c.snap.Files() {
		if rest, ok := strings.CutSuffix(file.Path, suffix); ok && (rest == "" || rest[len(rest)-1] == '/') {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (c *snapshotCode) Symbols(path string) ([]memory.Symbol, bool) {
	file, ok := c.snap.File(path)
	if !ok {
		return nil, true
	}
	return memorySymbols(c.snap.SymbolsIn(path)), !file.Broken
}

func (c *snapshotCode) WithHash(hash uint64) []memory.Symbol {
	return memorySymbols(c.snap.WithBodyHash(uint32(hash)))
}

// Source starts at the name, because a new doc comment is no rewrite.
func (c *snapshotCode) Source(symbol memory.Symbol) (string, error) {
	for _, s := range c.snap.SymbolsIn(symbol.Path) {
		if s.Qualified == symbol.Name && s.Kind != lang.File {
			return c.snap.Lines(s.Path, s.Line, s.EndLine)
		}
	}
	return "", nil
}

// Decisions returns the active rules, decisions and notes that are anchored to
// any of the symbols, in their order. A file stands for all that is in it.
func (e *Engine) Decisions(ctx context.Context, snap *analysis.Snapshot, symbols ...analysis.Symbol) ([]memory.Memory, error) {
	memories, err := readMemory(ctx, e, func(bank *memory.Bank) ([]memory.Memory, error) {
		return bank.About(seeingCode(ctx, snap), eachMemorySymbol(symbols)...)
	})
	return slices.DeleteFunc(memories, isChange), err
}

func isChange(m memory.Memory) bool { return m.Kind == memory.Change }

func eachMemorySymbol(symbols []analysis.Symbol) []memory.Symbol {
	converted := make([]memory.Symbol, len(symbols))
	for i, s := range symbols {
		converted[i] = memorySymbol(s)
	}
	return converted
}

// packMemories returns what chooses the memories for a task's pack.
func (e *Engine) packMemories(snap *analysis.Snapshot, task string) func(context.Context, []analysis.Symbol) ([]pack.Memory, error) {
	return func(ctx context.Context, quoted []analysis.Symbol) ([]pack.Memory, error) {
		return readMemory(ctx, e, func(bank *memory.Bank) ([]pack.Memory, error) {
			memories, err := bank.Relevant(seeingCode(ctx, snap), task, eachMemorySymbol(quoted)...)
			bank.MarkUsed(ctx, memories...)
			chosen := make([]pack.Memory, len(memories))
			for i, m := range memories {
				about := ""
				if len(m.Anchors) > 0 {
					about = "about " + m.Anchors[0].Name()
				}
				chosen[i] = pack.Memory{ID: m.ID, Ref: m.Ref, Label: m.Label(), Text: m.Statement(), Reason: cmp.Or(about, "fits the task")}
			}
			return chosen, err
		})
	}
}

// decisionsReached only warns of a failure, since an impact is worth having without them.
func (e *Engine) decisionsReached(ctx context.Context, snap *analysis.Snapshot, impact *analysis.Impact) []memory.Memory {
	symbols := make([]analysis.Symbol, 0, len(impact.Reached))
	for _, reached := range impact.Reached {
		// A file that is merely reached, by an import, does not stand for all that it holds.
		if reached.Kind != lang.File || reached.Depth == 0 {
			symbols = append(symbols, reached.Symbol)
		}
	}
	decisions, err := readMemory(ctx, e, func(bank *memory.Bank) ([]memory.Memory, error) {
		return bank.Around(seeingCode(ctx, snap), eachMemorySymbol(symbols)...)
	})
	if err != nil && ctx.Err() == nil {
		e.warn("decisions were left out: " + err.Error())
	}
	return slices.DeleteFunc(decisions, isChange)
}

func (r *ImpactResult) decisionList() string {
	shown := firstOf(r.Decisions, r.listSize())
	if len(shown) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("Decisions:\n")
	for _, m := range shown {
		text.WriteString("  " + m.Quote() + "\n")
	}
	if more := len(r.Decisions) - len(shown); more > 0 {
		text.WriteString("  and " + plural.Of(more, "more decision") + "\n")
	}
	return text.String()
}
