package analysis

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// chooseTests fills in an impact's tests, given those that lie beyond its depth.
// Distance alone is a poor guide: behind an interface or a framework, every test
// is about as far away as the one that was written for the code.
func (t *tracer) chooseTests(impact *Impact, deeper []Reached) {
	tests := t.testsAmong(impact.Reached, len(deeper))
	slices.SortStableFunc(deeper, func(a, b Reached) int { return a.Depth - b.Depth })
	usual := len(tests) // how many are listed whatever they are about
	if usual == 0 {
		usual = nearestFirst(deeper)
	}
	tests = append(tests, deeper...)
	scores := t.affinities(impact.Reached, tests)
	var focused []int
	if len(tests) > 0 && slices.Max(scores) >= leastAffinity {
		enough := focusShare * slices.Max(scores)
		for i, test := range tests {
			if scores[i] >= enough || test.Depth <= 1 && !test.Guessed {
				focused = append(focused, i)
			}
		}
	}
	slices.SortStableFunc(focused, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	taken := make([]bool, len(tests))
	impact.Tests = slices.Grow(impact.Tests, min(len(focused)+usual, len(tests)))
	for _, i := range focused {
		impact.Tests, taken[i] = append(impact.Tests, tests[i]), true
	}
	for i, test := range tests[:usual] {
		if !taken[i] {
			impact.Tests = append(impact.Tests, test)
		}
	}
	impact.Focused = len(focused)
	impact.TestsBeyond += len(tests) - len(impact.Tests)
}

// nearestFirst counts the nearest of some tests that are sorted by depth. If those
// are all guessed, the nearest certain ones count too, and move up behind them.
func nearestFirst(tests []Reached) (count int) {
	if len(tests) == 0 {
		return 0
	}
	nearest, certain := tests[0].Depth, 0
	if at := slices.IndexFunc(tests, func(test Reached) bool { return !test.Guessed }); at >= 0 {
		certain = tests[at].Depth
	}
	var others []Reached
	for _, test := range tests {
		if test.Depth == nearest || test.Depth == certain && !test.Guessed {
			tests[count] = test
			count++
		} else {
			others = append(others, test)
		}
	}
	copy(tests[count:], others)
	return count
}

const (
	leastAffinity = 0.6 // of the best test: a word of the change that about half the tests lack
	focusShare    = 0.6 // of the best test's affinity
)

// testsAmong returns the tests by depth, with room for some more.
func (s *Snapshot) testsAmong(reached []Reached, room int) []Reached {
	covered := map[string]bool{}
	var chosen []*Reached // which are cheaper to sort and to move
	for i := range reached {
		if r := &reached[i]; r.Kind == lang.Test && !r.Gone {
			chosen, covered[r.Path] = append(chosen, r), true
		}
	}
	for _, r := range reached {
		if !r.Test || covered[r.Path] {
			continue
		}
		covered[r.Path] = true
		if f := s.file(r.Path); f != nil && f.hasTests() {
			whole := r
			whole.Symbol, whole.Gone = f.symbol(lang.FileDef), false
			chosen = append(chosen, &whole)
		}
	}
	slices.SortStableFunc(chosen, func(a, b *Reached) int { return a.Depth - b.Depth })
	tests := make([]Reached, len(chosen), len(chosen)+room)
	for i, test := range chosen {
		tests[i] = *test
	}
	return tests
}

func (f *file) hasTests() bool {
	return slices.ContainsFunc(f.facts.Defs, func(def lang.Def) bool { return def.Kind == lang.Test })
}

// buildsOwner is a topic that no name has: the test makes a value of the type whose member changes.
const buildsOwner = " "

// affinities scores each test by the topics that it shares with the change. A topic
// counts for more the fewer of the tests have it.
func (t *tracer) affinities(reached, tests []Reached) []float64 {
	scores := make([]float64, len(tests))
	if len(tests) < 2 {
		return scores
	}
	weights, builders := topicWeights(reached), t.ownerBuilders(reached)
	shared, having, ofFile := make([][]string, len(tests)), map[string]int{}, map[string][]string{}
	for i, test := range tests {
		if _, known := ofFile[test.Path]; !known {
			ofFile[test.Path] = topics(fileStem(test.Path))
		}
		own := slices.DeleteFunc(append(topics(test.Qualified), ofFile[test.Path]...), func(topic string) bool { return weights[topic] == 0 })
		if builders[test.ID] {
			own = append(own, buildsOwner)
		}
		slices.Sort(own)
		shared[i] = slices.Compact(own)
		for _, topic := range shared[i] {
			having[topic]++
		}
	}
	for i, own := range shared {
		for _, topic := range own {
			scores[i] += weights[topic] * math.Log(float64(len(tests))/float64(having[topic]))
		}
	}
	discountByDistance(scores, reached[:len(t.starts)], tests)
	return scores
}

// discountByDistance doubts a likeness of names the more, the farther a test lies
// from the change: in steps, and in the tree of folders.
func discountByDistance(scores []float64, changed, tests []Reached) {
	const perStep, leastForSteps, elsewhere = 0.9, 0.5, 0.5
	around := map[string]bool{}
	for _, c := range changed {
		for folder := c.Module(); !around[folder]; folder = path.Dir(folder) {
			around[folder] = true
		}
	}
	shared, most := map[string]int{}, 0
	for _, test := range tests {
		if _, known := shared[test.Path]; !known {
			shared[test.Path] = sharedFolders(test.Path, around)
			most = max(most, shared[test.Path])
		}
	}
	for i, test := range tests {
		scores[i] *= max(math.Pow(perStep, float64(test.Depth-tests[0].Depth)), leastForSteps)
		if shared[test.Path] < most {
			scores[i] *= elsewhere
		}
	}
}

// sharedFolders counts the folders on a file's path that are among some others, the root aside.
func sharedFolders(file string, others map[string]bool) (count int) {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if others[folder] {
			count++
		}
	}
	return count
}

