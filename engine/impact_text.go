package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

func (r *ImpactResult) fit(budget int) error {
	const leastTokensPerLine = 6
	r.focusedTests, r.otherTests = groupTests(r.Tests)
	most := min(4*(len(r.Changed)+len(r.Affected)+len(r.Tests)+len(r.Skipped)), budget/leastTokensPerLine)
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
	for _, test := range r.Tests {
		if test.Guessed {
			reach.GuessedTests++
		}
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
		count := plural.Of(r.Beyond, "symbol")
		if r.BeyondCut {
			count = "at least " + count
		}
		fmt.Fprintf(&text, "Possibly affected beyond distance %d: %s", r.Depth, count)
		if r.TestsBeyond > 0 && len(r.Tests) > 0 {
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
	if len(r.Skipped) > 0 {
		text.WriteString(skippedNote(r.Skipped, max(r.listSize(), 1)) + ".\n")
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
