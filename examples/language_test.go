package examples_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/examples/rust"
)

var crate = map[string]string{
	"src/lib.rs": `
mod cart;
mod tax;
use cart::{Cart as Basket, Priced};

pub fn checkout() -> u32 {
    let basket = Basket::new();
    basket.total()
}

pub fn quote(item: &dyn Priced, checkout: fn()) -> u32 {
    checkout(); // the parameter, not the function above
    item.price()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_tax() {
        let paid = checkout();
        assert_eq!(paid, 120);
    }
}`,
	"src/cart.rs": `
use crate::tax::Tax;

pub trait Priced {
    fn price(&self) -> u32;
}

pub struct Cart { tax: Tax }

impl Cart {
    pub fn new() -> Self { Cart { tax: super::tax::standard() } }

    /// The price, with tax.
    pub fn total(&self) -> u32 { self.tax.apply(self.price()) }
}

impl Priced for Cart {
    fn price(&self) -> u32 { 100 }
}`,
	"src/tax/mod.rs": `
pub struct Tax { percent: u32 }

impl Tax {
    pub fn apply(&self, net: u32) -> u32 { net + net * self.percent / 100 }
}

pub fn standard() -> Tax { Tax { percent: 20 } }`,
}

// The language itself is in the folder rust.
func Example_language() {
	codeMap := must(analysis.Open(newFolder(crate), analysis.Options{Languages: []lang.Language{rust.Language{}}}))
	defer codeMap.Close()
	snapshot := must(codeMap.Snapshot(context.Background()))
	var lines []string
	for edge := range snapshot.Edges() {
		if (edge.Kind == analysis.Call || edge.Kind == analysis.Overrides) && !edge.Guessed {
			lines = append(lines, fmt.Sprintf("%s -%s-> %s", snapshot.Symbol(edge.From).Qualified, edge.Kind, snapshot.Symbol(edge.To).Qualified))
		}
	}
	for _, line := range slices.Sorted(slices.Values(lines)) {
		fmt.Println(line)
	}
	// Output:
	// Cart.new -call-> standard
	// Cart.price -overrides-> Priced.price
	// Cart.total -call-> Cart.price
	// Cart.total -call-> Tax.apply
	// adds_tax -call-> checkout
	// checkout -call-> Cart.new
	// checkout -call-> Cart.total
	// quote -call-> Priced.price
}

func Example_languageInEngine() {
	e := openEngine(crate, engine.WithLanguages(rust.Language{}))
	defer e.Close()
	impact := must(e.Impact(context.Background(), engine.ImpactRequest{Symbol: "Tax.apply"}))
	for _, affected := range impact.Affected {
		fmt.Println(affected.Depth, affected.Qualified)
	}
	fmt.Println("run", impact.Tests[0].Name)
	// Output:
	// 1 Cart.total
	// 2 checkout
	// 3 adds_tax
	// run adds_tax
}
