package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/plural"
)

// A testFile holds the tests of one line of an impact's text.
type testFile struct {
	path    string
	tests   []*AffectedTest
	certain bool // any of them is
}

func (r *ImpactResult) testList() string {
	switch {
	case r.listSize() == 0 || len(r.Tests)+len(r.Affected) == 0:
		return ""
	case len(r.Tests) == 0:
		return "No test is known to reach it.\n"
	case len(r.otherTests) == 0:
		return "Tests to run:\n" + listTests(r.focusedTests, r.listSize(), r.listWidth())
	case len(r.focusedTests) > 0:
		const othersWidth = 3
		return "Tests to run first:\n" + listTests(r.focusedTests, r.listSize(), r.listWidth()) +
			"Other tests that reach it:\n" + listTests(r.otherTests, (r.listSize()+1)/2, min(r.listWidth(), othersWidth))
	}
	title := "Tests to run"
	if nearest := r.otherTests[0].tests[0].Depth; nearest > r.Depth {
		title += fmt.Sprintf(" (the nearest, at distance %d)", nearest)
	}
	return title + ":\n" + listTests(r.otherTests, r.listSize(), r.listWidth())
}

// listTests gives a line to each of the first files, with the first tests of each.
func listTests(files []testFile, size, width int) string {
	var text strings.Builder
	for _, file := range firstOf(files, size) {
		var names []string
		for _, test := range firstOf(file.tests, width) {
			name := test.Qualified
			if test.Kind == lang.File.String() {
				name = "all"
			}
			if test.Guessed && file.certain {
				name += " (guessed)"
			}
			names = append(names, name)
		}
		label := file.path
		if !file.certain {
			label += " (guessed)"
		}
		fmt.Fprintf(&text, "  %s  %s\n", label, listed(names, len(file.tests)))
	}
	if more := len(files) - size; more > 0 {
		fmt.Fprintf(&text, "  and %s\n", plural.Of(more, "more file"))
	}
	return text.String()
}

func groupTests(tests []AffectedTest) (focused, others []testFile) {
	shown := outermost(tests)
	first := slices.IndexFunc(shown, func(test *AffectedTest) bool { return !test.Focused })
	if first < 0 {
		first = len(shown)
	}
	return byFile(shown[:first]), byFile(shown[first:])
}

func byFile(tests []*AffectedTest) (files []testFile) {
	position := map[string]int{}
	for _, test := range tests {
		at, ok := position[test.Path]
		if !ok {
			at, position[test.Path] = len(files), len(files)
			files = append(files, testFile{path: test.Path})
		}
		file := &files[at]
		file.tests, file.certain = append(file.tests, test), file.certain || !test.Guessed
	}
	return files
}

// outermost leaves out the tests that run as part of a listed suite.
func outermost(tests []AffectedTest) []*AffectedTest {
	const separator = " > "
	all, isListed := make([]*AffectedTest, len(tests)), make(map[[2]string]bool, len(tests))
	for i, test := range tests {
		all[i], isListed[[2]string{test.Path, test.Qualified}] = &tests[i], true
	}
	return slices.DeleteFunc(all, func(test *AffectedTest) bool {
		suite := test.Qualified
		for end := strings.LastIndex(suite, separator); end >= 0; end = strings.LastIndex(suite, separator) {
			if suite = suite[:end]; isListed[[2]string{test.Path, suite}] {
				return true
			}
		}
		return false
	})
}
