package engine

import (
	"fmt"
	"sort"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/diagram"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// The results of the code map's operations are [fmt.Stringer]s. The shell prints
// that text and agents read it, and a request's budget bounds it.

// minViewBudget leaves room for a heading and a note of what was left out.
const minViewBudget = 100

func checkViewBudget(budget int) error {
	if budget != 0 && budget < minViewBudget {
		return Invalidf("the budget must be at least %d tokens, not %d", minViewBudget, budget)
	}
	return nil
}

// shrinkToFit finds the greatest size, up to most, at which the text that resize
// returns fits a budget. Its last call of resize is with that size.
func shrinkToFit(budget, most int, resize func(size int) string) error {
	if tokenest.Exact(resize(most)) <= budget {
		return nil
	}
	// A text need not grow with every step, so the search only finds a place to start.
	size := sort.Search(most, func(size int) bool { return tokenest.Exact(resize(size+1)) > budget })
	for ; size >= 0; size-- {
		if tokenest.Exact(resize(size)) <= budget {
			return nil
		}
	}
	return fmt.Errorf("not even the heading fits in %d tokens; raise the budget", budget)
}

// listed joins the first names of a list that is total long.
func listed(names []string, total int) string {
	list := strings.Join(names, ", ")
	if len(names) == 0 {
		return fmt.Sprintf("%d not listed", total)
	}
	if total > len(names) {
		list += fmt.Sprintf(" and %d more", total-len(names))
	}
	return list
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// The formats of a picture.
const (
	Mermaid = "mermaid"
	DOT     = "dot"
)

// maxPictureNodes is about as many boxes as a person can read.
const maxPictureNodes = 40

func checkPictureFormat(format string) error {
	if format != "" && format != Mermaid && format != DOT {
		return Invalidf("unknown format %q; %s", format, spelling.Hint(format, []string{Mermaid, DOT}))
	}
	return nil
}

func draw(d *diagram.Diagram, format string) string {
	if format == DOT {
		return d.DOT()
	}
	return d.Mermaid()
}
