// Package diagram writes a directed graph for Mermaid or Graphviz. Labels stay
// text, whatever they hold.
package diagram

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
)

// A Diagram is drawn from left to right.
type Diagram struct {
	Nodes []Node
	Edges []Edge
	Note  string // stands apart, and says what was left out
}

// A Node is a box. Those of one group share a frame.
type Node struct {
	Label, Group string
	Marked       bool // it is what the picture is about
}

// An Edge joins two nodes, given by their positions.
type Edge struct {
	From, To int
	Label    string
	Dashed   bool
}

// DropShortcuts removes each edge whose ends stay joined by a longer path, the last edges first.
func (d *Diagram) DropShortcuts() {
	for i, e := range slices.Backward(slices.Clone(d.Edges)) {
		others := slices.Delete(slices.Clone(d.Edges), i, i+1)
		reached := map[int]bool{e.From: true}
		for size := 0; size < len(reached); {
			size = len(reached)
			for _, other := range others {
				if reached[other.From] {
					reached[other.To] = true
				}
			}
		}
		if reached[e.To] {
			d.Edges = others
		}
	}
}

// groups returns the positions of the nodes in each group, by first appearance.
func (d *Diagram) groups() (groups [][]int) {
	position := map[string]int{}
	for i, node := range d.Nodes {
		if _, ok := position[node.Group]; !ok {
			position[node.Group], groups = len(groups), append(groups, nil)
		}
		groups[position[node.Group]] = append(groups[position[node.Group]], i)
	}
	return groups
}

const markColor = "#ffe08a"

// Mermaid returns the source of a flowchart.
func (d *Diagram) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for g, members := range d.groups() {
		group := d.Nodes[members[0]].Group
		if group != "" {
			fmt.Fprintf(&out, "  subgraph g%d[%s]\n", g, mermaidText(group))
		}
		for _, i := range members {
			fmt.Fprintf(&out, "    n%d[%s]", i, mermaidText(d.Nodes[i].Label))
			if d.Nodes[i].Marked {
				out.WriteString(":::marked")
			}
			out.WriteString("\n")
		}
		if group != "" {
			out.WriteString("  end\n")
		}
	}
	for _, e := range d.Edges {
		arrow := "-->"
		if e.Dashed {
			arrow = "-.->"
		}
		if e.Label != "" {
			arrow += "|" + mermaidText(e.Label) + "|"
		}
		fmt.Fprintf(&out, "  n%d %s n%d\n", e.From, arrow, e.To)
	}
	if d.Note != "" {
		fmt.Fprintf(&out, "  note[%s]\n  style note fill:none,stroke:none\n", mermaidText(d.Note))
	}
	fmt.Fprintf(&out, "  classDef marked fill:%s,color:#000\n", markColor)
	return out.String()
}

// mermaidText spells punctuation as entity codes, since a label is read as
// Markdown and HTML. An underscore within a word and a dot after a letter are inert.
func mermaidText(text string) string {
	runes := []rune(termtext.Line(text))
	isWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		inert := r == ' ' || r == '/' || r == ',' || r == '.' && isWord(i+1) || (r == '_' || r == '-') && isWord(i-1) && isWord(i+1)
		if isWord(i) || inert {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return `"` + out.String() + `"`
}

// DOT returns the source of a Graphviz digraph.
func (d *Diagram) DOT() string {
	var out strings.Builder
	out.WriteString("digraph {\n  graph [rankdir=LR, fontname=Helvetica];\n")
	out.WriteString("  node [shape=box, fontname=Helvetica];\n  edge [fontname=Helvetica, fontsize=10];\n")
	for g, members := range d.groups() {
		group := d.Nodes[members[0]].Group
		if group != "" {
			fmt.Fprintf(&out, "  subgraph cluster_%d {\n    label=%s; color=gray;\n", g, dotText(group))
		}
		for _, i := range members {
			style := ""
			if d.Nodes[i].Marked {
				style = `, style=filled, fillcolor="` + markColor + `"`
			}
			fmt.Fprintf(&out, "    n%d [label=%s%s];\n", i, dotText(d.Nodes[i].Label), style)
		}
		if group != "" {
			out.WriteString("  }\n")
		}
	}
	for _, e := range d.Edges {
		style := ""
		if e.Dashed {
			style = ", style=dashed"
		}
		fmt.Fprintf(&out, "  n%d -> n%d [label=%s%s];\n", e.From, e.To, dotText(e.Label), style)
	}
	if d.Note != "" {
		fmt.Fprintf(&out, "  label=%s;\n", dotText(d.Note))
	}
	out.WriteString("}\n")
	return out.String()
}

// dotText escapes ampersands too, because Graphviz reads entities in any label.
func dotText(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(termtext.Line(text)) + `"`
}
