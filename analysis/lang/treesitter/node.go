package treesitter

import (
	"iter"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
)

type tree struct {
	grammar *Grammar
	text    string
	nodes   []flatNode
}

// flatNode mirrors FlatNode in flatten.h.
type flatNode struct {
	start, end    uint32
	after         uint32
	symbol, field uint16
}

// A Node is a node of a syntax tree, valid during [Grammar.Extract]. Brackets
// and separators are left out. The zero Node is absent: it has no kind, text or children.
type Node struct {
	tree  *tree
	index uint32
}

// Exists reports whether the node is not absent.
func (n Node) Exists() bool { return n.tree != nil }

// Kind returns the grammar's name for the node; for a keyword or an operator, its text.
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.kinds[n.tree.nodes[n.index].symbol]
}

// Span returns where the node lies.
func (n Node) Span() lang.Span {
	if n.tree == nil {
		return lang.Span{}
	}
	return lang.Span{Start: n.tree.nodes[n.index].start, End: n.tree.nodes[n.index].end}
}

// Start returns the offset of the node's first byte, or zero if it is absent.
func (n Node) Start() uint32 { return n.Span().Start }

// Text returns the node's text.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.text[n.tree.nodes[n.index].start:n.tree.nodes[n.index].end]
}

// FieldName returns the field by which the node's parent holds it, or "".
func (n Node) FieldName() string { return n.tree.grammar.fields[n.tree.nodes[n.index].field] }

// Tokens yields all children: also keywords, operators and comments.
func (n Node) Tokens() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		for i, end := n.index+1, n.tree.nodes[n.index].after; i < end; i = n.tree.nodes[i].after {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Children yields the named children, without comments.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range n.Tokens() {
			if child.isNamed() && !child.IsComment() && !yield(child) {
				return
			}
		}
	}
}

// Descendants yields all nodes inside this one, in the order of the source.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.index + 1; n.tree != nil && i < n.tree.nodes[n.index].after && yield(Node{n.tree, i}); i++ {
		}
	}
}

func (n Node) isNamed() bool { return n.tree.grammar.named[n.tree.nodes[n.index].symbol] }

// IsComment reports whether the node is a comment.
func (n Node) IsComment() bool { return strings.HasSuffix(n.Kind(), "comment") }

// Field returns the first child in a field.
func (n Node) Field(name string) Node {
	for child := range n.Tokens() {
		if child.FieldName() == name {
			return child
		}
	}
	return Node{}
}

// Child returns the nth of [Node.Children].
func (n Node) Child(nth int) Node {
	for child := range n.Children() {
		if nth--; nth < 0 {
			return child
		}
	}
	return Node{}
}

// Find returns the first child of a kind, which may be a keyword.
func (n Node) Find(kind string) Node {
	for child := range n.Tokens() {
		if child.Kind() == kind {
			return child
		}
	}
	return Node{}
}

// Has reports whether a child is of a kind.
func (n Node) Has(kind string) bool { return n.Find(kind).Exists() }

// Documented yields the children as [Node.Children] does, each with the
// comments on the lines right above it. The children of an error count as the node's own.
func (n Node) Documented() iter.Seq2[Node, lang.Span] {
	return func(yield func(Node, lang.Span) bool) { n.documented(yield) }
}

func (n Node) documented(yield func(Node, lang.Span) bool) bool {
	var doc lang.Span
	for child := range n.Tokens() {
		span := child.Span()
		if doc.End != 0 && strings.Count(n.tree.text[doc.End:span.Start], "\n") > 1 {
			doc = lang.Span{}
		}
		switch {
		case child.IsComment():
			if doc.End == 0 || strings.HasPrefix(child.Text(), "/**") {
				doc.Start = span.Start
			}
			if doc.End = span.End; !child.startsLine() {
				doc = lang.Span{}
			}
			continue
		case child.Kind() == Error && !child.documented(yield):
			return false
		case child.Kind() != Error && child.isNamed() && !yield(child, doc):
			return false
		}
		doc = lang.Span{}
	}
	return true
}

func (n Node) startsLine() bool {
	before := strings.TrimRight(n.tree.text[:n.Start()], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// Decl describes the definition that a node makes, given the node of its name.
func (n Node) Decl(name Node, kind lang.Kind, doc lang.Span) lang.Decl {
	d := lang.Decl{Name: name.Text(), NameAt: max(name.Start(), n.Start()), Kind: kind, Span: n.Span(), Doc: doc}
	if d.Name == "" {
		d.Flags = lang.Hidden
	}
	return d
}

// damage spans the children that hold an error.
func (n Node) damage() (hull lang.Span) {
	for child := range n.Tokens() {
		spoilt := child.Kind() == Error
		for inner := range child.Descendants() {
			spoilt = spoilt || inner.Kind() == Error
		}
		if spoilt && hull.End == 0 {
			hull = child.Span()
		} else if spoilt {
			hull.End = child.Span().End
		}
	}
	return hull
}