// topicWeights takes topics from the names of what changes, of its files, and of
// its direct users, which say the less the more they are.
func topicWeights(reached []Reached) map[string]float64 {
	weights := map[string]float64{buildsOwner: 1}
	add := func(name string, weight float64) {
		for _, topic := range topics(name) {
			weights[topic] = max(weights[topic], weight)
		}
	}
	var users []string
	lastPath := ""
	for _, r := range reached {
		switch {
		case r.Test || r.Kind == lang.Section:
		case r.Depth == 0:
			if r.Path != lastPath {
				add(fileStem(r.Path), 0.5)
				lastPath = r.Path
			}
			if r.Kind != lang.File {
				add(r.Qualified, 1)
			}
		case r.Depth == 1 && r.Kind != lang.File:
			users = append(users, r.Name)
		}
	}
	for _, name := range users {
		add(name, 0.7/float64(len(users)))
	}
	return weights
}

// ownerBuilders returns the symbols that name the type of a changed member.
func (t *tracer) ownerBuilders(reached []Reached) map[SymbolID]bool {
	var owners []SymbolID
	for _, r := range reached[:len(t.starts)] {
		if r.Gone || r.Test {
			continue
		}
		if owner, ok := t.Parent(r.ID); ok && owner.Kind.IsType() {
			owners = append(owners, owner.ID)
		}
	}
	builders := map[SymbolID]bool{}
	if len(owners) > 0 {
		t.scanInto(owners, func(f *file, e link.Edge) { builders[f.IDs[e.From]] = true })
	}
	return builders
}

func fileStem(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// topics returns the stems of a name's words. A single letter joins the next word, as in GZip.
func topics(name string) (stems []string) {
	for word := range terms.Words(name) {
		letter := ""
		for _, part := range terms.Parts(word) {
			if len(part) == 1 {
				letter = part
				continue
			}
			if part, letter = letter+part, ""; !terms.IsStopWord(part) && !isEmptyWord(part) {
				stems = append(stems, terms.Stem(part))
			}
		}
	}
	return stems
}

// isEmptyWord reports whether a word of a name says nothing of its subject.
func isEmptyWord(word string) bool {
	switch word {
	case "test", "tests", "spec", "get", "set", "new", "init", "make", "create", "run", "base", "impl", "index", "main", "util", "utils", "should":
		return true
	}
	return false
}
