package analysis

import (
	"fmt"
	"path"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// A Reach sums up an [Impact].
type Reach struct {
	Symbols      int // outside test files, guessed ones included
	Guessed      int
	Modules      int // that hold those symbols
	Tests        int // guessed ones included
	GuessedTests int
	// Cut means that it reaches so much that the count was stopped.
	Cut bool
	Gaps
}

// maxCounted is the number of symbols from which a count goes no deeper. Any more says only "much".
const maxCounted = 300

// Reach counts what a change to a symbol reaches within a depth. Unlike
// [Snapshot.Impact] it ranks nothing and looks no deeper, so it suits a hover.
func (s *Snapshot) Reach(depth int, id SymbolID) Reach {
	t := newTracer(s, depth)
	t.startAt([]SymbolID{id})
	t.limit = len(t.starts) + maxCounted
	t.trace(nil)
	reach, modules := Reach{Cut: t.cut}, map[string]bool{}
	if !t.cut {
		reach.Gaps = t.gaps()
	}
	for _, st := range t.steps[len(t.starts):] {
		switch f, def := s.definition(st.id); {
		case def.Kind == lang.Test:
			if reach.Tests++; st.guessed {
				reach.GuessedTests++
			}
		case !f.test:
			reach.Symbols++
			modules[path.Dir(f.Path)] = true
			if st.guessed {
				reach.Guessed++
			}
		}
	}
	reach.Modules = len(modules)
	return reach
}

// String returns a phrase such as "at least 12 symbols (2 guessed) in 3 modules, and 4 tests".
func (r Reach) String() string {
	text := "no other code"
	switch {
	case r.Symbols > 0:
		text = plural.Of(r.Symbols, "symbol")
		if r.Cut || r.LowerBound() {
			text = "at least " + text
		}
		if r.Guessed > 0 {
			text += fmt.Sprintf(" (%d guessed)", r.Guessed)
		}
		text += " in " + plural.Of(r.Modules, "module")
	case r.Cut || r.LowerBound():
		text = "no other code that the map can see"
	}
	switch {
	case r.Tests == 0:
		return text
	case r.Symbols == 0:
		return r.testPhrase() + " and " + text
	}
	return text + ", and " + r.testPhrase()
}

func (r Reach) testPhrase() string {
	switch r.GuessedTests {
	case 0:
		return plural.Of(r.Tests, "test")
	case r.Tests:
		return plural.Of(r.Tests, "guessed test")
	}
	return fmt.Sprintf("%s (%d guessed)", plural.Of(r.Tests, "test"), r.GuessedTests)
}

// Reach sums up the impact, with all the tests that it lists.
func (i *Impact) Reach() Reach {
	reach, modules := Reach{Gaps: i.Gaps, Tests: len(i.Tests)}, map[string]bool{}
	for _, r := range i.Reached {
		if r.Depth == 0 || r.Test {
			continue
		}
		modules[r.Module()] = true
		if reach.Symbols++; r.Guessed {
			reach.Guessed++
		}
	}
	for _, test := range i.Tests {
		if test.Guessed {
			reach.GuessedTests++
		}
	}
	reach.Modules = len(modules)
	return reach
}

// Affected is [Impact.Reached] alone, the certain first and in the order found, which is far quicker after an edit.
func (s *Snapshot) Affected(depth int, targets ...SymbolID) []Reached {
	t := newTracer(s, depth)
	t.startAt(targets)
	t.trace(nil)
	reached := make([]Reached, len(t.steps))
	for i, st := range t.steps {
		reached[i] = t.describe(st)
		reached[i].Via = st.via
	}
	return reached
}
