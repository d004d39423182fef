package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// An impactTree is the nearest and most important part of an impact, without tests.
type impactTree struct {
	roots    []ChangedSymbol
	children map[int][]*AffectedSymbol // by the id of their Via
	hidden   map[int]int               // how many children each lacks
	omitted  int
}

func (r *ImpactResult) prune(size int) impactTree {
	t := impactTree{children: map[int][]*AffectedSymbol{}, hidden: map[int]int{}}
	shown := map[int]bool{}
	for i := range r.Affected {
		switch a := &r.Affected[i]; {
		case a.Test:
		case len(shown) < size && (a.Depth == 1 || shown[a.Via]):
			shown[a.ID], t.children[a.Via] = true, append(t.children[a.Via], a)
		default:
			t.hidden[a.Via]++
			t.omitted++
		}
	}
	// A diff's changes are news in themselves, unlike the members of a named type or of a whole new file.
	bare := min(size, 1)
	if r.subject == "" {
		bare = (size + 1) / 2
	}
	var file ChangedSymbol
	for _, c := range r.Changed {
		withFile := c.Path == file.Path && c.Status == file.Status && c.Status != analysis.Modified && c.Status != analysis.Commented
		if c.Kind == lang.File.String() {
			file = c
		}
		if len(t.children[c.ID]) > 0 {
			t.roots = append(t.roots, c)
		} else if bare > 0 && !c.Text && (r.subject == "" && !withFile || c.ID == 0) {
			t.roots, bare = append(t.roots, c), bare-1
		}
	}
	return t
}

func (r *ImpactResult) tree() string {
	t := r.prune(r.size)
	var text strings.Builder
	for _, root := range t.roots {
		fmt.Fprintf(&text, "%s  %s%s\n", root.Qualified, root.Place(), root.statusNote())
		t.writeBranches(&text, root.ID, "")
	}
	if more := r.changedCode() - len(t.roots); r.subject == "" && more > 0 && len(t.roots) > 0 {
		fmt.Fprintf(&text, "and %s\n", plural.Of(more, "more change"))
	}
	return text.String()
}

func (c *ChangedSymbol) statusNote() string {
	switch c.Status {
	case "":
		return ""
	case analysis.Renamed:
		return "  renamed from " + c.Former.Qualified
	case analysis.Moved:
		return "  moved from " + c.Former.Path
	}
	return "  " + string(c.Status)
}

func (t *impactTree) writeBranches(text *strings.Builder, parent int, indent string) {
	children, hidden := byModule(t.children[parent]), t.hidden[parent]
	if len(children) == 0 {
		return
	}
	for i, a := range children {
		branch, below := "├ ", "│ "
		if i == len(children)-1 && hidden == 0 {
			branch, below = "└ ", "  "
		}
		fmt.Fprintf(text, "%s%s%s  %s  %s%s", indent, branch, a.Qualified, a.Place(), a.relationNote(), guessMark(a.Guessed))
		if len(t.children[a.ID]) == 0 && t.hidden[a.ID] > 0 {
			fmt.Fprintf(text, "  (+%d)", t.hidden[a.ID])
		}
		text.WriteString("\n")
		t.writeBranches(text, a.ID, indent+below)
	}
	if hidden > 0 {
		fmt.Fprintf(text, "%s└ and %d more\n", indent, hidden)
	}
}

// byModule brings each module's symbols together, where its first one stands.
func byModule(symbols []*AffectedSymbol) []*AffectedSymbol {
	first := map[string]int{}
	for i, a := range slices.Backward(symbols) {
		first[path.Dir(a.Path)] = i
	}
	return slices.SortedStableFunc(slices.Values(symbols), func(a, b *AffectedSymbol) int {
		return first[path.Dir(a.Path)] - first[path.Dir(b.Path)]
	})
}

// relationNote says what a symbol has to do with the one before it on the path.
func (a *AffectedSymbol) relationNote() string {
	switch a.Relation {
	case analysis.WrittenBy:
		return "is written"
	case analysis.PassedBy:
		return "is passed the " + a.Through
	}
	verb := edgeVerb(a.Relation)
	if a.Through != "" {
		return verb + " through " + a.Through
	}
	return verb
}
