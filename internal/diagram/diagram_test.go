package diagram

import (
	"slices"
	"strings"
	"testing"
)

func TestLabelsStayText(t *testing.T) {
	for _, c := range []struct{ label, mermaid, dot string }{
		{"orders/v2/Cart.add_item", `"orders/v2/Cart.add_item"`, `"orders/v2/Cart.add_item"`},
		{"订单.__init__", `"订单#46;#95;#95;init#95;#95;"`, `"订单.__init__"`},
		{"a\"] --> b\n<i>", `"a#34;#93; #45;#45;#62; b #60;i#62;"`, `"a\"] --> b <i>"`},
		{`1. #35; &lt; \N`, `"1#46; #35;35#59; #38;lt#59; #92;N"`, `"1. #35; &amp;lt; \\N"`},
	} {
		d := Diagram{Nodes: []Node{{Label: c.label, Group: c.label}}, Edges: []Edge{{Label: c.label}}, Note: c.label}
		if text := d.Mermaid(); strings.Count(text, c.mermaid) != 4 {
			t.Errorf("want %s four times in:\n%s", c.mermaid, text)
		}
		if text := d.DOT(); strings.Count(text, c.dot) != 4 {
			t.Errorf("want %s four times in:\n%s", c.dot, text)
		}
	}
}

func TestDropShortcuts(t *testing.T) {
	d := Diagram{Edges: []Edge{{From: 0, To: 2}, {From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 3}, {From: 3, To: 2}}}
	want := slices.Clone(d.Edges[1:])
	if d.DropShortcuts(); !slices.Equal(d.Edges, want) {
		t.Errorf("got %v", d.Edges)
	}
}
