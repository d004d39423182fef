// Package treesitter parses with a tree-sitter grammar and hands the tree to an
// extractor as one flat array. Walking the C tree from Go would cost as much as
// parsing it; copying it in one call costs a fifth.
package treesitter

// #include "flatten.h"
import "C"

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

// A Grammar parses one language. It is safe for concurrent use.
type Grammar struct {
	// Language returns the binding's grammar.
	Language func() *sitter.Language
	// Lexis describes comments and strings, so that unbalanced brackets can be mended.
	Lexis Lexis
	// Disguises are pairs of texts of equal length: syntax that the grammar does not
	// know, and what it is shown instead if a file has errors. Nodes keep the real text.
	Disguises []string

	once    sync.Once
	kinds   []string // by symbol; the last is ERROR
	named   []bool
	dropped []bool
	fields  []string
	parsers sync.Pool
}

// maxFields is above the number of fields in any grammar. The binding cannot tell it.
const maxFields = 256

func (g *Grammar) init() {
	language := g.Language()
	for symbol := range language.SymbolCount() {
		kind := language.SymbolName(sitter.Symbol(symbol))
		named := language.SymbolType(sitter.Symbol(symbol)) == sitter.SymbolTypeRegular
		g.kinds, g.named = append(g.kinds, kind), append(g.named, named)
		g.dropped = append(g.dropped, !named && len(kind) == 1 && strings.Contains("(){}[],.;:\"'`", kind))
	}
	g.kinds, g.named, g.dropped = append(g.kinds, Error), append(g.named, true), append(g.dropped, false)
	g.fields = []string{""}
	for field := 1; field < maxFields && language.FieldName(field) != ""; field++ {
		g.fields = append(g.fields, language.FieldName(field))
	}
}

// Error is the kind of a node that holds what the grammar could not place.
const Error = "ERROR"

// A parser keeps its buffers from one file to the next.
type parser struct {
	*sitter.Parser
	nodes []C.FlatNode
}

// timeLimit stops the error recovery that some input sends into quadratic time.
// It allows a hundred times what well-formed code takes.
func timeLimit(size int) time.Duration { return time.Second + time.Duration(size)*10*time.Microsecond }

// Extract parses a text and has extract turn its tree into facts. A text whose
// brackets do not match is mended first, or the parser would lose what follows.
func (g *Grammar) Extract(text string, extract func(b *lang.Builder, root Node)) *lang.Facts {
	g.once.Do(g.init)
	p, _ := g.parsers.Get().(*parser)
	if p == nil {
		p = &parser{Parser: sitter.NewParser()}
		p.SetLanguage(g.Language())
	}
	defer g.parsers.Put(p)

	t := &tree{grammar: g, text: text}
	broken := p.parse(t, text)
	var inserted []uint32
	var unbalanced bool
	if broken {
		t.text, inserted, unbalanced = g.Lexis.mend(text)
		if shown := strings.NewReplacer(g.Disguises...).Replace(t.text); shown != text {
			broken = p.parse(t, shown) || unbalanced // otherwise the grammar was at fault, and not the file
		}
	}
	b := lang.NewBuilder(text)
	b.Header().Broken = broken
	if len(t.nodes) > 0 {
		extract(b, Node{t, 0})
		if broken && !unbalanced {
			b.Header().Damage = Node{t, 0}.damage()
		}
	}
	if len(inserted) > 0 {
		b.MoveOffsets(func(offset uint32) uint32 {
			before, _ := slices.BinarySearch(inserted, offset)
			return offset - uint32(before)
		})
	}
	return b.Finish()
}

// parse fills in a tree's nodes and reports whether it has errors.
func (p *parser) parse(t *tree, text string) (broken bool) {
	t.nodes = nil
	p.SetOperationLimit(int(timeLimit(len(text)).Microseconds()))
	// A context that can be cancelled would leave the parser cancelled for good.
	parsed, err := p.ParseCtx(context.Background(), nil, unsafe.Slice(unsafe.StringData(text), len(text)))
	if err != nil {
		p.Reset()
		return true
	}
	defer parsed.Close()
	root := parsed.RootNode()
	// The binding's Node starts with the C node.
	node := *(*C.TSNode)(unsafe.Pointer(root))
	p.nodes = slices.Grow(p.nodes[:0], int(C.flat_capacity(&node)))
	symbols, dropped := C.uint16_t(len(t.grammar.kinds)-1), (*C.bool)(unsafe.Pointer(&t.grammar.dropped[0]))
	count := C.flatten(&node, dropped, symbols, unsafe.SliceData(p.nodes))
	t.nodes = unsafe.Slice((*flatNode)(unsafe.Pointer(unsafe.SliceData(p.nodes))), count)
	return root.HasError()
}
