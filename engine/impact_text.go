package engine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

func (r *ImpactResult) fit(budget int) error {
	const leastTokensPerLine = 6
	most := min(4*(len(r.Changed)+len(r.Affected)+len(r.Tests)), budget/leastTokensPerLine)
	return shrinkToFit(budget, most, func(size int) string {
		r.size = size
		return r.String()
	})
}

// String returns the picture if one was asked for, and otherwise a tree with a summary.
func (r *ImpactResult) String() string {
	if r.Picture != "" {
		return r.Picture
	}
	if r.changedCode() == 0 {
		return cmp.Or(r.limits(), "No symbol has changed.\n")
	}
	sections := []string{r.headline(), r.tree(), r.decisionList(), r.moduleList(), r.testList(), r.limits()}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

// changedCode counts the changes whose effects are traced.
func (r *ImpactResult) changedCode() (count int) {
	for _, c := range r.Changed {
		if !c.Text {
			count++
		}
	}
	return count
}

func (r *ImpactResult) headline() string {
	reach := analysis.Reach{Gaps: r.Gaps, Tests: len(r.Tests)}
	var atDepth []int
	for _, a := range r.Affected {
		if a.Test {
			continue
		}
		if reach.Symbols++; a.Guessed {
			reach.Guessed++
		}
		for len(atDepth) < a.Depth {
			atDepth = append(atDepth, 0)
		}
		atDepth[a.Depth-1]++
	}
	for _, module := range r.Modules {
		reach.Modules += min(module.Affected, 1)
	}
	subject := r.subject
	if subject == "" {
		subject = plural.Of(r.changedCode(), "symbol")
	}
	text := fmt.Sprintf("Changing %s reaches %s.\n", subject, reach)
	if len(atDepth) > 1 && r.size > 0 {
		text += fmt.Sprintf("At distances 1 to %d: %s.\n", len(atDepth), strings.ReplaceAll(strings.Trim(fmt.Sprint(atDepth), "[]"), " ", ", "))
	}
	return text
}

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

// listSize is how many modules or test files the text names, and listWidth how many symbols of each.
func (r *ImpactResult) listSize() int  { return (r.size + 3) / 4 }
func (r *ImpactResult) listWidth() int { return 2 + r.size/16 }

func (r *ImpactResult) moduleList() string {
	shown := firstOf(r.Modules, r.listSize())
	if len(shown) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("Modules:\n")
	for _, module := range shown {
		fmt.Fprintf(&text, "  %s/  %d affected", module.Path, module.Affected)
		if len(module.Public) > 0 {
			text.WriteString("; public: " + listed(firstOf(module.Public, r.listWidth()), len(module.Public)))
		}
		text.WriteString("\n")
	}
	if more := len(r.Modules) - len(shown); more > 0 {
		fmt.Fprintf(&text, "  and %d more\n", more)
	}
	return text.String()
}

func (r *ImpactResult) testList() string {
	if len(r.Tests) == 0 || r.listSize() == 0 {
		return ""
	}
	tests := outermost(r.Tests)
	others := slices.IndexFunc(tests, func(test AffectedTest) bool { return !test.Focused })
	if others > 0 {
		const othersWidth = 3
		return "Tests to run first:\n" + testsByFile(tests[:others], r.listSize(), r.listWidth()) +
			"Other tests that reach it:\n" + testsByFile(tests[others:], (r.listSize()+1)/2, min(r.listWidth(), othersWidth))
	}
	title := "Tests to run"
	if nearest := tests[0].Depth; others == 0 && nearest > r.Depth {
		title += fmt.Sprintf(" (the nearest, at distance %d)", nearest)
	}
	return title + ":\n" + testsByFile(tests, r.listSize(), r.listWidth())
}

// testsByFile gives a line to each of the first files, with the first tests of each.
func testsByFile(tests []AffectedTest, size, width int) string {
	var files []string
	names, certain := map[string][]string{}, map[string]bool{}
	for _, test := range tests {
		certain[test.Path] = certain[test.Path] || !test.Guessed
	}
	for _, test := range tests {
		if names[test.Path] == nil {
			files = append(files, test.Path)
		}
		name := test.Qualified
		if test.Kind == lang.File.String() {
			name = "all"
		}
		if test.Guessed && certain[test.Path] {
			name += " (guessed)"
		}
		names[test.Path] = append(names[test.Path], name)
	}
	var text strings.Builder
	for _, file := range firstOf(files, size) {
		label := file
		if !certain[file] {
			label += " (guessed)"
		}
		fmt.Fprintf(&text, "  %s  %s\n", label, listed(firstOf(names[file], width), len(names[file])))
	}
	if more := len(files) - size; more > 0 {
		fmt.Fprintf(&text, "  and %s\n", plural.Of(more, "more file"))
	}
	return text.String()
}

// outermost leaves out the tests that run as part of a listed suite.
func outermost(tests []AffectedTest) []AffectedTest {
	const separator = " > "
	isListed := map[[2]string]bool{}
	for _, test := range tests {
		isListed[[2]string{test.Path, test.Qualified}] = true
	}
	return slices.DeleteFunc(slices.Clone(tests), func(test AffectedTest) bool {
		suite := test.Qualified
		for end := strings.LastIndex(suite, separator); end >= 0; end = strings.LastIndex(suite, separator) {
			if suite = suite[:end]; isListed[[2]string{test.Path, suite}] {
				return true
			}
		}
		return false
	})
}

func (r *ImpactResult) limits() string {
	var text strings.Builder
	if count := len(r.MaybeWritten); count > 0 && r.size > 0 {
		names := make([]string, count)
		for i, symbol := range r.MaybeWritten {
			names[i] = symbol.Qualified
		}
		fmt.Fprintf(&text, "Possibly affected, as affected code writes them on other lines: %s.\n", r.few(names))
	}
	if r.Beyond > 0 {
		fmt.Fprintf(&text, "Possibly affected beyond distance %d: %s", r.Depth, plural.Of(r.Beyond, "symbol"))
		if r.TestsBeyond > 0 {
			fmt.Fprintf(&text, ", with %s", plural.Of(r.TestsBeyond, "more test"))
		}
		text.WriteString(".\n")
	}
	if len(r.Unsaved) > 0 {
		fmt.Fprintf(&text, "Read as they stand, unsaved, in the editor: %s.\n", listed(firstOf(r.Unsaved, r.listSize()), len(r.Unsaved)))
	}
	var untraced []string
	for _, c := range r.Changed {
		if c.Text {
			untraced = append(untraced, c.Path)
		}
	}
	if untraced = slices.Compact(untraced); len(untraced) > 0 {
		fmt.Fprintf(&text, "Files in no language that the map can trace: %s.\n", listed(firstOf(untraced, r.listSize()), len(untraced)))
	}
	if r.LowerBound {
		fmt.Fprintf(&text, "This is a lower bound: %s.\n", strings.Join(r.gapReasons(), "; "))
	}
	return text.String()
}

func (r *ImpactResult) gapReasons() (reasons []string) {
	if r.Unresolved > 0 {
		reasons = append(reasons, plural.Of(r.Unresolved, "use")+" on values of unknown type could lead here too")
	}
	for _, gap := range [...]struct {
		names  []string
		format string
	}{
		{r.Implicit, "the language or a library can run %s without naming it"},
		{r.External, "a framework or other code outside the project may use %s"},
		{r.Mentions, "the name also stands in %s, where the map cannot trace it"},
		{r.Broken, "%s could be parsed only in part"},
	} {
		if len(gap.names) > 0 {
			reasons = append(reasons, fmt.Sprintf(gap.format, r.few(gap.names)))
		}
	}
	return reasons
}

// few lists the first names of a note.
func (r *ImpactResult) few(names []string) string {
	return listed(firstOf(names, 1+min(r.size/4, 2)), len(names))
}
