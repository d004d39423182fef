package examples_test

import (
	"context"
	"fmt"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/engine"
)

// byCallers is an importance algorithm: a symbol matters as much as it has callers.
func byCallers(snapshot *analysis.Snapshot, set func(analysis.SymbolID, float64)) {
	for symbol := range snapshot.Symbols() {
		set(symbol.ID, float64(len(snapshot.Callers(symbol.ID))))
	}
}

var shop = map[string]string{"shop.py": `
def log(): pass
def pay(): log()
def order(): pay(); log()
`}

func Example_importance() {
	codeMap := must(analysis.Open(newFolder(shop), analysis.Options{Importance: byCallers}))
	defer codeMap.Close()
	snapshot := must(codeMap.Snapshot(context.Background()))
	for _, name := range []string{"log", "pay", "order"} {
		fmt.Println(name, snapshot.Importance(must(snapshot.Resolve(name)).ID))
	}
	// Output:
	// log 1
	// pay 0.5
	// order 0
}

func Example_importanceInEngine() {
	e := openEngine(shop, engine.WithImportance(byCallers))
	defer e.Close()
	for _, symbol := range must(e.Graph(context.Background(), engine.GraphRequest{})).Symbols {
		if symbol.Kind == "function" {
			fmt.Println(symbol.Name, symbol.Importance)
		}
	}
	// Output:
	// log 1
	// pay 0.5
	// order 0
}
