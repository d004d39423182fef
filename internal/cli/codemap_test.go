package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

const shopCode = `
-- go.mod --
module shop
-- orders/service.go --
// Package orders takes orders.
package orders

type Order struct{ Total int }

type Service struct{ Order Order }

// Place stores an order.
func (s *Service) Place(o Order) { audit(o.Total) }

func New(total int) Order { return Order{Total: total} }

func audit(int) {}
-- orders/service_test.go --
package orders

func TestPlace() { new(Service).Place(Order{}) }
-- api/api.go --
package api

import "shop/orders"

func Post(s *orders.Service) { s.Place(orders.New(1)) }

func Place() { Post(nil) }
`

// failsWith checks a command's exit status and its message.
func failsWith(t *testing.T, r clitest.Result, status int, wants ...string) {
	t.Helper()
	if r.Status != status {
		t.Errorf("exit status %d, want %d: %+v", r.Status, status, r)
	}
	clitest.Contains(t, r.Stderr, wants...)
}

func TestShow(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode)
	const want = `orders/service.go:8-9  method Service.Place
// Place stores an order.
func (s *Service) Place(o Order) { audit(o.Total) }

called by: Post (api/api.go:5), TestPlace (orders/service_test.go:3)
`
	for _, args := range [][]string{
		{"Service.Place"}, {"orders.Service.Place"}, {"orders/service.go:9"}, {"orders/service.go:Place"},
		{"-C", "orders", "service.go:8"}, {"-C", "api", "orders/service.go:9"}, {p.Path("orders/service.go") + ":9"},
		{"service.go:9"}, {"service.go:9:3"}, {"orders/service.go:8-9"}, {"-C", "orders", "service.go#L8-L10"}, {"/build/shop/orders/service.go:9"},
	} {
		if got := p.OK(append([]string{"show"}, args...)...); got != want {
			t.Errorf("%v:\n%s", args, got)
		}
	}
	clitest.Contains(t, p.OK("show", "Total"), "written by: New (line 11)\n", "read by: Service.Place (")
	clitest.Contains(t, p.OK("show", "orders.Order"), "struct Order\n", "produced by: New (", "consumed by: Service.Place (")
	clitest.Contains(t, p.OK("show", "Service"), "methods: Place (line 9)\n")

	failsWith(t, p.Run("show", "Place"), 1, "names 2 symbols", "orders/service.go:9", "api/api.go:7")
	failsWith(t, p.Run("show", "Aud"), 1, "no symbol", "function audit")
	failsWith(t, p.Run("show", "Plcae"), 1, "no symbol", "Service.Place")
	failsWith(t, p.Run("show", "api/api.go:99"), 1, "no line 99")
	failsWith(t, p.Run("show", "Order", "--budget", "5"), 2, "at least 100")
	failsWith(t, p.Run("show", "servcie.go:9"), 1, "no symbol or file", "orders/service.go:1")
	failsWith(t, p.Run("show", "/usr/lib/other/api.go:5"), 1, "no symbol or file")
	failsWith(t, p.Run("show", "orders/"), 1, "orders/ is a folder", "ctx-lsp map orders/")
	failsWith(t, p.Run("show", "api"), 1, "api/ is a folder")
	clitest.Contains(t, p.OK("show", "service.go:9-11"), "method Service.Place\n", "function New\n")
	clitest.Contains(t, p.OK("show", "api.go"), "api/api.go:1-7  file")
	p.Write("v2/api.go", "package v2\n")
	failsWith(t, p.Run("show", "api.go:1"), 1, "api/api.go:1", "v2/api.go:1")

	p.Write("api/api.go", p.Read("api/api.go")+"func Added() {}\n")
	clitest.Contains(t, p.OK("show", "Added"), "func Added() {}\n")
}

func TestShowWithinABudgetPrefersCodeAndNamesTheRest(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("    System.out.println(1);\n", 100)
	p := clitest.New(t, "-- Big.java --\n/**\n"+strings.Repeat(" * Words about it.\n", 100)+" */\nclass Big {\n"+
		"  void put(int n) {}\n  void put(String s) {}\n  void run() {\n"+filler+"  }\n  void last() {}\n}\n"+
		"-- big.test.js --\ndescribe('Big', () => {})\n")
	clitest.Contains(t, p.OK("show", "Big", "--budget", "200"), "class Big\n[lines 1-102 left out]\nclass Big {\n", "members: last (line 208)\n")
	clitest.Contains(t, p.OK("show", "Big.put"), "void put(int n) {}\n", "void put(String s) {}\n")
}

