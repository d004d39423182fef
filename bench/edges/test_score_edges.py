"""Tests the scoring rules, and each oracle on a small program whose answers are marked in its comments.

Run `python3 -m unittest` here. SCORE_EDGES_CACHE overrides the cache directory.
"""

import os
import re
import tempfile
import unittest
from pathlib import Path

from peers.codegraph_graph import name_lines
from peers.reference_graph import naive, truth
from score_edges import DEFAULT_CACHE, Edge, Site, Symbol, Target, call_edges, judged_sites, load_sites, score

# "def:X" marks a declaration, and "to:X" a call of it or "to:external". Unmarked calls must go unjudged.
PROGRAMS = {
    "go": {
        "go.mod": "module m\n\ngo 1.22\n",
        "a.go": """package m
import "strings"
type I interface {
    Len() int // def:I
}
type T[X any] struct{ field func() }
func (T[X]) Len() int { return 0 } // def:T
type U struct{ T[int] }
func id[X any](x X) X { return x } // def:id
func use(i I, u U, b *strings.Builder, f func()) {
    i.Len() // to:I
    u.
        Len() // to:T
    b.Len() // to:external
    id[int](1) // to:id
    f()
    u.field()
    _ = I(u)
    any(u).(interface{ Len() int }).Len()
}
""",
    },
    "ts": {
        "lib.ts": """export function over(x: string): void; // def:over
export function over(x: number): void; // def:over
export function over(x: unknown) {} // def:over
export const arrow = () => 1; // def:arrow
export interface I {
  push(): void; // def:I
}
export class A { push() {} } // def:A
export class B { push() {} b = 1 }
export class C { push() {} c = 1 }
""",
        "use.ts": """import { over as renamed, arrow, I, A, B, C } from './lib';
export function use(i: I, union: B | C, f: () => void, unknown: any) {
  renamed(1); // to:over
  arrow(); // to:arrow
  i.push(); // to:I
  new A()
    ?.push(); // to:A
  [1].push(2); // to:external
  union.push();
  unknown.push();
  f();
  function nested() {}
  nested();
}
""",
    },
    "java": {
        "p/A.java": """package p;
interface I { int size(); } // def:I
class A {
    A() { this(1); }
    A(int x) {}
    @Deprecated
    static <T> void
    over(T x) {} // def:generic
    static void over(int x) {} // def:int
    void use(I i, java.util.List<String> list) {
        over("s"); // to:generic
        A
            .over(1); // to:int
        i.size(); // to:I
        list.size(); // to:external
        new Object() { void local() {} }.local();
    }
}
""",
    },
    "python": {
        "pkg/__init__.py": "",
        "pkg/lib.py": """def parse(): ...  # def:parse
class A:
    def append(self): ...  # def:A
    @property
    def value(self): ...
class B(A):
    def append(self):  # def:B
        super().append()  # to:A
class Mixin: ...
class C(Mixin, A):
    def __init__(self):
        A.__init__(self)
        super().append()
""",
        "pkg/use.py": """from .lib import B, parse as renamed
def use(f, unknown):
    renamed()  # to:parse
    (B()
        .append())  # to:B
    [].append(1)  # to:external
    unknown.append(1)
    B().value()
    f()
    def nested(): ...
    nested()
""",
    },
}


class OracleTest(unittest.TestCase):
    def check(self, language: str) -> None:
        declared: dict[str, tuple[str, tuple[int, ...]]] = {}
        calls = {}
        with tempfile.TemporaryDirectory() as scratch:
            corpus = Path(scratch).resolve()
            for path, text in PROGRAMS[language].items():
                (corpus / path).parent.mkdir(exist_ok=True)
                (corpus / path).write_text(text)
                for number, line in enumerate(text.split("\n"), 1):
                    for label in re.findall(r"def:(\w+)", line):
                        declared[label] = path, (*declared.get(label, ("", ()))[1], number)
                    for label in re.findall(r"to:(\w+)", line):
                        calls[path, number] = label
            sites = load_sites(corpus, language, Path(os.environ.get("SCORE_EDGES_CACHE", DEFAULT_CACHE)).resolve())
        self.assertEqual(
            {(site.path, site.line, site.target and site.target[:2]) for site in sites},
            {(path, line, declared.get(label)) for (path, line), label in calls.items()},
        )
        for perfect in score(sites, call_edges(truth(sites))):
            self.assertEqual((perfect.precision, perfect.recall), (100, 100))
        self.assertLess(score(sites, call_edges(naive(sites)))[0].precision, 70)

    def test_go(self) -> None:
        self.check("go")

    def test_java(self) -> None:
        self.check("java")

    def test_python(self) -> None:
        self.check("python")

    def test_ts(self) -> None:
        self.check("ts")


class RulesTest(unittest.TestCase):
    SITES = {Site("a", 1, "alias", False, "f", Target("b", (10, 11), "f")), Site("a", 2, "f", True, "f", None)}

    def counts(self, line: int, *callees: Symbol) -> tuple[int, int]:
        calls, _ = score(self.SITES, {Edge("a", line, callee) for callee in callees})
        return len(calls.found), len(calls.false)

    def test_overload_signatures_count_once(self) -> None:
        self.assertEqual(self.counts(1, Symbol("b", 10, 10, "f"), Symbol("b", 11, 20, "f")), (1, 0))

    def test_each_other_target_is_false(self) -> None:
        callees = Symbol("b", 10, 20, "f"), Symbol("b", 30, 40, "f"), Symbol("c", 10, 20, "alias")
        self.assertEqual(self.counts(1, *callees), (1, 2))

    def test_edge_at_external_site_is_false(self) -> None:
        self.assertEqual(self.counts(2, Symbol("b", 10, 20, "f")), (0, 1))

    def test_other_lines_and_names_are_not_judged(self) -> None:
        self.assertEqual(self.counts(3, Symbol("b", 10, 20, "f")), (0, 0))
        self.assertEqual(self.counts(1, Symbol("b", 1, 99, "g")), (0, 0))

    def test_only_certain_calls_count(self) -> None:
        graph = truth(self.SITES)
        graph["edges"] = [graph["edges"][0] | change for change in ({"guessed": True}, {"kind": "import"})]
        self.assertEqual(call_edges(graph), set())

    def test_unjudged_namesake_on_the_line_hides_a_site(self) -> None:
        record = {"path": "a", "line": 1, "name": "f", "method": False, "target_name": "f"}
        self.assertEqual(judged_sites([record | {"target": "external"}, record | {"target": None}]), set())

    def test_codegraph_chain_maps_to_the_line_of_the_name(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "a.ts")
            path.write_text("x = a.b(c(), ')') // c()\n  .c()\nd.c()\n")
            self.assertEqual(list(name_lines(path, 1, 4, "c")), [2])
