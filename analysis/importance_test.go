package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/analysis"
)

func shopWithHelpers() map[string]string {
	files := map[string]string{
		"go.mod":              "module shop",
		"logging/log.go":      "package logging\nfunc Infof() {}\nfunc WrapError() {}\n",
		"orders/orders.go":    "package orders\nfunc Place() { price(); reserve() }\nfunc price() {}\nfunc reserve() {}\nfunc Unused() {}\n",
		"orders/wire.pb.go":   "package orders\nfunc Marshal() { price() }\n",
		"orders/util_test.go": "package orders\nfunc fixture() { Place() }\n",
	}
	for i := range 12 {
		body := "logging.Infof(); logging.WrapError(); orders.Marshal()"
		if i < 5 {
			body += "; orders.Place()"
		}
		files[fmt.Sprintf("api/h%d.go", i)] = fmt.Sprintf("package api\nimport (\"shop/logging\"; \"shop/orders\")\nfunc Handle%d() { %s }\n", i, body)
		files[fmt.Sprintf("orders/t%d_test.go", i)] = fmt.Sprintf("package orders\nfunc Test%d() { fixture(); Unused() }\n", i)
	}
	return files
}

func TestHelpersDoNotTopTheList(t *testing.T) {
	snapshot := newTree(t, shopWithHelpers()).snapshot()
	id := func(name string) analysis.SymbolID { return snapshot.Named(name)[0].ID }
	if got := snapshot.Importance(id("Place")); got != 1 || snapshot.TopPercent(id("Place")) > 6 {
		t.Errorf("Place has importance %v and is in the top %d%%", got, snapshot.TopPercent(id("Place")))
	}
	for _, name := range []string{"Infof", "WrapError", "Marshal", "fixture", "Unused"} {
		if got := snapshot.Importance(id(name)); got > 0.5 {
			t.Errorf("%s has importance %v", name, got)
		}
	}
}

func TestALargeProjectIsRankedBehindTheEditor(t *testing.T) {
	var constants strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&constants, "const c%d = 0\n", i)
	}
	p := newTree(t, map[string]string{"big.go": "package a\n" + constants.String(), "a.go": "package a\nfunc A() {}\nfunc B() { A() }\n"})
	before := p.snapshot()
	a := before.Named("A")[0].ID
	first := before.RecentTopPercent(a)
	p.SetOverlay("a.go", "package a\nfunc A() { B() }\nfunc B() {}\n")
	after := p.snapshot()
	if got := after.RecentTopPercent(a); got != first {
		t.Errorf("at once A is in the top %d%%, want the earlier %d%%", got, first)
	}
	if exact := after.TopPercent(a); exact == first || after.RecentTopPercent(a) != exact {
		t.Errorf("once ranked A is in the top %d%%, and exactly %d%%", after.RecentTopPercent(a), exact)
	}
}
