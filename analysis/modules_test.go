package analysis

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
)

func shopTexts() map[string]string {
	return map[string]string{
		"go.mod": "module shop\n",
		"tax/tax.go": `// Package tax knows the rates. It does no I/O.
package tax

type Table struct{ Rates []int; cached bool }
func (Table) Lookup() int { return 0 }

type memo struct{}
func (memo) Get() {}

func Default() Table { return Table{} }
`,
		"tax/tax_test.go": "package tax_test\n\nimport \"shop/cart\"\n\nfunc TestTotal() { cart.Total() }\n",
		"cart/cart.go":    "package cart\n\nimport \"shop/tax\"\n\nfunc Total() int { return tax.Default().Lookup() }\n",
		"docs/README.md":  "# Shop\n",
	}
}

func modulesByPath(snap *Snapshot) map[string]Module {
	modules := map[string]Module{}
	for _, m := range snap.Modules() {
		modules[m.Path] = m
	}
	return modules
}

func TestModules(t *testing.T) {
	_, snap := mapOfTexts(t, shopTexts(), Options{})
	modules := snap.Modules()
	if len(modules) != 2 || modules[0].Path != "tax" || modules[0].Package != "tax" || modules[0].Importance != 1 {
		t.Fatalf("modules: %+v", modules)
	}
	tax, cart := modules[0], modules[1]
	if got := fmt.Sprint(tax.Dependencies, tax.Dependents, cart.Dependencies, cart.Dependents); got != "[] [{cart 3}] [{tax 3}] []" {
		t.Errorf("an import and two calls lead from cart to tax, and only a test back; got %s", got)
	}
	var public []string
	for _, id := range snap.Interface(tax) {
		public = append(public, snap.Symbol(id).Qualified)
	}
	if slices.Sort(public); !slices.Equal(public, []string{"Default", "Table", "Table.Lookup", "Table.Rates"}) {
		t.Errorf("interface: %v", public)
	}
	if summary, err := snap.Summary(tax); summary != "Package tax knows the rates." {
		t.Errorf("summary: %q, %v", summary, err)
	}
}

func TestALicenceIsNoSummary(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"package-info.java", "/*\n * Copyright 2012-2025 the original author or authors.\n */\npackage p;\n", ""},
		{"package-info.java", "/**\n * -----\n * Licensed to the Foundation under one agreement.\n */\npackage p;\n", ""},
		{"package-info.java", "// SPDX-License-Identifier: MIT\npackage p;\n", ""},
		{"package-info.java", "/* 版权所有 某公司 */\npackage p;\n", ""},
		{"package-info.java", "/* Copyright 2020 A. */\n/** Owners and their pets. */\npackage p;\n", "Owners and their pets."},
		{"__init__.py", "\"\"\"MIT License\n\nPermission is granted.\"\"\"\n", ""},
		{"__init__.py", "\"\"\"An HTTP library.\n\n:copyright: (c) 2017 by A.\"\"\"\n", "An HTTP library."},
		{"__init__.py", "\"\"\"Copyright checks for uploads.\"\"\"\n", "Copyright checks for uploads."},
		{"index.go", "// Copyright (c) A. All rights reserved.\npackage p\n", ""},
	} {
		_, snap := mapOfTexts(t, map[string]string{"p/" + c.file: c.text}, Options{})
		if got, err := snap.Summary(snap.Modules()[0]); got != c.want || err != nil {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestModuleVersionAndFreshness(t *testing.T) {
	texts := shopTexts()
	m, snap := mapOfTexts(t, texts, Options{PropagationDepth: -1})
	before := modulesByPath(snap)

	texts["tax/tax.go"] = "package tax\n\nfunc Default() (int, error) { return 0, nil }\n"
	m.SetOverlay("tax/tax.go", texts["tax/tax.go"])
	snap, _ = m.Snapshot(t.Context())
	after := modulesByPath(snap)
	if after["tax"].Version == before["tax"].Version || after["cart"].Version != before["cart"].Version {
		t.Errorf("only the version of tax should change: %+v, %+v", before, after)
	}
	if !after["tax"].Fresh || after["cart"].Fresh {
		t.Errorf("only the links of cart should have waited: %+v", after)
	}

	_, rebuilt := mapOfTexts(t, texts, Options{})
	if got, want := snap.Modules(), rebuilt.Modules(); !reflect.DeepEqual(got, want) {
		t.Errorf("once asked, the updated modules are\n%+v\nand the rebuilt ones\n%+v", got, want)
	}
}