func TestFindAndComplete(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode)
	var found engine.FindResult
	p.JSON(&found, "find", "place", "--limit", "2")
	if len(found.Symbols) != 2 || found.Symbols[0].Name != "Place" || found.Symbols[1].Name != "Place" || !found.More {
		t.Errorf("found %+v", found)
	}
	clitest.Contains(t, p.OK("find", "service", "place"), "orders/service.go:9  method Service.Place  func (s *Service) Place(o Order)\n")
	clitest.Contains(t, p.OK("find", "订单"), "struct Order ")
	clitest.Contains(t, p.OK("find", "服务的订单"), "field Service.Order ")
	clitest.Contains(t, p.OK("find", "zebra", "--json"), `"symbols":[]`)
	clitest.Contains(t, p.OK("__complete", "show", "Service.P"), "Service.Place\n")
	clitest.Contains(t, p.OK("__complete", "impact", "au"), "audit\n")
}

func TestMap(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode)
	text := p.OK("map")
	clitest.Contains(t, text,
		"orders/  2 files. Package orders takes orders.\n  used by api\n", "api/  1 file\n  uses orders\n",
		"\n  type Order struct  service.go:4  produced by New; consumed by Service.Place\n",
		"\n    Total int  service.go:4  written by New; read by Service.Place\n")
	if strings.Contains(text, "audit") || strings.Contains(text, "TestPlace") {
		t.Errorf("private code is no part of an interface:\n%s", text)
	}
	var part engine.ModulesResult
	p.JSON(&part, "-C", "api", "map", ".")
	if m := part.Modules; len(m) != 1 || m[0].Path != "api" || m[0].Version == "" || !m[0].Fresh || len(m[0].Interface) != 2 {
		t.Errorf("got %+v", part)
	}
	failsWith(t, p.Run("map", "order"), 1, `did you mean "orders"?`)
	clitest.Contains(t, clitest.New(t, "").OK("map"), "no source files")
}

func TestMapShortensDeepPathsAndAcceptsThem(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, `
-- shop/src/main/java/com/acme/web/api/Api.java --
package com.acme.web.api;
public class Api { com.acme.store.model.Order order; }
-- shop/src/main/java/com/acme/store/model/Order.java --
package com.acme.store.model;
public class Order {}
`)
	clitest.Contains(t, p.OK("map"), "uses shop/.../store/model\n", "used by shop/.../web/api\n")
	clitest.Contains(t, p.OK("map", "shop/.../store/model"), "public class Order")
}

func TestAFolderOfRepositoriesSaysSo(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, "-- notes.md --\nrefund\n-- a/.git/HEAD --\n-- a/a.py --\ndef refund(): pass\n-- b/.git/HEAD --\n")
	for _, command := range []string{"map", "context refund", "context zebra", "find zebra", "show refund", "impact refund"} {
		r := p.Run(strings.Fields(command)...)
		clitest.Contains(t, r.Stdout+r.Stderr, "leaves out 2 nested git projects (a/, b/); go into one")
	}
}

func TestIndex(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode+`
-- bad.go --
package shop
func f( {
-- .env --
-- node_modules/x/x.js --
-- mine.go --
-- local.go --
-- .git/HEAD --
-- .git/info/exclude --
local.go
-- ~/.config/git/ignore --
mine.go
`)
	clitest.Contains(t, p.OK("index"), "in 5 files (4 go, 1 text); 5 parsed now.", "(the rest is read): bad.go\n",
		"may hold credentials: .env\n", "node_modules/\n", "matches an ignore rule: local.go, mine.go\n")
	clitest.Contains(t, p.OK("index"), "0 parsed now")
	clitest.Contains(t, p.OK("index", "--rebuild"), "5 parsed now")
	failsWith(t, p.Run("show", ".env"), 1, "may hold credentials")

	p.Write(".ctx-lsp.yaml", "codemap: {incremental: false, languages: [javascript]}\n")
	p.OK("index")
	clitest.Contains(t, p.OK("index"), "0 symbols in 6 files (6 text); 6 parsed now.")
}

func TestACacheThatCannotBeWrittenOnlyFailsIndex(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode+"-- ~/.cache --\na file in the folder's place\n")
	r := p.Run("index")
	failsWith(t, r, 1, "cannot be saved", p.Path("~/.cache"))
	clitest.Contains(t, r.Stdout+p.OK("show", "audit"), "4 parsed now", "func audit")
}

func TestIndexProgress(t *testing.T) {
	for terminal, want := range map[bool]string{
		true:  "\r\x1b[KIndexing: 3 of 5 files\r\x1b[KIndexing: 4 of 5 files\r\x1b[K",
		false: "ctx-lsp: indexing 5 files; later runs read only what changed\n",
	} {
		var stderr strings.Builder
		var clock time.Time
		progress := indexProgress(&stderr, terminal, func() time.Time { return clock })
		for _, step := range []time.Duration{time.Millisecond, 300 * time.Millisecond} { // the quick run says nothing
			for done := 1; done <= 5; done++ {
				clock = clock.Add(step)
				progress(done, 5)
			}
		}
		if stderr.String() != want {
			t.Errorf("got %q, want %q", stderr.String(), want)
		}
	}
}

func TestGraph(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode)
	calls := func() (calls []string) {
		var graph engine.GraphResult
		p.JSON(&graph, "graph")
		for _, e := range graph.Edges {
			if e.Kind == "call" {
				calls = append(calls, fmt.Sprintf("%s>%s:%d", graph.Symbols[e.From].Name, graph.Symbols[e.To].Name, e.Line))
			}
		}
		slices.Sort(calls)
		return calls
	}
	if got := fmt.Sprint(calls()); got != "[Place>Post:7 Place>audit:9 Post>New:5 Post>Place:5 TestPlace>Place:3]" {
		t.Errorf("calls: %s", got)
	}
	var part engine.GraphResult
	if p.JSON(&part, "graph", "audit"); len(part.Symbols) != 2 || len(part.Edges) != 1 {
		t.Errorf("around audit: %+v", part)
	}
	clitest.Contains(t, p.OK("graph", "--format", "mermaid"), "flowchart LR\n", `n0["orders/"]`, "n1 --> n0\n")
	clitest.Contains(t, p.OK("graph", "audit", "--format", "dot"), `n0 [label="audit", style=filled`, "n1 -> n0")
	failsWith(t, p.Run("graph", "--format", "mermade"), 2, `did you mean "mermaid"?`)
}

func TestGraphDoesNotDependOnPastEdits(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shopCode)
	p.OK("index")
	var many strings.Builder
	for i := range 3000 { // more than is encoded in one piece
		fmt.Fprintf(&many, "func f%d() { Place() }\n", i)
	}
	p.Write("api/a.go", "package api\n"+many.String())
	p.Write("orders/service.go", strings.Replace(p.Read("orders/service.go"), "type Order", "func first() {}\ntype Order", 1))
	updated := p.OK("graph")
	if err := os.RemoveAll(p.Path("~/.cache")); err != nil {
		t.Fatal(err)
	}
	if updated != p.OK("graph", "--json") || !json.Valid([]byte(updated)) {
		t.Error("the updated graph is not the rebuilt one, or is no JSON")
	}
}

func TestAnotherEncodingIsNamed(t *testing.T) {
	p := clitest.New(t, "")
	const freightInGBK = "\xd4\xcb\xb7\xd1"
	p.Write("Fee.java", "/** "+freightInGBK+" */\nclass Fee {}\n")
	clitest.Contains(t, p.OK("index"), "Not UTF-8", "Fee.java")
	clitest.Contains(t, p.OK("show", "Fee"), "not UTF-8")
	clitest.Contains(t, p.OK("context", "Fee"), "Fee.java (not UTF-8")
	clitest.Contains(t, p.RunInput(freightInGBK, "context", "-").Stdout, "The task is not UTF-8")
}

func TestNamesAsPeopleQualifyThem(t *testing.T) {
	p := clitest.New(t, `
-- model/feed.go --
package model

type Feed struct{ Next int }
-- client/model.go --
package client

type Feed struct{ Next int }
-- users.py --
class Base:
    active = True
    env = None
class Named(Base): ...
class User(Named): ...
-- .env --
KEY=1
`)
	clitest.Contains(t, p.OK("show", "--budget", "1k", "model.Feed.Next"), "model/feed.go")
	clitest.Contains(t, p.OK("show", "User.active"), "Base.active")
	clitest.Contains(t, p.Run("show", ".env").Stderr, "may hold credentials")
	clitest.Contains(t, p.Run("show", "--budget", "4usd", "User").Stderr, "4000 or 4k")
	for _, command := range []string{"find", "show", "impact"} {
		clitest.Contains(t, p.Run(command, strings.Repeat("a.", 3000)).Stderr, "longer than the limit")
	}
}
